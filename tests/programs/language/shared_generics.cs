// Instantiations that share one body each keep their own types, statics, handlers and addresses.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;

class A : Exception;
class B : Exception;
class C : Exception;
class D : Exception;

static class State<T> where T : Exception, new()
{
    public static readonly List<T> Made = [];
    [ThreadStatic] public static int Visits;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Make(bool fails)
    {
        object result = typeof(T);
        try
        {
            Made.Add(new T());
            if (fails)
                throw Made[^1];
            result = new T[Made.Count];
        }
        catch (Exception caught)
        {
            return $"{result} threw {caught is T} in {new StackTrace(caught).ToString().Trim().Split('(')[0]}";
        }
        finally
        {
            Made.Add(new T());
        }
        return $"{result} after {Made.Count}";
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Catch(Exception thrown)
    {
        try
        {
            throw thrown;
        }
        catch (T)
        {
            return $"{typeof(T)} caught its own, visit {++Visits}";
        }
        catch (Exception other) when (other is not T && Made.Count > 0)
        {
            return $"{typeof(T)} passed on {other.GetType()}";
        }
    }

    public static string Name(bool isFull) => isFull ? typeof(T).FullName! : typeof(T).Name;

    // More arguments than there are registers, and several results.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static (Type, long, object) Sum(long a, long b, long c, long d, long e, long f, long g, double h)
    {
        Made.Add(new T());
        Made.Insert(0, new T());
        Made.AddRange(new T[2]);
        return (typeof(T), a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + (long)h + Made.Count, Made.ToArray());
    }
}

static class Program
{
    static Func<bool, string> Show<T>(int seed) where T : Exception, new()
    {
        Console.WriteLine(State<T>.Make(seed == 0));
        Console.WriteLine(State<T>.Make(seed != 0));
        Console.WriteLine(State<T>.Catch(seed == 0 ? new B() : new C()));
        Console.WriteLine(State<T>.Sum(seed, seed + 1, seed + 2, seed + 3, seed + 4, seed + 5, seed + 6, seed + 7.5));
        return State<T>.Name;
    }

    static void Main(string[] arguments)
    {
        int seed = arguments.Length;
        Func<bool, string> a = Show<A>(seed), b = Show<B>(seed), c = Show<C>(seed + 1), d = Show<D>(seed + 2);
        Console.WriteLine($"{a == b} {c == d} {a == new Func<bool, string>(State<A>.Name)} {d(false)}");
    }
}
