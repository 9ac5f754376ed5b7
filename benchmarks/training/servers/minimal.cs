// Minimal APIs, with JSON from the source generator and from reflection.
using System.Net;
using Microsoft.AspNetCore.Http.HttpResults;
using Microsoft.AspNetCore.Mvc;

static class Minimal
{
    public static WebApplication Build(WebApplicationBuilder builder)
    {
        Planner.AddTo(builder.Services);
        builder.Services.ConfigureHttpJsonOptions(json => json.SerializerOptions.TypeInfoResolverChain.Insert(0, Shapes.Default));
        WebApplication app = builder.Build();
        app.MapGet("/motto", () => "Weeds are flowers too");
        app.MapGet("/keepers/{key:guid}", (Guid key, [FromHeader(Name = "X-Request-Id")] string? name) => Garden.Keeper with { Key = key, Name = name ?? "" });
        app.MapPost("/keepers", (Gardener keeper) => TypedResults.Created($"/keepers/{keeper.Key}", keeper));
        app.MapGet("/beds/{light}", (Light light, IPlanner planner) => planner.Plan(light));
        RouteGroupBuilder plants = app.MapGroup("/v2/plants");
        plants.MapGet("/{place:int}", async Task<Results<Ok<Plant>, NotFound>> (int place, IPlanner planner) =>
            await planner.Find(place) is { } plant ? TypedResults.Ok(plant) : TypedResults.NotFound());
        plants.MapGet("/{place}/harvests", (int place, double? least) => Results.Ok(Garden.Pick(place).Harvests.FindAll(harvest => harvest.Weight > least)));
        plants.MapPut("/", async (Plant plant, IPlanner planner, CancellationToken cancellation) =>
        {
            await planner.Save(plant, cancellation);
            return Results.NoContent();
        }).AddEndpointFilter((call, next) => call.GetArgument<Plant>(0).Height > 0 ? next(call) : new(Results.BadRequest()));
        return app;
    }

    public static async Task Visit(Visitor visitor, int turn)
    {
        await visitor.Get("/motto");
        await visitor.Get($"/keepers/{Guid.NewGuid()}");
        await visitor.Post("/keepers", await Visitor.Json(Garden.Keeper, turn));
        await visitor.Get($"/beds/{(Light)(turn % 3)}");
        await (turn % 8 == 0 ? visitor.Get("/v2/plants/-1", HttpStatusCode.NotFound) : visitor.Get($"/v2/plants/{turn}"));
        await visitor.Get($"/v2/plants/{turn}/harvests?least=0.5");
        await visitor.Send(HttpMethod.Put, "/v2/plants", await Visitor.Json(Garden.Pick(turn), turn));
    }
}
