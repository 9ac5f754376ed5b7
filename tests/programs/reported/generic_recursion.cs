// The set of statically reachable instantiations is infinite, but a run uses only three
// levels. The compiler must finish, and the shallow levels must work.
using System;

interface ILayer { static abstract int Depth { get; } }
struct Core : ILayer { public static int Depth => 0; }
struct ValueShell<T> : ILayer where T : ILayer { public static int Depth => T.Depth + 1; }
sealed class ClassShell<T> : ILayer where T : ILayer { public static int Depth => T.Depth + 1; }

delegate Step Step(out int depth);

interface IGrower { Step Grow<T>(out int depth) where T : ILayer; }

struct ByValue : IGrower
{
    public Step Grow<T>(out int depth) where T : ILayer { depth = T.Depth; return Grow<ValueShell<T>>; }
}

class ByClass : IGrower
{
    public virtual Step Grow<T>(out int depth) where T : ILayer { depth = T.Depth; return Grow<ClassShell<T>>; }
}

static class Program
{
    static void Main()
    {
        IGrower[] growers = [new ByValue(), new ByClass()];
        foreach (IGrower grower in growers)
        {
            Step step = grower.Grow<Core>;
            string seen = "depths";
            for (int i = 0; i < 3; i++)
            {
                step = step(out int depth);
                seen += " " + depth;
            }
            Console.WriteLine(seen);
        }
    }
}
