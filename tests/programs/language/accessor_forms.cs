// Checks UnsafeAccessor with generics, virtual methods, types named by UnsafeAccessorType, and wrong declarations.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.UnsafeAccessorKind;

class Box<T>
{
    static int made = 10;
    T value;
    Box(T value) { this.value = value; made++; }
    string Describe(T other) => "generic " + other;
    string Describe(int other) => "int " + other;
    U Convert<U>(Func<T, U> convert) => convert(value);
    static string Count(List<T> items) => $"{items.Count} of {typeof(T).Name}";
}

class Animal { protected virtual string Sound() => "..."; string OnlyHere() => "base"; }
class Dog : Animal { protected override string Sound() => "woof"; }
struct Point { int x; Point(int x) => this.x = x; static int Origin() => 7; }

static class Outer
{
    class Hidden(string name)
    {
        int uses;
        string Join(Hidden other) => name + "+" + other.ToString();
        static void Renew(ref Hidden hidden) => hidden = new Hidden(hidden + "'");
        public override string ToString() => name;
    }
}

static class Boxes<T>
{
    [UnsafeAccessor(Constructor)] public static extern Box<T> Make(T value);
    [UnsafeAccessor(Field, Name = "value")] public static extern ref T Value(Box<T> box);
    [UnsafeAccessor(StaticField, Name = "made")] public static extern ref int Made(Box<T> box);
    [UnsafeAccessor(Method)] public static extern string Describe(Box<T> box, T other);
    [UnsafeAccessor(Method, Name = "Describe")] public static extern string DescribeNumber(Box<T> box, int other);
    [UnsafeAccessor(Method)] public static extern U Convert<U>(Box<T> box, Func<T, U> convert);
    [UnsafeAccessor(StaticMethod)]
    public static extern string Count([UnsafeAccessorType("Box`1[[!0]]")] object box, [UnsafeAccessorType("System.Collections.Generic.List`1[[!0]]")] object items);
}

static class Program
{
    const string Hidden = "Outer+Hidden";
    [UnsafeAccessor(Method)] static extern string Sound(Animal animal);
    [UnsafeAccessor(Method)] static extern string OnlyHere(Dog dog);
    [UnsafeAccessor(Constructor)] static extern Point MakePoint(int x);
    [UnsafeAccessor(Method, Name = ".ctor")] static extern void Reset(ref Point point, int x);
    [UnsafeAccessor(Field, Name = "x")] static extern ref int X(ref Point point);
    [UnsafeAccessor(Field, Name = "x")] static extern ref long WrongType(ref Point point);
    [UnsafeAccessor(Field, Name = "x")] static extern ref int ByValue(Point point);
    [UnsafeAccessor(Field, Name = "x")] static extern int NotByReference(ref Point point);
    [UnsafeAccessor(StaticMethod)] static extern int Origin(Point point);
    [UnsafeAccessor(Constructor)] [return: UnsafeAccessorType(Hidden)] static extern object MakeHidden(string name);
    [UnsafeAccessor(Field, Name = "uses")] static extern ref int Uses([UnsafeAccessorType(Hidden)] object hidden);
    [UnsafeAccessor(Method)] static extern string Join([UnsafeAccessorType(Hidden)] object hidden, [UnsafeAccessorType(Hidden)] object other);
    [UnsafeAccessor(StaticMethod)] static extern void Renew([UnsafeAccessorType(Hidden)] object owner, [UnsafeAccessorType(Hidden + "&")] ref object hidden);
    [UnsafeAccessor(StaticMethod)] static extern void Lost([UnsafeAccessorType("No.Such.Type")] object owner);

    static void Throws(Action action)
    {
        try { action(); Console.WriteLine("no exception"); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        Box<int> number = Boxes<int>.Make(1);
        Box<string> text = Boxes<string>.Make("a");
        Boxes<int>.Value(number) += 4;
        Boxes<string>.Value(text) += "b";
        Console.WriteLine($"{Boxes<int>.Describe(number, 2)}, {Boxes<int>.DescribeNumber(number, 3)}, {Boxes<int>.Made(null)}, {Boxes<long>.Made(null)}");
        Console.WriteLine($"{Boxes<int>.Convert(number, n => n * 1.5)} {Boxes<string>.Convert(text, s => s.Length)} {Boxes<char>.Count(null, new List<char> { 'x' })}");

        Point point = MakePoint(3);
        Console.WriteLine($"{Sound(new Dog())} {X(ref point)} {Origin(default)}");
        Reset(ref point, 8);
        object hidden = MakeHidden("h");
        Renew(null, ref hidden);
        Console.WriteLine($"{X(ref point)} {++Uses(hidden)} {Join(hidden, MakeHidden("i"))}");

        Throws(() => Sound(null));
        Throws(() => Uses(null));
        Throws(() => Join(hidden, "not hidden"));
        Throws(() => OnlyHere(new Dog()));
        Throws(() => WrongType(ref point));
        Throws(() => ByValue(point));
        Throws(() => NotByReference(ref point));
        Throws(() => Lost(null));
    }
}
