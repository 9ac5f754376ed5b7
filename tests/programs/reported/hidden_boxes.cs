// Each struct here becomes an object though no box instruction names it, and nothing else keeps its overrides.
using System;
using System.Runtime.CompilerServices;

interface IShape
{
    string Name { get; }
    string Describe() => $"a {Name} of type {GetType().Name}";
}

struct ByDefaultMethod : IShape { public string Name => "circle"; }
struct ByInheritedMethod { }
struct ByArray { public override string ToString() => "from an array"; }
struct ByCopy { public override string ToString() => "from a copy"; }
struct ByNullable { public override string ToString() => "from a nullable"; }
struct ByHandle { public override string ToString() => "from a handle"; }
struct ByTypedReference { public override string ToString() => "from a typed reference"; }
enum ByNumber { First, Second }

struct ByField
{
    public override bool Equals(object other)
    {
        Console.WriteLine("compared as a field");
        return other is ByField;
    }

    public override int GetHashCode() => 0;
}

struct Outer { public ByField Field; public string Text; }

static class Program
{
    static string Describe<T>(T shape) where T : IShape => shape.Describe();
    static string Show<T>(T value) => value.ToString();
    static object Box<T>(T value) => value;

    static void Main()
    {
        Console.WriteLine(Describe(new ByDefaultMethod()));
        Console.WriteLine(Show(new ByInheritedMethod()));
        Console.WriteLine(((Array)new ByArray[1]).GetValue(0));
        var copies = new object[1];
        Array.Copy(new ByCopy[1], copies, 1);
        Console.WriteLine(copies[0]);
        Console.WriteLine(Box<ByNullable?>(new ByNullable()));
        byte nothing = 0;
        Console.WriteLine(RuntimeHelpers.Box(ref nothing, typeof(ByHandle).TypeHandle));
        ByTypedReference referenced = default;
        Console.WriteLine(TypedReference.ToObject(__makeref(referenced)));
        Console.WriteLine(Enum.ToObject(typeof(ByNumber), 1));
        Console.WriteLine(new Outer().Equals(new Outer()));
    }
}
