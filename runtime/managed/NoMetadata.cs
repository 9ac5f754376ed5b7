// Every door from the class library into reflection metadata and type loading. Each fails by name, so that a program
// carries none of the reflection object model.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Reflection.Runtime.TypeInfos;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;
using Internal.Runtime.Augments;

namespace Ilc;

static class NoMetadata
{
    internal static NotSupportedException For(string request) =>
        new(request + " needs reflection metadata, which ilc does not write.");

    internal static NotSupportedException For(string request, object? subject) => For(request + " on '" + subject + "'");
}

[Replaces("System.RuntimeType")]
static class RuntimeTypeDoors
{
    public static RuntimeTypeInfo GetRuntimeTypeInfo(RuntimeType self) => throw NoMetadata.For("Reflection", self);

    public static Assembly get_Assembly(RuntimeType self) => throw NoMetadata.For("Type.Assembly", self);

    public static Module get_Module(RuntimeType self) => throw NoMetadata.For("Type.Module", self);

    public static Type[] get_GenericTypeParameters(RuntimeType self) =>
        self.IsGenericTypeDefinition ? throw NoMetadata.For("Type.GetGenericArguments", self) : [];

    // A MethodTable lists only the interfaces that the program mentions.
    public static Type[] GetInterfaces(RuntimeType self) => throw NoMetadata.For("Type.GetInterfaces", self);

    public static Type MakeGenericType(RuntimeType self, Type[] arguments) =>
        throw NoMetadata.For("Type.MakeGenericType", self);

    public static MemberInfo[] GetMembers(RuntimeType self, BindingFlags flags) =>
        throw NoMetadata.For("Type.GetMembers", self);

    public static ConstructorInfo[] GetConstructors(RuntimeType self, BindingFlags flags) =>
        throw NoMetadata.For("Type.GetConstructors", self);

    public static MethodInfo[] GetMethods(RuntimeType self, BindingFlags flags) =>
        throw NoMetadata.For("Type.GetMethods", self);

    public static FieldInfo[] GetFields(RuntimeType self, BindingFlags flags) =>
        throw NoMetadata.For("Type.GetFields", self);

    public static PropertyInfo[] GetProperties(RuntimeType self, BindingFlags flags) =>
        throw NoMetadata.For("Type.GetProperties", self);

    public static FieldInfo GetField(RuntimeType self, string name, BindingFlags flags) =>
        throw NoMetadata.For("Type.GetField(\"" + name + "\")", self);

    public static MethodInfo GetMethodImpl(RuntimeType self, string name, BindingFlags flags, Binder binder,
                                           CallingConventions convention, Type[] types, ParameterModifier[] modifiers) =>
        throw NoMetadata.For("Type.GetMethod(\"" + name + "\")", self);

    public static PropertyInfo GetPropertyImpl(RuntimeType self, string name, BindingFlags flags, Binder binder,
                                               Type result, Type[] types, ParameterModifier[] modifiers) =>
        throw NoMetadata.For("Type.GetProperty(\"" + name + "\")", self);

    public static bool IsDefined(RuntimeType self, Type attribute, bool inherit) =>
        throw NoMetadata.For("Type.IsDefined", self);

    public static object[] GetCustomAttributes(RuntimeType self, bool inherit) =>
        throw NoMetadata.For("Type.GetCustomAttributes", self);

    public static object[] GetCustomAttributes(RuntimeType self, Type attribute, bool inherit) =>
        throw NoMetadata.For("Type.GetCustomAttributes", self);
}

[Replaces("Internal.Reflection.Augments.ReflectionAugments")]
static class ReflectionAugmentsDoors
{
    public static Assembly Load(AssemblyName name, bool throwOnFileNotFound) =>
        throw NoMetadata.For("Assembly.Load", name?.Name);

    public static Assembly[] GetLoadedAssemblies() => throw NoMetadata.For("AppDomain.GetAssemblies");

    public static MethodBase GetMethodFromHandle(RuntimeMethodHandle method) =>
        throw NoMetadata.For("MethodBase.GetMethodFromHandle");

    public static MethodBase GetMethodFromHandle(RuntimeMethodHandle method, RuntimeTypeHandle owner) =>
        throw NoMetadata.For("MethodBase.GetMethodFromHandle", Type.GetTypeFromHandle(owner));

    public static FieldInfo GetFieldFromHandle(RuntimeFieldHandle field) =>
        throw NoMetadata.For("FieldInfo.GetFieldFromHandle");

    public static FieldInfo GetFieldFromHandle(RuntimeFieldHandle field, RuntimeTypeHandle owner) =>
        throw NoMetadata.For("FieldInfo.GetFieldFromHandle", Type.GetTypeFromHandle(owner));

    public static nint GetFunctionPointer(RuntimeMethodHandle method, RuntimeTypeHandle owner) =>
        throw NoMetadata.For("RuntimeMethodHandle.GetFunctionPointer");

