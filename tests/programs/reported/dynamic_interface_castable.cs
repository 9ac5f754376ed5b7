// The object decides at run time which interfaces it has. No constructed type implements any of them, so only the
// marked interfaces lead to the bodies.
using System;
using System.Runtime.InteropServices;

interface IGreeter
{
    string Greet(string name);
}

interface ISource<T> { T Next(); }
interface IRefused { void Run(); }
interface IMarker { }

[DynamicInterfaceCastableImplementation]
interface IPolite : IGreeter, IDisposable
{
    string IGreeter.Greet(string name) => $"good day, {name}, from {((Proxy)(object)this).Name}";
    void IDisposable.Dispose() => Console.WriteLine(Greet("leaver"));
}

[DynamicInterfaceCastableImplementation]
interface ICurt : IGreeter
{
    string IGreeter.Greet(string name) => "hi";
}

[DynamicInterfaceCastableImplementation]
interface IEmptySource<T> : ISource<T>
{
    T ISource<T>.Next() => default;
}

abstract class Proxy(string name, Type implementation) : IDynamicInterfaceCastable
{
    public string Name => name;

    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throwIfNotImplemented)
    {
        bool isRefused = type.Equals(typeof(IRefused).TypeHandle);
        return isRefused && throwIfNotImplemented ? throw new NotImplementedException() : !isRefused;
    }

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => implementation?.TypeHandle ?? default;
}

// The JIT asks once for each class.
sealed class Proxy<T>(string name = "") : Proxy(name, typeof(T));
sealed class Undecided() : Proxy("", null);

static class Program
{
    static void Try(Func<object> action)
    {
        try { Console.WriteLine(action()); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name); }
    }

    static void Main()
    {
        object polite = new Proxy<IPolite>("Ada"), curt = new Proxy<ICurt>();
        Console.WriteLine($"{polite is IGreeter} {polite is IMarker} {polite is IRefused} {new object() is IGreeter}");
        foreach (IGreeter greeter in new[] { (IGreeter)polite, (IGreeter)curt })
        {
            Func<string, string> greet = greeter.Greet;
            Console.WriteLine($"{greeter.Greet("you")}; {greet("delegate")}");
        }
        using ((IDisposable)polite) { }
        Console.WriteLine($"the framework's: {polite is ICloneable} {Array.IndexOf(new ICloneable[] { polite as ICloneable }, null)}");
        Try(() => ((ICloneable)(object)new Undecided()).Clone());
        Try(() => ((ISource<long>)(object)new Proxy<IEmptySource<long>>()).Next());
        Try(() => (IRefused)polite);
        Try(() => (IGreeter)new object());
        Try(() => ((IGreeter)(object)new Undecided()).Greet(""));
        Try(() => ((IGreeter)(object)new Proxy<IMarker>()).Greet(""));
    }
}
