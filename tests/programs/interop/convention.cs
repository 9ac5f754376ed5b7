// Checks the calling convention against C, in both directions: structs of each class, full registers and small integers.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

record struct Tiny(sbyte A, short B);
record struct Floats2(float A, float B);
record struct Floats3(float A, float B, float C);
record struct Doubles(double A, double B);
record struct Longs(long A, long B);
record struct IntFloat(int A, float B);
record struct DoubleInt(double A, int B);
record struct ByteDouble(sbyte A, double B);
record struct Large(long A, double B, int C);
[StructLayout(LayoutKind.Sequential, Pack = 1)] record struct Packed(sbyte A, int B);
[StructLayout(LayoutKind.Explicit)] struct Overlaid { [FieldOffset(0)] public float A; [FieldOffset(0)] public int B; }
record struct Nested(Floats2 A, IntFloat B);
unsafe struct FloatArray { public fixed float A[4]; }
[InlineArray(2)] struct PairArray { IntFloat first; }
unsafe struct Bytes { public fixed byte A[11]; }
record struct Doubles4(Doubles A, double B, double C);
[InlineArray(5)] struct Floats5 { float first; }
record struct FloatDouble(float A, double B);
[StructLayout(LayoutKind.Explicit)] struct FloatUnion { [FieldOffset(0)] public Floats2 A; [FieldOffset(0)] public float B; }
record struct Named(string Name, long A, long B);
record struct Pair<T>(T A, T B);
enum Small : sbyte { Minus = -1 }

static unsafe class Program
{
    [DllImport("peer")] static extern string last_report();
    [DllImport("peer")] static extern Tiny trip_Tiny(Tiny v, delegate* unmanaged<Tiny, int, Tiny> f);
    [DllImport("peer")] static extern Floats2 trip_Floats2(Floats2 v, delegate* unmanaged<Floats2, int, Floats2> f);
    [DllImport("peer")] static extern Floats3 trip_Floats3(Floats3 v, delegate* unmanaged<Floats3, int, Floats3> f);
    [DllImport("peer")] static extern Doubles trip_Doubles(Doubles v, delegate* unmanaged<Doubles, int, Doubles> f);
    [DllImport("peer")] static extern Pair<double> trip_Doubles(Pair<double> v, delegate* unmanaged<Doubles, int, Doubles> f);
    [DllImport("peer")] static extern Longs trip_Longs(Longs v, delegate* unmanaged<Longs, int, Longs> f);
    [DllImport("peer")] static extern IntFloat trip_IntFloat(IntFloat v, delegate* unmanaged<IntFloat, int, IntFloat> f);
    [DllImport("peer")] static extern DoubleInt trip_DoubleInt(DoubleInt v, delegate* unmanaged<DoubleInt, int, DoubleInt> f);
    [DllImport("peer")] static extern ByteDouble trip_ByteDouble(ByteDouble v, delegate* unmanaged<ByteDouble, int, ByteDouble> f);
    [DllImport("peer")] static extern Large trip_Large(Large v, delegate* unmanaged<Large, int, Large> f);
    [DllImport("peer")] static extern Packed trip_Packed(Packed v, delegate* unmanaged<Packed, int, Packed> f);
    [DllImport("peer")] static extern Overlaid trip_Overlaid(Overlaid v, delegate* unmanaged<Overlaid, int, Overlaid> f);
    [DllImport("peer")] static extern Nested trip_Nested(Nested v, delegate* unmanaged<Nested, int, Nested> f);
    [DllImport("peer")] static extern FloatArray trip_FloatArray(FloatArray v, delegate* unmanaged<FloatArray, int, FloatArray> f);
    [DllImport("peer")] static extern PairArray trip_PairArray(PairArray v, delegate* unmanaged<PairArray, int, PairArray> f);
    [DllImport("peer")] static extern Bytes trip_Bytes(Bytes v, delegate* unmanaged<Bytes, int, Bytes> f);
    [DllImport("peer")] static extern Doubles4 trip_Doubles4(Doubles4 v, delegate* unmanaged<Doubles4, int, Doubles4> f);
    [DllImport("peer")] static extern Floats5 trip_Floats5(Floats5 v, delegate* unmanaged<Floats5, int, Floats5> f);
    [DllImport("peer")] static extern FloatDouble trip_FloatDouble(FloatDouble v, delegate* unmanaged<FloatDouble, int, FloatDouble> f);
    [DllImport("peer")] static extern FloatUnion trip_FloatUnion(FloatUnion v, delegate* unmanaged<FloatUnion, int, FloatUnion> f);
    [DllImport("peer")] static extern Large trip_Large(Large v, OnLargeValue f);
    [DllImport("peer")] static extern Doubles4 trip_Doubles4(Doubles4 v, OnDoubles4Value f);
    [DllImport("peer"), SuppressGCTransition] static extern Large spoil(Large v);
    [DllImport("peer")] static extern long skip_name(Named v);

