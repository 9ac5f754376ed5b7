// The clients of the web servers. Some are browsers, some are programs, and some hang up after each request.
using System.Net;
using System.Net.Http.Headers;

class Visitor(HttpClient client)
{
    public HttpClient Client => client;

    public Task<string> Get(string path, HttpStatusCode? expected = null) => Send(HttpMethod.Get, path, null, expected);

    public Task<string> Post(string path, HttpContent content, HttpStatusCode? expected = null) => Send(HttpMethod.Post, path, content, expected);

    public async Task<string> Send(HttpMethod method, string path, HttpContent? content = null, HttpStatusCode? expected = null)
    {
        using var request = new HttpRequestMessage(method, path) { Content = content, Version = client.DefaultRequestVersion };
        request.Headers.ConnectionClose = request.Version.Major == 1 && Random.Shared.Next(client.BaseAddress!.Scheme == "http" ? 100 : 1000) == 0;
        using HttpResponseMessage response = await client.SendAsync(request);
        if (expected == null ? !response.IsSuccessStatusCode : response.StatusCode != expected)
            throw new HttpRequestException($"{method} {path}: {response.StatusCode}");
        return await response.Content.ReadAsStringAsync();
    }

    // A body of JSON may come in chunks, or with its length.
    public static async Task<HttpContent> Json<T>(T value, int turn)
    {
        HttpContent content = JsonContent.Create(value);
        if (turn % 4 != 0)
            await content.LoadIntoBufferAsync();
        return content;
    }
}

static class Visitors
{
    const int Count = 24, Turns = 200;

    public static Task Send(string address, Func<Visitor, int, Task> visit) => Task.WhenAll(Enumerable.Range(0, Count).Select(async number =>
    {
        using HttpClient client = MakeClient(new Uri(address), number);
        for (int turn = 0; turn < Turns; turn++)
            await visit(new Visitor(client), number * Turns + turn);
    }));

    static HttpClient MakeClient(Uri address, int number)
    {
        bool isBrowser = number % 3 == 0;
        var client = new HttpClient(new HttpClientHandler
        {
            UseProxy = false,
            AutomaticDecompression = isBrowser ? DecompressionMethods.All : DecompressionMethods.None,
            ServerCertificateCustomValidationCallback = (request, _, _, _) => request.RequestUri!.IsLoopback,
        }) { BaseAddress = address };
        client.DefaultRequestVersion = address.Scheme == "https" && number % 4 != 0 ? HttpVersion.Version20 : HttpVersion.Version11;
        HttpRequestHeaders headers = client.DefaultRequestHeaders;
        if (isBrowser)
        {
            headers.Add("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101");
            headers.Add("Accept", "application/json, text/plain, */*");
            headers.Add("Accept-Language", "en-GB,en;q=0.7");
            headers.Add("Origin", "https://garden.example");
            headers.Add("Sec-Fetch-Mode", "cors");
            headers.Add("Cookie", "theme=dark; region=north");
        }
        else if (number % 3 == 1)
        {
            headers.Add("Accept", "application/json");
            headers.Add("X-Request-Id", $"visitor-{number}");
            headers.Add("traceparent", $"00-{number + 1:x32}-{number + 1:x16}-00");
        }
        return client;
    }
}
