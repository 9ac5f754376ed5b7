// A program's own test of a tag guards Unsafe.As as a cast would: no field may be followed before it has passed.
using System;
using System.Runtime.CompilerServices;

sealed class Row { public int[] Items = { 1, 2, 3, 4 }; }
sealed class Table { public Row First = new(); }
sealed class Price { public long Cents; }
sealed class Tagged { public int Kind; public object Payload; }

static class Program
{
    const MethodImplOptions Hot = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;

    static void Refuse() => throw new InvalidOperationException();

    [MethodImpl(Hot)]
    static void CopyIfEqual(Tagged tagged, Span<int> into)
    {
        for (int i = 0; i < into.Length; i++)
        {
            if (tagged.Kind != 1) Refuse();
            into[i] = Unsafe.As<Table>(tagged.Payload).First.Items[i];
        }
    }

    [MethodImpl(Hot)]
    static void CopyIfInRange(Tagged tagged, Span<int> into)
    {
        for (int i = 0; i < into.Length; i++)
        {
            if ((uint)tagged.Kind >= 2) Refuse();
            into[i] = Unsafe.As<Table>(tagged.Payload).First.Items[i];
        }
    }

    static void Main(string[] args)
    {
        var price = new Price { Cents = 123456789 + args.Length };
        Console.WriteLine(price.Cents);
        foreach (Tagged tagged in new Tagged[] { new() { Kind = 1, Payload = new Table() }, new() { Kind = 2, Payload = price } })
        {
            int[] first = new int[4], second = new int[4];
            try { CopyIfEqual(tagged, first); Console.WriteLine(first[3]); }
            catch (InvalidOperationException) { Console.WriteLine("not a table"); }
            try { CopyIfInRange(tagged, second); Console.WriteLine(second[3]); }
            catch (InvalidOperationException) { Console.WriteLine("not a table"); }
        }
    }
}
