// Division of a double word, which no operation of LLVM stands for.
using System;

namespace Ilc;

[Replaces("System.Runtime.Intrinsics.X86.X86Base")]
static class NarrowDivision
{
    public static (uint, uint) DivRem(uint lower, uint upper, uint divisor)
    {
        (ulong quotient, ulong remainder) = Math.DivRem((ulong)upper << 32 | lower, divisor);
        return (checked((uint)quotient), (uint)remainder);
    }

    public static (int, int) DivRem(uint lower, int upper, int divisor)
    {
        (long quotient, long remainder) = Math.DivRem((long)upper << 32 | lower, divisor);
        return (checked((int)quotient), (int)remainder);
    }

    public static (nuint, nuint) DivRem(nuint lower, nuint upper, nuint divisor) =>
        ((nuint, nuint))WideDivision.DivRem(lower, upper, divisor);

    public static (nint, nint) DivRem(nuint lower, nint upper, nint divisor) =>
        ((nint, nint))WideDivision.DivRem(lower, upper, divisor);
}

[Replaces("System.Runtime.Intrinsics.X86.X86Base+X64")]
static class WideDivision
{
    [Native("ilc_divide_wide")]
    static extern ulong Divide(ulong lower, ulong upper, ulong divisor);

    public static (ulong, ulong) DivRem(ulong lower, ulong upper, ulong divisor)
    {
        if (upper >= divisor)
            throw divisor == 0 ? new DivideByZeroException() : new OverflowException();
        ulong quotient = Divide(lower, upper, divisor);
        return (quotient, lower - quotient * divisor);
    }

    public static (long, long) DivRem(ulong lower, long upper, long divisor)
    {
        (Int128 quotient, Int128 remainder) = Int128.DivRem(new Int128((ulong)upper, lower), divisor);
        return (checked((long)quotient), (long)remainder);
    }
}