    public static object ActivatorCreateInstance(Type type, bool nonPublic) =>
        throw NoMetadata.For("Activator.CreateInstance", type);

    public static object ActivatorCreateInstance(Type type, BindingFlags flags, Binder binder, object[] arguments,
                                                 CultureInfo culture, object[] activation) =>
        throw NoMetadata.For("Activator.CreateInstance", type);

    public static Delegate CreateDelegateWorker(Type type, object first, MethodInfo method, bool mustBind, bool closed) =>
        throw NoMetadata.For("Delegate.CreateDelegate", type);

    public static Delegate CreateDelegate(Type type, object target, string method, bool ignoreCase, bool mustBind) =>
        throw NoMetadata.For("Delegate.CreateDelegate", type);

    public static Delegate CreateDelegate(Type type, Type target, string method, bool ignoreCase, bool mustBind) =>
        throw NoMetadata.For("Delegate.CreateDelegate", type);

    public static void MakeTypedReference(object target, FieldInfo[] fields, out Type type, out int offset) =>
        throw NoMetadata.For("TypedReference.MakeTypedReference");

    public static void RunClassConstructor(RuntimeTypeHandle type) =>
        throw NoMetadata.For("RuntimeHelpers.RunClassConstructor", Type.GetTypeFromHandle(type));

    // StackFrame.GetMethod and Exception.TargetSite are documented to give null when there is no metadata.
    public static MethodBase? GetMethodBaseFromStartAddressIfAvailable(nint address) => null;
}

[Replaces("System.Delegate")]
static class DelegateDoors
{
    public static object DynamicInvokeImpl(Delegate self, object[] arguments) =>
        throw NoMetadata.For("Delegate.DynamicInvoke", self.GetType());

    public static MethodInfo GetMethodImpl(Delegate self) => throw NoMetadata.For("Delegate.Method", self.GetType());

    public static DiagnosticMethodInfo? GetDiagnosticMethodInfo(Delegate self) => null; // as documented, too
}

[Replaces("System.Reflection.TypeNameResolver")]
static class TypeNameResolverDoors
{
    public static Type GetType(string name, bool throwOnError, bool ignoreCase, string defaultAssembly) =>
        throw NoMetadata.For("Type.GetType", name);

    public static Type GetType(string name, Func<AssemblyName, Assembly> findAssembly,
                               Func<Assembly, string, bool, Type> findType, bool throwOnError, bool ignoreCase,
                               bool isExtensible, string defaultAssembly) =>
        throw NoMetadata.For("Type.GetType", name);
}

[Replaces("System.Reflection.Assembly")]
static class AssemblyDoors
{
    public static Assembly GetEntryAssemblyInternal() => throw NoMetadata.For("Assembly.GetEntryAssembly");
}

[Replaces("Internal.Reflection.Core.Execution.ReflectionCoreExecution")]
static class ReflectionCoreExecutionDoors
{
    public static ExecutionEnvironment get_ExecutionEnvironment() => throw NoMetadata.For("Reflection");
}

[Replaces("Internal.Runtime.Augments.RuntimeAugments")]
static unsafe class RuntimeAugmentsDoors
{
    public static TypeLoaderCallbacks get_TypeLoaderCallbacks() => throw NoMetadata.For("Loading a type at run time");

    public static ReadOnlySpan<TypeManagerHandle> GetLoadedModules() => throw NoMetadata.For("Searching the type maps");

    public static void EnsureMethodTableSafeToAllocate(MethodTable* type)
    {
        if (type->NumVtableSlots == 0)
            throw NoMetadata.For("Creating an instance by reflection", Type.GetTypeFromMethodTable(type));
    }
}

[Replaces("System.Runtime.RuntimeImports")]
static unsafe class DispatchDoors
{
    public static nint RhResolveDispatch(object receiver, MethodTable* owner, ushort slot) => throw Unresolved(owner);

    public static nint RhResolveDispatchOnType(MethodTable* receiver, MethodTable* owner, ushort slot) =>
        throw Unresolved(owner);

    public static nint RhResolveStaticDispatchOnType(MethodTable* receiver, MethodTable* owner, ushort slot,
                                                     MethodTable** context) => throw Unresolved(owner);

    public static nint RhResolveDynamicInterfaceCastableDispatchOnType(MethodTable* receiver, MethodTable* owner,
                                                                       ushort slot, MethodTable** context) =>
        throw Unresolved(owner);

    static NotSupportedException Unresolved(MethodTable* owner) =>
        NoMetadata.For("Resolving a virtual method by reflection", Type.GetTypeFromMethodTable(owner));
}

[Replaces("Internal.Runtime.CompilerServices.OpenMethodResolver")]
static class OpenMethodResolverDoors
{
    public static nint ResolveMethod(nint resolver, object receiver) =>
        throw NoMetadata.For("Calling an open instance delegate", receiver?.GetType());
}
