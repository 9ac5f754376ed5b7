// Checks that a collection waits for no thread that computes without end, whatever shape its loop or recursion has.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

interface IGame { long Play(int depth); }

abstract class Player : IGame
{
    public Player Other;
    public abstract long Move(int depth);
    public long Play(int depth) => depth == 0 ? 1 : Next.Play(depth - 1) + Next.Play(depth - 1) * 3;
    public IGame Next;
}

sealed class First : Player
{
    public override long Move(int depth) => depth == 0 ? 1 : Other.Move(depth - 1) * 3 + Other.Move(depth - 1);
}

sealed class Second : Player
{
    public override long Move(int depth) => depth == 0 ? 2 : Other.Move(depth - 1) ^ Other.Move(depth - 1) * 5;
}

// Each level calls the next one four times, so there is no cycle and yet no end.
interface ILevel { static abstract long Run(long state); }

struct Leaf : ILevel
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Run(long state) => state * 31 + 7;
}

struct Level<T> : ILevel where T : ILevel
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Run(long state) => T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(
        T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(T.Run(
        state))))))))))))))))))))))))))))));
}

static unsafe class Program
{
    static long result;
    static Func<int, long> again;
    static delegate*<int, long> pointer;

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long Vectorised(long count)
    {
        long sum = 0;
        for (long i = 0; i < count; i++) sum += i ^ (i >> 3);
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long ZeroStep(int[] items, int step)
    {
        long sum = 0;
        for (int i = 0; i < items.Length; i += step) sum = sum * 3 + items[i];
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long MissedLimit(uint limit)
    {
        long sum = 0;
        for (uint i = 0; i != limit; i += 2) sum = sum * 3 + i;
        return sum;
    }

    static long Shuffling(object[] items)
    {
        for (long i = 0; i < long.MaxValue; i++) items[i & 3] = items[(i + 1) & 3];
        return 0;
    }

    static long ByPointer(int depth) => depth == 0 ? 1 : pointer(depth - 1) * 3 + pointer(depth - 1);

    static void CollectDuring(string label, Func<long> endless)
    {
        using var started = new ManualResetEventSlim();
        new Thread(() => { started.Set(); result = endless(); }) { IsBackground = true }.Start();
        started.Wait();
        Thread.Sleep(30);
        GC.Collect();
        Console.WriteLine(label + " " + result);
    }

    static void Main(string[] args)
    {
        int zero = args.Length, deep = 70 + zero;
        Player first = new First(), second = new Second();
        (first.Other, second.Other, first.Next, second.Next) = (second, first, second, first);
        again = depth => depth == 0 ? 1 : again(depth - 1) * 3 + again(depth - 1);
        pointer = &ByPointer;
        CollectDuring("vectorised", () => Vectorised(long.MaxValue - zero));
        CollectDuring("zero step", () => ZeroStep([1, 2, 3], zero));
        CollectDuring("missed limit", () => MissedLimit(7 + (uint)zero));
        CollectDuring("references", () => Shuffling(["a", "b", "c", args]));
        CollectDuring("virtual", () => first.Move(deep));
        CollectDuring("interface", () => first.Play(deep));
        CollectDuring("delegate", () => again(deep));
        CollectDuring("pointer", () => ByPointer(deep));
        CollectDuring("no cycle", () => Level<Level<Level<Level<Level<Level<Level<Level<Leaf>>>>>>>>.Run(zero));
    }
}