    delegate Large OnLargeValue(Large v, int n);
    delegate Doubles4 OnDoubles4Value(Doubles4 v, int n);

    [UnmanagedCallersOnly] static Doubles4 OnDoubles4(Doubles4 v, int n) => v with { B = v.B + n };
    [UnmanagedCallersOnly] static Floats5 OnFloats5(Floats5 v, int n) { v[3] += n; return v; }
    [UnmanagedCallersOnly] static FloatDouble OnFloatDouble(FloatDouble v, int n) => new(v.A + n, v.B + n);
    [UnmanagedCallersOnly] static FloatUnion OnFloatUnion(FloatUnion v, int n) => new() { A = new(v.B + n, v.A.B + n) };
    [UnmanagedCallersOnly] static Tiny OnTiny(Tiny v, int n) => new((sbyte)(v.A + n), (short)(v.B + n));
    [UnmanagedCallersOnly] static Floats2 OnFloats2(Floats2 v, int n) => new(v.A + n, v.B + n);
    [UnmanagedCallersOnly] static Floats3 OnFloats3(Floats3 v, int n) => new(v.A + n, v.B + n, v.C + n);
    [UnmanagedCallersOnly] static Doubles OnDoubles(Doubles v, int n) => new(v.A + n, v.B + n);
    [UnmanagedCallersOnly] static Longs OnLongs(Longs v, int n) => new(v.A + n, v.B + n);
    [UnmanagedCallersOnly] static IntFloat OnIntFloat(IntFloat v, int n) => new(v.A + n, v.B + n);
    [UnmanagedCallersOnly] static DoubleInt OnDoubleInt(DoubleInt v, int n) => new(v.A + n, v.B + n);
    [UnmanagedCallersOnly] static ByteDouble OnByteDouble(ByteDouble v, int n) => new((sbyte)(v.A + n), v.B + n);
    [UnmanagedCallersOnly] static Large OnLarge(Large v, int n) => new(v.A + n, v.B + n, v.C + n);
    [UnmanagedCallersOnly] static Packed OnPacked(Packed v, int n) => new((sbyte)(v.A + n), v.B + n);
    [UnmanagedCallersOnly] static Overlaid OnOverlaid(Overlaid v, int n) => new() { B = v.B + n };
    [UnmanagedCallersOnly] static Nested OnNested(Nested v, int n) => new(new(v.A.A + n, v.A.B), new(v.B.A + n, v.B.B));
    [UnmanagedCallersOnly] static FloatArray OnFloatArray(FloatArray v, int n) { v.A[2] += n; return v; }
    [UnmanagedCallersOnly] static PairArray OnPairArray(PairArray v, int n) { v[1].A += n; return v; }
    [UnmanagedCallersOnly] static Bytes OnBytes(Bytes v, int n) { v.A[9] += (byte)n; return v; }

    [DllImport("peer")]
    static extern void crowd(sbyte i1, byte i2, short i3, ushort i4, int i5, Longs longs, long i6, Small i7, float f1, double f2, float f3,
                             double f4, float f5, double f6, float f7, Doubles doubles, double f8, float f9, Large large, double f10);

    [DllImport("peer")] static extern long call_crowd(void* callback);

    [UnmanagedCallersOnly]
    static Large OnCrowd(sbyte i1, byte i2, short i3, ushort i4, int i5, Longs longs, long i6, sbyte i7, float f1, double f2, float f3,
                         double f4, float f5, double f6, float f7, Doubles doubles, double f8, float f9, Large large, double f10)
    {
        Console.WriteLine($"{i1} {i2} {i3} {i4} {i5} {longs} {i6} {i7} {f1} {f2} {f3} {f4} {f5} {f6} {f7} {doubles} {f8} {f9} {large} {f10}");
        return large;
    }

    [DllImport("peer")] static extern Large relay_throng(void* callback, int i2, int i3, int i4, int i5, int i6, int i7, Longs longs, sbyte i8,
                                                         Doubles4 doubles, Floats2 pair, Floats3 three, float f8, Large large, Tiny tiny);

    [UnmanagedCallersOnly]
    static Large OnThrong(void* self, int i2, int i3, int i4, int i5, int i6, int i7, Longs longs, sbyte i8,
                          Doubles4 doubles, Floats2 pair, Floats3 three, float f8, Large large, Tiny tiny)
    {
        Console.WriteLine($"{i2} {i3} {i4} {i5} {i6} {i7} {longs} {i8} {doubles} {pair} {three} {f8} {large} {tiny}");
        return large with { C = i8 };
    }

