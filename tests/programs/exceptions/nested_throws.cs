// Throws while another exception is in flight: from finally blocks, from filters, at depth, and on many threads.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static bool Fail(string message) => throw new Exception(message);

    static bool Say(string text, bool answer)
    {
        Console.WriteLine(text);
        return answer;
    }

    static int Superseded()
    {
        int caught = 0;
        for (int i = 0; i < 5000; i++)
        {
            try
            {
                try { Fail("first"); }
                finally { Fail("second"); }
            }
            catch (Exception e) when (e.Message == "first" || i % 2 == 0) { caught += e.Message == "second" ? 1 : 1000; }
            catch (Exception e) { caught += e.Message == "second" ? 1 : 1000; }
        }
        return caught;
    }

    // At the deepest point, every level's exception is in flight and nothing else refers to it.
    static int InFlight(int depth)
    {
        int intact = 0;
        try
        {
            try { Fail("level " + depth); }
            finally
            {
                if (depth == 0) GC.Collect();
                else intact = InFlight(depth - 1);
            }
        }
        catch (Exception e) { intact += e.Message == "level " + depth ? 1 : 0; }
        return intact;
    }

    static bool FailInFilter()
    {
        try { return Fail("from the filter"); }
        finally { Console.WriteLine("the filter's finally"); }
    }

    static bool CatchInFilter()
    {
        try { return Fail("inside the filter"); }
        catch (Exception e) when (Say("nested filter sees " + e.Message, true)) { return true; }
    }

    static void Filters()
    {
        try
        {
            try { Fail("outer"); }
            finally { Console.WriteLine("finally"); }
        }
        catch (Exception) when (FailInFilter()) { Console.WriteLine("wrong handler"); }
        catch (Exception e) when (CatchInFilter()) { Console.WriteLine("caught " + e.Message); }
    }

    // The same region stands in each frame, and only one frame's filter agrees.
    static void Recursive(int depth)
    {
        try
        {
            if (depth == 5) Fail("deep");
            Recursive(depth + 1);
            Console.WriteLine("returned to " + depth);
        }
        catch (Exception) when (depth == 2) { Console.WriteLine("caught at " + depth); }
        finally { Console.WriteLine("left " + depth); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Clobber(int depth, long a, long b, long c, long d, long e, long f, long g, long h)
    {
        if (depth == 0) Fail("bottom");
        return Clobber(depth - 1, b + 1, c * 3, d ^ a, e - b, f + c, g, h, a) * a + b * c + d * e + f;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long KeepsRegisters(long seed)
    {
        long a = seed * 3, b = seed ^ 77, c = seed + 9, d = seed * seed, e = seed << 4;
        for (int i = 0; i < 100; i++)
        {
            try { Clobber(i % 7, a, b, c, d, e, i, seed, 8); }
            catch (Exception) { }
            (a, b, c, d, e) = (b + i, c ^ a, d - b, e + 1, a * 5);
        }
        return a + b + c + d + e;
    }

    static void Main()
    {
        Console.WriteLine("superseded: " + Superseded());
        Console.WriteLine("in flight: " + InFlight(200));
        Filters();
        Recursive(0);
        long[] sums = new long[4];
        Thread[] threads = Enumerable.Range(0, 4).Select(i => new Thread(() => sums[i] = KeepsRegisters(i))).ToArray();
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine(string.Join(" ", sums));
    }
}
