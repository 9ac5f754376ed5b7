// The engine compiles a hot method again, with what the run has shown. Each part makes a method hot in one way, and
// then does what that run never showed. All of it lies in an instantiation that only appears at run time.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;

interface IPart { void Run(); }
interface IShape { int Area(); }
interface ISource<out T> { T Get(); }
struct Marker { }

static class Program
{
    public const int Hot = 20000;

    static void Main()
    {
        Type[] parts = [typeof(Guesses<>), typeof(Statics<>), typeof(Frames<>), typeof(Objects<>), typeof(Arguments<>), typeof(Races<>)];
        foreach (Type part in parts)
        {
            Console.WriteLine(part.Name);
            ((IPart)Activator.CreateInstance(part.MakeGenericType(Type.GetType("Mar" + "ker".ToLower())))).Run();
        }
    }

    // The image has this one, so the calls are counted and never inlined.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Heat(Func<int, long> work)
    {
        long sum = 0;
        for (int i = 0; i < Hot; i++)
            sum += work(i);
        return sum;
    }

    public static void Show(string name, Func<object> work)
    {
        try { Console.WriteLine($"  {name}: {work()}"); }
        catch (Exception e) { Console.WriteLine($"  {name}: {e.GetType().Name}"); }
    }
}

class Guesses<T> : IPart
{
    class Square : IShape { public virtual int Area() => 4; }
    class Big : Square { public override int Area() => 400; }
    class Same : Square { }
    class Again : Square, IShape { int IShape.Area() => -1; }
    struct Counter : IShape { int count; public int Area() => ++count; }
    sealed class Texts : ISource<string> { public string Get() => "text"; }
    sealed class Things : ISource<object> { public object Get() => 7; }
    sealed class Holder { public Square Shape = new(); }

    [MethodImpl(MethodImplOptions.NoInlining)] static int Measure(IShape shape) => shape.Area();
    [MethodImpl(MethodImplOptions.NoInlining)] static int Declared(Holder holder) => holder.Shape.Area() + (holder.Shape is Big ? 1 : 0);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Apply(Func<int, int> function) => function(3);
    [MethodImpl(MethodImplOptions.NoInlining)] static int Length(ISource<object> source) => source.Get().ToString().Length;
    [MethodImpl(MethodImplOptions.NoInlining)] static int First(IList<object> list) => list[0] is string ? list.Count : -list.Count;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Put(Holder holder, Square[] array) => (array[0] = holder.Shape).Area();
    static int Negate(int x) => -x;

    public void Run()
    {
        var square = new Square();
        Program.Heat(i => Measure(square));
        Program.Show("other classes", () => (Measure(new Big()), Measure(new Same()), Measure(new Again()), Measure(new Counter())));
        Program.Show("null", () => Measure(null));
        IShape box = new Counter();
        Program.Show("one box", () => Program.Heat(i => box.Area()));

        var holder = new Holder();
        Program.Heat(i => Declared(holder) + Put(holder, new Square[1]));
        Program.Show("covariant array", () => Put(holder, new Big[1]));
        holder.Shape = new Big();
        Program.Show("subclass in a field", () => Declared(holder));

        int calls = 0;
        Func<int, int> Adder(int amount) => x => x + amount + calls++ * 0;
        Program.Heat(i => Apply(Adder(1)));
        Program.Show("other delegates", () => (Apply(Adder(10)), Apply(Negate), Apply(Adder(1) + Adder(2)), calls));
        Program.Show("null delegate", () => Apply(null));

        var texts = new Texts();
        string[] strings = ["a", "b"];
        Program.Heat(i => Length(texts) + First(strings));
        Program.Show("variance", () => (Length(texts), Length(new Things()), First(strings), First(new object[] { 1 }), First(new List<object> { "c" })));
    }
}

class Statics<T> : IPart
{
    static class Done
    {
        public static readonly sbyte Small = (sbyte)Opaque(-3);
        public static readonly ushort Wide = (ushort)Opaque(65000);
        public static readonly float Half = Opaque(1) / 2f;
        public static readonly (long, double, bool) Triple = (Opaque(-5), Opaque(3) / 4.0, Opaque(1) > 0);
        public static readonly (string, int) Mixed = ("mixed", Opaque(9));
        public static readonly int[] Table = new int[Opaque(3)];
        public static readonly string Nothing = Opaque(0) > 0 ? "" : null;
        public static readonly object Boxed = Opaque(1);
        public static int Changing = Opaque(1);
        public static object Swapped = "text";
    }

    // Its constructor makes a reader hot before the field has its value.
    static class Slow
    {
        public static readonly long Early, Value;
        static Slow() { Early = Program.Heat(i => Read()); Value = 5; }
        [MethodImpl(MethodImplOptions.NoInlining)] public static long Read() => Value + 1;
    }

