// Checks the distance between two byrefs into one array, when a collection that may move the array comes between them.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    sealed class Box
    {
        public readonly int[] Items = new int[40];
    }

    const int Spacing = 64;
    static byte[][] litter;

    // The box lies above spans that are about to become sparse.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static Box Movable()
    {
        litter = new byte[300 * Spacing][];
        for (int i = 0; i < litter.Length; i++) litter[i] = new byte[i % 3 * 70];
        return new Box();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Compact()
    {
        for (int i = 0; i < litter.Length; i++) litter[i] = i % Spacing == 0 ? litter[i] : null;
        GC.Collect(2, GCCollectionMode.Aggressive);
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static long Offsets(Box box, int count)
    {
        ref int end = ref box.Items[count];
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            Compact();
            sum += Unsafe.ByteOffset(ref box.Items[i], ref end) + count * 1000;
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static int Overlaps(Box box, int count)
    {
        ReadOnlySpan<int> part = box.Items.AsSpan(2, 10);
        int sum = 0;
        for (int i = 0; i < count; i++)
        {
            Compact();
            sum += part.Overlaps(box.Items.AsSpan(i, 8), out int offset) ? 100 + offset : 0;
        }
        return sum;
    }

    static void Main(string[] args)
    {
        Console.WriteLine("offsets " + Offsets(Movable(), 3 + args.Length));
        Console.WriteLine("overlaps " + Overlaps(Movable(), 3 + args.Length));
    }
}
