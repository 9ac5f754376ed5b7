// Attribute's own Equals and GetHashCode look at the fields, inherited and private ones too, even if nothing else reads them.
using System;
using System.Collections.Generic;

class Named(string name) : Attribute
{
    readonly string name = name;
}

class Ranked(string name, int? rank, params int[] more) : Named(name)
{
    public readonly int[] More = more;
    public readonly int? Rank = rank;
}

class Holding<T>(T value) : Attribute
{
    public T Value = value;
}

class Plain : Attribute;

static class Program
{
    static void Main()
    {
        Attribute[] all =
        [
            new Named("a"), new Named(new string('a', 1)), new Named("b"), new Named(null), new Plain(), new Plain(),
            new Ranked("a", 1, 2), new Ranked("a", 1, 2), new Ranked("b", 1, 2), new Ranked("a", null, 2), new Ranked("a", 1, 3),
            new Holding<(long, string)>((1, "x")), new Holding<(long, string)>((1, "x")), new Holding<(long, string)>((1, "y"))
        ];
        foreach (Attribute attribute in all)
            Console.WriteLine(Array.FindIndex(all, attribute.Equals));
        Console.WriteLine(new HashSet<Attribute>(all).Count);
        Console.WriteLine(new Holding<int>(7).GetHashCode() + " " + new Ranked("a", 5, 1).GetHashCode());
    }
}
