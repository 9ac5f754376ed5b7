// An object is held only by a copy of a variable that the loop has since overwritten, and
// an array only by a reference into or just past it. Both must survive a collection.
using System;
using System.Runtime.CompilerServices;

sealed class Bead { public long Number; }

static class Program
{
    static readonly object[] litter = new object[512];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Replace(ref Bead slot, long number) => slot = new Bead { Number = number };

    // Collect, then allocate the same shapes so that wrongly freed memory is reused.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Churn()
    {
        GC.Collect();
        for (int i = 0; i < litter.Length; i += 2)
        {
            litter[i] = new Bead { Number = -1 };
            litter[i + 1] = new long[16];
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref long EndOfSquares()
    {
        var squares = new long[16];
        for (int i = 0; i < squares.Length; i++) squares[i] = i * i;
        return ref Unsafe.Add(ref squares[0], squares.Length);
    }

    static void Main()
    {
        Bead newest = null;
        Replace(ref newest, 1);
        long sum = 0;
        for (int round = 2; round <= 21; round++)
        {
            Bead older = newest;
            Replace(ref newest, round);
            Churn();
            sum += older.Number;
        }
        Console.WriteLine("beads " + sum);

        ref long end = ref EndOfSquares();
        sum = 0;
        for (int back = 1; back <= 16; back++)
        {
            Churn();
            sum += Unsafe.Subtract(ref end, back);
        }
        Console.WriteLine("squares " + sum);
    }
}
