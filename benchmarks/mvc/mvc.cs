// An MVC service with JSON by reflection. It listens on a free loopback port, prints its address, and runs until SIGTERM.
using System.ComponentModel.DataAnnotations;
using System.Net;
using Microsoft.AspNetCore.Mvc;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.SetMinimumLevel(LogLevel.Warning);
builder.WebHost.ConfigureKestrel(kestrel => kestrel.Listen(IPAddress.Loopback, 0));
builder.Services.AddSingleton<Depot>().AddScoped<IShipments, Shipments>().AddControllers();

await using var app = builder.Build();
app.MapControllers();
await app.StartAsync();
Console.WriteLine(app.Urls.Single());
await app.WaitForShutdownAsync();

public enum Stage { Booked, Moving, Delivered }

public record Parcel(string Label, double Kilograms, int Pieces);

public class Shipment
{
    public int Id { get; set; }
    [Required, StringLength(60)] public string Customer { get; set; } = "";
    public Stage Stage { get; set; }
    public DateTime Booked { get; set; }
    [Range(0, 100_000)] public decimal Price { get; set; }
    public string? Note { get; set; }
    public List<Parcel> Parcels { get; set; } = [];
}

public record Listing(int Total, IReadOnlyList<Shipment> Items);

public class Depot
{
    public Shipment[] All { get; } = [.. Enumerable.Range(0, 100).Select(id => new Shipment
    {
        Id = id, Customer = $"Customer {id % 17}", Stage = (Stage)(id % 3), Booked = new DateTime(2025, 1, 1).AddHours(id * 7),
        Price = 9.5m + id, Parcels = [.. Enumerable.Range(1, id % 3 + 1).Select(n => new Parcel($"P-{id}-{n}", n * 1.25, n))]
    })];
}

public interface IShipments
{
    Task<Shipment?> Find(int id);
    Task<Listing> List(Stage stage, int take);
}

public class Shipments(Depot depot) : IShipments
{
    public Task<Shipment?> Find(int id) => Task.FromResult(depot.All.ElementAtOrDefault(id));

    public Task<Listing> List(Stage stage, int take)
    {
        List<Shipment> found = [.. depot.All.Where(shipment => shipment.Stage == stage)];
        return Task.FromResult(new Listing(found.Count, [.. found.Take(take)]));
    }
}

[ApiController, Route("shipments")]
public class ShipmentsController(IShipments shipments) : ControllerBase
{
    [HttpGet("{id:int}")]
    public async Task<ActionResult<Shipment>> Find(int id) => await shipments.Find(id) is { } found ? found : NotFound();

    [HttpGet]
    public async Task<IActionResult> List(Stage stage, int take = 5) => Ok(await shipments.List(stage, take));

    [HttpPost("quote")]
    public Shipment Quote(Shipment shipment)
    {
        shipment.Price += (decimal)shipment.Parcels.Sum(parcel => parcel.Kilograms * parcel.Pieces);
        return shipment;
    }
}