    [DllImport("peer", EntryPoint = "identity")] static extern sbyte AsSByte(long value);
    [DllImport("peer", EntryPoint = "identity")] static extern ushort AsUInt16(long value);
    [DllImport("peer", EntryPoint = "identity")] static extern uint AsUInt32(long value);
    [DllImport("peer", EntryPoint = "identity"), SuppressGCTransition] static extern int Quickly(short value);
    [DllImport("libm.so.6"), SuppressGCTransition] static extern float ldexpf(float value, int exponent);

    static void Main()
    {
        Console.WriteLine(trip_Tiny(new(-20, 2), &OnTiny));
        Console.WriteLine(trip_Floats2(new(1.5f, 2.5f), &OnFloats2));
        Console.WriteLine(trip_Floats3(new(1.5f, 2.5f, 3.5f), &OnFloats3));
        Console.WriteLine(trip_Doubles(new Doubles(1.5, 2.5), &OnDoubles));
        Console.WriteLine(trip_Doubles(new Pair<double>(3.5, 4.5), &OnDoubles));
        Console.WriteLine(trip_Longs(new(1L << 40, -2), &OnLongs));
        Console.WriteLine(trip_IntFloat(new(1, 2.5f), &OnIntFloat));
        Console.WriteLine(trip_DoubleInt(new(1.5, 2), &OnDoubleInt));
        Console.WriteLine(trip_ByteDouble(new(-30, 2.5), &OnByteDouble));
        Console.WriteLine(trip_Large(new(1, 2.5, 3), &OnLarge));
        Console.WriteLine(trip_Packed(new(1, 70000), &OnPacked));
        Console.WriteLine(trip_Overlaid(new() { B = 5 }, &OnOverlaid).B);
        Console.WriteLine(trip_Nested(new(new(1, 2), new(3, 4)), &OnNested));
        FloatArray floats = trip_FloatArray(default, &OnFloatArray);
        Console.WriteLine($"{floats.A[0]} {floats.A[1]} {floats.A[2]} {floats.A[3]}");
        PairArray pairs = trip_PairArray(default, &OnPairArray);
        Console.WriteLine($"{pairs[0]} {pairs[1]}");
        Bytes bytes = trip_Bytes(default, &OnBytes);
        Console.WriteLine(Convert.ToHexString(new ReadOnlySpan<byte>(bytes.A, 11)));
        Console.WriteLine(trip_Doubles4(new(new(1, 2), 3, 4), &OnDoubles4));
        Floats5 five = trip_Floats5(default, &OnFloats5);
        Console.WriteLine(string.Join(' ', five[..].ToArray()));
        Console.WriteLine(trip_FloatDouble(new(1.5f, 2.5), &OnFloatDouble));
        Console.WriteLine(trip_FloatUnion(new() { A = new(1, 2) }, &OnFloatUnion).A);
        Console.WriteLine(trip_Large(new(1, 2.5, 3), (v, n) => v with { B = n }));
        Console.WriteLine(trip_Doubles4(new(new(1, 2), 3, 4), (v, n) => v with { B = n }));
        Large kept = new(1, 2, 3);
        Console.WriteLine($"{spoil(kept)} {kept} {skip_name(new("name", 1, 2))}");
        Console.WriteLine(relay_throng(
            (delegate* unmanaged<void*, int, int, int, int, int, int, Longs, sbyte, Doubles4, Floats2, Floats3, float, Large, Tiny, Large>)&OnThrong,
            2, 3, 4, 5, 6, 7, new(8, 9), -10, new(new(11, 12), 13, 14), new(15, 16), new(17, 18, 19), 20, new(21, 22, 23), new(-24, 25)));
        Console.WriteLine(last_report());

        crowd(-1, 255, -3, 65535, -5, new(6, 7), 8, Small.Minus, 1.5f, 2.5, 3.5f, 4.5, 5.5f, 6.5, 7.5f, new(8.5, 9.5), 10.5, 11.5f, new(12, 13.5, 14), 15.5);
        Console.WriteLine(last_report());
        Console.WriteLine(call_crowd((delegate* unmanaged<sbyte, byte, short, ushort, int, Longs, long, sbyte, float, double, float,
                                                          double, float, double, float, Doubles, double, float, Large, double, Large>)&OnCrowd));

        Console.WriteLine($"{AsSByte(0x1234_5680)} {AsUInt16(-2)} {AsUInt32(-3)} {Quickly(-4)} {ldexpf(1.5f, 3)}");
        delegate* unmanaged<Large, int, Large> pointer = &OnLarge;
        Console.WriteLine(pointer(new(1, 2, 3), 4));
    }
}
