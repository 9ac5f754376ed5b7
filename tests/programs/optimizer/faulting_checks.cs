// Tests for null are left to the processor. What came before a fault must be done, what comes after must not, and the
// trace must name the method. Each case is called once from plain code and once from hot code.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;

class Node
{
    public int First, Second;
    public double Weight;
    public Node Next;
    public Big Big;
    public Vector4 Place;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public int Unused() => 7;

    public virtual int Kind() => 1;
}

class Leaf : Node { public override int Kind() => 2; }

struct Big { public object Owner; public long A, B, C, D, E, F, G, H, I, J; }

static class Program
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining, Hot = Apart | MethodImplOptions.AggressiveOptimization;
    const MethodImplOptions Within = MethodImplOptions.AggressiveInlining;

    // The two stores are neighbours, which a code generator would like to join.
    [MethodImpl(Within)]
    static void Step(int step, Node log, Node node)
    {
        log.First = 1;
        switch (step)
        {
            case 0: _ = node.First; break;
            case 1: node.Second = 5; break;
            case 2: node.Unused(); break;
            case 3: log.Weight = node.Weight + node.Second; break;
            case 4: node.Next = log; break;
            case 5: log.Weight = node.Kind(); break;
            case 6: log.Big = Read(ref Unsafe.NullRef<Big>(), node); break;
            case 7: log.Place += node.Place * 2; break;
            case 8: log.Weight = log.Next.Next.First; break;
        }
        log.Second = 1;
    }

    [MethodImpl(Within)]
    static Big Read(ref Big nothing, Node node) => (node == null ? ref nothing : ref node.Big);

    [MethodImpl(Apart)]
    static void Plain(int step, Node log, Node node) => Step(step, log, node);

    [MethodImpl(Hot)]
    static void Tuned(int step, Node log, Node node) => Step(step, log, node);

    // The fault lies between two calls of one region, but outside it.
    [MethodImpl(Apart)]
    static int BetweenRegions(Node log, Node node)
    {
        int total = 0;
        for (int round = 0; round < 2; round++)
        {
            try { total += log.Unused(); } catch (NullReferenceException) { total = -100; }
            total += node.First;
        }
        return total;
    }

    static void Report(string name, Action<Node> action)
    {
        var log = new Node { Next = new Leaf() };
        string outcome = "returned";
        try
        {
            action(log);
        }
        catch (NullReferenceException error)
        {
            outcome = "threw " + error.StackTrace.Contains(name);
        }
        Console.WriteLine($"{name}: {outcome} {log.First} {log.Second} {log.Weight} {log.Place.X}");
    }

    static void Main()
    {
        foreach (Node node in new[] { null, new Leaf { Weight = 1.5, Place = new Vector4(1, 2, 3, 4) } })
        {
            for (int step = 0; step <= 8; step++)
            {
                Report("Plain", log => Plain(step, log, node));
                Report("Tuned", log => Tuned(step, log, node));
            }
            Report("BetweenRegions", log => log.First = BetweenRegions(log, node));
        }
    }
}
