// What every random program starts with.
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Threading;
using System.Threading.Tasks;
using static Code;
using static Shared;
#pragma warning disable

interface IStep
{
    [UnscopedRef] ref int Slot { get; }
    int Step(int x);
    int Twice(int x) => Step(Step(x));
}

class Raised(int code) : Exception { public int Code = code; }
struct Closer(int code) : IDisposable { public void Dispose() => Log(code); }
[InlineArray(4)] struct Four<T> { T first; }

// Suspends a method until Wait resumes it, so async code runs on one thread and in one order.
struct Pause(bool isOver) : INotifyCompletion
{
    public static readonly Queue<Action> Waiting = new();
    public Pause GetAwaiter() => this;
    public bool IsCompleted => isOver;
    public void OnCompleted(Action resume) => Waiting.Enqueue(resume);
    public void GetResult() { }
}

static class Shared
{
    const int Rounds = 8, MostCollectionsInALongRound = 40;

    // Collections change no result, so the JIT's run is spared them.
    public static bool Collects;
    static volatile bool isRunning;
    static ulong sum;
    static int ticks;

    public static void Log(long x) => sum = (sum ^ sum >> 32 ^ (ulong)x) * 0x100000001B3 + 1;
    public static void Log(double x) => Log(double.IsNaN(x) ? 1 : BitConverter.DoubleToInt64Bits(x));
    public static void Log(Exception e) => Log(e is Raised r ? r.Code : e.HResult);
    public static bool Noted(bool x) { Log(x ? 3 : 5); return x; }

    public static void LogBytes(ReadOnlySpan<byte> bytes)
    {
        foreach (long word in MemoryMarshal.Cast<byte, long>(bytes)) Log(word);
        foreach (byte rest in bytes[(bytes.Length & ~7)..]) Log(rest);
    }

    public static bool Seldom() => ++ticks % 5 == 0;
    public static T Same<T>(T x) => x;
    [MethodImpl(MethodImplOptions.NoInlining)] public static T Hidden<T>(T x) => x;
    [MethodImpl(MethodImplOptions.NoInlining)] public static T OneOf<T>(int n, params T[] all) => all[n % all.Length];
    [MethodImpl(MethodImplOptions.NoInlining)] public static T Made<T>(int seed, Func<int, T> make) => make(seed);
    public static ref T Either<T>(bool first, ref T a, ref T b) => ref first ? ref a : ref b;
    public static int StepIn<T>(ref T x, int y) where T : IStep => x.Step(y);
    public static int StepOf<T>(T x, int y) where T : IStep => x.Step(y) + x.Twice(y);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T[] Filled<T>(int length, Func<int, T> make)
    {
        var items = new T[length];
        for (int i = 0; i < length; i++) items[i] = make(i);
        return items;
    }

    // The items repeat after a prime number of them, since copying is quick even without an optimiser.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T[] Noise<T>(int length, int seed) where T : INumber<T>
    {
        var items = new T[length];
        int done = 0;
        for (long state = seed; done < Math.Min(length, 1009); done++)
            items[done] = T.CreateTruncating((state = state * 6364136223846793005 + 1442695040888963407) >> 44);
        for (; done < length; done *= 2) Array.Copy(items, 0, items, done, Math.Min(done, length - done));
        return items;
    }

    public static T Wait<T>(Task<T> task) => Wait(new ValueTask<T>(task));

    public static T Wait<T>(ValueTask<T> task)
    {
        while (!task.IsCompleted) Pause.Waiting.Dequeue()();
        return task.GetAwaiter().GetResult();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Collect()
    {
        if (Collects) GC.Collect();
    }

    // A long test meets collections that another thread starts, wherever it polls.
    static Thread StartCollecting()
    {
        var thread = new Thread(() =>
        {
            isRunning = true;
            for (int i = 0; i < MostCollectionsInALongRound && isRunning; i++) Collect();
        });
        thread.Start();
        while (!isRunning) Thread.Yield();
        return thread;
    }

    public static void Run(string name, Func<int, int> test, Action dump, bool isLong)
    {
        int thrown = 0;
        sum = 0;
        ticks = 0;
        for (int round = 0; round < Rounds; round++)
        {
            Thread collector = isLong && Collects ? StartCollecting() : null;
            try { try { Log(test(round)); } finally { dump(); } }
            catch (Exception e) when (Noted(true)) { Log(e); thrown++; }
            isRunning = false;
            collector?.Join();
        }
        Console.WriteLine(name + " " + sum + " " + thrown);
    }
}
