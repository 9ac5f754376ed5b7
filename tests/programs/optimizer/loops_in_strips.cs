// Checks counted loops of each shape at lengths around the multiples of a strip, and near the ends of their counters' range.
using System;
using System.Runtime.CompilerServices;

static unsafe class Program
{
    const MethodImplOptions Hot = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;
    static readonly int[] items = new int[140_000];

    [MethodImpl(Hot)] static long Up(int n) { long h = 0; for (int i = 0; i < n; i++) h = h * 31 + items[i]; return h; }
    [MethodImpl(Hot)] static long Down(int n) { long h = 0; for (int i = n - 1; i >= 0; i--) h = h * 31 + items[i]; return h; }
    [MethodImpl(Hot)] static long Vectorised(int n) { int s = 0; for (int i = 0; i < n; i++) s += items[i]; return s; }
    [MethodImpl(Hot)] static long Constant(int n) { long h = n; for (int i = 0; i < 10_001; i++) h = h * h + items[i]; return h; }
    [MethodImpl(Hot)] static long Strided(int n, int step) { long h = 0; for (int i = 1; i < n; i += step) h = h * 31 + items[i]; return h; }
    [MethodImpl(Hot)] static long Top(int n) { long h = 0; for (int i = int.MaxValue - n; i < int.MaxValue; i++) h = h * h + i; return h; }
    [MethodImpl(Hot)] static long Wrapping(int n) { long h = 0; for (uint i = (uint)-n; i != 64; i++) h = h * h + i; return h; }
    [MethodImpl(Hot)] static long Bottom(int n, long step) { long h = 0; for (long i = long.MinValue + 3L * n; i > long.MinValue + 2; i += step) h = h * h + i; return h; }

    [MethodImpl(Hot)]
    static long Search(int n)
    {
        int i = 0, previous = 0;
        for (; i < items.Length; i++)
        {
            if (items[i] == items[n]) break;
            previous = items[i];
        }
        return (long)i << 32 | (uint)previous;
    }

    [MethodImpl(Hot)]
    static long Pointers(int n)
    {
        long h = 0;
        fixed (int* first = items)
        {
            for (int* p = first, end = first + n; p < end; p++) h = h * h + *p;
            for (int* p = first + n; p != first; p--) h = h * h + *p;
        }
        return h;
    }

    static void Show(string name, Func<int, long> loop)
    {
        long all = 0;
        foreach (int strips in (int[])[0, 1, 2, 4, 8, 16, 32, 64])
            for (int n = Math.Max(strips * 2048 - 40, 0); n < strips * 2048 + 80; n++) all = all * 1_000_003 + loop(n);
        Console.WriteLine(name + " " + all);
    }

    static void Main(string[] args)
    {
        for (int i = 0; i < items.Length; i++) items[i] = i * 7919 + 1;
        Show("up", Up);
        Show("down", Down);
        Show("vectorised", Vectorised);
        Show("constant", Constant);
        Show("strided", n => Strided(n, 1 + n % 3));
        Show("top", Top);
        Show("wrapping", Wrapping);
        Show("bottom", n => Bottom(n, -1 - n % 3));
        Show("search", Search);
        Show("pointers", Pointers);
    }
}
