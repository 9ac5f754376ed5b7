// Checks what System.GC reports, and that one explicit collection frees what the last call dropped.
using System;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.ConstrainedExecution;
using System.Threading;

sealed class Ordinary { ~Ordinary() => Program.Order += "ordinary "; }
sealed class Critical : CriticalFinalizerObject { ~Critical() => Program.Order += "critical "; }

static class Program
{
    public static string Order = "";
    static object sink;
    static volatile bool isOver;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Drop(int length) => new(new int[length]);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DropFinalizables()
    {
        sink = new Critical();
        sink = new object[] { sink, new Ordinary() };
        sink = null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hold(int count) => sink = Enumerable.Range(0, count).Select(_ => new byte[10_000]).ToArray();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Dropping()
    {
        foreach (int length in new[] { 1, 100_000 })
        {
            WeakReference weak = Drop(length);
            GC.Collect();
            Console.WriteLine($"{length} alive: {weak.IsAlive}");
        }
        DropFinalizables();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine(Order);
    }

    static void Counts()
    {
        int young = GC.CollectionCount(0), full = GC.CollectionCount(2);
        object kept = sink = new object();
        GC.Collect();
        GC.Collect();
        Console.WriteLine($"counts {GC.CollectionCount(0) >= young + 2} {GC.CollectionCount(2) >= full + 2}");
        Console.WriteLine($"generation {GC.GetGeneration(kept)} of {GC.MaxGeneration}");
        GCMemoryInfo info = GC.GetGCMemoryInfo(GCKind.FullBlocking);
        Console.WriteLine($"info {info.Generation} {info.Index > 0} {info.HeapSizeBytes > 0} {info.Concurrent} " +
                          $"{info.PauseDurations[0] > TimeSpan.Zero} {info.MemoryLoadBytes <= info.TotalAvailableMemoryBytes}");
    }

    static void Sizes()
    {
        long before = GC.GetAllocatedBytesForCurrentThread(), total = GC.GetTotalAllocatedBytes(true);
        sink = new byte[1000];
        Console.WriteLine("allocated " + (GC.GetAllocatedBytesForCurrentThread() - before));
        Console.WriteLine("in total " + (GC.GetTotalAllocatedBytes(true) - total >= 1000));

        long empty = GC.GetTotalMemory(true);
        Hold(10_000);
        Console.WriteLine("megabytes held " + (GC.GetTotalMemory(true) - empty) / 10_000_000 * 10);
        long workingSet = Environment.WorkingSet;
        sink = null;
        GC.Collect(2, GCCollectionMode.Aggressive);
        Console.WriteLine($"freed {GC.GetTotalMemory(false) < empty + 1_000_000} given back {Environment.WorkingSet < workingSet}");
    }

    static void Region()
    {
        Console.WriteLine($"region {GC.TryStartNoGCRegion(20_000_000)} {GCSettings.LatencyMode}");
        GC.Collect();
        try { GC.EndNoGCRegion(); }
        catch (InvalidOperationException) { Console.WriteLine("ended by a collection"); }
    }

    // Neither loop calls anything, so only their polls let a collection start.
    static void Spinners()
    {
        static int Recurse(int depth) => isOver || depth == 0 ? 1 : Recurse(depth - 1) + Recurse(depth - 1);
        Thread[] threads = [new(() => { while (!isOver) { } }), new(() => Recurse(200))];
        foreach (Thread thread in threads) thread.Start();
        for (int i = 0; i < 5; i++) { Thread.Sleep(5); GC.Collect(); }
        isOver = true;
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine("spinners stopped");
    }

    static void Main()
    {
        Dropping();
        Counts();
        Sizes();
        Region();
        Spinners();
    }
}
