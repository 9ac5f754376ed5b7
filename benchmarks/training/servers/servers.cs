// Work that the framework does on its own threads, so that no loop of the program leads to it.
//
//     servers RUN            does that run. One with a web server prints its address, and serves until SIGTERM
//     servers RUN ADDRESS    sends such a server its requests, from a process that is not counted
//
// A run's counts serve each program that has most of its code, so each run keeps to one layer of the framework.
using System.Net;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

await (args switch
{
    ["tasks"] => Pool.Tasks(),
    ["channels"] => Pool.Channels(),
    ["sockets"] => Pool.Sockets(),
    ["plain"] => Serve(Plain.Build),
    ["secure"] => Serve(Plain.Build, isSecure: true),
    ["minimal"] => Serve(Minimal.Build),
    ["controllers"] => Serve(Controllers.Build),
    ["gateway"] => Serve(Gateway.Build),
    ["plain" or "secure", var address] => Visitors.Send(address, Plain.Visit),
    ["minimal", var address] => Visitors.Send(address, Minimal.Visit),
    ["controllers", var address] => Visitors.Send(address, Controllers.Visit),
    ["gateway", var address] => Visitors.Send(address, Gateway.Visit),
    _ => throw new ArgumentException("no such run"),
});

static async Task Serve(Func<WebApplicationBuilder, WebApplication> build, bool isSecure = false)
{
    WebApplicationBuilder builder = WebApplication.CreateBuilder();
    builder.Logging.SetMinimumLevel(LogLevel.Error);
    builder.WebHost.ConfigureKestrel(server => server.Listen(IPAddress.Loopback, 0, listener =>
    {
        if (isSecure)
            listener.UseHttps(MakeCertificate());
    }));
    await using WebApplication app = build(builder);
    await app.StartAsync();
    Console.WriteLine(app.Urls.Single());
    await app.WaitForShutdownAsync();
}

static X509Certificate2 MakeCertificate() => new CertificateRequest("CN=localhost", ECDsa.Create(), HashAlgorithmName.SHA256)
    .CreateSelfSigned(DateTimeOffset.UtcNow.AddDays(-1), DateTimeOffset.UtcNow.AddDays(1));
