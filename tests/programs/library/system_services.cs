// What the class library asks of the system, beyond plain files and TCP.
using System;
using System.Buffers;
using System.Diagnostics;
using System.Formats.Tar;
using System.IO;
using System.IO.Compression;
using System.IO.MemoryMappedFiles;
using System.IO.Pipes;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Threading.Tasks;

static class Program
{
    static void Show(string name, Func<object> body)
    {
        try { Console.WriteLine($"{name}: {body()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static (Stream, Stream) Connect()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        var client = new TcpClient();
        client.Connect((IPEndPoint)listener.LocalEndpoint);
        return (client.GetStream(), listener.AcceptTcpClient().GetStream());
    }

    static void Main()
    {
        byte[] data = "some bytes"u8.ToArray();
        Show("mapped", () =>
        {
            using var file = MemoryMappedFile.CreateFromFile("mapped", FileMode.Create, null, 4096);
            using var view = file.CreateViewAccessor();
            var pair = (1.5, 7);
            view.Write(8, ref pair);
            view.Read(8, out (double, int) back);
            return back;
        });
        Show("links", () => { File.CreateSymbolicLink("link", "mapped"); File.SetUnixFileMode("mapped", UnixFileMode.UserRead); return (new FileInfo("link").LinkTarget, File.GetUnixFileMode("link")); });
        Show("watcher", () =>
        {
            using var watcher = new FileSystemWatcher(Directory.CreateDirectory("watched").FullName);
            var seen = new TaskCompletionSource<string>();
            watcher.Created += (_, e) => seen.TrySetResult(e.Name);
            watcher.EnableRaisingEvents = true;
            File.WriteAllBytes("watched/new", data);
            return seen.Task.Result;
        });
        Show("archives", () =>
        {
            TarFile.CreateFromDirectory("watched", "a.tar", false);
            TarFile.ExtractToDirectory("a.tar", Directory.CreateDirectory("untarred").FullName, false);
            ZipFile.CreateFromDirectory("untarred", "a.zip");
            ZipFile.ExtractToDirectory("a.zip", "unzipped");
            return File.ReadAllText("unzipped/new");
        });
        Show("pipe", () =>
        {
            using var server = new NamedPipeServerStream("ilc" + Environment.ProcessId);
            using var client = new NamedPipeClientStream("ilc" + Environment.ProcessId);
            Task.WaitAll(server.WaitForConnectionAsync(), client.ConnectAsync());
            client.WriteByte(9);
            return server.ReadByte();
        });
        Show("udp", () => { using var udp = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0)); udp.Send(data, (IPEndPoint)udp.Client.LocalEndPoint); return udp.ReceiveAsync().Result.Buffer.Length; });
        Show("web socket", () =>
        {
            var (near, far) = Connect();
            WebSocket.CreateFromStream(near, false, null, default).SendAsync(data, WebSocketMessageType.Text, true, default).Wait();
            return WebSocket.CreateFromStream(far, true, null, default).ReceiveAsync(new byte[99], default).Result.Count;
        });
        Show("tls", () =>
        {
            using var key = ECDsa.Create(ECCurve.NamedCurves.nistP256);
            var request = new CertificateRequest("CN=test", key, HashAlgorithmName.SHA256);
            using var certificate = request.CreateSelfSigned(DateTimeOffset.Now.AddDays(-1), DateTimeOffset.Now.AddDays(1));
            var (near, far) = Connect();
            using SslStream client = new(near, false, (_, seen, _, _) => seen.Subject == "CN=test"), server = new(far);
            Task.WaitAll(client.AuthenticateAsClientAsync("test"), server.AuthenticateAsServerAsync(certificate));
            client.Write(data);
            return (client.SslProtocol, server.ReadByte());
        });
        Show("rsa", () => { using var rsa = RSA.Create(1024); return rsa.VerifyData(data, rsa.SignData(data, HashAlgorithmName.SHA256, RSASignaturePadding.Pss), HashAlgorithmName.SHA256, RSASignaturePadding.Pss); });
        Show("gcm", () => { new AesGcm(new byte[16], 16).Decrypt(new byte[12], data, new byte[16], new byte[data.Length]); return 0; });
        Show("interfaces", () => Array.Exists(NetworkInterface.GetAllNetworkInterfaces(), each => each.Name == "lo"));
        Show("process", () => { using var self = Process.GetCurrentProcess(); return (self.Threads.Count > 0, self.WorkingSet64 > 0, self.MainModule.FileName == Environment.ProcessPath); });
        Show("killed", () => { using var child = Process.Start("sleep", "100"); child.Kill(); child.WaitForExitAsync().Wait(); return child.ExitCode; });
        Show("no program", () => Process.Start(new ProcessStartInfo("/absent") { WorkingDirectory = "/" }));
        Show("drive", () => new DriveInfo("/").TotalSize > 0);
        Show("time zone", () => TimeZoneInfo.FindSystemTimeZoneById("UTC").BaseUtcOffset);
        Show("code page", () => { Encoding.RegisterProvider(CodePagesEncodingProvider.Instance); return Convert.ToHexString(Encoding.GetEncoding("shift_jis").GetBytes("日本")); });
        Show("uri", () => new Uri("http://bücher.example/a b/../ü?q=1").AbsoluteUri);
    }
}
