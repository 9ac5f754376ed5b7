// The program that the tools look at. It obeys a word on each line of its input, and then repeats the word.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Diagnostics.Metrics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
#if ENGINE
using System.Reflection.Emit;
#endif

[EventSource(Name = "Shop")]
sealed class ShopSource : EventSource
{
    public static readonly ShopSource Log = new();

    public static class Keywords
    {
        public const EventKeywords Sales = (EventKeywords)1, Stock = (EventKeywords)2;
    }

    [Event(1, Keywords = Keywords.Sales)]
    public void Sold(string item, int count, double price) => WriteEvent(1, item, count, price);

    [Event(2, Keywords = Keywords.Stock)]
    public void Restocked(string item) => WriteEvent(2, item);

    [Event(3, Keywords = Keywords.Sales, Level = EventLevel.Verbose)]
    public void Browsed(string item) => WriteEvent(3, item);

    [Event(4)]
    public void Told(string arguments) => WriteEvent(4, arguments);

    protected override void OnEventCommand(EventCommandEventArgs command)
    {
        if (command.Command == EventCommand.Enable && command.Arguments.Count > 0)
            Told(string.Join("", command.Arguments));
    }
}

sealed class FickleSource() : EventSource("Fickle")
{
    protected override void OnEventCommand(EventCommandEventArgs command) => Dispose();
}

sealed class StuckSource() : EventSource("Stuck")
{
    protected override void OnEventCommand(EventCommandEventArgs command)
    {
        Console.WriteLine("hanging");
        Thread.Sleep(Timeout.Infinite);
    }
}

static unsafe class Program
{
    static readonly Meter meter = new("Shop.Sales");
    static readonly Counter<int> sales = meter.CreateCounter<int>("shop.sales");
    static readonly Histogram<double> prices = meter.CreateHistogram<double>("shop.prices");
    static readonly object gate = new();
    static volatile bool isDone;
    static volatile object kept;
    static long turns;
    static PosixSignalRegistration hangups;
    static EventSource odd;

    [DllImport("libc")]
    static extern int pause();

    [DllImport("libc")]
    static extern int system(string command);

    [DllImport("libc")]
    static extern nint strlen(nint text);

    [DllImport("libc")]
    static extern void qsort(int* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Spin()
    {
        while (!isDone)
            turns++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Doze(int milliseconds) => Thread.Sleep(milliseconds);

    static void DozeIndirectly() => Doze(Timeout.Infinite);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void StayNative()
    {
        while (true)
            pause();
    }

    [UnmanagedCallersOnly]
    static int CompareSlowly(int* left, int* right)
    {
        Doze(Timeout.Infinite);
        return 0;
    }

    static void Sort()
    {
        int* items = stackalloc int[2];
        qsort(items, 2, sizeof(int), &CompareSlowly);
    }

    static Thread Start(ThreadStart work)
    {
        var thread = new Thread(work) { IsBackground = true };
        thread.Start();
        return thread;
    }

    static void StartAndSettle(ThreadStart work)
    {
        for (Thread thread = Start(work); (thread.ThreadState & ThreadState.WaitSleepJoin) == 0;)
            Thread.Sleep(1);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    [UnconditionalSuppressMessage("Trimming", "IL2026")]
    static void Sell()
    {
        EventSource.SetCurrentThreadActivityId(new Guid("00000000-0000-0000-0000-000000000007"));
        ShopSource.Log.Sold("hät 🎩", 2, 9.5);
        ShopSource.Log.Restocked("coat");
        ShopSource.Log.Browsed("scarf");
        sales.Add(5, new System.Collections.Generic.KeyValuePair<string, object>("item", "hat"));
        prices.Record(9.5);
        using var late = new EventSource("Late🎩");
        late.Write("Opened", new { Door = "front", Hour = 9 });
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Stumble()
    {
        try
        {
            throw new FormatException("bad hat");
        }
        catch (FormatException)
        {
        }
    }

    // 4 MB of strings, and 4 MB of boxes.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Allocate()
    {
        for (int i = 0; i < 20000; i++)
            kept = new string('x', 89);
        for (long i = 0; i < 125000; i++)
            kept = (i, i);
    }

    static void Queue()
    {
        lock (gate)
        {
        }
    }

    static void Obey(string word)
    {
        switch (word)
        {
            case "threads":
                Start(StayNative);
                StartAndSettle(DozeIndirectly);
                StartAndSettle(Sort);
                for (Start(Spin); Volatile.Read(ref turns) == 0;)
                    Thread.Sleep(1);
                break;
            case "rest":
                isDone = true;
                Doze(1000);
                break;
            case "sell": Sell(); break;
            case "throw": Stumble(); break;
            case "collect": GC.Collect(); break;
            case "contend":
                lock (gate)
                    StartAndSettle(Queue);
                break;
            case "flood":
                for (int i = 0; i < 20000; i++)
                    ShopSource.Log.Restocked(new string('x', 500));
                break;
            case "allocate": Allocate(); break;
            case "enabled": Console.WriteLine(ShopSource.Log.IsEnabled()); break;
            case "fickle": odd = new FickleSource(); break;
            case "stuck": odd = new StuckSource(); break;
            case "child": system("ls -l /proc/self/fd"); break;
            case "handle": Console.CancelKeyPress += (_, _) => { }; break;
            case "cancel": hangups = PosixSignalRegistration.Create(PosixSignal.SIGHUP, Cancel); break;
            case "unhandled": throw new InvalidOperationException("no hats");
            case "crash": strlen(0); break;
            case "exit": Environment.Exit(3); break;
#if ENGINE
            case "emit":
                var method = new DynamicMethod("Emitted", null, [typeof(int)], typeof(Program).Module);
                ILGenerator il = method.GetILGenerator();
                il.Emit(OpCodes.Ldarg_0);
                il.Emit(OpCodes.Call, typeof(Program).GetMethod(nameof(Doze)));
                il.Emit(OpCodes.Ret);
                Action<int> emitted = method.CreateDelegate<Action<int>>();
                StartAndSettle(() => emitted(Timeout.Infinite));
                break;
#endif
        }
    }

    // Only the first hangup is canceled.
    static void Cancel(PosixSignalContext context)
    {
        context.Cancel = !isDone;
        isDone = true;
        Console.WriteLine("hangup");
    }

    static void Main(string[] words)
    {
        GC.KeepAlive(ShopSource.Log);
        meter.CreateObservableGauge("shop.hats", () => 42);
        foreach (string word in words)
            Obey(word);
        while (words.Length == 0 && Console.ReadLine() is { } word)
        {
            Obey(word);
            Console.WriteLine(word);
        }
    }
}
