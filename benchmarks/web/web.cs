// A minimal ASP.NET service. It listens on a free loopback port, prints its address, and runs until SIGTERM.
using System.Net;
using System.Text.Json.Serialization;

var builder = WebApplication.CreateSlimBuilder(args);
builder.Logging.ClearProviders();
builder.WebHost.ConfigureKestrel(kestrel => kestrel.Listen(IPAddress.Loopback, 0));
builder.Services.ConfigureHttpJsonOptions(json => json.SerializerOptions.TypeInfoResolverChain.Insert(0, Contracts.Default));

await using var app = builder.Build();
app.MapGet("/text", () => "Hello, world!");
app.MapGet("/items/{id:int}", (int id, string? name) => new Item(id, name ?? "unnamed", id * 0.25, ["new", "small"]));
app.MapPost("/items", (Item item) => Results.Ok(item with { Id = item.Id + 1 }));
await app.StartAsync();
Console.WriteLine(app.Urls.Single());
await app.WaitForShutdownAsync();

record Item(int Id, string Name, double Price, string[] Tags);

[JsonSerializable(typeof(Item))]
partial class Contracts : JsonSerializerContext;
