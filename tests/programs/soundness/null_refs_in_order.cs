// Checks that each kind of access through a null byref throws where it stands, in hot code and in other code.
using System;
using System.Runtime.CompilerServices;

struct Pair { public long First, Second; }

static class Program
{
    const MethodImplOptions Cold = MethodImplOptions.NoInlining, Hot = Cold | MethodImplOptions.AggressiveOptimization;
    static int steps;

    static void Ignore(long value) { }

    [MethodImpl(Cold)] static long Unused(ref long value) { steps++; Ignore(value); steps++; return 0; }
    [MethodImpl(Hot)] static long UnusedHot(ref long value) { steps++; Ignore(value); steps++; return 0; }
    [MethodImpl(Cold)] static long Part(ref Pair pair, bool wanted) { Pair copy = pair; steps++; return wanted ? copy.Second : 0; }
    [MethodImpl(Hot)] static long PartHot(ref Pair pair, bool wanted) { Pair copy = pair; steps++; return wanted ? copy.Second : 0; }
    [MethodImpl(Cold)] static long Overwritten(ref long value) { value = 1; steps++; value = 2; return 0; }
    [MethodImpl(Hot)] static long OverwrittenHot(ref long value) { value = 1; steps++; value = 2; return 0; }
    [MethodImpl(Hot)] static long Between(ref long value) { steps = 1; value = 5; steps = 2; return 0; }

    [MethodImpl(Hot)]
    static long InLoop(ref long value, int rounds)
    {
        long sum = 0;
        for (int i = 0; i < rounds; i++)
        {
            steps++;
            if (i == 3) sum += value & 0;
        }
        return sum;
    }

    static void Try(string name, Func<long> action)
    {
        steps = 0;
        try { Console.WriteLine($"{name} gave {action()}"); }
        catch (NullReferenceException) { Console.WriteLine($"{name} threw after {steps}"); }
    }

    static void Main(string[] args)
    {
        bool no = args.Length > 0;
        Try("unused", () => Unused(ref Unsafe.NullRef<long>()));
        Try("unused, hot", () => UnusedHot(ref Unsafe.NullRef<long>()));
        Try("part", () => Part(ref Unsafe.NullRef<Pair>(), no));
        Try("part, hot", () => PartHot(ref Unsafe.NullRef<Pair>(), no));
        Try("overwritten", () => Overwritten(ref Unsafe.NullRef<long>()));
        Try("overwritten, hot", () => OverwrittenHot(ref Unsafe.NullRef<long>()));
        Try("between", () => Between(ref Unsafe.NullRef<long>()));
        Try("in a loop", () => InLoop(ref Unsafe.NullRef<long>(), 10 + args.Length));
    }
}
