// Queries JSON.
#:package JsonPath.Net@2.2.0
using System.Text.Json.Nodes;
using Json.Path;

var shop = JsonNode.Parse("[" + string.Join(',', Enumerable.Range(0, 500).Select(i => $$"""{"id":{{i}},"price":{{i % 40}},"tags":["a","b{{i % 3}}"]}""")) + "]");
long total = 0;
for (int round = 0; round < 100; round++)
    total += JsonPath.Parse($"$[?@.price > {round % 40} && @.id != 3].tags[*]").Evaluate(shop).Matches.Count;
Console.WriteLine(total);
