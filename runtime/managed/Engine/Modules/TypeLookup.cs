using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Reflection.Metadata;

namespace Ilc;

/// <summary>Finds the type that a name spells. The class library parses the name.</summary>
[StackTraceHidden]
sealed class TypeLookup
{
    internal bool Throws, IgnoresCase;
    internal Func<AssemblyName, Assembly?>? AssemblyResolver;
    internal Func<Assembly?, string, bool, Type?>? TypeResolver;
    /// <summary>Whose context binds the names of assemblies, and where a name without one is looked for first.</summary>
    internal Assembly? Requester;
    bool staysInRequester, isInAttribute;

    internal static Type? InAssembly(string name, Assembly assembly, bool throws, bool ignoresCase)
    {
        TypeName? parsed = TypeNameParser.Parse(name, throws, new TypeNameParseOptions { IsAssemblyGetType = true });
        if (parsed?.AssemblyName != null)
            return throws ? throw new ArgumentException(SR.Argument_AssemblyGetTypeCannotSpecifyAssembly) : null;
        var lookup = new TypeLookup { Throws = throws, IgnoresCase = ignoresCase, Requester = assembly, staysInRequester = true };
        return parsed == null ? null : lookup.Resolve(parsed);
    }

    internal static Type? InAttribute(string name, Assembly assembly, bool throws = true) =>
        new TypeLookup { Throws = throws, Requester = assembly, isInAttribute = true }.Find(name);

    internal static TypeLoadException NotFound(string name, Assembly assembly) =>
        new(SR.Format(SR.TypeLoad_ResolveTypeFromAssembly, name, assembly.FullName), name);

    internal Type? Find(string typeName)
    {
        ArgumentNullException.ThrowIfNull(typeName);
        if (typeName.Length == 0)
            return Throws ? throw new TypeLoadException(SR.Arg_TypeLoadNullStr) : null;
        return TypeNameParser.Parse(typeName, Throws) is { } parsed ? Resolve(parsed) : null;
    }

    Type? Resolve(TypeName name)
    {
        if (name.IsSimple)
            return ResolveDefinition(name);
        if (!name.IsConstructedGenericType)
        {
            Type? element = Resolve(name.GetElementType());
            return name.IsSZArray ? element?.MakeArrayType()
                : name.IsArray ? element?.MakeArrayType(name.GetArrayRank())
                : name.IsByRef ? element?.MakeByRefType() : element?.MakePointerType();
        }
        if (Resolve(name.GetGenericTypeDefinition()) is not { } definition)
            return null;
        ReadOnlySpan<TypeName> names = name.GetGenericArguments();
        var arguments = new Type[names.Length];
        for (int i = 0; i < names.Length; i++)
        {
            if (Resolve(names[i]) is not { } argument)
                return null;
            arguments[i] = argument;
        }
        return definition.MakeGenericType(arguments);
    }

    Type? ResolveDefinition(TypeName name)
    {
        Assembly? assembly = staysInRequester ? Requester : null;
        if (name.AssemblyName != null && (assembly = ResolveAssembly(name.AssemblyName)) is null)
            return null;
        Type? type = TypeResolver != null ? Descend(name, assembly) : assembly is null ? FindUnqualified(name) : FindIn(assembly, name);
        if (type is not null || !Throws)
            return type;
        if (TypeResolver != null && assembly is null)
            throw new TypeLoadException(SR.Format(SR.TypeLoad_ResolveType, name.FullName), name.FullName);
        throw NotFound(name.FullName, assembly ?? Requester ?? typeof(object).Assembly);
    }

    Assembly? ResolveAssembly(AssemblyNameInfo name)
    {
        if (isInAttribute && Requester!.IsDynamic && Requester.GetName().Name == name.Name)
            return Requester;
        if (AssemblyResolver == null)
            return AssemblyBinding.Load(name.ToAssemblyName(), isInAttribute ? ContextState.Of(Requester) : AssemblyBinding.Contextual(Requester), Requester, Throws);
        return AssemblyResolver(name.ToAssemblyName()) ??
               (Throws ? throw new FileNotFoundException(SR.Format(SR.FileNotFound_ResolveAssembly, name.FullName)) : null);
    }

    Type? FindUnqualified(TypeName name) =>
        (Requester is null ? null : FindIn(Requester, name)) ?? FindIn(typeof(object).Assembly, name) ??
        (AssemblyBinding.AskTypeHandlers(name.FullName, Requester) is { } offered ? FindIn(offered, name) : null);

    Type? FindIn(Assembly assembly, TypeName name)
    {
        try
        {
            return Descend(name, assembly);
        }
        catch (FileNotFoundException) when (!Throws) // where a forwarder leads
        {
            return null;
        }
    }

    Type? Descend(TypeName name, Assembly? assembly)
    {
        const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic;
        if (!name.IsNested)
        {
            return TypeResolver != null ? TypeResolver(assembly, name.FullName, IgnoresCase)
                : assembly is EngineAssembly own ? own.FindType(TypeName.Unescape(name.FullName), IgnoresCase)
                : assembly!.GetType(name.FullName, throwOnError: false, IgnoresCase);
        }
        Type? outer = Descend(name.DeclaringType, assembly);
        string inner = TypeName.Unescape(name.Name);
        return outer is null || !IgnoresCase
            ? outer?.GetNestedType(inner, Any)
            : Array.Find(outer.GetNestedTypes(Any), nested => TypeName.Unescape(nested.Name).Equals(inner, StringComparison.OrdinalIgnoreCase));
    }
}

// The compiler supplies the name of the calling assembly.
[WithEngine, Replaces("System.Reflection.TypeNameResolver"), StackTraceHidden]
static class TypeLookupBodies
{
    public static Type? GetType(string name, Func<AssemblyName, Assembly?>? assemblyResolver, Func<Assembly?, string, bool, Type?>? typeResolver,
                                bool throws, bool ignoresCase, bool isExtensible, string? caller) =>
        new TypeLookup
        {
            Throws = throws, IgnoresCase = ignoresCase, AssemblyResolver = assemblyResolver, TypeResolver = typeResolver,
            Requester = Assemblies.Caller(caller)
        }.Find(name);

    public static Type? GetType(string name, bool throws, bool ignoresCase, Assembly assembly) =>
        TypeLookup.InAssembly(name, assembly, throws, ignoresCase);
}
