// Buffers, unites and indexes shapes.
#:package NetTopologySuite@2.6.0
using NetTopologySuite.Geometries;
using NetTopologySuite.Index.Strtree;
using NetTopologySuite.Operation.Union;

var random = new Random(1);
double total = 0;
for (int round = 0; round < 5; round++)
{
    var shapes = Enumerable.Range(0, 300).Select(_ => new Point(random.Next(300), random.Next(300)).Buffer(9)).ToList();
    var tree = new STRtree<Geometry>();
    foreach (var shape in shapes)
        tree.Insert(shape.EnvelopeInternal, shape);
    total += UnaryUnionOp.Union(shapes).Area + shapes.Sum(a => tree.Query(a.EnvelopeInternal).Count(a.Intersects));
}
Console.WriteLine(Math.Round(total));
