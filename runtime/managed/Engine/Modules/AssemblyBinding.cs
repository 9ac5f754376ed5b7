// Decides which assembly a name means, by asking in the JIT's order: the context's Load, the default context with its
// Resolving event, the folders of satellites, the context's own Resolving, and AppDomain.AssemblyResolve.
using System;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Ilc;

[WithEngine, StackTraceHidden]
static unsafe class AssemblyBinding
{
    const string CoreLib = "System.Private.CoreLib", SatelliteSuffix = ".resources";

    /// <summary>Why the engine's last request on this thread got no assembly.</summary>
    [ThreadStatic]
    static Exception? refusal;

    /// <summary>Finding the caller takes a walk of the stack, which matters only to a context or a handler.</summary>
    internal static bool MayAskAboutCaller => ContextState.AnyExists || AssemblyHandlers(null) != null;

    /// <summary>The context in which reflection binds a name: the one that was entered, or the caller's. Null is the default.</summary>
    internal static ContextState? Contextual(Assembly? caller)
    {
        if (AssemblyLoadContext.CurrentContextualReflectionContext is { } entered)
            return ContextState.Of(entered);
        return ContextState.AnyExists ? ContextState.Of(caller ?? Assemblies.CallerOutsideCoreLib()) : null;
    }

    internal static Assembly? Load(AssemblyName name, ContextState? context, Assembly? requester, bool throws = true)
    {
        if (string.IsNullOrEmpty(name.Name))
            throw new ArgumentException(SR.Format_StringZeroLength);
        name = (AssemblyName)name.Clone(); // handlers and messages get it spelled out
        name.CultureInfo ??= CultureInfo.InvariantCulture;
        name.SetPublicKeyToken(name.GetPublicKeyToken() ?? []);
        Assembly? found;
        try
        {
            found = Find(name, context, requester);
        }
        catch (FileNotFoundException) when (!throws)
        {
            return null;
        }
        catch (Exception e) when (e is not (FileNotFoundException or FileLoadException or BadImageFormatException or NotSupportedException))
        {
            throw new FileLoadException(CannotLoad(name.FullName) + e.Message, name.FullName, e) { HResult = e.HResult };
        }
        if (found is not null)
            Assemblies.Announce(found);
        return found ?? (throws ? throw NotFound(name.FullName) : null);
    }

    internal static string CannotLoad(string name) => "Could not load file or assembly '" + name + "'. ";

    internal static FileNotFoundException NotFound(string name) => new(CannotLoad(name) + "The system cannot find the file specified.\n", name);

    static Assembly? Find(AssemblyName name, ContextState? context, Assembly? requester)
    {
        if (name.Name!.Equals(CoreLib, StringComparison.OrdinalIgnoreCase))
            return typeof(object).Assembly;
        ContextState state = context ?? ContextState.Default;
        if (state.Recall(name) is { } known)
            return known;
        Assembly? found = (context == null ? FindInDefault(name) : FindInOwn(name, context)) ??
                          Ask(AssemblyHandlers(null), name.FullName, requester);
        return found is null ? null : state.Remember(name, found);
    }

    static Assembly? FindInOwn(AssemblyName name, ContextState state)
    {
        // An unloaded context may have been collected, while its code still runs.
        if (state.Owner is not { } context)
            return ContextState.Default.Recall(name) ?? FindInDefault(name);
        return Checked(context.Load((AssemblyName)name.Clone()), name) ??
               (IsSatellite(name) ? null : ContextState.Default.Recall(name) ?? FindInDefault(name)) ??
               FindSatellite(name, state) ?? AskResolving(context, name);
    }

    static Assembly? FindInDefault(AssemblyName name)
    {
        if (EmbeddedAssembly.Find(name.Name!, name.CultureName ?? "") is { } embedded && Serves(embedded, name))
            return embedded.Assembly;
        return FindSatellite(name, null) ?? AskResolving(AssemblyLoadContext.Default, name);
    }

    /// <summary>A later version will do.</summary>
    internal static bool Serves(LoadedModule module, AssemblyName name) => name.Version == null || module.Version >= name.Version;

    // ---- Satellites

    static bool IsSatellite(AssemblyName name) =>
        !string.IsNullOrEmpty(name.CultureName) && name.Name!.EndsWith(SatelliteSuffix, StringComparison.Ordinal);

