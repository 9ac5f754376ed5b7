// A program for two levels of processor gets one answer from IsSupported, however it asks, and may use the instructions
// wherever that answer leads it. The right answers come from cpuid, so the output is the same on every processor.
using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;
using System.Text;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Cpu
{
    public static readonly bool Upper = (X86Base.CpuId(7, 0).Ebx & 1 << 5) != 0;
    public static readonly bool HasAes = (X86Base.CpuId(1, 0).Ecx & 1 << 25) != 0;
    public static readonly bool HasPclmul = (X86Base.CpuId(1, 0).Ecx & 1 << 1) != 0;
}

// Each of these could run at compile time, but for the question.
static class Cached
{
    public static readonly bool Avx2Here = Avx2.IsSupported;
}

static class CachedIndirectly
{
    static bool Ask() => Vector256.IsHardwareAccelerated;
    public static readonly int[] Widths = { Ask() ? 32 : 16 };
}

static class CachedCopy
{
    public static readonly bool Value = Cached.Avx2Here;
}

static class CachedAes
{
    public static readonly bool Value = Aes.IsSupported;
}

static class CachedEstimate
{
    public static readonly double Value = double.MultiplyAddEstimate(0.1, 10, -1);
}

interface IAdder
{
    Vector256<int> Add(Vector256<int> left, int lane, Vector256<int> right);
    static abstract bool Works { get; }
}

abstract class Adder
{
    public abstract Vector256<int> Add(Vector256<int> left, int lane, Vector256<int> right);
}

class WideAdder : Adder
{
    public override Vector256<int> Add(Vector256<int> left, int lane, Vector256<int> right) => Avx2.Add(left, right).WithElement(lane, 0);
}

class PlainAdder : Adder
{
    public override Vector256<int> Add(Vector256<int> left, int lane, Vector256<int> right) => (left + right).WithElement(lane, 0);
}

struct GenericAdder<T> : IAdder
{
    public static bool Works { [MethodImpl(NoInlining)] get => Avx2.IsSupported; }
    [MethodImpl(NoInlining)]
    public Vector256<int> Add(Vector256<int> left, int lane, Vector256<int> right) => Avx2.Add(left, right).WithElement(lane, 0);
}

record struct Pair(Vector256<int> First, Vector256<int> Second);
record struct Triple(Vector256<int> First, Vector256<int> Second, Vector256<int> Third);
record struct Mixed(float Scale, Vector256<int> Lanes, string Name);

class Box
{
    public int Value;
}

static unsafe class Program
{
    static readonly Vector256<int> A = Vector256.Create(1, 2, 3, 4, 5, 6, 7, 8), B = A * 10;
    static Box kept;

    static void Check(string name, bool isRight) => Console.WriteLine($"{name}: {(isRight ? "right" : "WRONG")}");

    static bool Inlined() => Bmi2.X64.IsSupported;
    [MethodImpl(NoInlining)] static bool Called() => Avx2.IsSupported;
    [MethodImpl(NoOptimization)] static bool Unoptimized() { bool answer = Fma.IsSupported; return answer; }
    [MethodImpl(AggressiveOptimization | NoInlining)] static bool Hot() => Inlined() && Lzcnt.IsSupported;
    static bool Even(int n) => n == 0 ? Avx.IsSupported : Odd(n - 1);
    static bool Odd(int n) => n == 0 ? !Bmi1.IsSupported : Even(n - 1);
    static bool Accelerated<T>() => Vector256<T>.IsSupported && Vector256.IsHardwareAccelerated;
    [UnmanagedCallersOnly] static int FromNative() => Avx2.IsSupported ? 1 : 0;

    static IEnumerable<bool> Iterate()
    {
        yield return Avx2.IsSupported;
    }

    static bool InFilter()
    {
        bool seen = false;
        try { throw new InvalidOperationException(); }
        catch (Exception) when ((seen = Avx2.IsSupported) || true) { return seen; }
    }

