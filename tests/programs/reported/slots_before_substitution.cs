// M(T) and M(int) have one signature on C<int>, yet stay two slots, each with its own override.
using System;

class Base<T>
{
    public virtual string M(T value) => "base T";
    public virtual string M(int value) => "base int";
    public string ByParameter(T value) => M(value);
}

class OverridesParameter<T> : Base<T> { public override string M(T value) => "derived T"; }
class OverridesInteger<T> : Base<T> { public override string M(int value) => "derived int"; }

interface IPair<T, U>
{
    string Take(T value);
    string Take(U value);
}

class Pair<T, U> : IPair<T, U>
{
    public string Take(T value) => "first";
    public string Take(U value) => "second";
}

// Both inherited methods fit this interface, and the later one wins.
interface IByInteger { string M(int value); }
class Inheritor : Base<int>, IByInteger { }

static class Program
{
    static string Both<T, U>(IPair<T, U> pair) => pair.Take(default(T)) + " " + pair.Take(default(U));

    static void Main()
    {
        foreach (Base<int> item in new Base<int>[] { new OverridesParameter<int>(), new OverridesInteger<int>() })
            Console.WriteLine($"{item.ByParameter(1)}, {item.M(1)}");
        Console.WriteLine(((IByInteger)new Inheritor()).M(1));
        Console.WriteLine(Both(new Pair<int, int>()));
        Console.WriteLine(Both(new Pair<string, string>()));
    }
}
