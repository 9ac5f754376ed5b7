// Checks that objects which a static constructor made die when the program drops them, and only then.
using System;
using System.Collections.Generic;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

sealed class Node { public Node Next; public object Load; }
sealed class Shelf { public object[] Slots = new object[2]; }
sealed class Room { public Shelf Shelf = new(); }

sealed class Rescuer
{
    public static Node Rescued;
    public Node Node;
    ~Rescuer() => Rescued = Node;
}

static class Made
{
    public static readonly List<object> List = new(4);
    public static readonly Dictionary<int, object> Table = new(3);
    public static readonly Room Room = new();
    public static readonly Node Ring = new();
    public static readonly object[] Plain = [new object(), new string('x', 3), 5, new int[2]];
    public static readonly Node[] Nodes = [new(), new(), new(), new(), new(), new(), new(), new()];
    public static readonly object[] NeverRead = [new object()], Shared = [NeverRead[0]];

    static Made()
    {
        Ring.Next = new Node { Next = new Node() };
        Ring.Next.Next.Next = Ring.Next;
    }
}

static class Program
{
    static Node heldByHeap;
    [ThreadStatic] static Node heldByThread;
    static GCHandle heldByHandle;
    static DependentHandle firstLink, secondLink;
    static readonly ConditionalWeakTable<object, object> notes = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Watch(Func<object> make) => new(make(), trackResurrection: true);

    static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
    }

    static void Check(string label, Func<object> make)
    {
        WeakReference weak = Watch(make);
        Collect();
        Console.WriteLine(label + (weak.IsAlive ? " lives" : " dies"));
    }

    static T Take<T>(T[] items, int index)
    {
        T item = items[index];
        items[index] = default;
        return item;
    }

    static void Dropped()
    {
        Check("the first item of a list that grew", () =>
        {
            object first = new byte[10];
            for (int i = 0; i < 10; i++) Made.List.Add(i == 0 ? first : i);
            Made.List.Clear();
            return first;
        });
        Check("the first value of a dictionary that grew", () =>
        {
            object first = new byte[10];
            for (int i = 0; i < 50; i++) Made.Table[i] = i == 0 ? first : i;
            Made.Table.Remove(0);
            return first;
        });
        Check("what the only array of a field held", () =>
        {
            object item = Made.Room.Shelf.Slots[1] = new byte[10];
            Made.Room.Shelf = null;
            return item;
        });
        Check("what a ring held", () =>
        {
            object item = Made.Ring.Next.Next.Load = new byte[10];
            Made.Ring.Next = null;
            return item;
        });
        Check("a plain object", () => Take(Made.Plain, 0));
        Check("a string", () => Take(Made.Plain, 1));
        Check("a note on a box", () => notes.GetValue(Take(Made.Plain, 2), _ => new byte[10]));
    }

    static object Load(Node node) => node.Load = new byte[10];

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref object PlaceInside() => ref Take(Made.Nodes, 6).Load;

    static void Held()
    {
        Check("an array in its place", () => Made.Plain[3]);
        Check("held by a static that is never read:", () => Take(Made.Shared, 0));
        Check("held by the heap:", () => Load((heldByHeap = new Node { Next = Take(Made.Nodes, 0) }).Next));
        Check("held by a thread static:", () => Load(heldByThread = Take(Made.Nodes, 1)));
        Check("held by a handle:", () => Load((Node)(heldByHandle = GCHandle.Alloc(Take(Made.Nodes, 2))).Target));
        Check("held by a finalizer:", () => Load(new Rescuer { Node = Take(Made.Nodes, 3) }.Node));
        Check("held by a chain of dependent handles:", () =>
        {
            Node middle = Take(Made.Nodes, 4), last = Take(Made.Nodes, 5);
            secondLink = new DependentHandle(middle, last);
            firstLink = new DependentHandle(Made.Ring, middle);
            return Load(last);
        });

        ref object place = ref PlaceInside();
        place = new string('y', 2);
        Collect();
        Console.WriteLine("held by a byref: " + place);

        WeakReference young = Watch(() => Load(Made.Nodes[7]));
        GC.Collect(0);
        Console.WriteLine($"after a minor collection: {young.IsAlive}, generation {GC.GetGeneration(Made.Nodes[7])}");
        Console.WriteLine($"{heldByHeap.Next.Load} {heldByThread.Load} {Rescuer.Rescued.Load}");
    }

    static void Main()
    {
        Dropped();
        Held();
    }
}
