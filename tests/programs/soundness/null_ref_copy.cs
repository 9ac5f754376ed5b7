// Checks that copying through a null byref throws, though the object that is copied into is never read.
using System;
using System.Runtime.CompilerServices;

struct Small { public int A, B; }
struct Mixed { public string Text; public long Number; }
struct Large { public long A, B, C, D, E, F, G, H, I; }
sealed class Sink<T> { public T Value; }

static class Program
{
    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void CopyAndDrop<T>(ref T source) => _ = new Sink<T> { Value = source };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void CopyAndKeep<T>(ref T source) => kept = new Sink<T> { Value = source };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void BoxAndDrop<T>(ref T source) => new Sink<object>().Value = source;

    static string Outcome(Action action)
    {
        try { action(); }
        catch (NullReferenceException) { return "throws"; }
        return "returns";
    }

    static void Check<T>(string label) => Console.WriteLine(label + ": " +
        Outcome(() => CopyAndDrop(ref Unsafe.NullRef<T>())) + " " +
        Outcome(() => CopyAndKeep(ref Unsafe.NullRef<T>())) + " " +
        Outcome(() => BoxAndDrop(ref Unsafe.NullRef<T>())));

    static void Main()
    {
        Check<int>("number");
        Check<string>("reference");
        Check<Small>("small struct");
        Check<Mixed>("struct with a reference");
        Check<Large>("large struct");
    }
}
