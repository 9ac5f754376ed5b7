// The callback of a region without collections, and the notifications of full collections.
using System;
using System.Runtime;
using System.Threading;

static class Program
{
    const int Megabyte = 1 << 20;
    static object sink;

    static void Try(string label, Action action)
    {
        try { action(); Console.WriteLine(label + ": done"); }
        catch (InvalidOperationException e) { Console.WriteLine(label + ": " + e.Message); }
    }

    static void Allocate(int megabytes)
    {
        for (int i = 0; i < megabytes * 32; i++)
            sink = new byte[Megabyte / 32];
    }

    static void Regions()
    {
        int calls = 0, own = Environment.CurrentManagedThreadId, caller = own;
        using var called = new ManualResetEventSlim();
        Action callback = () => { calls++; caller = Environment.CurrentManagedThreadId; called.Set(); };
        Try("outside", () => GC.RegisterNoGCRegionCallback(Megabyte, callback));

        GC.TryStartNoGCRegion(40 * Megabyte);
        Try("beyond the region", () => GC.RegisterNoGCRegionCallback(400 * Megabyte, callback));
        Try("inside", () => GC.RegisterNoGCRegionCallback(16 * Megabyte, callback));
        Try("again", () => GC.RegisterNoGCRegionCallback(16 * Megabyte, callback));
        Allocate(2);
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"below the size: {calls}");
        Allocate(20);
        called.Wait();
        Console.WriteLine($"above it: {calls}, on another thread: {caller != own}, {GCSettings.LatencyMode}");
        GC.EndNoGCRegion();

        GC.TryStartNoGCRegion(40 * Megabyte);
        Try("in the next region", () => GC.RegisterNoGCRegionCallback(16 * Megabyte, callback));
        GC.EndNoGCRegion();
        Allocate(20);
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"after its end: {calls}");
    }

    static bool IsAnnounced()
    {
        GCNotificationStatus status = GCNotificationStatus.Failed;
        var waiter = new Thread(() => status = GC.WaitForFullGCApproach());
        waiter.Start();
        var kept = new byte[1000][];
        for (int i = 0; waiter.IsAlive; i++)
            kept[i % kept.Length] = new byte[Megabyte / 32];
        GC.Collect();
        return status == GCNotificationStatus.Succeeded && GC.WaitForFullGCComplete() == status;
    }

    static void FullCollections()
    {
        Console.WriteLine("not registered: " + GC.WaitForFullGCApproach(0));
        GC.RegisterForFullGCNotification(10, 10);
        Console.WriteLine($"registered: {GC.WaitForFullGCApproach(1)} {GC.WaitForFullGCComplete(0)}");
        GCSettings.LatencyMode = GCLatencyMode.Batch; // the JIT does not announce a collection in the background
        Console.WriteLine(IsAnnounced());
        GC.CancelFullGCNotification();
        Console.WriteLine("canceled: " + GC.WaitForFullGCComplete(0));
    }

    static void Main()
    {
        Regions();
        FullCollections();
    }
}
