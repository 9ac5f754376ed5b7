// Methods of the class library that the compiler expands, at their edges.
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;

foreach (double x in new[] { -0.0, 2.5, -3.5, 1e300, double.NaN })
    Show(Math.Round(x), Math.Floor(x), Math.Truncate(x), Math.Max(x, 0), Math.Min(0, x), Math.CopySign(1, -x) * x, MathF.Sqrt((float)x));
foreach (ulong n in new ulong[] { 0, 1, 0x8000_0000, ulong.MaxValue })
    Show(BitOperations.Log2(n), BitOperations.LeadingZeroCount((uint)n), BitOperations.TrailingZeroCount(n),
         BitOperations.RotateLeft((uint)n, -3), BinaryPrimitives.ReverseEndianness((short)n), Math.BigMul((long)n, -5),
         Math.Max((sbyte)n, (sbyte)0), Math.Min(n, 7));
Show(BitOperations.Log2(0u), BitOperations.LeadingZeroCount(5u), BitOperations.PopCount(uint.MaxValue));

Describe<int>();
Describe<Colors>();
Describe<Colors?>();
Describe<string>();
Describe<(int, object)>();
Describe<Counter[]>();
object boxed = Colors.Red;
Show(boxed.GetType() == typeof(Colors), boxed.GetType() != args.GetType(), (Colors.Red | Colors.Blue).HasFlag(Colors.Blue));
Show(Comparer<Colors>.Default.Compare(Colors.Blue, Colors.Red) < 0, Array.IndexOf([Colors.Red, Colors.Blue], Colors.Blue));

Fails(() => Make<Counter>().Value + Make<int>());
Fails(() => Make<Throws>());
Fails(() => Activator.CreateInstance<string>());
Fails(() => "abc"[args.Length - 1]);
Fails(() => new Span<int>(new int[2])[2]);
Fails(() => Unsafe.BitCast<int, long>(1));
Fails(() => Unsafe.BitCast<(short, short), float>((0, 0x4000)));
Fails(() => Interlocked.Increment(ref Unsafe.NullRef<int>()));

sbyte small = -1;
double real = -0.0;
string? text = null;
Show(Interlocked.CompareExchange(ref small, -2, -1), small, Interlocked.CompareExchange(ref real, 1, 0), real,
     Interlocked.Exchange(ref text, "set") is null, Volatile.Read(ref text));

double[] keys = [3, double.NaN, -1, 2];
int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
ReadOnlySpan<long> constants = [long.MinValue, 2, 3];
Array.Sort(keys);
Show(string.Join(" ", keys), Array.BinarySearch(keys, 2.5), grid[1, 2], constants[0], constants.Length);
Show(new OldStream().ReadAsync(new byte[1], 0, 1).Result);

static void Describe<T>() =>
    Show(typeof(T).IsValueType, typeof(T).IsEnum, typeof(T).IsPrimitive, typeof(T).IsGenericType, Type.GetTypeCode(typeof(T)),
         typeof(T).IsAssignableFrom(typeof(Colors)), typeof(T).IsAssignableTo(typeof(IComparable)), Unsafe.SizeOf<T>(),
         RuntimeHelpers.IsReferenceOrContainsReferences<T>(), EqualityComparer<T>.Default.GetType().Name,
         Comparer<T>.Default.GetType().Name);

static T Make<T>() where T : new() => new();

static void Show(params object?[] results) => Console.WriteLine(string.Join(", ", results));

static void Fails(Func<object> action)
{
    try { Show(action()); }
    catch (Exception e) { Show(e.GetType().Name, e.InnerException?.Message); }
}

[Flags]
enum Colors : sbyte { Red = 1, Blue = -128 }

struct Counter
{
    public int Value;
    public Counter() => Value = 41;
}

class Throws
{
    public Throws() => throw new InvalidOperationException("from the constructor");
}

// Stream.ReadAsync must notice that the older pair of methods is overridden.
class OldStream : Stream
{
    public override int EndRead(IAsyncResult result) => base.EndRead(result) + 100;
    public override int Read(byte[] buffer, int offset, int count) => count;
    public override bool CanRead => true;
    public override bool CanSeek => false;
    public override bool CanWrite => false;
    public override long Length => 0;
    public override long Position { get; set; }
    public override void Flush() { }
    public override long Seek(long offset, SeekOrigin origin) => 0;
    public override void SetLength(long value) { }
    public override void Write(byte[] buffer, int offset, int count) { }
}
