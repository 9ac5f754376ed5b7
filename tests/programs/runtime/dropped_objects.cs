// An object that a finished call has dropped dies in the next collection, however the program asks for that. Stale words
// in the frames between must not keep it.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static WeakReference watched;
    static int rounds;

    static T Watch<T>(T target) where T : class
    {
        watched = new WeakReference(target);
        return target;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Spread(object target, int depth)
    {
        (object, object, object, object) copies = (target, target, target, target);
        return depth == 0 ? 0 : Spread(target, depth - 1) + Count(ref copies);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Count(ref (object, object, object, object) copies) => copies.Item4 == null ? 3 : 4;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Plain() => Watch(new object());
    [MethodImpl(MethodImplOptions.NoInlining)] static void Everywhere() => Spread(Watch(new object()), 20);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Large() => Watch(new byte[200_000]).AsSpan().Fill(1);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Sorted() => Watch(new List<int> { 3, 1, 2 }).Sort();
    [MethodImpl(MethodImplOptions.NoInlining)] static void Queried() => Watch(new[] { "a", "b" }).Select(s => s + s).ToList();
    [MethodImpl(MethodImplOptions.NoInlining)] static void Printed() => Console.WriteLine(Watch(new string('-', 3)));
    [MethodImpl(MethodImplOptions.NoInlining)] static void Failed() => Watch(Task.FromException(new FormatException()));

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Thrown()
    {
        try { throw Watch(new FormatException()); }
        catch (FormatException) { }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void OnThread()
    {
        var thread = new Thread(Everywhere);
        thread.Start();
        thread.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Helper()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Repeated(int times)
    {
        for (int i = 0; i < times; i++)
        {
            GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Reported()
    {
        Helper();
        return $"round {++rounds}: {(watched.IsAlive ? "alive" : "dead")}";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Check(string name, Action drop)
    {
        drop();
        GC.Collect();
        bool direct = watched.IsAlive;
        drop();
        GC.GetTotalMemory(true);
        bool measured = watched.IsAlive;
        drop();
        Helper();
        bool helped = watched.IsAlive;
        drop();
        Repeated(2);
        bool repeated = watched.IsAlive;
        drop();
        string report = Reported();
        Console.WriteLine($"{name}: {direct} {measured} {helped} {repeated} {report}");
    }

    static void Main()
    {
        Check("plain", Plain);
        Check("everywhere", Everywhere);
        Check("large", Large);
        Check("sorted", Sorted);
        Check("queried", Queried);
        Check("printed", Printed);
        Check("failed", Failed);
        Check("thrown", Thrown);
        Check("thread", OnThread);

        // The worker may still be on its way out.
        Task.Run(Everywhere).Wait();
        Console.WriteLine("pool: " + SpinWait.SpinUntil(() => Reported().EndsWith("dead"), 10_000));
    }
}
