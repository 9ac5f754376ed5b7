// Another thread never sees half of an aligned field, when it is cleared or copied along with its neighbours, or negated.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

struct Record { public int A, B; public long C, D, E, F, G, H, I, J; }

sealed class Shared
{
    public Record Record;
    public double Number;
}

static class Program
{
    const MethodImplOptions Hot = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;
    static readonly Shared shared = new();
    static volatile bool stop;

    [MethodImpl(Hot)] static void Fill(ref Record record, long bits) => record.C = record.D = record.J = bits;
    [MethodImpl(Hot)] static void ClearFields(ref Record record) { record.B = 0; record.C = 0; record.D = 0; }
    [MethodImpl(Hot)] static void Reset(ref Record record, int tag) { record = default; record.A = tag; }
    [MethodImpl(Hot)] static void Negate(Shared target) => target.Number = -target.Number;

    [MethodImpl(Hot)]
    static void Copy(ref Record record, int tag)
    {
        Record local = default;
        Fill(ref local, 0);
        local.A = tag;
        record = local;
    }

    static bool HasEqualHalves(ref long field)
    {
        long bits = Volatile.Read(ref field);
        return (int)bits == (int)(bits >> 32);
    }

    static bool RecordIsWhole() =>
        HasEqualHalves(ref shared.Record.C) && HasEqualHalves(ref shared.Record.D) && HasEqualHalves(ref shared.Record.J);

    // The two numbers differ in their last byte and in the others.
    static bool NumberIsWhole()
    {
        double seen = Math.Abs(Volatile.Read(ref shared.Number));
        Volatile.Write(ref shared.Number, seen == 1e100 ? 1e-100 : 1e100);
        return seen is 0 or 1e100 or 1e-100;
    }

    static void Race(string name, Action<int> write, Func<bool> isWhole)
    {
        stop = false;
        var writer = new Thread(() =>
        {
            for (int round = 0; !stop; round++)
            {
                Fill(ref shared.Record, -1);
                write(round);
            }
        });
        writer.Start();
        bool whole = true;
        for (long end = Environment.TickCount64 + 300; whole && Environment.TickCount64 < end;)
            for (int i = 0; i < 10_000; i++)
                whole &= isWhole();
        stop = true;
        writer.Join();
        Console.WriteLine($"{name}: {(whole ? "whole" : "torn")}");
    }

    static void Main()
    {
        Race("cleared fields", _ => ClearFields(ref shared.Record), RecordIsWhole);
        Race("reset", round => Reset(ref shared.Record, round), RecordIsWhole);
        Race("copy", round => Copy(ref shared.Record, round), RecordIsWhole);
        Race("negation", _ => Negate(shared), NumberIsWhole);
    }
}