    static void Answers()
    {
        var answers = new Dictionary<string, bool>
        {
            ["directly"] = Avx2.IsSupported,
            ["inlined"] = Inlined(),
            ["called"] = Called(),
            ["unoptimized"] = Unoptimized(),
            ["hot"] = Hot(),
            ["in a cycle"] = Even(Environment.ProcessId % 5 * 2),
            ["generic"] = Accelerated<float>(),
            ["shared generic"] = Works<GenericAdder<string>>() && Works<GenericAdder<object>>(),
            ["delegate"] = new Func<bool>(Called)(),
            ["pointer"] = ((delegate*<bool>)&Inlined)(),
            ["native entry"] = ((delegate* unmanaged<int>)&FromNative)() != 0,
            ["iterator"] = Iterate().Single(),
            ["thread"] = Task.Run(() => Avx2.IsSupported).Result,
            ["filter"] = InFilter(),
            ["static"] = Cached.Avx2Here,
            ["static array"] = CachedIndirectly.Widths[0] == 32,
            ["copied static"] = CachedCopy.Value,
            ["reflected"] = (bool)typeof(Avx2).GetProperty("IsSupported").GetValue(null),
            ["reflected acceleration"] = (bool)typeof(Vector256).GetProperty("IsHardwareAccelerated").GetValue(null),
            ["estimate"] = Estimate(0.1) != 0,
            ["static estimate"] = CachedEstimate.Value != 0,
            ["vector estimate"] = Vector4.MultiplyAddEstimate(new Vector4(0.1f), new Vector4(10), new Vector4(-1)).W != 0,
        };
        foreach ((string name, bool answer) in answers)
            Check(name, answer == Cpu.Upper);
        Check("AES", Aes.IsSupported == Cpu.HasAes && Aes.X64.IsSupported == Cpu.HasAes && CachedAes.Value == Cpu.HasAes);
        Check("PCLMULQDQ", Pclmulqdq.IsSupported == Cpu.HasPclmul);
        Check("Vector<T>", Vector.IsHardwareAccelerated && (!Avx2.IsSupported || Vector<float>.Count == 8) &&
                           sizeof(Vector<float>) == 4 * Vector<float>.Count);
    }

    static bool Works<T>() where T : IAdder => T.Works;
    [MethodImpl(NoInlining)] static double Estimate(double x) => double.MultiplyAddEstimate(x, 10, -1);

    // ---- Uses that lie far from their tests

    [MethodImpl(NoInlining)] static Vector256<int> Unguarded(Vector256<int> x, Vector256<int> y) => Avx2.Add(x, y);
    static Vector256<int> AddWith<T>(T adder) where T : IAdder => adder.Add(A, 7, B);

    // Each does one thing at one level, and at the other what a caller must not learn from the first.
    [MethodImpl(NoInlining)] static int ThrowsAtBase() => Avx2.IsSupported ? 1 : throw new NotSupportedException();
    [MethodImpl(NoInlining)] static int ThrowsAtUpper() => Avx2.IsSupported ? throw new NotSupportedException() : 1;
    [MethodImpl(NoInlining)] static Adder Choose() => Avx2.IsSupported ? new WideAdder() : new PlainAdder();
    [MethodImpl(NoInlining)] static Box NullAtBase() => Avx2.IsSupported ? new Box() : null;
    [MethodImpl(NoInlining)] static void KeepsAtBase(Box box) { if (!Avx2.IsSupported) kept = box; }
    [MethodImpl(NoInlining)] static void KeepsAtUpper(Box box) { if (Avx2.IsSupported) kept = box; }

    [MethodImpl(AggressiveOptimization | NoInlining)]
    static void Lend(int value)
    {
        KeepsAtBase(new Box { Value = value });
        KeepsAtUpper(new Box { Value = value });
    }

    [MethodImpl(NoInlining)]
    static int Scribble()
    {
        Span<int> stack = stackalloc int[256];
        stack.Fill(-1);
        return stack[Environment.ProcessId & 255];
    }

