// Binds each P/Invoke when it is first called. Asking a resolver takes an Assembly, and so reflection: those steps hang
// on function pointers that are set only where a resolver is registered.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Internal.Runtime;

namespace Ilc;

[StackTraceHidden]
static unsafe class NativeLibraries
{
    const int NoSearchPath = -1;

    static string PackageFolder => "runtimes/" + RuntimeInformation.RuntimeIdentifier + "/native/";

    internal static delegate*<string, MethodTable*, int, nint> AskResolver;
    internal static delegate*<string, MethodTable*, int, nint> AskOwnContext; // of an assembly that was loaded
    internal static delegate*<string, MethodTable*, nint> AskLoadContext;

    /// <param name="owner">The type that declares the import.</param>
    /// <param name="searchPath">Its DllImportSearchPath, if it has one.</param>
    public static nint Find(string library, string entry, MethodTable* owner, int searchPath)
    {
        int savedError = Marshal.GetLastSystemError();
        nint address = NativeLibrary.GetSymbolOrNull(Load(library, owner, searchPath), entry);
        if (address == 0)
            throw new EntryPointNotFoundException(
                "Unable to find an entry point named '" + entry + "' in shared library '" + library + "'.");
        Marshal.SetLastSystemError(savedError);
        return address;
    }

    public static void ThrowUnmarshallable(string message) => throw new MarshalDirectiveException(message);

    static nint Load(string library, MethodTable* owner, int searchPath)
    {
        NativeLibrary.LoadLibErrorTracker errors = default;
        nint handle = AskResolver == null ? 0 : AskResolver(library, owner, searchPath);
        if (handle == 0 && AskOwnContext != null)
            handle = AskOwnContext(library, owner, searchPath);
        if (handle == 0)
            handle = Probe(library, searchPath, ref errors);
        if (handle == 0 && AskLoadContext != null)
            handle = AskLoadContext(library, owner);
        if (handle == 0)
            errors.Throw(library);
        return handle;
    }

    // As on the JIT, each form of the name is tried among the packages' files, which ilc puts beside the program, and
    // then wherever the system looks.
    internal static nint Probe(string library, int searchPath, ref NativeLibrary.LoadLibErrorTracker errors)
    {
        bool isRelative = !Path.IsPathFullyQualified(library);
        bool asksSystem = !isRelative || searchPath != (int)DllImportSearchPath.AssemblyDirectory;
        foreach (LibraryNameVariation form in LibraryNameVariation.DetermineLibraryNameVariations(library, isRelative))
        {
            string name = form.Prefix + library + form.Suffix;
            nint handle = 0;
            if (isRelative)
                handle = NativeLibrary.LoadLibraryHelper(AppContext.BaseDirectory + name, 0, ref errors);
            if (handle == 0 && isRelative)
                handle = Interop.Sys.LoadLibrary(AppContext.BaseDirectory + PackageFolder + name);
            if (handle == 0 && asksSystem)
                handle = NativeLibrary.LoadLibraryHelper(name, 0, ref errors);
            if (handle != 0)
                return handle;
        }
        return 0;
    }

    static Assembly AssemblyOf(MethodTable* type) => Type.GetTypeFromMethodTable(type).Assembly;

    internal static nint CallResolver(string library, MethodTable* owner, int searchPath) =>
        NativeLibrary.LoadLibraryCallbackStub(library, AssemblyOf(owner), searchPath != NoSearchPath, (uint)searchPath);

    internal static nint CallLoadContext(string library, MethodTable* owner) =>
        AssemblyLoadContext.GetLoadContext(AssemblyOf(owner))?.GetResolvedUnmanagedDll(AssemblyOf(owner), library) ?? 0;
}

[Replaces("System.Runtime.InteropServices.NativeLibrary")]
static unsafe class NativeLibraryBodies
{
    public static void SetDllImportResolver(Assembly assembly, DllImportResolver resolver)
    {
        NativeLibraries.AskResolver = &NativeLibraries.CallResolver;
        NativeLibrary.SetDllImportResolver(assembly, resolver);
    }

    // NativeLibrary.Load finds packages' files as a P/Invoke does, whatever the search path.
    public static nint LoadBySearch(Assembly assembly, bool isUsersChoice, bool searchesFolder, int otherFlags,
                                    ref NativeLibrary.LoadLibErrorTracker errors, string library)
    {
        int folderFlag = isUsersChoice && searchesFolder ? (int)DllImportSearchPath.AssemblyDirectory : 0;
        return NativeLibraries.Probe(library, otherFlags | folderFlag, ref errors);
    }
}

[Replaces("System.Runtime.Loader.AssemblyLoadContext")]
static unsafe class UnmanagedResolvingBodies
{
    public static void add_ResolvingUnmanagedDll(AssemblyLoadContext self, Func<Assembly, string, nint> handler)
    {
        NativeLibraries.AskLoadContext = &NativeLibraries.CallLoadContext;
        self.ResolvingUnmanagedDll += handler;
    }
}
