// The value of a RuntimeMethodHandle or a RuntimeFieldHandle is the address of an IlcHandle, of which each member has one.
using System;
using System.Collections.Generic;
using System.Reflection;
using Internal.Runtime;

namespace Ilc;

[WithEngine, Replaces("Internal.Reflection.Augments.ReflectionAugments")]
static unsafe class MemberHandles
{
    static void* Given(nint handle) => handle != 0 ? (void*)handle : throw new ArgumentException(SR.Argument_InvalidHandle);

    /// <summary>Each run of the code for an expression tree asks again, and should not wait for a thread that is compiling.</summary>
    static readonly Dictionary<nint, object> methods = [];

    internal static MethodBase Method(RuntimeMethodHandle handle)
    {
        lock (methods)
        {
            if (methods.TryGetValue(handle.Value, out object? known))
                return (MethodBase)known;
        }
        MethodBase method = Resolver.MethodOf(Questions.Ask(Question.MethodOfHandle, Given(handle.Value)))!;
        lock (methods)
            methods[handle.Value] = method;
        return method;
    }

    internal static void* Field(RuntimeFieldHandle handle) => Questions.Ask(Question.FieldOfHandle, Given(handle.Value));

    public static MethodBase GetMethodFromHandle(RuntimeMethodHandle handle)
    {
        MethodBase method = Method(handle);
        if (method.DeclaringType is { IsGenericType: true } owner)
            throw new ArgumentException(SR.Format(SR.Argument_MethodDeclaringTypeGeneric, method, owner.GetGenericTypeDefinition()));
        return method;
    }

    // The type may derive from the method's, or be another instantiation of it.
    public static MethodBase GetMethodFromHandle(RuntimeMethodHandle handle, RuntimeTypeHandle type)
    {
        MethodBase method = Method(handle);
        MethodCore core = Resolver.CoreOf(method)!;
        if (type.IsNull)
            return method;
        LoadedType reflected = LoadedType.Of(type.ToMethodTable());
        if (core.Owner.IsArray)
            return reflected.Members.Declared(method.Name, core.Row.ParameterCount) ?? method;
        LoadedType owner = reflected.Ancestor(core.Owner.Definition) ??
                           throw new ArgumentException(SR.Format(SR.Argument_ResolveMethodHandle, reflected.Type, core.Owner.Type));
        method = reflected.Members.Method(owner, core.Row);
        return core.Instantiation.Length == 0 ? method : ((RuntimeMethodInfo)method).Instantiate(core.Instantiation);
    }

    public static FieldInfo GetFieldFromHandle(RuntimeFieldHandle handle)
    {
        FieldInfo field = Resolver.FieldOf(Field(handle));
        if (field.DeclaringType is { IsGenericType: true } owner)
            throw new ArgumentException(SR.Format(SR.Argument_FieldDeclaringTypeGeneric, field.Name, owner.GetGenericTypeDefinition()));
        return field;
    }

    public static FieldInfo GetFieldFromHandle(RuntimeFieldHandle handle, RuntimeTypeHandle type)
    {
        MemberFacts facts = Questions.OfField(Field(handle));
        LoadedType declarer = LoadedType.Of(facts.Owner), owner = type.IsNull ? declarer : LoadedType.Of(type.ToMethodTable());
        if (owner.Definition != declarer.Definition)
            throw new ArgumentException(SR.Format(SR.Argument_ResolveFieldHandle, owner.Type, declarer.Type));
        return owner.Members.Field((NamedType)owner, facts.Row);
    }
}

[WithEngine, Replaces("System.RuntimeMethodHandle")]
static class MethodHandleBodies
{
    public static bool Equals(ref RuntimeMethodHandle self, RuntimeMethodHandle other) => self.Value == other.Value;

    public static int GetHashCode(ref RuntimeMethodHandle self) => self.Value.GetHashCode();

    public static nint GetFunctionPointer(ref RuntimeMethodHandle self) =>
        self.Value != 0 ? Caller.Of(MemberHandles.Method(self)).LdFtnResult : throw new ArgumentNullException(null, SR.Arg_InvalidHandle);
}

[WithEngine, Replaces("System.RuntimeFieldHandle")]
static class FieldHandleBodies
{
    public static bool Equals(ref RuntimeFieldHandle self, RuntimeFieldHandle other) => self.Value == other.Value;

    public static int GetHashCode(ref RuntimeFieldHandle self) => self.Value.GetHashCode();
}

[WithEngine, Replaces("Ilc.Handles", "Ilc.Support")]
static unsafe class CurrentMethodBodies
{
    public static MethodBase MethodOf(MethodHandleInfo* handle) => MemberHandles.Method(RuntimeMethodHandle.FromIntPtr((nint)handle));
}
