// What replaces the class library's methods in a program that carries metadata.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Runtime.BindingFlagSupport;
using System.Reflection.Runtime.EventInfos.NativeFormat;
using System.Reflection.Runtime.FieldInfos.NativeFormat;
using System.Reflection.Runtime.General;
using System.Reflection.Runtime.MethodInfos.NativeFormat;
using System.Reflection.Runtime.PropertyInfos.NativeFormat;
using System.Reflection.Runtime.TypeInfos;
using System.Reflection.Runtime.TypeInfos.NativeFormat;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Metadata.NativeFormat;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;
using Internal.Runtime.Augments;

namespace Ilc;

[WithMetadata, Replaces("Internal.Reflection.Core.Execution.ReflectionCoreExecution")]
static class EnvironmentBodies
{
    public static ExecutionEnvironment get_ExecutionEnvironment() => Reflector.Instance;
}

[WithMetadata, Replaces("Internal.Runtime.Augments.RuntimeAugments")]
static unsafe class AugmentBodies
{
    public static TypeLoaderCallbacks get_TypeLoaderCallbacks() => Loader.Instance;

    public static object RawNewObject(RuntimeTypeHandle type)
    {
        RuntimeAugments.EnsureMethodTableSafeToAllocate(type.ToMethodTable());
        return RuntimeAugments.RawNewObject(type);
    }
}

[WithMetadata, Replaces("System.Reflection.Assembly")]
static class EntryAssemblyBodies
{
    public static Assembly GetEntryAssemblyInternal() => ScopeBinder.Entry;
}

[WithMetadata, Replaces("Internal.Reflection.Augments.ReflectionAugments")]
static unsafe class ClassConstructorBodies
{
    public static void RunClassConstructor(RuntimeTypeHandle type)
    {
        if (type.ToMethodTable()->IsGenericTypeDefinition || Type.GetTypeFromHandle(type)!.TypeInitializer is not { } constructor)
            return;
        MethodEntry* entry = Tables.FindMethod(type.ToMethodTable(), constructor.MethodHandle.ToMethodHandleInfo()->Handle._value, []);
        if (entry == null)
            throw Missing.Member(constructor);
        ((delegate*<ref byte>)entry->Code.Target)();
    }
}

/// <summary>A type may now lack a MethodTable, and only metadata can name that one.</summary>
[WithMetadata, WithEngine, Replaces("System.RuntimeType")]
static unsafe class ReflectedNameBodies
{
    static bool IsCompiled(RuntimeType type) => type._pUnderlyingEEType != null;

    public static string get_Name(RuntimeType self) => IsCompiled(self) ? RuntimeTypeBodies.get_Name(self) : self.Name;

    public static string ToString(RuntimeType self) => IsCompiled(self) ? RuntimeTypeBodies.ToString(self) : self.ToString();

    public static string? get_FullName(RuntimeType self) => IsCompiled(self) ? RuntimeTypeBodies.get_FullName(self) : self.FullName;

    public static string? get_AssemblyQualifiedName(RuntimeType self) =>
        IsCompiled(self) ? RuntimeTypeBodies.get_AssemblyQualifiedName(self) : self.AssemblyQualifiedName;

    public static string? get_Namespace(RuntimeType self) => IsCompiled(self) ? RuntimeTypeBodies.get_Namespace(self) : self.Namespace;

    public static TypeAttributes GetAttributeFlagsImpl(RuntimeType self) =>
        IsCompiled(self) ? RuntimeTypeBodies.GetAttributeFlagsImpl(self) : self.GetAttributeFlagsImpl();
}

[WithMetadata, Replaces("System.RuntimeType")]
static unsafe class ReflectedTypeBodies
{
    public static void Constructor(RuntimeType self, RuntimeTypeInfo info) =>
        self._runtimeTypeInfoHandle = RuntimeImports.RhHandleAlloc(new TypeCache { Info = info }, GCHandleType.Normal);

    public static RuntimeTypeInfo GetRuntimeTypeInfo(RuntimeType self) =>
        Unsafe.As<RuntimeTypeInfo>(TypeCache.Of(self).Info ??= ExecutionDomain.GetRuntimeTypeInfo(self._pUnderlyingEEType));

    static bool IsCompiled(RuntimeType type) => type._pUnderlyingEEType != null;

    public static Type? get_DeclaringType(RuntimeType self) =>
        IsCompiled(self) ? RuntimeTypeBodies.get_DeclaringType(self) : self.DeclaringType;

    public static MemberTypes get_MemberType(RuntimeType self) =>
        IsCompiled(self) ? RuntimeTypeBodies.get_MemberType(self) : self.MemberType;

    // These four go back to the class library's own bodies.
    public static Type? get_BaseType(RuntimeType self) => self.BaseType;

    public static bool IsAssignableFrom(RuntimeType self, Type? other) => self.IsAssignableFrom(other);

    public static Type MakeArrayType(RuntimeType self) => self.MakeArrayType();

    public static Type MakeArrayType(RuntimeType self, int rank) => self.MakeArrayType(rank);

    // Nothing that was compiled mentions such a type, but an object's own type may still be assignable to it.
    public static bool IsInstanceOfType(RuntimeType self, object? value) =>
        IsCompiled(self) ? self.IsInstanceOfType(value) : value != null && self.IsAssignableFrom(value.GetType());

