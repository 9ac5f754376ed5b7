// Facts that come from type tests, literals and filters, and delegates of the class library's own types.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

abstract class Shape { public abstract string Draw(); }
class Circle : Shape { public override string Draw() => "live circle"; }
class Square : Shape { public override string Draw() => "dead square"; }
class QuotaException(int size) : Exception { public int Size = size; }

class Note(string text)
{
    public string Text = text;
    public event Action? Changed;
    public event EventHandler? Closed;
    public Func<string>? Describe;
    public Func<string>? Explain;
}

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Paint(Shape shape)
    {
        if (shape is Square)
            return;
        Console.WriteLine(shape.Draw());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Start(string mode) => Console.WriteLine(mode == "debug" || mode.Length > 9 ? "dead mode" : mode);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Log(bool isEnabled, string message)
    {
        if (isEnabled)
            Console.WriteLine(message);
    }

    static void Main()
    {
        Paint(new Square());
        foreach (Shape shape in new List<Shape> { new Circle() })
            Paint(shape);
        try { Start("release"); }
        catch (QuotaException e) when (e.Size > 3) { Console.WriteLine("dead filter"); }
        Log(false, "dead message");
        Note first = new("dead first text"), second = new("dead second text");
        first.Changed += () => Console.WriteLine("dead change");
        second.Closed += (_, _) => Console.WriteLine("dead close");
        first.Describe = () => "live description";
        first.Explain = () => "dead explanation";
        Console.WriteLine(first.Describe());
    }
}
