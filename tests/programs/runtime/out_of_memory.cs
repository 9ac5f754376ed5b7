// Checks that a full heap throws an OutOfMemoryException that can be caught, and that the program can go on.
using System;
using System.Runtime.CompilerServices;

sealed class Link { public Link Next; public byte[] Load; }

static class Program
{
    const long Limit = 48 << 20;

    static Link chain;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Hoard(int size)
    {
        long held = 0;
        try
        {
            for (; ; held += size)
                chain = new Link { Next = chain, Load = new byte[size] };
        }
        catch (OutOfMemoryException)
        {
            // Each link is cut, so that a stale pointer to one cannot keep the rest.
            while (chain != null)
                (chain.Next, chain) = (null, chain.Next);
            return held;
        }
    }

    static void Attempt(string what, Func<object> make)
    {
        try { make(); Console.WriteLine(what + ": made"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}"); }
    }

    static void Main(string[] args)
    {
        AppContext.SetData("GCHeapHardLimit", (ulong)Limit);
        GC.RefreshMemoryLimit();
        Console.WriteLine("limit " + (GC.GetGCMemoryInfo().TotalAvailableMemoryBytes == Limit));

        foreach (int size in new[] { 1000, 20_000, 1_000_000 })
        {
            long held = Hoard(size);
            Console.WriteLine($"{size}: {held > Limit / 3} {held < Limit}");
            GC.Collect(2, GCCollectionMode.Aggressive);
        }

        Attempt("over the limit", () => new byte[2 * Limit]);
        Attempt("uninitialised", () => GC.AllocateUninitializedArray<long>((int)Limit));
        Attempt("string", () => new string('x', (int)Limit));
        Attempt("longest", () => new byte[int.MaxValue]);
        Attempt("negative", () => new byte[args.Length - 1]);
        Attempt("under the limit", () => new byte[Limit / 8]);
    }
}
