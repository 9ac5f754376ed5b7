// Checks that old objects are collected, and wholly so, though the program asks for no full and blocking collection.
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Resource
{
    public volatile bool IsClosed;
    public object[] Load;

    ~Resource() => IsClosed = true;
}

sealed class Owner
{
    public readonly Resource Resource = new();
}

static class Program
{
    static readonly ConditionalWeakTable<Owner, object> table = new();
    static readonly object[] ring = new object[16];
    static Owner held;

    // Each array survives one collection, and 220 MB of them pass through.
    static void OnlyYoung()
    {
        long most = 0;
        for (int round = 0; round < 2000; round++)
        {
            for (int i = 0; i < ring.Length; i++) ring[i] = new byte[7000];
            GC.Collect(0);
            most = Math.Max(most, GC.GetTotalMemory(false));
        }
        Console.WriteLine("stays small: " + (most < 100_000_000));
    }

    // The finalizer leads to more than a cycle likes to mark in one pause.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference DropOld()
    {
        held = new Owner();
        held.Resource.Load = new object[100_000];
        for (int i = 0; i < held.Resource.Load.Length; i++) held.Resource.Load[i] = new byte[30];
        table.Add(held, null);
        var weak = new WeakReference(held, trackResurrection: true);
        GC.Collect();
        held = null;
        return weak;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool IsBackButClosed(WeakReference weak)
    {
        var owner = (Owner)weak.Target;
        foreach ((Owner key, _) in table) owner = key;
        return owner is { Resource.IsClosed: true };
    }

    // Arrays grow old and then die, which brings cycles. The owner is looked for after each collection.
    static void NoHalfDeadOwner()
    {
        WeakReference weak = DropOld();
        var aging = new byte[1000][];
        bool wasHalfDead = false;
        for (int i = 0, seen = 0; i < 30_000; i++)
        {
            aging[i % aging.Length] = new byte[4000];
            if (seen == GC.CollectionCount(0)) continue;
            seen = GC.CollectionCount(0);
            GC.WaitForPendingFinalizers();
            wasHalfDead |= IsBackButClosed(weak);
        }
        Console.WriteLine("half dead: " + wasHalfDead);
    }

    // Nothing is allocated meanwhile, and the program is not quiet either.
    static void EndsByItself()
    {
        DropOld();
        int count = GC.CollectionCount(2);
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        for (long end = Environment.TickCount64 + 20_000; GC.CollectionCount(2) == count && Environment.TickCount64 < end;)
            Thread.SpinWait(1000);
        Console.WriteLine("counted: " + (GC.CollectionCount(2) > count));
    }

    static void Main()
    {
        OnlyYoung();
        GCSettings.LatencyMode = GCLatencyMode.SustainedLowLatency;
        NoHalfDeadOwner();
        EndsByItself();
    }
}
