// Checks that collections which a program asks for, short of a full and blocking one, still deal with old objects.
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

    // Null while the owner is whole.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Fate(WeakReference weak)
    {
        var owner = (Owner)weak.Target;
        foreach ((Owner key, _) in table) owner = key;
        return owner == null ? "gone" : owner.Resource.IsClosed ? "back, but closed" : null;
    }

    static void NoHalfDeadOwner()
    {
        WeakReference weak = DropOld();
        string fate = null;
        for (int round = 0; fate == null && round < 200; round++)
        {
            GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            Thread.Sleep(30);
            GC.WaitForPendingFinalizers();
            fate = Fate(weak);
        }
        Console.WriteLine("the owner is " + fate);
    }

    static void Main()
    {
        OnlyYoung();
        GCSettings.LatencyMode = GCLatencyMode.SustainedLowLatency;
        NoHalfDeadOwner();
    }
}
