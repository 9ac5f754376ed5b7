// The image stays right for classes, objects and stores that it never saw.
//
// Generic recursion is compiled ahead of time only to a small depth, and a comparison of types is folded. So the code
// behind the comparison in Descend exists only once the program runs.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

interface IShape { int Corners(); }
interface INever { }
class Square : IShape { public virtual int Corners() => 4; }
class Tile : Square { }
class Floor : Square { }
class Wall : Square { }
class Triangle : Square, INever { public override int Corners() => 3; }
class Line : IShape { public int Corners() => 2; }

// The image names these, and makes no object of them.
sealed class Named : IShape
{
    public long First = 1, Second = 2;
    public string Text = new('n', 3);
    public int Corners() => (int)(First + Second) + Text.Length;
}
struct NamedValue : IShape { public int Value; public int Corners() => Value; }
class Finalized
{
    public static int Count;
    ~Finalized() => Interlocked.Increment(ref Count);
}

class Holder { public Square Shape = new(); public Func<int> Count = () => 1; public int Number = 5; }

static class Sentinels
{
    public static readonly object Seen = new();
    public static readonly object[] Unseen = { Seen };
    public static int Counter = 41;
}

sealed class Left { public override string ToString() => "left"; }
sealed class Right { public override string ToString() => "right"; }
struct HoldsLeft { public Left Value; }
struct HoldsRight { public Right Value; }

struct W<T> { }

static class Program
{
    static readonly Holder Holder = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Corners(IShape shape) => shape.Corners();

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    static int Sum(Square shape, Holder holder)
    {
        int sum = 0;
        for (int i = 0; i < 100; i++)
            sum += shape.Corners() + holder.Shape.Corners() + holder.Count() + holder.Number;
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Kinds(object value) =>
        $"{value is IShape} {value is INever} {value is Square} {value is Named} {value is NamedValue} {value is Finalized} " +
        $"{value is Square[]} {value is IEnumerable<IShape>}";

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Store(Square[] shapes)
    {
        try { shapes[0] = new Square(); return "stored"; }
        catch (ArrayTypeMismatchException) { return "refused"; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool IsLeft(ref HoldsLeft holder) => ((object)holder.Value).GetType() == typeof(Left);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static bool IsSentinel(object value) => value == Sentinels.Seen;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Drop() { for (int i = 0; i < 100; i++) new Finalized(); }

    static void Late()
    {
        foreach (IShape shape in new IShape[] { new Triangle(), new Line(), new Named(), new NamedValue { Value = 9 } })
            Console.WriteLine($"{Corners(shape)} {Kinds(shape)}");
        Console.WriteLine(Kinds(new Triangle[1]));
        Console.WriteLine(Store(new Triangle[1]));

        Holder.Shape = new Triangle();
        Holder.Count = new Line().Corners;
        Holder.Number = 7;
        Console.WriteLine(Sum(new Triangle(), Holder));

        var right = new HoldsRight { Value = new Right() };
        Console.WriteLine(IsLeft(ref Unsafe.As<HoldsRight, HoldsLeft>(ref right)));
        Console.WriteLine($"{IsSentinel(Sentinels.Unseen[0])} {++Sentinels.Counter}");

        Drop();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine(Finalized.Count > 50);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend<T>(int levels)
    {
        if (typeof(T) == typeof(W<W<W<W<W<W<W<W<int>>>>>>>>))
            Late();
        return levels == 0 ? 0 : 1 + Descend<W<T>>(levels - 1);
    }

    static void Main()
    {
        foreach (Square shape in new[] { new Square(), new Tile(), new Floor(), new Wall() })
            Console.WriteLine($"{Corners(shape)} {Sum(shape, Holder)} {Kinds(shape)}");
        var left = new HoldsLeft { Value = new Left() };
        Console.WriteLine($"{Store(new Square[1])} {IsLeft(ref left)} {IsSentinel(left.Value)}");
        Console.WriteLine(Descend<int>(150));
    }
}
