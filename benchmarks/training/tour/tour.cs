// Visits once what programs with an engine commonly do as they start, so that ilc knows which of the framework's methods
// to keep in the executable. The other training programs have the work in which programs spend their time.
using System.Collections.Concurrent;
using System.Collections.Immutable;
using System.ComponentModel;
using System.ComponentModel.DataAnnotations;
using System.Data;
using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Globalization;
using System.IO.Compression;
using System.Linq.Expressions;
using System.Net;
using System.Reflection;
using System.Reflection.Emit;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using Microsoft.AspNetCore.Mvc;
using Microsoft.Extensions.Caching.Memory;
using Microsoft.Extensions.Options;

Tour.Reflecting();
Tour.Emitting();
Tour.Querying();
Tour.Converting();
Tour.Storing();
Tour.Observing();
await Tour.Serving();

public enum Climate { Dry, Mild, Cold }

public record Stop([Required] string Town, int Nights, Climate Climate);

public class Trip
{
    public Guid Id { get; set; }
    [Required, StringLength(40)] public string Title { get; set; } = "Coast";
    [Range(0, 9999)] public decimal Price { get; set; } = 12.5m;
    public DateTime Start { get; set; } = new(2020, 5, 1);
    public DateTimeOffset? Booked { get; set; } = DateTimeOffset.UnixEpoch;
    public double Distance { get; set; } = 3.5;
    public bool IsOpen { get; set; }
    public List<Stop> Stops { get; set; } = [new("Porto", 2, Climate.Mild)];
    public Dictionary<string, long> Counts { get; set; } = new() { ["seats"] = 4 };
}

[JsonPolymorphic, JsonDerivedType(typeof(Ticket), "ticket")]
public abstract record Paper(short Page);

public record Ticket(DateOnly Day, TimeOnly Hour, TimeSpan Length, float Weight, byte[] Code, int[] Seats, int? Gate, Uri Link,
                     IReadOnlyList<string> Names, HashSet<char> Marks, IDictionary<int, object> Extras) : Paper(1);

public class Limits { public int Seats { get; set; } public TimeSpan Wait { get; set; } public string[] Towns { get; set; } = []; }

public interface IGuide { string Greet(string name); }

public class Guide(IOptions<Limits> limits, ILogger<Guide> logger, IMemoryCache cache) : IGuide
{
    public string Greet(string name)
    {
        using (logger.BeginScope("guest {Name}", name))
            logger.LogInformation("Greeting {Name} with {Seats} seats", name, limits.Value.Seats);
        return cache.GetOrCreate(name, _ => "Hello, " + name)!;
    }
}

public class Echo : DispatchProxy
{
    protected override object? Invoke(MethodInfo? method, object?[]? arguments) => arguments![0];
}

public class Porter : BackgroundService
{
    protected override Task ExecuteAsync(CancellationToken stopping) => Task.Delay(Timeout.Infinite, stopping);
}

[ApiController, Route("trips")]
public class TripsController(IGuide guide) : ControllerBase
{
    [HttpGet] public async Task<IEnumerable<Trip>> List([FromQuery] int? top) { await Task.Yield(); return [new()]; }
    [HttpGet("{id:int}")] public ActionResult<Trip> Find(int id) => id > 0 ? new Trip { Title = guide.Greet("Ana") } : NotFound();
    [HttpPost] public IActionResult Add(Trip trip) => CreatedAtAction(nameof(Find), new { id = 1 }, trip);
    [HttpDelete("{id}")] public IActionResult Remove(int id) => NoContent();
}

