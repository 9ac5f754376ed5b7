// Each case runs in a loop, so that it is optimised hard, and then meets the input that the optimisation must not forget.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

abstract class Operation { public abstract long Apply(long a, long b); }
class Add : Operation { public override long Apply(long a, long b) => a + b; }
class Subtract : Operation { public override long Apply(long a, long b) => a - b; }
class Multiply : Operation { public override long Apply(long a, long b) => a * b; }
class Divide : Operation { public override long Apply(long a, long b) => a / b; }
class Least : Operation { public override long Apply(long a, long b) => a < b ? a : b; }
class Mix : Operation { public override long Apply(long a, long b) => a ^ b; }
class MixAgain : Mix;

class Counter
{
    public int Limit = 8;
    public int[] Cells = new int[8];
}

struct Wide { public long A, B, C, D, E, F, G, H, I; public Counter Owner; }

static class Program
{
    static readonly int[] Table = [3, 1, 4, 1, 5];
    static readonly Func<int, int> Frozen = value => value + 1;
    static Func<int, int>? cached;

    static void Try(string name, Func<object> action)
    {
        try
        {
            object result = "";
            for (int round = 0; round < 3; round++)
                result = action();
            Console.WriteLine($"{name}: {result}");
        }
        catch (Exception error)
        {
            Console.WriteLine($"{name}: {error.GetType().Name}");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Fill(int[]? cells, int first, int end, int step, int offset)
    {
        int count = 0;
        for (int i = first; i < end; i += step)
            cells![i + offset] += ++count;
        return count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Trace(int[,]? a, int[,] b, int dimension)
    {
        long sum = a!.GetLength(dimension);
        for (int i = 0; i < a.GetLength(0); i++)
            for (int j = 0; j < a.GetLength(1); j++)
                sum += a[i, j] += b[j, i] + i;
        return sum;
    }

    // The span may be the very field that bounds the loop.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Shrink(Counter counter, Span<int> target)
    {
        int count = 0;
        for (int i = 0; i < counter.Limit; i++, count++)
            target[0] -= 1 + counter.Cells[i];
        return count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Fold(Operation?[] operations, long operand)
    {
        long value = 1000;
        foreach (Operation? operation in operations)
            value = operation!.Apply(value, operand);
        return value;
    }

    // It looks like C#'s own cache of a lambda, but others write to it too.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int SumByCache(int seed)
    {
        int sum = 0;
        Func<int, int> map = cached ??= value => value * seed;
        for (int i = 0; i < Table.Length; i++)
            sum += map(Table[i]) + Frozen(i);
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int SumOfTable(int count)
    {
        static int At(int[] cells, int index) => cells[index];
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum += At(Table, i) + "abcde"[i];
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Walk(List<int> list, int addAt)
    {
        int sum = 0;
        foreach (int item in list)
            if ((sum += item) == addAt)
                list.Add(0);
        return sum + list.Sum(item => item * addAt);
    }

    // A field of a large struct is read from the original only while that is the same as its copy.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Fields(Wide wide, bool takesOther)
    {
        static long Bump(ref Wide target) => ++target.A;
        static long Second(Wide copy, long bumped) => copy.A * 100 + bumped;
        Wide other = wide;
        other.I = 9;
        return wide.A + Bump(ref wide) + wide.A + Second(other, Bump(ref other)) + (takesOther ? other : wide).I + wide.Owner.Limit;
    }

    static void Main()
    {
        int[] cells = new int[10];
        Try("in range", () => Fill(cells, 0, 10, 1, 0));
        Try("past the end", () => Fill(cells, 0, 10, 1, 3));
        Try("before the start", () => Fill(cells, 0, 10, 2, -1));
        Try("wrapping counter", () => Fill(cells, 5, int.MaxValue, int.MaxValue - 2, 0));
        Try("wrapping index", () => Fill(cells, int.MaxValue - 3, int.MaxValue, 1, int.MinValue + 4));
        Try("null, never entered", () => Fill(null, 0, 0, 1, 0));
        Try("null", () => Fill(null, 0, 1, 1, 0));
        Console.WriteLine(string.Join(" ", cells));

        int[,] wide = new int[2, 3], tall = { { 1, 2 }, { 3, 4 }, { 5, 6 } }, square = { { 1, 2 }, { 3, 4 } };
        Try("rectangles", () => Trace(wide, tall, 1));
        Try("one array twice", () => Trace(square, square, 0));
        Try("too short", () => Trace(wide, square, 0));
        Try("no such dimension", () => Trace(wide, tall, 2));
        Try("null rectangle", () => Trace(null, tall, 0));
        Console.WriteLine(string.Join(" ", wide.Cast<int>()));

        Try("apart", () => Shrink(new Counter(), new int[1]));
        Try("aliased", () => new Counter() is var counter ? Shrink(counter, new Span<int>(ref counter.Limit)) : 0);

        Operation?[] all = [new Add(), new Multiply(), new Subtract(), new MixAgain(), new Divide(), new Mix(), new Least()];
        Try("each target", () => Fold(all[..^1], 7) + Fold(all, 300));
        Try("throwing target", () => Fold(all, 0));
        Try("null receiver", () => Fold([new Add(), null], 1));

        Try("own lambda", () => SumByCache(2));
        cached = Math.Abs;
        Try("another method", () => SumByCache(2));
        cached += value => -value;
        Try("two methods", () => SumByCache(2));

        Try("constant lengths", () => SumOfTable(5));
        Try("past constant lengths", () => SumOfTable(6));
        Try("large struct", () => Fields(new Wide { A = 1, Owner = new() }, true) * 1000 + Fields(new Wide { Owner = new() }, false));
        Try("list", () => Walk([1, 2, 3], 9));
        Try("changed list", () => Walk([1, 2, 3], 3));
    }
}
