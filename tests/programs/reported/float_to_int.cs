// Out-of-range float-to-integer casts saturate in .NET 10 and NaN gives zero; LLVM's plain
// conversions give poison. Each value is tried where the optimiser can see it and where it
// cannot.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static string Casts(double x) => (int)x + " " + (uint)x + " " + (long)x + " " + (ulong)x;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Opaque(double x) => Casts(x);

    static string Checked(double x)
    {
        try { return checked((uint)x).ToString(); }
        catch (OverflowException) { return "overflow"; }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void Show(string name, double x)
    {
        string folded = Casts(x);
        Console.WriteLine(name + ": " + folded + " | checked " + Checked(x) + " | agree " + (folded == Opaque(x)));
    }

    static void Main()
    {
        Show("nan", double.NaN);
        Show("+inf", double.PositiveInfinity);
        Show("-inf", double.NegativeInfinity);
        Show("3e9", 3e9);
        Show("1e19", 1e19);
        Show("-0.75", -0.75);
        Show("-2.5", -2.5);
    }
}
