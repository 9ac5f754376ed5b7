// Checks that a DllImportResolver is asked first, and ResolvingUnmanagedDll last.
using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static class Program
{
    [DllImport("alias", EntryPoint = "identity")] static extern long Resolved(long value);
    [DllImport("peer", EntryPoint = "identity"), DefaultDllImportSearchPaths(DllImportSearchPath.SafeDirectories)] static extern long Probed(long value);
    [DllImport("late", EntryPoint = "identity")] static extern long Rescued(long value);

    static void Main()
    {
        Assembly own = typeof(Program).Assembly;
        NativeLibrary.SetDllImportResolver(own, (name, assembly, path) =>
        {
            Console.WriteLine($"resolver: {name} {assembly == own} {path}");
            return name == "alias" ? NativeLibrary.Load("peer", assembly, path) : 0;
        });
        AssemblyLoadContext.Default.ResolvingUnmanagedDll += (assembly, name) =>
        {
            Console.WriteLine($"event: {name} {assembly == own}");
            return NativeLibrary.Load("libpeer.so");
        };
        Console.WriteLine($"{Resolved(1)} {Resolved(2)} {Probed(3)} {Rescued(4)}");
    }
}
