// The X86 classes that the default processor has, on edge values.
using System;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

#pragma warning disable SYSLIB5004, CA1857

var f = Vector128.Create(-2.5f, float.NaN, 3e9f, -0f);
var g = Vector128.Create(1.5f, 4, float.NegativeInfinity, 0);
var d = Vector128.Create(-3.5, 1e19);
var i = Vector128.Create(int.MinValue, -1, 70000, int.MaxValue);
var s = Vector128.Create(short.MinValue, -300, -1, 0, 1, 200, 300, short.MaxValue);
var b = Vector128<byte>.Indices * 17;

Show(Sse.Max(f, g), Sse.Min(f, g), Sse.AddScalar(f, g), Sse.SqrtScalar(f, Vector128.Create(9f)), Sse.AndNot(f, g));
Show(Sse.CompareNotLessThan(f, g).AsInt32(), Sse.CompareUnordered(f, g).AsInt32(), Sse.MoveMask(f));
Show(Sse.CompareScalarGreaterThan(g, f).AsInt32(), Sse.CompareScalarOrderedLessThan(f, g));
Show(Sse.Shuffle(f, g, 0x4B), Sse.MoveHighToLow(f, g), Sse.UnpackHigh(f, g), Sse3.MoveHighAndDuplicate(g));
Show(Sse2.ConvertToVector128Int32(f), Sse2.ConvertToVector128Int32WithTruncation(d), Sse2.ConvertToVector128Single(d));
Show(Sse2.ConvertToVector128Double(i), Sse2.ConvertScalarToVector128Double(d, f), Sse2.X64.ConvertToInt64(d));
Show(Sse2.AddSaturate(s, s), Sse2.MultiplyHigh(s, s), Sse2.MultiplyHigh(s.AsUInt16(), s.AsUInt16()));
Show(Sse2.Multiply(i.AsUInt32(), i.AsUInt32()), Sse41.Multiply(i, i), Sse2.MultiplyAddAdjacent(s, s));
Show(Sse2.PackUnsignedSaturate(s, -s), Sse2.PackSignedSaturate(i, i), Sse2.SumAbsoluteDifferences(b, ~b));
Show(Sse2.ShiftLeftLogical(s, 3), Sse2.ShiftRightArithmetic(s, 99), Sse2.ShiftRightLogical(i, Vector128.Create(4, 0, 9, 9)));
Show(Sse2.ShiftLeftLogical128BitLane(b, 3), Sse2.ShuffleHigh(s, 0x1B), Sse2.Insert(s, 5, 9), Sse41.Extract(i, 6));
Show(Ssse3.Shuffle(~b, b), Ssse3.Abs(s), Ssse3.Sign(i, -i), Ssse3.HorizontalAddSaturate(s, s), Sse3.AddSubtract(g, f));
Show(Sse41.BlendVariable(i, ~i, b.AsInt32()), Sse41.Blend(s, -s, 0x35), Sse41.Insert(f, g, 0x58), Sse41.DotProduct(g, g, 0x35));
Show(Sse41.RoundToNearestInteger(f), Sse41.FloorScalar(d), Sse41.ConvertToVector128Int64(s), Sse41.MinHorizontal(s.AsUInt16()));
Show(Sse41.TestZ(b, ~b), Sse41.TestC(b, ~b), Sse42.CompareGreaterThan(i.AsInt64(), s.AsInt64()), Sse42.Crc32(1, (ushort)2));
Show(Popcnt.X64.PopCount(ulong.MaxValue), X86Base.DivRem(5u, -1, 7), X86Base.X64.DivRem(1ul, 2ul, 3ul));

// Control bytes that are not constants.
foreach (byte control in new byte[] { 0, 5, 20, 200 })
    Show(Ssse3.AlignRight(b, ~b, control), Sse2.Shuffle(i, control), Sse2.ShiftRightLogical(s, control));

unsafe
{
    double* cells = stackalloc double[] { 1, 2, 3, 4 };
    Sse2.StoreHigh(cells, d);
    Sse2.MaskMove(Vector128<byte>.Zero, b, (byte*)(cells + 2));
    Sse.Prefetch0(cells);
    Sse2.MemoryFence();
    Show(Sse2.LoadLow(d, cells + 1), Sse2.LoadVector128(cells + 2), Sse2.LoadScalarVector128(cells));
}

static void Show(params object[] results) => Console.WriteLine(string.Join("\n  ", results));
