// Null pointers and null by-refs, which the processor may be left to find.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

struct Wide { public long A, B, C, D, E; public string Text; }

static unsafe class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)] static int Read(int* address) => *address;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Write(ref long target) => target = 1;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Store(ref string target) => target = "text";
    [MethodImpl(MethodImplOptions.NoInlining)] static void Copy(ref Wide target, ref Wide source) => target = source;
    [MethodImpl(MethodImplOptions.NoInlining)] static void Swap(ref object target) => Interlocked.Exchange(ref target, "x");
    [MethodImpl(MethodImplOptions.NoInlining)] static void Count(ref int target) => Interlocked.Increment(ref target);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int BetweenRegions(int* address)
    {
        int sum = 0;
        try { sum += Read(&sum); }
        catch (NullReferenceException) { return -1; }
        sum += *address;
        try { sum += Read(&sum); }
        catch (NullReferenceException) { return -2; }
        return sum;
    }

    static void Try(string label, Action body)
    {
        try { body(); Console.WriteLine(label + ": no exception"); }
        catch (NullReferenceException e) { Console.WriteLine(label + ": " + e.GetType().Name); }
    }

    static void Main()
    {
        Try("read", () => Read(null));
        Try("read at an offset", () => Read((int*)null + 100));
        Try("write", () => Write(ref Unsafe.NullRef<long>()));
        Try("store a reference", () => Store(ref Unsafe.NullRef<string>()));
        Try("copy to", () => { Wide wide = default; Copy(ref Unsafe.NullRef<Wide>(), ref wide); });
        Try("copy from", () => { Wide wide = default; Copy(ref wide, ref Unsafe.NullRef<Wide>()); });
        Try("exchange", () => Swap(ref Unsafe.NullRef<object>()));
        Try("increment", () => Count(ref Unsafe.NullRef<int>()));
        Try("between regions", () => BetweenRegions(null));
        var thread = new Thread(() => Try("on a thread", () => Read(null)));
        thread.Start();
        thread.Join();

        int caught = 0;
        for (int i = 0; i < 1000; i++)
        {
            try { Read(null); }
            catch (NullReferenceException) { caught++; }
        }
        Console.WriteLine(caught);
    }
}
