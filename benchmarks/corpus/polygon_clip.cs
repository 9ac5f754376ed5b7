// Clips and inflates polygons.
#:package Clipper2@2.0.0
using Clipper2Lib;

var random = new Random(1);
Paths64 Polygon() => [new Path64(Enumerable.Range(0, 150).Select(_ => new Point64(random.Next(2000), random.Next(2000))))];
double total = 0;
for (int round = 0; round < 15; round++)
    total += Clipper.Area(Clipper.InflatePaths(Clipper.Intersect(Polygon(), Polygon(), FillRule.NonZero), 5, JoinType.Round, EndType.Polygon));
Console.WriteLine(Math.Round(total));
