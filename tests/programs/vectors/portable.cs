// Vector128 on edge values, printed as digests. Vector256 and Vector<T> must agree with it, half by half.
using System;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

Lanes<byte>.Integers();
Lanes<short>.Integers();
Lanes<uint>.Integers();
Lanes<long>.Integers();
Lanes<float>.Floats();
Lanes<double>.Floats();

var reals = Vector128.Create(float.NaN, -3e9f, 3e9f, -2.5f);
var shorts = Vector128.Create(short.MinValue, -129, -128, -1, 0, 127, 128, short.MaxValue);
Console.WriteLine($"{Vector128.ConvertToInt32(reals)} {Vector128.ConvertToUInt32(reals)} {Vector128.Round(reals)}");
Console.WriteLine($"{Vector128.ConvertToDouble(Vector128.Create(ulong.MaxValue, 3))} {Vector128.WidenUpper(reals)}");
Console.WriteLine($"{Vector128.Narrow(shorts, -shorts)} {Vector128.NarrowWithSaturation(shorts, -shorts)}");
Console.WriteLine($"{Vector128.WidenLower(shorts)} {Vector256.WidenUpper(Vector256.Create(shorts).AsUInt16())}");
Console.WriteLine(Vector128.Shuffle(reals, Vector128.Create(3, 4, -1, 1)));
for (short step = 1; step < 4; step++)
{
    var order = Vector256<short>.Indices * step - Vector256<short>.One;
    Console.WriteLine(Vector128.Shuffle(shorts, order.GetLower()));
    Console.WriteLine(Vector256.Shuffle(Vector256.Create(shorts, ~shorts), order));
}
Console.WriteLine($"{Vector512.Sum(Vector512<int>.Indices)} {Vector64.Create(1, 2).ToVector128().WithElement(3, 9)}");
Console.WriteLine($"{Vector3.Cross(new(1, 2, 3), new(-4, 0.5f, 6))} {new Vector2(3, 4).Length()} {-Vector4.UnitW / 4}");
Console.WriteLine($"{Vector128<char>.IsSupported} {Vector<nint>.IsSupported} {Vector128.IsHardwareAccelerated}");
Fails(() => Vector128<char>.Count);
Fails(() => reals.GetElement(args.Length + 4));
Fails(() => Vector128<int>.One / Vector128<int>.Indices);

static void Fails(Func<object> action)
{
    try { Console.WriteLine(action()); }
    catch (Exception e) { Console.WriteLine(e.GetType().Name); }
}

static class Lanes<T> where T : unmanaged, INumber<T>, IMinMaxValue<T>
{
    static readonly T[] Edges = [T.MinValue, T.MaxValue, .. new[] { 0, -0.0, 1, -1, 2.5, -7, 100, double.NaN }.Select(T.CreateSaturating)];

    static void Shared()
    {
        Check("add", (a, b) => a + b, (a, b) => a + b, (a, b) => a + b);
        Check("multiply", (a, b) => -a * b, (a, b) => -a * b, (a, b) => -a * b);
        Check("min", Vector128.Min, Vector256.Min, Vector.Min);
        Check("max", (a, b) => Vector128.Max(Vector128.Abs(a), b), (a, b) => Vector256.Max(Vector256.Abs(a), b), (a, b) => Vector.Max(Vector.Abs(a), b));
        Check("greater", Vector128.GreaterThan, Vector256.GreaterThan, Vector.GreaterThan);
        Check("select", (a, b) => Vector128.ConditionalSelect(Vector128.LessThanOrEqual(a, b), a, b),
              (a, b) => Vector256.ConditionalSelect(Vector256.LessThanOrEqual(a, b), a, b),
              (a, b) => Vector.ConditionalSelect(Vector.LessThanOrEqual(a, b), a, b));
        Check("tests", (a, b) => Vector128.Create(a == b ? 1u : 0, Vector128.EqualsAny(a, b) ? 1u : 0,
                                                 Vector128.LessThanAll(a, b) ? 1u : 0, a.ExtractMostSignificantBits()).As<uint, T>());
        Check("dot", (a, b) => Vector128.CreateScalar(Vector128.Dot(a, b)));
    }

    public static void Integers()
    {
        Shared();
        Check("shift", (a, b) => a << 67 ^ b >> 1 ^ a >>> -1, (a, b) => a << 67 ^ b >> 1 ^ a >>> -1, (a, b) => a << 67 ^ b >> 1 ^ a >>> -1);
        Check("saturate", Vector128.AddSaturate, Vector256.AddSaturate, Vector.AddSaturate);
        Check("and not", Vector128.AndNot, Vector256.AndNot, Vector.AndNot);
    }

    public static void Floats()
    {
        Shared();
        Check("divide", (a, b) => Vector128.Sqrt(a) / b, (a, b) => Vector256.Sqrt(a) / b, (a, b) => Vector.SquareRoot(a) / b);
    }

    static void Check(string name, Func<Vector128<T>, Vector128<T>, Vector128<T>> narrow,
                      Func<Vector256<T>, Vector256<T>, Vector256<T>>? wide = null, Func<Vector<T>, Vector<T>, Vector<T>>? natural = null)
    {
        var random = new Random(7);
        uint digest = 0, differences = 0;
        for (int round = 0; round < 200; round++)
        {
            T[] left = random.GetItems(Edges, 64), right = round % 8 == 0 ? left : random.GetItems(Edges, 64);
            Vector256<T> a = Vector256.Create(left), b = Vector256.Create(right);
            var both = Vector256.Create(narrow(a.GetLower(), b.GetLower()), narrow(a.GetUpper(), b.GetUpper()));
            if (wide != null && !(wide(a, b).Equals(both) && natural!(new(left), new(right)).AsVector128().Equals(both.GetLower())))
                differences++;
            both = Vector256.AndNot(both, Vector256.IsNaN(both)) | Vector256.IsNaN(both) >>> 3; // payloads may differ
            foreach (byte part in MemoryMarshal.AsBytes(new ReadOnlySpan<Vector256<T>>(in both)))
                digest = digest * 31 + part;
        }
        Console.WriteLine($"{typeof(T).Name} {name}: {digest:x8}, {differences} differences");
    }
}
