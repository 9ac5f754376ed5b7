// Checks that native code that is given one field by reference reaches the next.
using System;
using System.Runtime.InteropServices;

sealed class Pair { public int Low, High; }

static class Program
{
    [DllImport("libc")] static extern nint memset(ref int start, int value, nuint size);

    static void Main()
    {
        var pair = new Pair();
        memset(ref pair.Low, 1, 8);
        Console.WriteLine(pair.High);
    }
}
