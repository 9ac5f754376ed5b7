// Load contexts, and loading an assembly into one from a file or from bytes.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Internal.Runtime;

namespace Ilc;

/// <summary>What an AssemblyLoadContext holds. Where a context may be the default one, that is spelled null.</summary>
[StackTraceHidden]
sealed unsafe class ContextState
{
    internal static readonly ContextState Default = new(null);
    static readonly ConditionalWeakTable<object, ContextState> states = []; // by context, and by emitted assembly

    /// <summary>Whether any context but the default one has been used.</summary>
    internal static bool AnyExists;

    internal readonly bool IsCollectible;
    // An assembly keeps its context alive until that is unloaded. Programs wait for it to be collected then.
    volatile AssemblyLoadContext? owner;
    WeakReference<AssemblyLoadContext>? unloadedOwner;

    // The first is the lock of all three.
    readonly Dictionary<string, EngineAssembly> loaded = new(StringComparer.OrdinalIgnoreCase); // by culture and simple name
    readonly Dictionary<string, EngineAssembly> byPath = [];
    readonly Dictionary<string, Assembly> bound = new(StringComparer.OrdinalIgnoreCase); // by the full name that was asked for

    ContextState(AssemblyLoadContext? context)
    {
        owner = context;
        IsCollectible = context is { IsCollectible: true };
        AnyExists |= context != null;
    }

    internal AssemblyLoadContext? Owner => owner ?? (unloadedOwner != null && unloadedOwner.TryGetTarget(out var target) ? target : null);

    internal static ContextState? Of(AssemblyLoadContext context) =>
        context == AssemblyLoadContext.Default ? null : states.GetValue(context, key => new ContextState((AssemblyLoadContext)key));

    internal static ContextState? Of(Assembly? assembly) =>
        assembly is EngineAssembly own ? own.Context : assembly is not null && states.TryGetValue(assembly, out ContextState? state) ? state : null;

    internal static void Adopt(Assembly emitted, ContextState context) => states.AddOrUpdate(emitted, context);

    internal void Unload()
    {
        unloadedOwner ??= new WeakReference<AssemblyLoadContext>(owner!);
        owner = null;
        Assemblies.Withdraw(assembly => Of(assembly) == this);
    }

    // ---- Names

    internal Assembly? Recall(AssemblyName name)
    {
        string fullName = name.FullName;
        lock (loaded)
        {
            return bound.GetValueOrDefault(fullName) ??
                   (loaded.TryGetValue(name.CultureName + "/" + name.Name, out EngineAssembly? own) && AssemblyBinding.Serves(own.Loaded, name) ? own : null);
        }
    }

    /// <summary>A name keeps its first meaning, which this gives.</summary>
    internal Assembly Remember(AssemblyName name, Assembly assembly)
    {
        string fullName = name.FullName;
        lock (loaded)
            return bound.TryAdd(fullName, assembly) ? assembly : bound[fullName];
    }

    // ---- Loading

    internal Assembly LoadFile(string path)
    {
        path = Path.GetFullPath(path);
        lock (loaded)
        {
            if (byPath.TryGetValue(path, out EngineAssembly? known))
                return known;
        }
        LoadedModule? embedded = EmbeddedFiles.At(path)?.Open();
        EngineAssembly assembly = this == Default && embedded != null ? (EngineAssembly)embedded.Assembly : Add(Open(path, embedded), path);
        lock (loaded)
            byPath[path] = assembly;
        Assemblies.Announce(assembly);
        return assembly;
    }

    internal Assembly LoadBytes(ReadOnlySpan<byte> bytes, ReadOnlySpan<byte> symbols)
    {
        EngineAssembly assembly = Add(Open("", bytes, symbols), "");
        Assemblies.Announce(assembly);
        return assembly;
    }

    static LoadedModule Open(string path, LoadedModule? embedded)
    {
        if (embedded != null && !EmbeddedFiles.IsReal(path))
            return Open(path, embedded.File.Span, default);
        try
        {
            File.OpenHandle(path, share: FileShare.ReadWrite | FileShare.Delete).Dispose();
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            throw e is FileNotFoundException or DirectoryNotFoundException
                ? AssemblyBinding.NotFound(path) : new FileLoadException(AssemblyBinding.CannotLoad(path) + e.Message, path, e);
        }
        return Open(path, default, default);
    }

    static LoadedModule Open(string path, ReadOnlySpan<byte> bytes, ReadOnlySpan<byte> symbols)
    {
        void* handle;
        fixed (byte* name = Assemblies.ToUtf8(path == "" ? "(bytes)" : path), start = bytes, pdb = symbols)
        {
            if (ilc_engine_open(name, start, bytes.Length, pdb, symbols.Length, &handle) != 0)
                return LoadedModule.Of(handle);
        }
        Exception failure = Engine.Failure();
        throw failure is BadImageFormatException && path != "" ? new BadImageFormatException(failure.Message, path) : failure;
    }