static class Tour
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    static void Show(object? value) => Console.WriteLine($"{value}");

    public static void Reflecting()
    {
        Assembly assembly = typeof(Tour).Assembly;
        Show(assembly.GetName() + assembly.GetCustomAttribute<AssemblyInformationalVersionAttribute>()?.InformationalVersion);
        Show(AppDomain.CurrentDomain.GetAssemblies().Length + assembly.GetManifestResourceNames().Length);
        var nullability = new NullabilityInfoContext();
        foreach (Type type in assembly.GetTypes())
        {
            _ = (type.FullName, type.GetInterfaces(), type.GetCustomAttributesData(), type.IsAssignableTo(typeof(IGuide)));
            foreach (MemberInfo member in type.GetMembers(All))
                _ = (member.ToString(), member.GetCustomAttributes(true), (member as MethodBase)?.GetParameters());
            foreach (PropertyInfo property in type.GetProperties())
                nullability.Create(property);
        }
        object trip = Activator.CreateInstance(Type.GetType("Trip, tour", true)!)!;
        foreach (PropertyInfo property in trip.GetType().GetProperties())
            property.SetValue(trip, property.GetValue(trip));
        foreach (FieldInfo field in trip.GetType().GetFields(All))
            field.SetValue(trip, field.GetValue(trip));
        Show(Activator.CreateInstance(typeof(List<>).MakeGenericType(trip.GetType()), 3));
        Show(typeof(Array).GetMethod(nameof(Array.Empty))!.MakeGenericMethod(trip.GetType()).Invoke(null, null));
        Show(typeof(Trip).GetProperty("Title")!.GetMethod!.CreateDelegate<Func<Trip, string>>()((Trip)trip));
        Show(Validator.TryValidateObject(trip, new ValidationContext(trip), [], true));
        Show(new StackTrace(true));
    }

    public static void Emitting()
    {
        var method = new DynamicMethod("Title", typeof(string), [typeof(Trip)]);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Callvirt, typeof(Trip).GetProperty("Title")!.GetMethod!);
        code.Emit(OpCodes.Ret);
        Show(method.CreateDelegate<Func<Trip, string>>()(new()));
        Show(DispatchProxy.Create<IGuide, Echo>().Greet("echo"));

        int least = 1;
        Expression<Func<Trip, object?>> shape = trip => trip.IsOpen || trip.Price > least && trip.Booked != null
            ? new { trip.Title, Towns = new[] { trip.Stops[0].Town + "!" }, Copy = new Trip { Distance = (int)trip.Distance } }
            : trip.Title ?? trip.Stops.FirstOrDefault(stop => stop is Stop)!.ToString();
        Show(shape + " " + shape.Compile()(new()));
        ParameterExpression sum = Expression.Variable(typeof(int));
        LabelTarget end = Expression.Label(typeof(int));
        Show(Expression.Lambda(Expression.Block([sum], Expression.TryFinally(
            Expression.Loop(Expression.IfThen(Expression.GreaterThan(Expression.PreIncrementAssign(sum), Expression.Constant(2)),
                                              Expression.Break(end, sum)), end),
            Expression.Assign(sum, Expression.Default(typeof(int)))))).Compile().DynamicInvoke());
    }

    public static void Querying()
    {
        Trip[] trips = [new(), new() { Title = "Hills" }];
        Show(trips.AsQueryable().Where(trip => trip.Price > 1).OrderBy(trip => trip.Title).Select(trip => trip.Title).First());
        Show(trips.SelectMany(trip => trip.Stops).Distinct().OfType<Stop>().Concat([]).Append(trips[0].Stops.Single()).Last());
        Show(trips.Cast<object>().Skip(1).Take(1).Reverse().Union(trips).Except([]).ToHashSet().All(trip => trip != null));
        Show(trips.ToLookup(trip => trip.Title).ToDictionary(group => group.Key, StringComparer.OrdinalIgnoreCase).Any());
        Show(new ConcurrentDictionary<Type, Lazy<string>>().GetOrAdd(typeof(Trip), type => new(() => type.Name)).Value);
        Show(trips.ToImmutableArray().Add(new()).ToImmutableList().Count);
        Show(new Regex(@"(?<word>\w+)\s*$", RegexOptions.Compiled | RegexOptions.IgnoreCase).Replace("a long way", "${word}s"));
    }

    public static void Converting()
    {
        var options = new JsonSerializerOptions(JsonSerializerDefaults.Web) { WriteIndented = true, Converters = { new JsonStringEnumConverter() } };
        Show(JsonSerializer.Deserialize<Trip>(JsonSerializer.Serialize(new Trip(), options), options)!.Title);
        Show(JsonSerializer.Serialize(new { Name = "x", Items = new object[] { 1, 2.5, true } }));
        Paper ticket = new Ticket(default, default, TimeSpan.FromHours(2), 1.5f, [1], [2], 3, new("urn:a"), ["é\n"], ['c'], new Dictionary<int, object> { [1] = 2 });
        Show(JsonSerializer.Deserialize<Paper>(JsonSerializer.SerializeToUtf8Bytes(ticket)));
        Show(JsonSerializer.SerializeToNode(ticket)!.Deserialize<Dictionary<string, JsonElement>>()!.Count);
        foreach (var (type, text) in new[] { (typeof(int), "4"), (typeof(decimal), "1.5"), (typeof(bool), "true"), (typeof(DateTime), "2020-05-01") })
            Show(TypeDescriptor.GetConverter(type).ConvertFromInvariantString(text) + " " + Convert.ChangeType(text, type, CultureInfo.InvariantCulture));
        Show(Enum.Parse<Climate>("mild", true) + string.Join(",", Enum.GetNames<Climate>()) + Guid.NewGuid() + DateTimeOffset.Now);
        Show(string.Format(CultureInfo.GetCultureInfo("en-GB"), "{0:N2} {1:D} {2}", 1234.5, DateTime.UtcNow, "a".CompareTo("B")));
        Show(new Uri("http://localhost/a%20b?c=d").AbsolutePath + XDocument.Parse("<a b='c'><d/></a>").Root!.Elements().Count());
        var table = new DataTable();
        table.Columns.Add("n", typeof(int));
        table.Rows.Add(1);
        using DataTableReader reader = table.CreateDataReader();
        Show(reader.Read() ? reader.GetFieldValue<int>(0) : 0);
        Show(new System.Data.Common.DbConnectionStringBuilder { ConnectionString = "Data Source=trips;Mode=Memory" }["mode"]);
    }

    public static void Storing()
    {
        string folder = Directory.CreateTempSubdirectory().FullName, path = Path.Combine(folder, "notes.txt");
        File.WriteAllLines(path, ["one", "two"]);
        using (var packed = new GZipStream(File.Create(path + ".gz"), CompressionLevel.Fastest))
            packed.Write(File.ReadAllBytes(path));
        Show(Directory.EnumerateFiles(folder, "*.txt", SearchOption.AllDirectories).Sum(file => new FileInfo(file).Length));
        Show(Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(File.ReadAllText(path)))));
        Directory.Delete(folder, true);
    }

    public static void Observing()
    {
        using var source = new ActivitySource("tour");
        ActivitySource.AddActivityListener(new() { ShouldListenTo = _ => true, Sample = (ref ActivityCreationOptions<ActivityContext> _) => ActivitySamplingResult.AllData });
        source.StartActivity("visit")?.SetTag("town", "Porto").Dispose();
        using var meter = new Meter("tour");
        meter.CreateCounter<long>("visits").Add(1);
    }

    public static async Task Serving()
    {
        File.WriteAllText("appsettings.json", """{ "Limits": { "Seats": 4, "Wait": "00:00:05", "Towns": ["Porto"] } }""");
        using X509Certificate2 certificate = new CertificateRequest("CN=localhost", RSA.Create(2048), HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1)
            .CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
        WebApplicationBuilder builder = WebApplication.CreateBuilder(["--urls", "http://127.0.0.1:0;https://127.0.0.1:0"]);
        builder.WebHost.ConfigureKestrel(server => server.ConfigureHttpsDefaults(https => https.ServerCertificate = certificate));
        builder.Services.Configure<Limits>(builder.Configuration.GetSection("Limits")).AddScoped<IGuide, Guide>();
        builder.Services.AddMemoryCache().AddHttpClient().AddProblemDetails().AddAuthorization().AddHostedService<Porter>();
        builder.Services.AddHealthChecks();
        builder.Services.AddControllers();
        await using WebApplication app = builder.Build();
        app.UseExceptionHandler().UseAuthorization();
        app.MapControllers();
        app.MapHealthChecks("/health");
        app.MapGet("/greet/{name}", (string name, int? times, IGuide guide) => Results.Ok(guide.Greet(name)));
        app.MapPost("/stops", async (Stop stop) => { await Task.Yield(); return TypedResults.Created("/stops/1", stop); });
        app.MapGet("/fail", string () => throw new InvalidOperationException("lost"));
        await app.StartAsync();

        using HttpClient client = app.Services.GetRequiredService<IHttpClientFactory>().CreateClient();
        client.BaseAddress = new Uri(app.Urls.First());
        foreach (string path in new[] { "trips?top=2", "trips/1", "trips/0", "trips/1", "greet/Ana?times=2", "health", "fail", "absent" })
            Show(await (await client.GetAsync(path)).Content.ReadAsStringAsync());
        Show(await client.PostAsJsonAsync("trips", new Trip()));
        Show(await client.PostAsJsonAsync("trips", new Trip { Price = -1 }));
        Show(await (await client.PostAsJsonAsync("stops", new Trip().Stops[0])).Content.ReadFromJsonAsync<Stop>());
        Show(await client.DeleteAsync("trips/1"));

        using var secure = new HttpClient(new HttpClientHandler
        {
            AutomaticDecompression = DecompressionMethods.All,
            ServerCertificateCustomValidationCallback = (_, offered, _, _) => certificate.Equals(offered)
        }) { BaseAddress = new UriBuilder(app.Urls.Last()) { Host = "localhost" }.Uri };
        foreach (Version version in new[] { HttpVersion.Version11, HttpVersion.Version20 })
        {
            using var request = new HttpRequestMessage(HttpMethod.Post, "trips") { Version = version, Content = JsonContent.Create(new Trip()) };
            request.Headers.Authorization = new("Bearer", "pass");
            Show(await (await secure.SendAsync(request)).Content.ReadAsStringAsync());
        }
        await app.StopAsync();
    }
}
