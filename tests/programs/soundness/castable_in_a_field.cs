// A field of an interface's type may hold an object that has the interface only by IDynamicInterfaceCastable.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

interface IGreeter { string Greet(); }

sealed class Plain : IGreeter { public string Greet() => "plain"; }

[DynamicInterfaceCastableImplementation]
interface IDynamicGreeter : IGreeter { string IGreeter.Greet() => "dynamic"; }

sealed class Castable : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throws) => type.Equals(typeof(IGreeter).TypeHandle);
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IDynamicGreeter).TypeHandle;
}

sealed class Holder { public IGreeter Greeter; }

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Greet(Holder holder) => holder.Greeter.Greet();

    static void Main()
    {
        foreach (object greeter in new object[] { new Plain(), new Castable() })
            Console.WriteLine(Greet(new Holder { Greeter = (IGreeter)greeter }));
    }
}
