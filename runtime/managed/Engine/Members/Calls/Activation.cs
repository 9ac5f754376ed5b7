// Making objects, and running static constructors, of types that are only known at run time.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime;

namespace Ilc;

[StackTraceHidden]
static unsafe class Activation
{
    internal static T Allocate<T>() where T : class => Unsafe.As<T>(RuntimeImports.RhNewObject(MethodTable.Of<T>()));

    internal static void RunClassConstructor(LoadedType type)
    {
        if (type is not NamedType { IsInitialized: false, ContainsGenericParameters: false } named)
            return;
        var initializer = (delegate*<ref byte>)Questions.Ask(Question.Initializer, type.Native);
        if (initializer != null)
            initializer();
        named.IsInitialized = true;
    }
}

[WithEngine, StackTraceHidden, Replaces("Internal.Reflection.Augments.ReflectionAugments")]
static unsafe class LoadedActivationBodies
{
    public static void RunClassConstructor(RuntimeTypeHandle type) => Activation.RunClassConstructor(LoadedType.Of(type.ToMethodTable()));

    // The usual case needs no search. The class library's search serves the rest, and words the refusals.
    public static object? ActivatorCreateInstance(Type type, bool nonPublic)
    {
        if (type is RuntimeType { IsAbstract: false, ContainsGenericParameters: false, IsByRefLike: false } known &&
            LoadedType.Of(known).Members.DefaultConstructor is { } constructor && (nonPublic || constructor.IsPublic))
            return Caller.Of(constructor, constructor.Core).CreateInstance(null, null, wrapsExceptions: true);
        return ActivatorImplementation.CreateInstance(type, nonPublic);
    }

    public static void MakeTypedReference(object target, FieldInfo[] flds, out Type type, out int offset)
    {
        ArgumentNullException.ThrowIfNull(target);
        ArgumentNullException.ThrowIfNull(flds);
        if (flds.Length == 0)
            throw new ArgumentException(SR.Arg_ArrayZeroError, nameof(flds));
        (type, offset) = (target.GetType(), 0);
        for (int i = 0; i < flds.Length; i++)
        {
            RtFieldInfo field = flds[i] as RtFieldInfo ?? throw new ArgumentException(SR.Argument_MustBeRuntimeFieldInfo);
            if (field.IsStatic)
                throw new ArgumentException(SR.Format(SR.Argument_TypedReferenceInvalidField, field.Name));
            if (!field.DeclaringType!.IsAssignableFrom(type))
                throw new MissingMemberException(SR.MissingMemberTypeRef);
            (type, offset) = (field.FieldType, offset + field.Accessor.Offset);
            if (i < flds.Length - 1 && !type.IsValueType)
                throw new MissingMemberException(SR.MissingMemberNestErr);
        }
    }
}

[WithEngine, Replaces("Internal.Runtime.Augments.RuntimeAugments")]
static unsafe class LoadedAllocationBodies
{
    // With an engine, the MethodTable of every concrete type is whole.
    public static void EnsureMethodTableSafeToAllocate(MethodTable* type) { }
}

[WithEngine, StackTraceHidden, Replaces("System.Array")]
static unsafe class ArrayInitializationBodies
{
    public static void Initialize(Array self)
    {
        MethodTable* element = self.ElementMethodTable;
        if (!element->IsValueType || element->IsPrimitive || LoadedType.Of(element).Members.DefaultConstructor is not { } constructor)
            return;
        var construct = (delegate*<ref byte, void>)Questions.Ask(Question.Code, constructor.Core.Native);
        for (nuint i = 0; i < self.NativeLength; i++)
            construct(ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(self), i * self.ElementSize));
    }
}

[WithEngine, Replaces("System.Runtime.CompilerServices.RuntimeHelpers")]
static unsafe class LoadedHelperBodies
{
    // The class library words these refusals otherwise than the JIT.
    public static object GetUninitializedObject(Type type)
    {
        if (type is RuntimeType { IsInterface: true })
            throw new MemberAccessException(SR.Acc_CreateInterface);
        if (type is RuntimeType && (type.HasElementType || type.IsGenericParameter || type.IsFunctionPointer || type == typeof(void) ||
                                    type.BaseType == typeof(MulticastDelegate)))
            throw new ArgumentException(SR.NotSupported_Type);
        return RuntimeHelpers.GetUninitializedObject(type);
    }

    // The compiler expands the calls whose field it knows.
    public static void InitializeArray(Array array, RuntimeFieldHandle fldHandle)
    {
        ArgumentNullException.ThrowIfNull(array);
        void* bytes = Questions.Measure(Question.InitialBytes, MemberHandles.Field(fldHandle), out int size);
        if (!array.ElementMethodTable->IsPrimitive)
            throw new ArgumentException(SR.Argument_BadArrayForInitializeArray);
        nuint wanted = array.NativeLength * array.ElementSize;
        if (bytes == null || wanted > (nuint)size)
            throw new ArgumentException(SR.Argument_BadFieldForInitializeArray);
        SpanHelpers.Memmove(ref MemoryMarshal.GetArrayDataReference(array), ref *(byte*)bytes, wanted);
    }
}
