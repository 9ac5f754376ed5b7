// The X86 classes that only some processors have. Each result must equal one that is worked out without the class, and
// a class that is not supported must throw, so the output is the same everywhere. Where NEEDS_AVX2 is set, a throw does
// not count as right, so that the instructions themselves are sure to be tested.
using System;
using System.Numerics;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

var f = Vector256.Create(-2.5f, float.NaN, 3e9f, -0f, 1.5f, 4, float.NegativeInfinity, 0);
var g = Vector256.Create(3f, 1, -1, 0, 1.5f, float.NaN, 2, 8);
var i = Vector256.Create(int.MinValue, -1, 70000, int.MaxValue, 0, 5, -300, 33);
var s = i.AsInt16();
var b = Vector256<byte>.Indices * 9;
ulong bits = 0xF0F0_0000_1234_5600;

Check("max", Avx.IsSupported, () => Avx.Max(f, g), Halves(Sse.Max, f, g));
Check("compare", Avx.IsSupported, () => Avx.Compare(f, g, FloatComparisonMode.UnorderedNotGreaterThanSignaling), ~Vector256.GreaterThan(f, g));
Check("shuffle", Avx.IsSupported, () => Avx.Shuffle(f, g, 0x4B), Halves((x, y) => Sse.Shuffle(x, y, 0x4B), f, g));
Check("halves", Avx.IsSupported, () => Avx.Permute2x128(i, -i, 0x83), Vector256.Create(-i.GetUpper(), default));
Check("insert", Avx.IsSupported, () => Avx.InsertVector128(i, Avx.ExtractVector128(i, 1), 0), Vector256.Create(i.GetUpper()));
Check("convert", Avx.IsSupported, () => Avx.ConvertToVector256Int32(f), Halves((x, _) => Sse2.ConvertToVector128Int32(x), f, f));
Check("pack", Avx2.IsSupported, () => Avx2.PackUnsignedSaturate(s, -s), Halves(Sse2.PackUnsignedSaturate, s, -s));
Check("unpack", Avx2.IsSupported, () => Avx2.UnpackHigh(s, -s), Halves(Sse2.UnpackHigh, s, -s));
Check("bytes", Avx2.IsSupported, () => Avx2.Shuffle(~b, b), Halves(Ssse3.Shuffle, ~b, b));
Check("align", Avx2.IsSupported, () => Avx2.AlignRight(b, ~b, 5), Halves((x, y) => Ssse3.AlignRight(x, y, 5), b, ~b));
Check("permute", Avx2.IsSupported, () => Avx2.PermuteVar8x32(f, i), Vector256.Shuffle(f, i & Vector256.Create(7)));
Check("shift", Avx2.IsSupported, () => Avx2.ShiftLeftLogicalVariable(Vector256<int>.One, i.AsUInt32()), Vector256.Create(0, 0, 0, 0, 1, 32, 0, 0));
Check("widen", Avx2.IsSupported, () => Avx2.ConvertToVector256Int32(s.GetLower()), Vector256.WidenLower(s));
Check("gather", Avx2.IsSupported, Gather, Vector128.Create(30, 10, 0, 20));
Check("fused", Fma.IsSupported, () => Fma.MultiplySubtractNegated(f, g, g), Vector256.FusedMultiplyAdd(-f, g, -g));
Check("alternate", Fma.IsSupported, () => Fma.MultiplyAddSubtract(g, Vector256.Create(2f), g), g * Vector256.Create(1f, 3, 1, 3, 1, 3, 1, 3));
Check("field", Bmi1.IsSupported, () => Bmi1.X64.BitFieldExtract(bits, 12, 8), 0x45ul);
Check("lowest", Bmi1.IsSupported, () => Bmi1.X64.GetMaskUpToLowestSetBit(bits), 0x3FFul);
Check("extract", Bmi2.IsSupported, () => Bmi2.X64.ParallelBitExtract(bits, 0xF000_0000_0F00_0F00), 0xF26ul);
Check("product", Bmi2.IsSupported, () => Bmi2.X64.MultiplyNoFlags(bits, bits), (ulong)((BigInteger)bits * bits >> 64));
Check("zeros", Lzcnt.IsSupported, () => Lzcnt.LeadingZeroCount((uint)args.Length), 32u);
Check("aes", Aes.IsSupported, () => Aes.DecryptLast(Aes.EncryptLast(b.GetLower(), default), default), b.GetLower());
Check("carryless", Pclmulqdq.IsSupported, () => Pclmulqdq.CarrylessMultiply(Vector128.Create(0L, 7), Vector128.Create(3L, 0), 1), Vector128.Create(9L, 0));
Check("avx-512", Avx512F.IsSupported, () => Avx512F.Add(Vector512<int>.One, Vector512<int>.One), Vector512.Create(2), isOptional: true);

static unsafe Vector128<int> Gather()
{
    int* cells = stackalloc int[] { 0, 10, 20, 30 };
    return Avx2.GatherVector128(cells, Vector128.Create(3, 1, 0, 2), 4);
}

static Vector256<R> Halves<T, R>(Func<Vector128<T>, Vector128<T>, Vector128<R>> operation, Vector256<T> x, Vector256<T> y) =>
    Vector256.Create(operation(x.GetLower(), y.GetLower()), operation(x.GetUpper(), y.GetUpper()));

static void Check<T>(string name, bool isSupported, Func<T> operation, T expected, bool isOptional = false) where T : IEquatable<T>
{
    bool mayThrow = !isSupported && (isOptional || Environment.GetEnvironmentVariable("NEEDS_AVX2") == null);
    try
    {
        T result = operation();
        Console.WriteLine(isSupported && result.Equals(expected) ? $"{name} is right" : $"{name} gave {result}, not {expected}");
    }
    catch (PlatformNotSupportedException) when (mayThrow)
    {
        Console.WriteLine($"{name} is right");
    }
}