    static class Broken
    {
        public static readonly int Value = 1;
        static Broken() => throw new InvalidOperationException();
    }

    static class Late
    {
        public static readonly int Value;
        static Late() { Console.WriteLine("  Late starts"); Value = 6; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static int Opaque(int x) => x;
    [MethodImpl(MethodImplOptions.NoInlining)] static double Numbers() => Done.Small + Done.Wide + Done.Half + Done.Triple.Item1 + Done.Triple.Item2 + (Done.Triple.Item3 ? 1 : 0) + Done.Mixed.Item1.Length + Done.Mixed.Item2;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Element(int i) => Done.Table[i] + Done.Table.Length;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Kinds() => (Done.Nothing?.Length ?? 10) + (Done.Boxed is int ? 1 : 0) + (Done.Swapped is string ? 100 : 0) + Done.Changing * 1000;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Rare(int which) => which == 1 ? Late.Value : which == 2 ? Broken.Value : Opaque(0);

    public void Run()
    {
        Program.Heat(i => (long)Numbers() + Element(i % 3) + Kinds());
        Done.Table[1] = 40;
        Done.Changing = 2;
        Done.Swapped = 1;
        Program.Show("finished", () => (Numbers(), Element(1), Kinds()));
        Program.Show("past the end", () => Element(3));
        Program.Show("running", () => (Slow.Read(), Slow.Early));
        Program.Show("failed", () => Rare(2));
        Program.Heat(i => Rare(0));
        Program.Show("failed again", () => Rare(2));
        Program.Show("not started", () => Rare(1));
    }
}

class Frames<T> : IPart
{
    static int finallies;
    static int Inner(int x) => 100 / x;
    static int Middle(int x) { try { return Inner(x) + 1; } finally { finallies++; } }
    [MethodImpl(MethodImplOptions.NoInlining)] static int Outer(int x) => Middle(x) + 1;
    static long Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);
    static int Deeper<U>(int n) => n == 0 ? typeof(U).Name.Length : Deeper<(U, int)>(n - 1);

    public void Run()
    {
        Program.Heat(i => Outer(i + 1) + Deeper<T>(i & 1));
        try { Outer(0); }
        catch (DivideByZeroException e)
        {
            Console.WriteLine($"  {e.StackTrace.Contains("Outer")} {finallies}");
        }
        Program.Show("recursion", () => (Fibonacci(25), Deeper<T>(20)));
    }
}

class Objects<T> : IPart
{
    sealed class Box { public int[] Numbers; public Box Next; }
    sealed class Mortal { ~Mortal() => Interlocked.Increment(ref finalized); }
    static int finalized;
    static Box kept;

    static int Peek(Box box, bool collects) { if (collects) GC.Collect(); return box.Numbers[0]; }
    static void MaybeKeep(Box box, bool keeps) { if (keeps) kept = box; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Work(int value, bool isRare)
    {
        var lent = new Box { Numbers = new int[value % 7 + 1] };
        lent.Numbers[0] = value;
        var escaping = new Box { Numbers = [value], Next = new Box() };
        MaybeKeep(escaping, isRare);
        return Peek(lent, isRare);
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static int Drop() { new Mortal(); return 0; }

    public void Run()
    {
        Program.Heat(i => Work(i, false) + Drop());
        Program.Show("collected and kept", () => (Work(77, true), Work(78, false), kept.Numbers[0], kept.Next.Next == null));
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Program.Show("finalized", () => finalized > Program.Hot - 100);
    }
}

// The call on which a method becomes hot passes through the engine, and must lose nothing.
class Arguments<T> : IPart
{
    [MethodImpl(MethodImplOptions.NoInlining)] static long Same(long x) => x;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static (long, long, double, string, long) Many(long a, double b, Vector<int> c, long d, long e, long f, long g, long h, float i, string j) =>
        (Same(a + d + e), f + g + h, b + i, j, Vector.Sum(c) / Vector<int>.Count);

    public void Run() => Program.Show("sum", () => Program.Heat(i =>
    {
        var (a, b, c, d, e) = Many(i, i / 2.0, new Vector<int>(i), 2 * i, 3, 4, 5 * i, 6, 0.5f, i.ToString());
        return a + 3 * b + (long)(c * 2) + d.Length + e;
    }));
}

class Races<T> : IPart
{
    class Shape(int size) : IShape { public int Area() => Twice(size); }
    [MethodImpl(MethodImplOptions.NoInlining)] static int Twice(int x) => 2 * x;

    public void Run()
    {
        long total = 0;
        Thread[] threads = [.. Enumerable.Range(1, 4).Select(size => new Thread(() =>
        {
            IShape shape = new Shape(size);
            Interlocked.Add(ref total, Program.Heat(i => shape.Area()));
        }))];
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        Program.Show("total", () => total);
    }
}
