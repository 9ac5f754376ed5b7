// Every interface call here goes through an instantiation that the receiver does not
// list; only variance connects the call to the body.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;

interface IParcel { int Weight { get; } }
sealed class Crate(int weight) : IParcel { public int Weight => weight; }

interface ISource<out T> { T Take(); }
interface ISink<in T> { string Put(T item); }

sealed class Dock : ISource<Crate> { public Crate Take() => new Crate(7); }
sealed class Yard : ISource<Dock> { public Dock Take() => new Dock(); }
sealed class Scale : ISink<IParcel> { public string Put(IParcel item) => "weighed " + item.Weight; }

static class Program
{
    static void Main()
    {
        ISource<ISource<IParcel>> nested = new Yard();
        Console.WriteLine(nested.Take().Take().Weight);

        ISink<Crate> sink = new Scale();
        Console.WriteLine(sink.Put(new Crate(9)));

        // The library reaches the collection's enumerator only as IEnumerator<IParcel>.
        var bag = new ConcurrentBag<Crate>();
        bag.Add(new Crate(1));
        bag.Add(new Crate(20));
        bag.Add(new Crate(300));
        IReadOnlyCollection<IParcel> view = bag;
        int total = 0;
        foreach (IParcel parcel in view.ToArray())
            total += parcel.Weight;
        Console.WriteLine(view.Count + " parcels, total " + total);
    }
}
