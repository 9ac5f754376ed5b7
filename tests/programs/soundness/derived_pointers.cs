// Checks that an array stays alive through references that are computed from it, wherever the collection comes: in
// straight-line code, after a merge, in a loop that walks, in a handler, and for a byref that a caller gave.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    const int Length = 16;
    static readonly long[][] litter = new long[1024][];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long[] Filled(long value)
    {
        var items = new long[Length];
        Array.Fill(items, value);
        return items;
    }

    // The array that it gives has dead neighbours, so a pointer beside it keeps nothing that matters.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long[] Fresh(long value)
    {
        Filled(0);
        long[] items = Filled(value);
        Filled(0);
        return items;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Churn(bool throws = false)
    {
        GC.Collect();
        for (int i = 0; i < litter.Length; i++) litter[i] = Filled(-1);
        if (throws) throw new InvalidOperationException();
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long Straight(int k)
    {
        long[] items = Fresh(1);
        if (items.Length != Length || (uint)k >= Length) return 0;
        ref long item = ref items[15 - k];
        Churn();
        return item;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long ThroughByref(ref long first, nint k)
    {
        ref long item = ref Unsafe.Add(ref first, 15 - k);
        Churn();
        return item;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long Merged(nint k, nint j)
    {
        ref long item = ref (k & 1) == 0
            ? ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(Fresh(2)), 15 - k)
            : ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(Fresh(3)), 15 - j);
        Churn();
        return item;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long Walking(nint k)
    {
        long sum = 0;
        ref long item = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(Fresh(4)), 15 - k);
        for (nint left = 15 - k; left >= 0; left -= 5)
        {
            Churn();
            sum += item;
            if (left >= 5) item = ref Unsafe.Subtract(ref item, 5);
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long Handled(nint k)
    {
        ref long item = ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(Fresh(5)), 15 - k);
        long before = item;
        try { Churn(throws: true); }
        catch (InvalidOperationException) { return before + item; }
        return 0;
    }

    static void Show(string name, Func<int, long> read)
    {
        Console.Write(name);
        for (int k = 0; k < Length; k += 3) Console.Write(" " + read(k));
        Console.WriteLine();
    }

    static void Main()
    {
        Show("straight", Straight);
        Show("byref", k => ThroughByref(ref Fresh(6)[0], k));
        Show("merged", k => Merged(k, k));
        Show("walking", k => Walking(k));
        Show("handled", k => Handled(k));
    }
}