    public static Type MakeGenericType(RuntimeType self, Type[] arguments)
    {
        if (self.IsGenericTypeDefinition && arguments != null && Array.TrueForAll(arguments, argument => argument is RuntimeType))
            Constraints.Check(self, self.GenericTypeParameters, arguments, []);
        return self.MakeGenericType(arguments!);
    }

    // A MethodTable lists only the interfaces that the program mentions.
    public static Type[] GetInterfaces(RuntimeType self) => (Type[])(TypeCache.Of(self).Interfaces ??= Interfaces(self)).Clone();

    static Type[] Interfaces(RuntimeType type)
    {
        RuntimeTypeInfo info = type.GetRuntimeTypeInfo();
        var all = new List<Type>(info.BaseTypeWithoutTheGenericParameterQuirk?.GetInterfaces() ?? []);
        foreach (QTypeDefRefOrSpec listed in info.TypeRefDefOrSpecsForDirectlyImplementedInterfaces)
        {
            Type direct = listed.Resolve(info.TypeContext).ToType();
            foreach (Type contract in (ReadOnlySpan<Type>)[direct, .. direct.GetInterfaces()])
            {
                if (!all.Contains(contract))
                    all.Add(contract);
            }
        }
        return all.ToArray();
    }
}

[WithMetadata, Replaces("System.Enum")]
static class ReflectedEnumBodies
{
    public static EnumInfo<TStorage> GetEnumInfo<TStorage>(RuntimeType type, bool getNames)
        where TStorage : struct, System.Numerics.INumber<TStorage> =>
        EnumBodies.GetEnumInfo<TStorage>(Compiled(type), getNames);

    public static Type InternalGetUnderlyingType(RuntimeType type) => EnumBodies.InternalGetUnderlyingType(Compiled(type));

    static unsafe RuntimeType Compiled(RuntimeType type) => type._pUnderlyingEEType != null ? type : throw Missing.Type(type);
}

/// <summary>A type that does not list its members refuses the question, so that no list is ever short.</summary>
[WithMetadata, Replaces("System.Reflection.Runtime.TypeInfos.NativeFormat.NativeFormatRuntimeNamedTypeInfo")]
static class MemberListBodies
{
    public static MethodHandleCollection get_DeclaredMethodAndConstructorHandles(NativeFormatRuntimeNamedTypeInfo self) =>
        Described(self)._typeDefinition.Methods;

    public static FieldHandleCollection get_DeclaredFieldHandles(NativeFormatRuntimeNamedTypeInfo self) =>
        Described(self)._typeDefinition.Fields;

    public static PropertyHandleCollection get_DeclaredPropertyHandles(NativeFormatRuntimeNamedTypeInfo self) =>
        Described(self)._typeDefinition.Properties;

    public static EventHandleCollection get_DeclaredEventHandles(NativeFormatRuntimeNamedTypeInfo self) =>
        Described(self)._typeDefinition.Events;

    public static int get_MetadataToken(NativeFormatRuntimeNamedTypeInfo self) => HandleTokens.Of(0x02, self.TypeDefinitionHandle);

    internal static NativeFormatRuntimeNamedTypeInfo Described(NativeFormatRuntimeNamedTypeInfo type) =>
        Tables.IsDescribed(type.TypeDefinitionHandle) ? type : throw Missing.Members(type.ToType());
}

[WithMetadata, Replaces("System.Reflection.Runtime.BindingFlagSupport.NestedTypePolicies")]
static class NestedTypeListBodies
{
    public static IEnumerable<Type> CoreGetDeclaredMembers(NestedTypePolicies self, RuntimeTypeInfo type, NameFilter? filter, RuntimeTypeInfo reflected)
    {
        if (filter == null && type.AnchoringTypeDefinitionForDeclaredMembers is NativeFormatRuntimeNamedTypeInfo definition)
            MemberListBodies.Described(definition);
        return type.CoreGetDeclaredNestedTypes(filter!);
    }
}

/// <summary>Tokens are not the assembly's own, but they tell members apart and keep their order of declaration.</summary>
static class HandleTokens
{
    internal static int Of(int table, Handle handle) => table << 24 | handle.Offset >> 1;
}

[WithMetadata, Replaces("System.Reflection.Runtime.MethodInfos.NativeFormat.NativeFormatMethodCommon")]
static class MethodCommonBodies
{
    public static int get_MetadataToken(ref NativeFormatMethodCommon self) => HandleTokens.Of(0x06, self.MethodHandle);

    public static CallingConventions get_CallingConvention(ref NativeFormatMethodCommon self) =>
        self.CallingConvention | CallingConventions.Standard;
}

[WithMetadata, Replaces("System.Reflection.Runtime.FieldInfos.NativeFormat.NativeFormatRuntimeFieldInfo")]
static class FieldTokenBodies
{
    public static int get_MetadataToken(NativeFormatRuntimeFieldInfo self) => HandleTokens.Of(0x04, self._fieldHandle);
}

[WithMetadata, Replaces("System.Reflection.Runtime.PropertyInfos.NativeFormat.NativeFormatRuntimePropertyInfo")]
static class PropertyTokenBodies
{
    public static int get_MetadataToken(NativeFormatRuntimePropertyInfo self) => HandleTokens.Of(0x17, self._propertyHandle);
}

[WithMetadata, Replaces("System.Reflection.Runtime.EventInfos.NativeFormat.NativeFormatRuntimeEventInfo")]
static class EventTokenBodies
{
    public static int get_MetadataToken(NativeFormatRuntimeEventInfo self) => HandleTokens.Of(0x14, self._eventHandle);
}