    internal static Assembly? Satellite(Assembly main, CultureInfo culture, Version? version, bool throws)
    {
        AssemblyName name = main is EngineAssembly own ? own.Loaded.OwnName() : main.GetName();
        name.Name += SatelliteSuffix;
        name.CultureInfo = culture;
        name.Version = version ?? name.Version;
        return Load(name, ContextState.Of(main), main, throws);
    }

    /// <summary>It lies in its culture's folder beside the main assembly, and joins that one's context.</summary>
    static Assembly? FindSatellite(AssemblyName name, ContextState? context)
    {
        if (!IsSatellite(name) ||
            Load(new AssemblyName { Name = name.Name![..^SatelliteSuffix.Length] }, context, null, throws: false) is not EngineAssembly main)
            return null;
        if (main.Context == null && context != null)
            return FindInDefault(name);
        foreach (string culture in (ReadOnlySpan<string>)[name.CultureName!, name.CultureName!.ToLowerInvariant()])
        {
            string path = Path.Join(Path.GetDirectoryName(main.Path), culture, name.Name + ".dll");
            if (main.Path != "" && File.Exists(path))
                return (main.Context ?? ContextState.Default).LoadFile(path);
        }
        return null;
    }

    // ---- Events

    static Assembly? AskResolving(AssemblyLoadContext context, AssemblyName name)
    {
        foreach (var handler in Delegate.EnumerateInvocationList(ResolvingHandlers(context)))
        {
            if (handler(context, (AssemblyName)name.Clone()) is { } found)
                return Checked(found, name);
        }
        return null;
    }

    static Assembly? Checked(Assembly? found, AssemblyName name)
    {
        if (found is null)
            return null;
        found = Unwrapped(found) ?? throw new InvalidOperationException(SR.InvalidOperation_ResolvedAssemblyMustBeRuntimeAssembly);
        return name.Name!.Equals(found is EngineAssembly own ? own.Loaded.Name : found.GetName().Name, StringComparison.OrdinalIgnoreCase)
            ? found : throw new InvalidOperationException(SR.InvalidOperation_ResolvedAssemblyRequestedNameMismatch);
    }

    /// <summary>A builder stands for the assembly that its types show.</summary>
    static Assembly? Unwrapped(Assembly? assembly) =>
        assembly is RuntimeAssembly ? assembly : assembly is System.Reflection.Emit.AssemblyBuilder ? assembly.ManifestModule.Assembly : null;

    static Assembly? Ask(ResolveEventHandler? handlers, string name, Assembly? requester)
    {
        foreach (ResolveEventHandler handler in Delegate.EnumerateInvocationList(handlers))
        {
            if (Unwrapped(handler(AppDomain.CurrentDomain, new ResolveEventArgs(name, requester))) is { } found)
                return found;
        }
        return null;
    }

    internal static Assembly? AskTypeHandlers(string name, Assembly? requester) => Ask(TypeHandlers(null), name, requester);

    internal static Assembly? AskResourceHandlers(string name, Assembly requester) => Ask(ResourceHandlers(null), name, requester);

    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_resolving")]
    static extern ref Func<AssemblyLoadContext, AssemblyName, Assembly?>? ResolvingHandlers(AssemblyLoadContext owner);

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "AssemblyResolve")]
    static extern ref ResolveEventHandler? AssemblyHandlers(AssemblyLoadContext? owner);

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "TypeResolve")]
    static extern ref ResolveEventHandler? TypeHandlers(AssemblyLoadContext? owner);

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "ResourceResolve")]
    static extern ref ResolveEventHandler? ResourceHandlers(AssemblyLoadContext? owner);

    // ---- The engine's requests

    /// <summary>The Module that an AssemblyRef means, or null. Native frames lie below, so it must not throw.</summary>
    [Export("ilc_managed_bind")]
    static void* Bind(void* handle, int row)
    {
        try
        {
            LoadedModule module = LoadedModule.Of(handle);
            AssemblyName name = module.ReferenceName(row);
            Assembly found = Load(name, ContextState.Of(module.Assembly), module.Assembly)!;
            return found is EngineAssembly own ? own.Loaded.Handle : ((Emit.DynamicAssembly)found).Home.Exports;
        }
        catch (Exception e)
        {
            refusal = e;
        }
        return null;
    }

    /// <summary>For a call into the engine that has failed for lack of an assembly.</summary>
    internal static Exception Refusal(string message)
    {
        Exception cause = refusal ?? new FileNotFoundException(message);
        refusal = null;
        return cause;
    }
}
