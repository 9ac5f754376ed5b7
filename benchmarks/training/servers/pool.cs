// The thread pool, and what most often feeds it.
using System.Buffers;
using System.IO.Pipelines;
using System.Net;
using System.Net.Sockets;
using System.Threading.Channels;

static class Pool
{
    static Task Times(int count, Func<int, Task> work) => Task.WhenAll(Enumerable.Range(0, count).Select(number => Task.Run(() => work(number))));

    public static Task Tasks() => Times(8, async _ =>
    {
        static async Task<long> Square(long number)
        {
            if (number % 2 == 0)
                await Task.Yield();
            return number * number;
        }
        static async ValueTask<string> Spell(long number) => await Square(number).ConfigureAwait(false) > 99 ? "many" : "few";
        for (int turn = 0; turn < 20_000; turn++)
        {
            var done = new TaskCompletionSource<string>(turn % 2 == 0 ? TaskCreationOptions.RunContinuationsAsynchronously : 0);
            await Task.Run(async () => done.SetResult(await Spell(turn)));
            await Task.WhenAll(done.Task, Square(turn), Task.Run(() => turn + 1));
        }
    });

    public static async Task Channels()
    {
        using var cancellation = new CancellationTokenSource();
        Channel<long> numbers = Channel.CreateBounded<long>(32);
        Channel<string> words = Channel.CreateUnbounded<string>();
        Channel<Plant> plants = Channel.CreateUnbounded<Plant>(new() { SingleReader = true });
        static async Task Feed<T>(Channel<T> channel, int writers, Func<int, Task> work)
        {
            await Times(writers, work);
            channel.Writer.Complete();
        }
        await Task.WhenAll(
            Feed(numbers, 3, async _ =>
            {
                for (long number = 0; number < 100_000; number++)
                    await numbers.Writer.WriteAsync(number, cancellation.Token);
            }),
            Feed(words, 2, async _ =>
            {
                await foreach (long number in numbers.Reader.ReadAllAsync(cancellation.Token))
                    await words.Writer.WriteAsync(number % 2 == 0 ? "fern" : "moss");
            }),
            Feed(plants, 2, async _ =>
            {
                while (await words.Reader.WaitToReadAsync())
                    while (words.Reader.TryRead(out string? word))
                        plants.Writer.TryWrite(Garden.Plants[word.Length]);
            }),
            Times(1, async _ =>
            {
                while (await plants.Reader.WaitToReadAsync(cancellation.Token))
                    await plants.Reader.ReadAsync();
            }));
    }

    // One side frames lines through a pipe, and the other uses the socket itself.
    public static async Task Sockets()
    {
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        Task answering = Times(8, async _ =>
        {
            await using var stream = new NetworkStream(await listener.AcceptSocketAsync(), ownsSocket: true);
            (PipeReader reader, PipeWriter writer) = (PipeReader.Create(stream), PipeWriter.Create(stream));
            for (ReadResult read; !(read = await reader.ReadAsync()).IsCompleted;)
            {
                ReadOnlySequence<byte> rest = read.Buffer;
                for (; rest.PositionOf((byte)'\n') is { } end; rest = rest.Slice(end).Slice(1))
                    await writer.WriteAsync(rest.Slice(0, end).ToArray());
                reader.AdvanceTo(rest.Start, rest.End);
            }
        });
        await Times(8, async _ =>
        {
            using var socket = new Socket(SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
            await socket.ConnectAsync(listener.LocalEndpoint);
            Memory<byte> line = "water the beds\n"u8.ToArray(), answer = new byte[64];
            for (int turn = 0; turn < 5000; turn++)
            {
                await socket.SendAsync(line);
                await socket.ReceiveAsync(answer);
            }
        });
        await answering;
    }
}
