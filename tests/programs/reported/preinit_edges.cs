// Static constructors that look safe to run at compile time. The results must equal the
// run-time ones, and those that throw must still throw at run time, on first use.
using System;

static class Arithmetic
{
    static bool Same(double a, double b) => a == b;
    static nint Shift(nint value, int by) => value << by;
    public static readonly bool NanEqual = Same(double.NaN, double.NaN);
    public static readonly bool ZerosEqual = Same(0.0, -0.0);
    public static readonly long Shifted = Shift(3, 40);
}

static class PastTheEnd
{
    public static readonly int Value;
    static PastTheEnd() { int[] row = [5, 6, 7]; Value = row[row.Length]; }
}

static class Overflowing
{
    public static readonly long Value;
    static long Divide(long a, long b) => a / b;
    static Overflowing() { Value = Divide(long.MinValue, -1); }
}

sealed class Cell { public int Number = 1; }
static class Owner { public static readonly Cell Shared = new Cell(); }
static class Borrower
{
    public static readonly Cell First = Owner.Shared;
    public static readonly bool SameBothTimes = First == Owner.Shared;
}

static class Program
{
    static void Try(string name, Func<long> read)
    {
        try { Console.WriteLine(name + " gave " + read()); }
        catch (TypeInitializationException e)
        {
            Console.WriteLine(name + " failed: " + e.InnerException switch
            {
                IndexOutOfRangeException => "index",
                OverflowException => "overflow",
                _ => "other",
            });
        }
    }

    static void Main()
    {
        Console.WriteLine(Arithmetic.NanEqual + " " + Arithmetic.ZerosEqual + " " + Arithmetic.Shifted);
        Try("past the end", () => PastTheEnd.Value);
        Try("past the end again", () => PastTheEnd.Value);
        Try("division", () => Overflowing.Value);

        Owner.Shared.Number = 2;
        Console.WriteLine(ReferenceEquals(Borrower.First, Owner.Shared) + " " + Borrower.SameBothTimes + " " + Borrower.First.Number);
    }
}
