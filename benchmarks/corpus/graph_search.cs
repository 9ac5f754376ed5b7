// Searches graphs through generic algorithms and events.
#:package QuikGraph@2.5.0
using QuikGraph;
using QuikGraph.Algorithms;

var random = new Random(1);
var graph = new BidirectionalGraph<int, Edge<int>>();
for (int i = 0; i < 20_000; i++)
    graph.AddVerticesAndEdge(new Edge<int>(random.Next(4000), random.Next(4000)));
long total = 0;
foreach (int start in graph.Vertices.Take(15))
{
    total += graph.ShortestPathsDijkstra(edge => 1 + edge.Target % 9, start)(7, out var path) ? path.Count() : 0;
    total += graph.StronglyConnectedComponents(new Dictionary<int, int>());
}
Console.WriteLine(total);
