// Types and code that only appear at run time meet the image's: through slots, casts, statics, literals and delegates.
// Each Grow<T> calls Grow<Wrap<T>>, so the deeper ones cannot be in the image.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;

struct Wrap<T> { public T Inner; public string Name; }
[InlineArray(9000)] struct Huge { string item; } // too large to be the element of an array

interface IFirst { string One(); }
interface ISecond { string Two(); }
interface IGeneric { string Name<U>(U value); }
class OnlyFirst : IFirst { public string One() => "first"; }
class OnlySecond : ISecond { public string Two() => "second"; }
abstract class Shape { public abstract int Sides { get; } public virtual string Describe() => "shape of " + Sides; }
class Square : Shape { public override int Sides => 4; }
abstract class NeverMade : Shape { }

// The image's types have only one of the two interfaces, which may therefore share a slot and a test byte.
class Both<T> : NeverMade, IFirst, ISecond, IGeneric, IComparable<string>
{
    public static int Made;
    public static readonly List<string> Log = new() { "initialised" };
    [ThreadStatic] public static string PerThread;
    [ThreadStatic] public static Wrap<long> PerThreadValue;
    [ThreadStatic] public static Huge PerThreadHuge;

    public Both() => Made++;
    public string One() => "both one";
    public string Two() => "both two";
    public override int Sides => 9;
    public string Name<U>(U value) => "named " + value;
    public int CompareTo(string other) => other.Length;
}

// The image names it, and never makes one.
class Dormant : Shape, ISecond
{
    public long A = 1, B = 2, C = 3;
    public override int Sides => (int)(A + B + C);
    public string Two() => "dormant two";
}

class Late<T> : Exception { public override string Message => "late exception"; }

static class Program
{
    const int Depth = 60;
    static readonly object Sentinel = new();
    [ThreadStatic] static int counter;
    static readonly Dictionary<string, object> made = new();

    static string Plain() => "plain";

    static void Grow<T>(int depth)
    {
        if (depth < Depth)
        {
            Grow<Wrap<T>>(depth + 1);
            return;
        }
        var both = new Both<T>();
        made["both"] = both;
        made["array"] = new[] { both, new Both<T>() };
        made["list"] = new List<Both<T>> { both };
        made["box"] = new Wrap<T> { Name = "boxed" };
        made["dormant"] = new Dormant();
        made["sentinel"] = Sentinel;
        made["empty"] = EventArgs.Empty;
        made["literal"] = "shared literal";
        made["own literal"] = "only the " + "engine has this";
        made["type"] = typeof(Square);
        made["delegate"] = new Func<string>(Plain);
        made["virtual"] = new Func<string>(((Shape)both).Describe);
        made["variant"] = new Func<Both<T>>(() => both);
        counter += 5;

        Both<T>.PerThread = new string('x', 3);
        Both<T>.PerThreadValue.Name = new string('y', 3);
        Both<T>.PerThreadHuge[8999] = new string('h', 3);
        Both<T>.Log.Add(new string('z', 3));
        var other = new Thread(() => Console.WriteLine($"other thread: {Both<T>.PerThread ?? "null"} {counter}"));
        other.Start();
        other.Join();
        GC.Collect();
        Console.WriteLine($"statics: {Both<T>.Made} {string.Join(",", Both<T>.Log)} {Both<T>.PerThread} {Both<T>.PerThreadValue.Name}");
        Console.WriteLine($"huge: {Both<T>.PerThreadHuge[0] ?? "null"} {Both<T>.PerThreadHuge[8999]}");
        Console.WriteLine(((IGeneric)both).Name(12.5m) + ", " + (made["box"] is Wrap<T> { Name: "boxed" }));
        throw new Late<T>();
    }

    static void Main()
    {
        try
        {
            Grow<int>(0);
        }
        catch (Exception exception)
        {
            Console.WriteLine(exception.Message + " " + exception.GetType().Name);
        }
        made["first"] = new OnlyFirst();
        made["second"] = new OnlySecond();
        made["square"] = new Square();
        for (int round = 0; round < 2; round++)
        {
            foreach (string key in new[] { "both", "first", "second", "square", "dormant", "box", "array" })
            {
                object value = made[key];
                Console.WriteLine($"{key}: {(value as IFirst)?.One()}|{(value as ISecond)?.Two()}|{(value as Shape)?.Describe()}|" +
                                  $"{value is NeverMade} {value is Dormant} {value is ValueType} {value is Array} " +
                                  $"{value is IComparable<string>} {value is IFirst[]} {value is IList<ISecond>}");
            }
        }
        Console.WriteLine(string.Join(" ", ((IEnumerable<Shape>)made["list"]).Concat((IEnumerable<Shape>)made["array"]).Select(shape => shape.Sides)));
        Console.WriteLine(((IGeneric)made["both"]).Name('c') + " " + ((IFirst)((Func<object>)made["variant"])()).One());
        try
        {
            ((object[])made["array"])[0] = made["square"];
        }
        catch (ArrayTypeMismatchException)
        {
            Console.WriteLine("mismatch");
        }

        Console.WriteLine($"identity: {made["sentinel"] == Sentinel} {made["empty"] == EventArgs.Empty} " +
                          $"{made["literal"] == (object)"shared literal"} {made["type"] == (object)typeof(Square)} {counter}");
        Console.WriteLine("interned: " + (string.IsInterned(new string(((string)made["own literal"]).ToCharArray())) == made["own literal"]));
        Console.WriteLine($"delegates: {made["delegate"].Equals(new Func<string>(Plain))} " +
                          $"{made["virtual"].Equals(new Func<string>(((Shape)made["both"]).Describe))}");
    }
}