    static bool Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T) { return true; }
        return false;
    }

    // The instructions have operands that do not change, so only their tests keep them inside the loop. It is too large to
    // be copied for each answer.
    [MethodImpl(AggressiveOptimization | NoInlining)]
    static bool Invariant(Vector128<byte> key, int[] cells, int[] results)
    {
        foreach (int cell in cells)
        {
            if (cell > 0 && Aes.IsSupported)
                Aes.InverseMixColumns(key).AsInt32().CopyTo(results);
            if (cell > 0 && Pclmulqdq.IsSupported)
                Pclmulqdq.CarrylessMultiply(key.AsUInt64(), key.AsUInt64(), 0).AsInt32().CopyTo(results);
            Stir(cells);
            Stir(cells);
            Stir(cells);
            Stir(cells);
        }
        return results[0] != 0;
    }

    [MethodImpl(AggressiveInlining)]
    static void Stir(int[] cells)
    {
        cells[cells[0] & 3] |= cells[cells[1] & 3] * cells[cells[2] & 3] & 1;
        cells[cells[3] & 3] |= cells[cells[0] & 3] / (cells[cells[1] & 3] | 1) & 1;
    }

    static void Uses()
    {
        Vector256<int> sum = A * 11, cut = sum.WithElement(7, 0);
        Check("use in a callee", !Called() || Unguarded(A, B) == sum);
        Check("use after a static", !Cached.Avx2Here || Avx2.Add(A, B) == sum);
        Check("use in an override", Choose().Add(A, 7, B) == cut && Choose() is WideAdder == Cpu.Upper);
        Check("use in a generic", !Works<GenericAdder<string>>() || AddWith(new GenericAdder<string>()) == cut);
        Func<Vector256<int>, Vector256<int>, Vector256<int>> add = Called() ? Avx2.Add : Vector256.Add;
        Check("use by a delegate", add(A, B) == sum);
        Check("use by reflection", !Called() || sum.Equals(typeof(Program).GetMethod(nameof(Unguarded), BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, [A, B])));
        Check("use without a test", Throws<PlatformNotSupportedException>(() => Unguarded(A, B)) != Cpu.Upper);
        Check("AES without a test", Throws<PlatformNotSupportedException>(() => Aes.Encrypt(A.GetLower().AsByte(), default)) != Cpu.HasAes);
        Check("AES in a loop", Invariant(A.GetLower().AsByte(), [1, 0, 1, 0], new int[4]) == (Cpu.HasAes || Cpu.HasPclmul));
        Check("throwing at one level", Throws<NotSupportedException>(() => ThrowsAtBase()) != Cpu.Upper &&
                                       Throws<NotSupportedException>(() => ThrowsAtUpper()) == Cpu.Upper);
        Check("null at one level", NullAtBase() == null != Cpu.Upper);
        Lend(42);
        Check("kept at one level", Scribble() == -1 && kept.Value == 42);
    }

    // ---- Wide vectors between bodies of different levels. The callees have only one, since they compute nothing.

    [MethodImpl(NoInlining)] static Vector256<int> Second(Vector256<int> first, Vector256<int> second) => second;
    [MethodImpl(NoInlining)] static Pair Swap(Pair pair) => new(pair.Second, pair.First);
    [MethodImpl(NoInlining)] static Triple Rotate(Triple triple) => new(triple.Second, triple.Third, triple.First);
    [MethodImpl(NoInlining)] static Mixed Mix(string name, Vector256<int> lanes, float scale) => new(scale, lanes, name);
    [MethodImpl(NoInlining)] static Vector<int> Same(double unused, Vector<int> vector) => vector;

    [MethodImpl(NoInlining)]
    static Pair Many(float odd, Vector256<int> a, Vector256<int> b, Vector256<int> c, Vector256<int> d, long gap, Vector256<int> e) => new(d, e);

    [MethodImpl(NoInlining)]
    static Vector256<int> Loop(Vector256<int> value, int times)
    {
        while (times-- > 0)
            value += A;
        return value;
    }

    [MethodImpl(AggressiveOptimization | NoInlining)]
    static bool PassFromUpper() => Avx2.IsSupported == Cpu.Upper & Pass(A + B);
    [MethodImpl(NoOptimization)] static Pair PassFromBase(Vector256<int> value) => new(Loop(value, 2), Loop(value, 0));

    [MethodImpl(AggressiveInlining)]
    static bool Pass(Vector256<int> c) =>
        Second(A, c) == c && Swap(new(A, c)) == new Pair(c, A) && Rotate(new(A, B, c)) == new Triple(B, c, A) &&
        Mix("name", c, 1.5f) == new Mixed(1.5f, c, "name") && Many(1, A, A, A, B, 2, c) == new Pair(B, c) &&
        Same(1, Vector<int>.Indices) == Vector<int>.Indices && PassFromBase(c) == new Pair(c + A + A, c);

    // ---- A method with two bodies is still one method

    [MethodImpl(NoInlining)]
    static string Fail(int[] cells)
    {
        try { return Avx2.IsSupported ? $"{cells[1]}" : $"{cells[2]}"; }
        finally { kept = null; }
    }

    [MethodImpl(AggressiveOptimization | NoInlining)]
    static nint AddressAtUpper() => Avx2.IsSupported == Cpu.Upper && Called() == Cpu.Upper ? (nint)(delegate*<bool>)&Called : 0;
    [MethodImpl(NoInlining)] static Func<bool> DelegateAtUpper() => Avx2.IsSupported == Cpu.Upper ? new Func<bool>(Called) : null;
    [MethodImpl(NoInlining)] static Func<bool> DelegateAtBase() => new Func<bool>(Called);

    static void Identity()
    {
        Check("one delegate", DelegateAtUpper().Equals(DelegateAtBase()) && DelegateAtUpper().Method.Name == nameof(Called));
        Check("one address", AddressAtUpper() == (nint)(delegate*<bool>)&Called);
        try { Fail([0]); }
        catch (IndexOutOfRangeException error)
        {
            Console.WriteLine(string.Join(" ", error.StackTrace.Split('\n').Select(line => line.Split(' ', '(')[4])));
        }
    }

    // The class library chooses by the processor too, but gives the same either way.
    static void Library()
    {
        string text = new string('a', 100) + "needle" + new string('b', 100) + "é";
        SearchValues<char> letters = SearchValues.Create("nxyzqw"), rare = SearchValues.Create("éñçøßþæ\u4e00");
        SearchValues<string> words = SearchValues.Create(["needle", "thread", "pin"], StringComparison.OrdinalIgnoreCase);
        int hash = 0;
        for (int start = 0; start < 90; start++)
        {
            ReadOnlySpan<char> span = text.AsSpan(start);
            foreach (int found in (int[])[span.IndexOf('n'), span.IndexOf("needle"), span.LastIndexOfAny(letters), span.IndexOfAny(rare),
                                          span.IndexOfAny(words), span.Count('a'), Encoding.UTF8.GetByteCount(span),
                                          Convert.ToBase64String(Encoding.UTF8.GetBytes(text[start..])).Sum(c => c),
                                          Enumerable.Range(0, start).ToArray().Sum()])
                hash = hash * 31 + found;
        }
        Vector256<byte> order = Vector256.CreateSequence((byte)(40 + Scribble()), (byte)255);
        Console.WriteLine($"{hash} {Vector256.Shuffle(Vector256<byte>.Indices, order)} {Vector256.ConvertToInt32Native(Vector256.ConvertToSingle(B) / 3)}");
    }

    static void Main()
    {
        Answers();
        Uses();
        Check("wide arguments", PassFromUpper() && Pass(A - B));
        Identity();
        Library();
    }
}
