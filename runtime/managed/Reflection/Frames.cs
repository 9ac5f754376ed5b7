// From a stack frame to its method, by the names that traces show. It finds the methods of the types that list their
// members, which are all but the class library's in a program that asks.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Runtime.TypeInfos.NativeFormat;
using Internal.Metadata.NativeFormat;

namespace Ilc;

static unsafe class FrameMethods
{
    const BindingFlags Declared =
        BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;

    static readonly Dictionary<string, TypeDefinitionHandle> owners = ListOwners();

    internal static MethodBase? Of(nint frame)
    {
        Traces.FrameInfo info;
        if (!Traces.Describe(frame, &info) || !owners.TryGetValue(Texts.FromUtf8(info.Owner), out TypeDefinitionHandle handle))
            return null;
        Type owner = NativeFormatRuntimeNamedTypeInfo.GetRuntimeNamedTypeInfo(Tables.Reader, handle, default).ToType();
        string name = Texts.FromUtf8(info.Name), parameters = Texts.FromUtf8(info.Parameters);
        int bracket = name.EndsWith(']') ? name.LastIndexOf('[') : name.Length;
        MemberInfo[] overloads = owner.GetMember(name[..bracket], MemberTypes.Method | MemberTypes.Constructor, Declared);
        return (MethodBase?)Array.Find(overloads, method => overloads.Length == 1 || Spell((MethodBase)method) == parameters);
    }

    static string Spell(MethodBase method) =>
        "(" + string.Join(", ", Array.ConvertAll(method.GetParameters(), each => each.ParameterType.Name + " " + each.Name)) + ")";

    static Dictionary<string, TypeDefinitionHandle> ListOwners()
    {
        var all = new Dictionary<string, TypeDefinitionHandle>();
        foreach (ScopeDefinitionHandle scope in Tables.Reader.ScopeDefinitions)
            AddNamespace(all, "", Tables.Reader.GetScopeDefinition(scope).RootNamespaceDefinition);
        return all;
    }

    static void AddNamespace(Dictionary<string, TypeDefinitionHandle> all, string prefix, NamespaceDefinitionHandle handle)
    {
        NamespaceDefinition space = Tables.Reader.GetNamespaceDefinition(handle);
        prefix += space.Name.IsNil ? "" : Tables.Reader.GetString(space.Name) + ".";
        foreach (TypeDefinitionHandle type in space.TypeDefinitions)
            AddType(all, prefix, type);
        foreach (NamespaceDefinitionHandle inner in space.NamespaceDefinitions)
            AddNamespace(all, prefix, inner);
    }

    static void AddType(Dictionary<string, TypeDefinitionHandle> all, string prefix, TypeDefinitionHandle handle)
    {
        TypeDefinition type = Tables.Reader.GetTypeDefinition(handle);
        string name = prefix + Tables.Reader.GetString(type.Name);
        if (Tables.IsDescribed(handle))
            all.TryAdd(name, handle);
        foreach (TypeDefinitionHandle nested in type.NestedTypes)
            AddType(all, name + ".", nested);
    }
}

[WithMetadata, Replaces("System.Diagnostics.StackFrame")]
static class FrameMethodBodiesWithMetadata
{
    public static MethodBase? GetMethod(StackFrame self) => FrameMethods.Of(self._ipAddress);
}

[WithMetadata, Replaces("System.Exception")]
static class TargetSiteBodies
{
    public static MethodBase? get_TargetSite(Exception self) => new StackTrace(self).GetFrame(0)?.GetMethod();
}

[WithMetadata, Replaces("System.Reflection.Assembly"), StackTraceHidden]
static class CallingAssemblyBodies
{
    public static Assembly GetCallingAssembly() => (new StackFrame(1).GetMethod()?.DeclaringType ?? typeof(object)).Assembly;
}
