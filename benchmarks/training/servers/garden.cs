// What the web servers serve: data of many shapes, and services of each lifetime.
using System.Collections.Concurrent;
using System.ComponentModel.DataAnnotations;
using System.Text.Json.Serialization;
using Microsoft.Extensions.Options;

public enum Light { Sun, Shade, Either }

public record struct Spot(float East, float North);

public record Harvest(DateOnly Day, int Baskets, double Weight, string? Picker);

public record Gardener(Guid Key, string Name, string Mail, bool IsVolunteer, long Visits, DateTimeOffset Joined, string[] Skills);

public class Plant
{
    public long Number { get; set; }
    [Required, MinLength(2), MaxLength(80)] public string Name { get; set; } = "";
    [StringLength(200)] public string? Remark { get; set; }
    [Range(1, 3000)] public int Height { get; set; }
    public Light Light { get; set; }
    public bool IsEdible { get; set; }
    public decimal Cost { get; set; }
    public DateTime? Sown { get; set; }
    public Spot Spot { get; set; }
    public List<Harvest> Harvests { get; set; } = [];
    public Dictionary<string, int> Doses { get; set; } = [];
}

public class Bed
{
    public required string Title { get; init; }
    public DateTime Dug { get; init; }
    public Gardener? Keeper { get; init; }
    public IEnumerable<Plant> Plants { get; init; } = [];
}

[JsonSerializable(typeof(Gardener)), JsonSerializable(typeof(List<Harvest>))]
partial class Shapes : JsonSerializerContext;

public class Season { public int MostPlants { get; set; } = 4; }

public class Garden
{
    public static readonly Gardener Keeper = new(Guid.NewGuid(), "Inês Araújo", "ines@garden.example", true, 90_210, DateTimeOffset.Now, ["pruning", "grafting"]);

    public static readonly Plant[] Plants = [.. Enumerable.Range(0, 40).Select(number => new Plant
    {
        Number = number * 1009L, Name = $"Sorrel no. {number}", Remark = number % 3 == 0 ? null : number % 10 == 1 ? "\"tart\" & <green>" : "hardy",
        Height = 20 + number * 7, Light = (Light)(number % 3), IsEdible = number % 2 == 0, Cost = 0.35m * number, Spot = new(number / 4f, 2),
        Sown = number % 4 == 0 ? null : DateTime.UtcNow.AddDays(-number), Doses = number % 5 == 0 ? new() { ["lime"] = 2, ["ash"] = 11 } : [],
        Harvests = [.. Enumerable.Range(1, number % 4).Select(day => new Harvest(new(2024, 6, day), day, day * 0.7, "Rui"))],
    })];

    public ConcurrentDictionary<long, Plant> Changed { get; } = [];

    public static Plant Pick(int turn) => Plants[turn % Plants.Length];
}

public interface IPlanner
{
    ValueTask<Plant?> Find(int place);
    Task<Bed> Plan(Light light);
    Task Save(Plant plant, CancellationToken cancellation);
}

// It waits some of the time, as for a database.
public class Planner(Garden garden, IOptions<Season> season, TimeProvider clock, ILogger<Planner> logger) : IPlanner, IDisposable
{
    public async ValueTask<Plant?> Find(int place)
    {
        if (place % 3 == 0)
            await Task.Yield();
        return place < 0 ? null : Garden.Pick(place);
    }

    public Task<Bed> Plan(Light light) => Task.FromResult(new Bed
    {
        Title = $"Bed for {light}", Dug = clock.GetUtcNow().UtcDateTime, Keeper = Garden.Keeper,
        Plants = Garden.Plants.Where(plant => plant.Light == light).OrderBy(plant => plant.Height).Take(season.Value.MostPlants).ToArray(),
    });

    public async Task Save(Plant plant, CancellationToken cancellation)
    {
        logger.LogInformation("Saving {Name}, which is {Height} tall", plant.Name, plant.Height);
        await Task.Run(() => garden.Changed[plant.Number] = plant, cancellation);
    }

    public void Dispose() => logger.LogDebug("Planned");

    public static void AddTo(IServiceCollection services) =>
        services.AddSingleton<Garden>().AddSingleton(TimeProvider.System).AddScoped<IPlanner, Planner>().Configure<Season>(_ => { });
}
