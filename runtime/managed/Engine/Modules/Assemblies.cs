// The assemblies that the program has, and who is calling.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Runtime.Remoting;
using System.Text;

namespace Ilc;

[StackTraceHidden]
static unsafe class Assemblies
{
    /// <summary>Those that the program has loaded, emitted or asked for, in that order of time. It is the lock of this class.</summary>
    static readonly List<Assembly> announced = [];
    static readonly HashSet<Assembly> isAnnounced = new(ReferenceEqualityComparer.Instance);
    /// <summary>The simple names of those that are not embedded.</summary>
    static readonly HashSet<string> foreignNames = [];
    static readonly Dictionary<string, Assembly> callers = [];
    static List<Assembly>? fromStart;
    static Assembly? entry;

    internal static Assembly Entry => entry ??= EmbeddedAssembly.All[0].Open().Assembly;

    /// <summary>
    /// The JIT lists what has been needed so far. Compiled code loads nothing, so what the image uses counts as needed from
    /// the start, and so do the framework's assemblies through which the program's own name their types.
    /// </summary>
    static List<Assembly> FromStart => fromStart ??= ListUsed();

    static List<Assembly> ListUsed()
    {
        var used = new List<Assembly> { typeof(object).Assembly };
        foreach (EmbeddedAssembly embedded in EmbeddedAssembly.All)
        {
            if (!embedded.IsUsed || embedded.IsSupport)
                continue;
            LoadedModule module = embedded.Open();
            used.Add(module.Assembly);
            foreach (int row in embedded.IsFramework ? default : module.AllRows(Table.AssemblyRef))
            {
                if (EmbeddedAssembly.Named(module.Text(Column.AssemblyRefName, row), "") is { IsFramework: true } referenced)
                    used.Add(referenced.Open().Assembly);
            }
        }
        return used;
    }

    internal static Assembly[] List()
    {
        var all = new List<Assembly>(FromStart);
        lock (announced)
            all.AddRange(announced);
        void* reached;
        for (int i = 0; ilc_engine_reached(i, &reached) != 0 && reached != null; i++)
            all.Add(LoadedModule.Of(reached).Assembly);
        var seen = new HashSet<Assembly>(ReferenceEqualityComparer.Instance);
        return all.FindAll(seen.Add).ToArray();
    }

    /// <summary>Lists an assembly, and raises AppDomain.AssemblyLoad, unless that has been done.</summary>
    internal static void Announce(Assembly assembly)
    {
        lock (announced)
        {
            if (!isAnnounced.Add(assembly))
                return;
            announced.Add(assembly);
            if (assembly is not EngineAssembly { FilePath: null })
                foreignNames.Add(assembly is EngineAssembly own ? own.Loaded.Name : assembly.GetName().Name!);
        }
        if (LoadHandlers(null) is not { } handlers || FromStart.Contains(assembly))
            return;
        try
        {
            handlers(AppDomain.CurrentDomain, new AssemblyLoadEventArgs(assembly));
        }
        catch (Exception) // the JIT too goes on
        {
        }
    }

    /// <summary>For Emit. The assembly belongs to the caller's context, where no name finds it.</summary>
    internal static void AddDynamic(Assembly assembly)
    {
        if (AssemblyBinding.Contextual(null) is { } context)
            ContextState.Adopt(assembly, context);
        Announce(assembly);
    }

    internal static void Withdraw(Predicate<Assembly> isGone)
    {
        lock (announced)
        {
            announced.RemoveAll(isGone);
            isAnnounced.RemoveWhere(isGone);
        }
    }

    /// <summary>The calling assembly. Its name, if the compiler gave it, spares a walk of the stack.</summary>
    internal static Assembly? Caller(string? name)
    {
        lock (announced)
        {
            if (name != null && foreignNames.Contains(name))
                name = null;
            if (name != null && callers.TryGetValue(name, out Assembly? known))
                return known;
        }
        if (name == null || EmbeddedAssembly.Named(name, "") is not { } embedded)
            return CallerOutsideCoreLib();
        Assembly assembly = embedded.Open().Assembly;
        lock (announced)
            return callers[name] = assembly;
    }

    internal static Assembly? CallerOutsideCoreLib()
    {
        foreach (StackFrame frame in new StackTrace().GetFrames())
        {
            if (frame.GetMethod()?.Module.Assembly is { } assembly && (object)assembly != typeof(object).Assembly)
                return assembly;
        }
        return null;
    }

    /// <summary>With a terminator.</summary>
    internal static byte[] ToUtf8(string text) => Encoding.UTF8.GetBytes(text + "\0");

    [DllImport("*")]
    static extern byte ilc_engine_reached(int index, void** module);

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "AssemblyLoad")]
    static extern ref AssemblyLoadEventHandler? LoadHandlers(AssemblyLoadContext? owner);
}

/// <summary>An entry of the executable's list (ilc/engine/embedded.h).</summary>
sealed unsafe class EmbeddedAssembly
{
#pragma warning disable CS0649 // the engine fills these fields
    struct Facts
    {
        internal byte* Name, Culture, Path;
        internal bool IsFramework, IsUsed;
    }
#pragma warning restore CS0649

    static EmbeddedAssembly[]? all;

