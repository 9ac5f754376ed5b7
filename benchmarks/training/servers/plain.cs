// Kestrel alone, with no routing and no logging.
using System.IO.Pipelines;

static class Plain
{
    static readonly byte[] Page = [.. Enumerable.Repeat("<li>thyme</li>"u8.ToArray(), 150).SelectMany(item => item)];

    public static WebApplication Build(WebApplicationBuilder builder)
    {
        builder.Logging.ClearProviders();
        WebApplication app = builder.Build();
        app.Use(async (context, next) =>
        {
            context.Response.Headers["X-Served-By"] = "potting-shed";
            await next(context);
        });
        app.Run(context => Answer(context.Request, context.Response));
        return app;
    }

    static async Task Answer(HttpRequest request, HttpResponse response)
    {
        response.ContentType = "text/plain; charset=utf-8";
        if (request.Path.StartsWithSegments("/page"))
        {
            response.ContentLength = Page.Length;
            response.Headers.CacheControl = "max-age=60";
            await response.Body.WriteAsync(Page);
        }
        else if (request.Path == "/echo")
        {
            await request.Body.CopyToAsync(response.Body);
        }
        else if (HttpMethods.IsPut(request.Method))
        {
            for (ReadResult read = default; !read.IsCompleted; request.BodyReader.AdvanceTo(read.Buffer.End))
                read = await request.BodyReader.ReadAsync();
            response.StatusCode = StatusCodes.Status204NoContent;
        }
        else
        {
            await response.WriteAsync($"{request.Query["herb"]} for {request.Host} in {request.Cookies["region"]}");
        }
    }

    public static async Task Visit(Visitor visitor, int turn)
    {
        await visitor.Get("/");
        await visitor.Get("/page/herbs");
        await visitor.Get($"/page/{turn}");
        await visitor.Get($"/about/us?herb=sweet%20basil&turn={turn}");
        await visitor.Get("/status");
        await visitor.Post("/echo", await Visitor.Json(Garden.Keeper, turn));
        await visitor.Send(HttpMethod.Put, "/notes", new ByteArrayContent(Page));
    }
}
