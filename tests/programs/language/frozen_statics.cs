// Static constructors that can run at compile time, and their neighbours that must not.
using System;
using System.Collections.Generic;
using System.Numerics;

record struct Point(int X, string Name, double Weight);

class Node(int value)
{
    public int Value = value;
    public Node? Next;
}

static class Pure
{
    public static readonly Dictionary<string, int> Ages = new() { ["a"] = 1, ["b"] = 2, ["c"] = 3, ["d"] = 4 };
    public static readonly List<Point> Points = [new(1, "one", 0.5), new(2, "two", -0.0)];
    public static readonly Point Origin = new(-3, "origin" + Suffix(), 1e300);
    public static readonly object Boxed = 42L;
    public static readonly Node Ring = MakeRing();
    public static readonly uint[] Bits = [BitOperations.RotateLeft(0x80000001, 4), (uint)BitOperations.Log2(1000)];
    public static readonly sbyte Narrow = -5;
    public static int Counter = 10;

    static string Suffix() => "!";

    static Node MakeRing()
    {
        var first = new Node(1);
        first.Next = new Node(2) { Next = first };
        return first;
    }
}

static class ReadsMutable { public static readonly int Seen; static ReadsMutable() => Seen = Pure.Counter; }
static class ReadsField { public static readonly int Seen; static ReadsField() => Seen = Pure.Ring.Value; }
static class ReadsElement { public static readonly uint Seen; static ReadsElement() => Seen = Pure.Bits[1]; }
static class Writes { static Writes() => Pure.Ring.Next!.Value = 20; public static void Touch() { } }
static class Ping { public static readonly int Value; static Ping() => Value = Pong.Value + 1; }
static class Pong { public static readonly int Value; static Pong() => Value = Ping.Value + 10; }
static class Dropped { public static object? Item = new Node(3); }

static class Program
{
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    static WeakReference Drop()
    {
        var weak = new WeakReference(Dropped.Item);
        Dropped.Item = null;
        return weak;
    }

    static void Main()
    {
        Console.WriteLine($"{Pure.Ages["c"]} {Pure.Points[1]} {Pure.Origin} {Pure.Boxed} {Pure.Bits[0]} {Pure.Narrow}");
        Console.WriteLine(Pure.Ring.Next!.Next == Pure.Ring);

        Pure.Counter++;
        Pure.Ring.Value = 5;
        Pure.Bits[1] = 77;
        Console.WriteLine($"{ReadsMutable.Seen} {ReadsField.Seen} {ReadsElement.Seen} {Pure.Ring.Next.Value}");
        Writes.Touch();
        Console.WriteLine($"{Pure.Ring.Next.Value} {Pong.Value} {Ping.Value}");

        // Only a frozen object keeps these alive.
        Pure.Ring.Next = new Node(100);
        for (int i = 0; i < 50; i++)
            Pure.Ages["key" + i] = i;
        WeakReference weak = Drop();
        for (int i = 0; i < 200_000; i++)
            GC.KeepAlive(new Node(i));
        GC.Collect();
        lock (Pure.Ring)
            Console.WriteLine($"{Pure.Ring.Next.Value} {Pure.Ages["key49"]} {weak.IsAlive}");
    }
}