    internal readonly string Name, Culture;
    /// <summary>From the program's folder, or the framework's.</summary>
    internal readonly string Path;
    internal readonly bool IsFramework, IsUsed;
    readonly int index;
    LoadedModule? module;

    EmbeddedAssembly(int index, Facts facts)
    {
        this.index = index;
        (Name, Culture, Path) = (Texts.FromUtf8(facts.Name), Texts.FromUtf8(facts.Culture), Texts.FromUtf8(facts.Path));
        (IsFramework, IsUsed) = (facts.IsFramework, facts.IsUsed);
    }

    /// <summary>The program's own is the first.</summary>
    internal static EmbeddedAssembly[] All => all ??= ReadList();

    internal bool IsSupport => IsFramework && Name == "Ilc.Support";

    static EmbeddedAssembly[] ReadList()
    {
        var list = new List<EmbeddedAssembly>();
        Facts facts;
        while (ilc_engine_embedded(list.Count, &facts) != 0)
            list.Add(new EmbeddedAssembly(list.Count, facts));
        return list.ToArray();
    }

    internal static EmbeddedAssembly? Named(string name, string culture) => Array.Find(All, each =>
        each.Name.Equals(name, StringComparison.OrdinalIgnoreCase) && each.Culture.Equals(culture, StringComparison.OrdinalIgnoreCase));

    /// <summary>It throws, and names the option that helps, if the JIT would find the assembly in the framework.</summary>
    internal static LoadedModule? Find(string name, string culture)
    {
        if (Named(name, culture) is { } embedded)
            return embedded.Open();
        if (culture != "" || name.Contains('\0'))
            return null;
        void* handle;
        fixed (byte* text = Assemblies.ToUtf8(name))
            return ilc_engine_open_named(text, &handle) == 0 ? throw Engine.Failure() : handle == null ? null : LoadedModule.Of(handle);
    }

    internal LoadedModule Open()
    {
        void* handle;
        return module ??= ilc_engine_open_embedded(index, &handle) != 0 ? LoadedModule.Of(handle) : throw Engine.Failure();
    }

    [DllImport("*")]
    static extern byte ilc_engine_embedded(int index, Facts* facts);

    [DllImport("*")]
    static extern byte ilc_engine_open_embedded(int index, void** module);

    [DllImport("*")]
    static extern byte ilc_engine_open_named(byte* name, void** module);
}

[WithEngine, Replaces("System.Reflection.Assembly"), StackTraceHidden]
static class EngineAssemblyBodies
{
    public static Assembly GetEntryAssemblyInternal() => Assemblies.Entry;

    public static uint GetAssemblyCount() => (uint)Assemblies.List().Length;

    // Only for a delegate, or reflection: the compiler answers a direct call.
    public static Assembly GetExecutingAssembly() => Assemblies.CallerOutsideCoreLib() ?? typeof(object).Assembly;
}

[WithEngine, Replaces("Internal.Reflection.Augments.ReflectionAugments"), StackTraceHidden]
static class AssemblyListBodies
{
    public static Assembly[] GetLoadedAssemblies() => Assemblies.List();

    public static Assembly? Load(AssemblyName assemblyRef, bool throws)
    {
        ArgumentNullException.ThrowIfNull(assemblyRef);
        Assembly? caller = AssemblyBinding.MayAskAboutCaller ? Assemblies.CallerOutsideCoreLib() : null;
        return AssemblyBinding.Load(assemblyRef, AssemblyBinding.Contextual(caller), caller, throws);
    }
}

[WithEngine, Replaces("System.Activator"), StackTraceHidden]
static class ActivationByNameBodies
{
    public static ObjectHandle? CreateInstance(string assemblyName, string typeName) => CreateInstance(assemblyName, typeName, null);

    public static ObjectHandle? CreateInstance(string assemblyName, string typeName, object?[]? attributes) =>
        CreateInstance(assemblyName, typeName, false, BindingFlags.Instance | BindingFlags.Public | BindingFlags.CreateInstance, null, null, null, attributes);

    public static ObjectHandle? CreateInstance(string? assemblyName, string typeName, bool ignoresCase, BindingFlags flags, Binder? binder,
                                               object?[]? arguments, CultureInfo? culture, object?[]? attributes)
    {
        Assembly assembly = assemblyName == null ? EngineAssemblyBodies.GetExecutingAssembly() : Assembly.Load(assemblyName);
        Type type = assembly.GetType(typeName, throwOnError: true, ignoresCase)!;
        return Activator.CreateInstance(type, flags, binder, arguments, culture, attributes) is { } made ? new ObjectHandle(made) : null;
    }
}

[WithEngine, Replaces("System.Reflection.RuntimeAssembly")]
static class SatelliteBodies
{
    public static Assembly? InternalGetSatelliteAssembly(Assembly main, CultureInfo culture, Version? version, bool throws) =>
        AssemblyBinding.Satellite(main, culture, version, throws);
}

[WithEngine, Replaces("System.Reflection.Metadata.AssemblyExtensions")]
static unsafe class RawMetadataBodies
{
    public static bool TryGetRawMetadata(Assembly assembly, out byte* blob, out int length)
    {
        ArgumentNullException.ThrowIfNull(assembly);
        BlobReader root = assembly is EngineAssembly own ? own.Loaded.Root : default;
        blob = root.Start;
        length = root.Length;
        return length != 0;
    }
}