    /// <summary>A context has one assembly of each name, and loading the same build again gives that one.</summary>
    EngineAssembly Add(LoadedModule module, string path)
    {
        string name = module.Name, culture = module.Culture;
        if (name == "")
            throw BlobReader.Damaged();
        if (this != Default && name.Equals(((EngineAssembly)typeof(object).Assembly).Loaded.Name, StringComparison.OrdinalIgnoreCase))
            throw AssemblyBinding.NotFound(module.OwnName().FullName);
        if (this == Default && EmbeddedAssembly.Named(name, culture)?.Open() is { } embedded)
            return embedded.Version >= module.Version ? (EngineAssembly)embedded.Assembly : throw Clash(module);
        var assembly = new EngineAssembly(module, this == Default ? null : this, path);
        module.Module = assembly.ManifestModule;
        EngineAssembly? rival;
        lock (loaded)
        {
            if (!loaded.TryGetValue(culture + "/" + name, out rival))
                return loaded[culture + "/" + name] = assembly;
        }
        return rival.Loaded.VersionId == module.VersionId ? rival : throw Clash(module);
    }

    static FileLoadException Clash(LoadedModule module)
    {
        string name = module.OwnName().FullName;
        return new(AssemblyBinding.CannotLoad(name) + "Assembly with same name is already loaded", name);
    }

    [DllImport("*")]
    static extern byte ilc_engine_open(byte* path, byte* bytes, nint size, byte* pdb, nint pdbSize, void** module);
}

[WithEngine, Replaces("System.Runtime.Loader.AssemblyLoadContext"), StackTraceHidden]
static unsafe class ContextBodies
{
    public static AssemblyLoadContext? GetLoadContext(Assembly assembly)
    {
        ArgumentNullException.ThrowIfNull(assembly);
        if (assembly is System.Reflection.Emit.AssemblyBuilder)
            assembly = assembly.ManifestModule.Assembly;
        return ContextState.Of(assembly) is { } state ? state.Owner : assembly is RuntimeAssembly || assembly.IsDynamic ? AssemblyLoadContext.Default : null;
    }

    public static Assembly LoadFromAssemblyName(AssemblyLoadContext self, AssemblyName assemblyName)
    {
        ArgumentNullException.ThrowIfNull(assemblyName);
        return AssemblyBinding.Load(assemblyName, ContextState.Of(self), null)!;
    }

    public static Assembly LoadFromAssemblyPath(AssemblyLoadContext self, string assemblyPath)
    {
        ArgumentNullException.ThrowIfNull(assemblyPath);
        if (!Path.IsPathFullyQualified(assemblyPath))
            throw new ArgumentException(SR.Format(SR.Argument_AbsolutePathRequired, assemblyPath), nameof(assemblyPath));
        self.VerifyIsAlive();
        return ForLoading(self).LoadFile(assemblyPath);
    }

    public static Assembly LoadFromNativeImagePath(AssemblyLoadContext self, string nativeImagePath, string? assemblyPath)
    {
        ArgumentNullException.ThrowIfNull(nativeImagePath);
        return LoadFromAssemblyPath(self, assemblyPath ?? nativeImagePath);
    }

    public static Assembly InternalLoad(AssemblyLoadContext self, ReadOnlySpan<byte> bytes, ReadOnlySpan<byte> symbols) =>
        ForLoading(self).LoadBytes(bytes, symbols);

    public static void PrepareForAssemblyLoadContextRelease(nint native, nint strongHandle)
    {
        var handle = GCHandle.FromIntPtr(strongHandle);
        ContextState.Of((AssemblyLoadContext)handle.Target!)?.Unload();
        handle.Free();
    }

    static ContextState ForLoading(AssemblyLoadContext context)
    {
        NativeLibraries.AskOwnContext = &AskForLibrary;
        return ContextState.Of(context) ?? ContextState.Default;
    }

    // ---- The native libraries of a loaded assembly

    static nint AskForLibrary(string library, MethodTable* owner, int searchPath)
    {
        Assembly assembly = Type.GetTypeFromMethodTable(owner).Assembly;
        nint handle = ContextState.Of(assembly)?.Owner?.LoadUnmanagedDll(library) ?? 0;
        if (handle != 0 || assembly is not EngineAssembly { FilePath: { Length: > 0 } path } || Path.IsPathFullyQualified(library) ||
            (searchPath & (int)DllImportSearchPath.AssemblyDirectory) == 0)
            return handle;
        foreach (LibraryNameVariation form in LibraryNameVariation.DetermineLibraryNameVariations(library, isRelativePath: true))
        {
            handle = Interop.Sys.LoadLibrary(Path.Join(Path.GetDirectoryName(path), form.Prefix + library + form.Suffix));
            if (handle != 0)
                break;
        }
        return handle;
    }
}
