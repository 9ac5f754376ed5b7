// Checks that a volatile read sees what was written to a read-only static through its address.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Program
{
    static readonly int count = 1;

    static void Main()
    {
        Interlocked.Increment(ref Unsafe.AsRef(in count));
        Console.WriteLine(Volatile.Read(in count));
    }
}
