// These objects are made only by static constructors, which may run at compile time. Their overrides, the targets of
// their delegates and their types must survive all the same.
using System;

abstract class Animal { public abstract string Call(); }
sealed class Cat : Animal { public override string Call() => "meow"; }
sealed class Owl : Animal { public override string Call() => "hoot"; }
sealed class Fox : Animal { public override string Call() => "yip"; }
sealed class OnlyNamed { }
struct Weight : IComparable { public int CompareTo(object other) => 42; }
struct Stall { public Animal Guest; }

static unsafe class Farm
{
    public static readonly Animal Alone = new Cat();
    public static readonly Stall[] Stalls = [new() { Guest = new Owl() }];
    public static readonly Func<string> Bound = new Fox().Call;
    public static readonly Func<string> Unbound = Rustle;
    public static readonly delegate*<string> Pointer = &Creak;
    public static readonly object Boxed = new Weight();
    public static readonly Type Named = typeof(OnlyNamed[]);

    static string Rustle() => "rustle";
    static string Creak() => "creak";
}

static class Program
{
    static unsafe void Main()
    {
        Console.WriteLine($"{Farm.Alone.Call()} {Farm.Stalls[0].Guest.Call()} {Farm.Bound()} {Farm.Unbound()}");
        Console.WriteLine($"{Farm.Pointer()} {((IComparable)Farm.Boxed).CompareTo(null)} {Farm.Named}");
    }
}
