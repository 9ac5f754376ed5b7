// MVC, with each source of model binding, validation, filters, and JSON by reflection.
using System.ComponentModel.DataAnnotations;
using System.Net;
using System.Text.Json.Serialization;
using Microsoft.AspNetCore.Mvc;
using Microsoft.AspNetCore.Mvc.Filters;

public class Search
{
    [RegularExpression("[A-Za-z ]*")] public string? Text { get; set; }
    public Light? Light { get; set; }
    public decimal MostCost { get; set; } = 100;
    public List<int> Heights { get; set; } = [];
    [Range(1, 50)] public int Size { get; set; } = 3;
}

[JsonConverter(typeof(JsonStringEnumConverter))]
public enum Verdict { Thriving, Wilting }

public class StampAttribute : ActionFilterAttribute
{
    public override void OnResultExecuting(ResultExecutingContext context) => context.HttpContext.Response.Headers.ETag = "\"spring\"";
}

public class Audit(ILogger<Audit> logger) : IAsyncActionFilter, IExceptionFilter
{
    public async Task OnActionExecutionAsync(ActionExecutingContext context, ActionExecutionDelegate next) =>
        logger.LogDebug("Gave {Result}", (await next()).Result);

    public void OnException(ExceptionContext context) => context.Result = new ConflictResult();
}

[ApiController, Route("api/[controller]")]
public class PlantsController(IPlanner planner) : ControllerBase
{
    [HttpGet]
    public IEnumerable<Plant> Search([FromQuery] Search search) =>
        Garden.Plants.Where(plant => plant.Light == search.Light && plant.Cost < search.MostCost).Take(search.Size);

    [HttpGet("{place:int}")]
    public async Task<ActionResult<Plant>> Show(int place) => await planner.Find(place) is { } plant ? Ok(plant) : NotFound();

    [HttpGet("{place}/health"), Stamp]
    public IActionResult Examine(int place, bool closely, [FromHeader(Name = "Accept-Language")] string? language) =>
        Ok(new { place, Verdict = closely ? Verdict.Wilting : Verdict.Thriving, language });

    [HttpPost, ServiceFilter<Audit>]
    public async Task<IActionResult> Sow(Plant plant, CancellationToken cancellation)
    {
        await planner.Save(plant, cancellation);
        return CreatedAtAction(nameof(Show), new { place = plant.Height }, plant);
    }

    [HttpPut("{place:long}/harvests")]
    public ActionResult<Harvest> Gather(long place, [FromBody] Harvest harvest) => harvest with { Baskets = (int)place };

    [HttpDelete("{name}")]
    public IActionResult Uproot(string name) => NoContent();
}

[ApiController]
public class BedsController : ControllerBase
{
    [HttpGet("api/beds")] public Task<Bed> Plan([FromServices] IPlanner planner, Light light, int? year) => planner.Plan(light);
    [HttpGet("api/keeper")] public Gardener Keeper() => Garden.Keeper;
    [HttpGet("api/motto")] public string Motto() => "Sow early";
    [HttpPost("api/notes")] public IActionResult Note([FromForm] string text, [FromForm] DateTime day) => Content($"{day:d}: {text}");
}

static class Controllers
{
    public static WebApplication Build(WebApplicationBuilder builder)
    {
        Planner.AddTo(builder.Services);
        builder.Services.AddTransient<Audit>().AddControllers();
        WebApplication app = builder.Build();
        app.MapControllers();
        return app;
    }

    public static async Task Visit(Visitor visitor, int turn)
    {
        await (turn % 8 == 0 ? visitor.Get("/api/plants/-1", HttpStatusCode.NotFound) : visitor.Get($"/api/plants/{turn}"));
        await visitor.Get($"/api/beds?light={(Light)(turn % 3)}&year=2024");
        await visitor.Get(turn % 2 == 0 ? "/api/keeper" : "/api/motto");
        await visitor.Get($"/api/plants/{turn}/health?closely={turn % 2 == 0}");
        await visitor.Post("/api/plants", await Visitor.Json(Garden.Pick(turn), turn));
        await visitor.Send(HttpMethod.Put, $"/api/plants/{turn}/harvests", await Visitor.Json(Garden.Plants[1].Harvests[0], turn));
        await ((turn % 8) switch
        {
            0 => visitor.Post("/api/plants", await Visitor.Json(new Plant(), turn), HttpStatusCode.BadRequest),
            1 => visitor.Post("/api/notes", new FormUrlEncodedContent([new("text", "first frost"), new("day", "2024-11-02")])),
            2 or 3 => visitor.Send(HttpMethod.Delete, "/api/plants/ivy"),
            _ => visitor.Get("/api/plants?text=wild+sorrel&light=1&mostCost=9.5&heights=20&heights=48"),
        });
    }
}
