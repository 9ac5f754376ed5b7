// Checks each way to bind a delegate, with signatures that stress the thunks: large structs, references and variance.
using System;

record struct Big(long A, long B, long C, long D, long E, long F, string G);
delegate Big Change(Big value, ref int calls);
delegate ref int Pick(int[] items);
delegate int Measure(ReadOnlySpan<char> text);

interface ICount { int Next(); static abstract string Name(); string Default() => "default"; }
struct Counter : ICount { int count; public int Next() => ++count; public static string Name() => "counter"; }
class Base { public virtual string Who() => "base"; public virtual string Of<T>() => "base " + typeof(T).Name; }
class Child : Base
{
    public override string Who() => "child";
    public override string Of<T>() => "child " + typeof(T).Name;
    public Func<string> Inherited => base.Who;
}

static class Program
{
    static string Describe(this string text, int number) => (text ?? "null") + number;
    static Big Tag(this string tag, Big value, ref int calls) { calls++; return value with { G = value.G + tag }; }
    static Big Grow(Big value, ref int calls) { calls++; value.A += 10; Console.WriteLine(value.A); return value; }
    static ref int First(int[] items) => ref items[0];
    static ref int Last(int[] items) => ref items[^1];
    static Func<string> NameOf<T>() where T : ICount => T.Name;

    static void Throws(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        Func<int, string> closed = "text".Describe, closedOverNull = ((string)null).Describe;
        Func<string, int, string> open = Describe;
        Console.WriteLine($"{closed(1)} {closedOverNull(2)} {open("open", 3)} {closed.Target} {closedOverNull.Target == null} {open.Target == null}");
        Console.WriteLine($"{closed == "text".Describe} {closed == closedOverNull} {closed.GetHashCode() == new Func<int, string>("text".Describe).GetHashCode()}");

        var counter = new Counter();
        Func<int> boxed = counter.Next, throughInterface = ((ICount)counter).Next;
        Func<string> byDefault = ((ICount)counter).Default, inherited = 42.ToString, ofEnum = DayOfWeek.Monday.ToString;
        Console.WriteLine($"{boxed()} {boxed()} {throughInterface()} {counter.Next()} {byDefault()} {inherited()} {ofEnum()} {NameOf<Counter>()()}");
        Console.WriteLine($"{((ICount)boxed.Target).Next()} {boxed == ((ICount)boxed.Target).Next}");

        Base child = new Child();
        Func<object> variant = (Func<string>)child.Who, generic = child.Of<int>;
        Console.WriteLine($"{variant()} {generic()} {((Child)child).Inherited()} {new Func<object>(variant)()}");

        int calls = 0;
        Change changes = (Change)Grow + Grow + "!".Tag;
        Console.WriteLine($"{changes(new(1, 2, 3, 4, 5, 6, "g"), ref calls)} {calls} {changes.Target} {changes.GetInvocationList().Length}");
        int[] items = [1, 2, 3];
        ((Pick)First + Last)(items) = 9;
        Measure measure = text => calls = text.Length;
        measure += text => -text.Length;
        Console.WriteLine($"{string.Join(",", items)} {measure("four")} {calls}");

        Action steps = () => Console.WriteLine("first");
        steps += () => throw new FormatException();
        steps += () => Console.WriteLine("never");
        Throws(steps);
        string none = null;
        Throws(() => GC.KeepAlive(new Func<string>(none.Trim)));
        Throws(() => GC.KeepAlive(new Func<string>(((Base)null).Who)));
        Throws(() => steps.BeginInvoke(null, null));
        Throws(() => steps.EndInvoke(null));
    }
}
