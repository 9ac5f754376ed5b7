// Checks ref structs as type arguments and behind interfaces, ref fields, params spans and nested inline arrays.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

interface ICounter
{
    int Next();
    static abstract string Kind { get; }
}

ref struct Cursor(ref int place) : ICounter, IDisposable
{
    readonly ref int place = ref place;
    public static string Kind => "cursor";
    public int Next() => ++place;
    public void Dispose() => place = -place;
    public override string ToString() => "at " + place;
}

struct Plain : ICounter
{
    int count;
    public static string Kind => "plain";
    public int Next() => ++count;
}

abstract class Visitor { public abstract string Visit<T>(T value) where T : allows ref struct; }
sealed class Namer : Visitor { public override string Visit<T>(T value) => typeof(T).Name + Unsafe.SizeOf<T>(); }

[InlineArray(3)] struct Three<T> { T first; }
struct Cell { public byte Tag; public string Text; }
sealed class Board { public Three<Three<Cell>> Cells; }

static class Program
{
    static string Twice<T>(ref T counter) where T : ICounter, allows ref struct =>
        $"{T.Kind} {counter.Next()} {counter.Next()} {counter is null} {typeof(T).IsByRefLike}";

    static void Close<T>(T resource) where T : IDisposable, allows ref struct
    {
        using (resource) { }
    }

    static T Make<T>() where T : new(), allows ref struct => new T();
    static string Join(params ReadOnlySpan<object> items) => string.Join("+", items);

    static void Main()
    {
        int number = 5;
        var cursor = new Cursor(ref number);
        var plain = new Plain();
        Console.WriteLine(Twice(ref cursor) + ", " + Twice(ref plain));
        Close(cursor);
        Console.WriteLine(cursor.ToString());
        try { Make<Cursor>().Next(); }
        catch (NullReferenceException) { Console.WriteLine("a default ref field is null"); }

        Visitor visitor = new Namer();
        Func<ReadOnlySpan<char>, string> visit = visitor.Visit;
        Console.WriteLine($"{visitor.Visit(cursor)} {visit("text")} {visitor.Visit(plain)}");
        Console.WriteLine(Join(1, "two", 3.5));

        var ages = new Dictionary<string, int> { ["Ada"] = 36 };
        Console.WriteLine(ages.GetAlternateLookup<ReadOnlySpan<char>>()["Ada Lovelace".AsSpan(0, 3)]);

        var board = new Board();
        GC.Collect();
        for (int i = 0; i < 9; i++)
            board.Cells[i / 3][i % 3] = new Cell { Tag = (byte)i, Text = new string('x', i) };
        GC.Collect(0);
        Three<Three<Cell>> copy = board.Cells;
        board.Cells[2][2].Text = null;
        foreach (Cell cell in copy[^1])
            Console.WriteLine($"{cell.Tag} {cell.Text}");
    }
}
