// A service at the edge: it authenticates, limits, logs, caches and compresses, and calls another service, which is itself.
using System.Net;
using System.Security.Claims;
using Microsoft.AspNetCore.Authentication;
using Microsoft.AspNetCore.Authentication.BearerToken;
using Microsoft.AspNetCore.Authentication.Cookies;
using Microsoft.AspNetCore.DataProtection;
using Microsoft.AspNetCore.HttpOverrides;
using Microsoft.AspNetCore.RateLimiting;
using Microsoft.Extensions.Caching.Memory;

static class Gateway
{
    const string Bearer = BearerTokenDefaults.AuthenticationScheme, Cookie = CookieAuthenticationDefaults.AuthenticationScheme;

    public static WebApplication Build(WebApplicationBuilder builder)
    {
        // The log goes to standard error, since the address is to be the first line of the output.
        builder.Logging.SetMinimumLevel(LogLevel.Information).AddFilter("Microsoft.AspNetCore", LogLevel.Warning)
            .AddConsole(console => console.LogToStandardErrorThreshold = LogLevel.Trace);
        IServiceCollection services = builder.Services;
        Planner.AddTo(services);
        services.AddDataProtection().UseEphemeralDataProtectionProvider();
        services.AddAuthentication(Bearer).AddBearerToken().AddCookie();
        services.AddAuthorizationBuilder()
            .AddPolicy("keeper", policy => policy.RequireRole("keeper").RequireClaim("plot"))
            .AddPolicy("member", policy => policy.AddAuthenticationSchemes(Cookie).RequireAuthenticatedUser());
        services.AddCors(cors => cors.AddDefaultPolicy(policy => policy.WithOrigins("https://garden.example")));
        services.AddRateLimiter(limits => limits.AddConcurrencyLimiter("few", limit => (limit.PermitLimit, limit.QueueLimit) = (16, 100)));
        services.AddMemoryCache().AddResponseCompression().AddProblemDetails().AddHttpContextAccessor().AddHealthChecks();
        services.AddHttpClient("beds").ConfigurePrimaryHttpMessageHandler(() => new SocketsHttpHandler { UseProxy = false }).RemoveAllLoggers();

        WebApplication app = builder.Build();
        app.UseForwardedHeaders(new() { ForwardedHeaders = ForwardedHeaders.XForwardedFor }).UseExceptionHandler().UseResponseCompression();
        app.UseCors().UseAuthentication().UseAuthorization().UseRateLimiter();
        app.MapHealthChecks("/health");
        app.MapGet("/enter", async (HttpContext context) =>
        {
            var user = new ClaimsPrincipal(new ClaimsIdentity([new(ClaimTypes.Name, "ines"), new(ClaimTypes.Role, "keeper"), new("plot", "7")], Cookie));
            await context.SignInAsync(Cookie, user);
            await context.SignInAsync(Bearer, user);
        });
        app.MapGet("/me", (ClaimsPrincipal user) => user.Identity!.Name).RequireAuthorization("member");
        app.MapGet("/beds", (IPlanner planner, IMemoryCache cache, int light) => cache.GetOrCreateAsync($"bed {light}", entry =>
        {
            entry.SlidingExpiration = TimeSpan.FromMilliseconds(1);
            return planner.Plan((Light)light);
        }));
        app.MapPost("/plants", async (Plant plant, IPlanner planner, IHttpClientFactory clients, CancellationToken cancellation) =>
        {
            await planner.Save(plant, cancellation);
            return await clients.CreateClient("beds").GetFromJsonAsync<Bed>($"{app.Urls.Single()}/beds?light={(int)plant.Light}", cancellation);
        }).RequireAuthorization("keeper").RequireRateLimiting("few");
        return app;
    }

    record Ticket(string AccessToken);

    public static async Task Visit(Visitor visitor, int turn)
    {
        if (turn % 50 == 0)
            visitor.Client.DefaultRequestHeaders.Authorization = new("Bearer", (await visitor.Client.GetFromJsonAsync<Ticket>("/enter"))!.AccessToken);
        await visitor.Get("/me");
        await visitor.Post("/plants", await Visitor.Json(Garden.Pick(turn), turn));
        await visitor.Get($"/beds?light={turn % 3}");
        await (turn % 2 == 0 ? visitor.Get("/health") : visitor.Get("/absent", HttpStatusCode.NotFound));
    }
}
