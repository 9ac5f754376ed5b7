// Threads rewire shared lists, weak references, tables and finalizers while old objects are collected, and now and then
// moved. An argument makes it go on for that many seconds, with a larger heap.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

sealed class Item
{
    internal readonly int Number;
    internal readonly byte[] Load;
    internal readonly string Name;
    internal Item Next;
    internal int Hash;

    internal Item(int number, Item next)
    {
        (Number, Next, Name) = (number, next, number.ToString());
        Array.Fill(Load = new byte[number % 997 == 0 ? 9000 : number % 200], (byte)number);
    }

    internal static Item List(int number) => new(number, new(number + 1, new(number + 2, null)));

    internal bool IsWhole() =>
        int.Parse(Name) == Number && !Load.AsSpan().ContainsAnyExcept((byte)Number) && (Hash == 0 || Hash == GetHashCode()) &&
        (Next == null || (Next.Number == Number + 1 && Next.IsWhole()));
}

sealed class Phoenix(Item item)
{
    ~Phoenix() => Program.Returned.Enqueue(item);
}

struct Pair { internal Item First; internal long Filler; internal Item Second; }

static unsafe class Program
{
    internal static readonly ConcurrentQueue<Item> Returned = new();
    static readonly ConditionalWeakTable<Item, Item> Notes = new();
    static Item[] slots;
    static int faults;

    static void Check(bool holds)
    {
        if (!holds)
            Interlocked.Increment(ref faults);
    }

    static void Work(int seed, Func<int, bool> goesOn)
    {
        var random = new Random(seed);
        var pairs = new Pair[64];
        var weak = new WeakReference<Item>[256];
        Item hand = Item.List(seed);
        for (int step = 0; goesOn(step); step++)
        {
            hand = Interlocked.Exchange(ref slots[random.Next(slots.Length)], hand);
            Check(hand.IsWhole() && (!Notes.TryGetValue(hand.Next, out Item note) || (note.Number == hand.Number && note.IsWhole())));
            int number = random.Next(1_000_000);
            switch (random.Next(32))
            {
                case 0: hand.Hash = hand.GetHashCode(); break;
                case 1: Notes.AddOrUpdate(hand.Next, Item.List(hand.Number)); break;
                case 2: _ = new Phoenix(hand); hand = Item.List(number); break;
                case 3 or 4: hand = Returned.TryDequeue(out Item returned) ? returned : hand; break;
                case 5: weak[number % weak.Length] = new(hand, number % 3 == 0); hand = Item.List(number); break;
                case 6: hand = weak[number % weak.Length] is { } link && link.TryGetTarget(out Item target) ? target : hand; break;
                case 7: hand.Next.Next = new Item(hand.Number + 2, null); break;
                case 8:
                    Item oldest = pairs[0].Second;
                    Array.Copy(pairs, 1, pairs, 0, pairs.Length - 1);
                    pairs[^1] = new Pair { First = hand.Next, Filler = number, Second = hand };
                    hand = oldest ?? Item.List(number);
                    break;
                case < 20: hand = Item.List(number); break;
            }
            if (seed == 0 && step % 200_000 == 20_000)
                GC.Collect(2, GCCollectionMode.Aggressive);
        }
    }

    static byte[][] sparse;
    static nint hiddenAddress;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Scatter()
    {
        sparse = new byte[40_000][];
        for (int i = 0; i < sparse.Length; i++)
            sparse[i] = new byte[400];
        for (int i = 0; i < sparse.Length; i++)
            sparse[i] = i % 40 == 0 ? sparse[i] : null;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool IsInPlace() => ~(nint)Unsafe.AsPointer(ref sparse[^40][0]) == hiddenAddress;

    // No path leads to the end of this pin.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void PinForGood()
    {
        fixed (byte* start = sparse[^40])
        {
            hiddenAddress = ~(nint)start;
            GC.Collect(2, GCCollectionMode.Aggressive);
            throw new InvalidOperationException("still pinned: " + IsInPlace());
        }
    }

    static void Main(string[] args)
    {
        Scatter();
        try { PinForGood(); }
        catch (InvalidOperationException e) { Console.WriteLine(e.Message); }
        sparse = null;

        GCSettings.LatencyMode = GCLatencyMode.SustainedLowLatency;
        slots = new Item[args.Length > 0 ? 100_000 : 2000];
        for (int i = 0; i < slots.Length; i++)
            slots[i] = Item.List(i);
        var clock = Stopwatch.StartNew();
        Func<int, bool> goesOn = args is [var seconds] ? _ => clock.Elapsed.TotalSeconds < int.Parse(seconds) : step => step < 50_000;
        var threads = new Thread[4];
        for (int i = 0; i < threads.Length; i++)
        {
            int seed = i;
            (threads[i] = new Thread(() => Work(seed, goesOn))).Start();
        }
        foreach (Thread thread in threads)
            thread.Join();
        Console.WriteLine($"faults: {faults}, all whole: {Array.TrueForAll(slots, item => item.IsWhole())}");
    }
}
