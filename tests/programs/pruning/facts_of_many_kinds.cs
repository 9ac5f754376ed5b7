// Each dead line is ruled out by one kind of fact.
using System;
using System.Runtime.CompilerServices;

enum Mode { Fast, Safe, Slow }

interface ISink { void Take(); }
class Screen : ISink { public void Take() => Console.WriteLine("live screen"); }
class Printer : ISink { public void Take() => Console.WriteLine("dead printer"); }
struct Boxed : ISink { public void Take() => Console.WriteLine("dead box"); }

class Engine(bool isEnabled, ISink? spare)
{
    public static int Retries;
    public string Label = "dead label";
    public Action? Done = null;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Run()
    {
        if (!isEnabled)
            Console.WriteLine("dead switched off");
        if (spare != null)
            Console.WriteLine("dead spare");
        if (Retries > 0)
            Console.WriteLine("dead retry");
        if (Done != null)
            Console.WriteLine("dead callback");
    }
}

static class Tables
{
    public static readonly int[] Squares = [0, 1, 4, 9];
    public static readonly (int Low, int High) Range = (2, 7);
    public static readonly ISink Sink = new Screen();
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Describe(Mode mode) => mode switch { Mode.Fast => "live fast", Mode.Safe => "dead safe", _ => "slow" };

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Limit(int scale) => scale * 10;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Ignore(ISink sink) => GC.KeepAlive(sink);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Count(int left, bool hasFailed)
    {
        if (hasFailed)
            Console.WriteLine("dead failure");
        if (left > 0)
            Count(left - 1, hasFailed);
    }

    static void Main()
    {
        Console.WriteLine(Describe(Mode.Fast) + Describe(Mode.Slow));
        Console.WriteLine(Limit(3) > 50 ? "dead limit" : "within");
        Console.WriteLine(Tables.Squares.Length + Tables.Range.High == 11 ? "computed" : "dead sum");
        Count(9, false);
        Ignore(new Printer());
        Ignore(new Boxed());
        Tables.Sink.Take();
        new Engine(true, null).Run();
    }
}
