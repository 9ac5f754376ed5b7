// Opens and closes windows. Each subscribes to the one client, and so outlives its closing. README.md finds that out.
using System;

namespace Chat;

class Client
{
    public static readonly Client Instance = new();
    public event EventHandler Received;

    public void Receive() => Received?.Invoke(this, EventArgs.Empty);
}

class Window
{
    readonly byte[] pixels = new byte[10_000];

    public Window() => Client.Instance.Received += OnReceived;

    public void Close(bool unsubscribes)
    {
        if (unsubscribes)
            Client.Instance.Received -= OnReceived;
    }

    void OnReceived(object sender, EventArgs e) => pixels[0]++;
}

static class Program
{
    // Usage: chat COUNT [unsubscribe]
    static void Main(string[] args)
    {
        int count = int.Parse(args[0]);
        for (int i = 0; i < count; i++)
        {
            var window = new Window();
            Client.Instance.Receive();
            window.Close(unsubscribes: args.Length > 1);
        }
        Console.WriteLine($"opened and closed {count} windows");
    }
}
