// Making objects, and running static constructors, of types that are only known at run time.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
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
        if (type is RuntimeType known && LoadedType.Of(known) is { IsAbstract: false, ContainsGenericParameters: false, IsByRefLike: false } loaded &&
            loaded.Members.DefaultConstructor is { } constructor && (nonPublic || constructor.IsPublic))
            return Caller.Of(constructor, constructor.Core).CreateInstance(null, null, wrapsExceptions: true);
        return ActivatorImplementation.CreateInstance(type, nonPublic);
    }

    // The JIT looks for a constructor before it minds that the type is abstract.
    public static object? ActivatorCreateInstance(Type type, BindingFlags flags, Binder? binder, object?[]? arguments, CultureInfo? culture,
                                                  object?[]? attributes)
    {
        if (type is RuntimeType { IsAbstract: true })
        {
            int count = arguments?.Length ?? 0;
            ConstructorInfo[] constructors = type.GetConstructors(BindingFlags.Instance | BindingFlags.Public | (flags & BindingFlags.NonPublic));
            if (!Array.Exists(constructors, constructor => constructor.GetParametersAsSpan().Length == count))
                throw new MissingMethodException(SR.Format(SR.MissingConstructor_Name, type.FullName));
            throw count == 0 ? ActivationBodies.NoConstructor(type, isHidden: false) : new MemberAccessException(SR.Format(SR.Acc_CreateAbstEx, type));
        }
        return ActivatorImplementation.CreateInstance(type, flags, binder!, arguments!, culture!, attributes!);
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
    // The class library's words its refusals otherwise than the JIT, and runs other static constructors.
    public static object GetUninitializedObject(Type type)
    {
        ArgumentNullException.ThrowIfNull(type);
        LoadedType loaded = LoadedType.Of(type as RuntimeType ?? throw new SerializationException(SR.Format(SR.Serialization_InvalidType, type)));
        if (loaded is not NamedType || type == typeof(void) || loaded.IsDelegate)
            throw new ArgumentException(SR.NotSupported_Type);
        if (type == typeof(string))
            throw new ArgumentException(SR.Argument_NoUninitializedStrings);
        if (type.IsAbstract || type.ContainsGenericParameters)
            throw new MemberAccessException(type.IsInterface ? SR.Acc_CreateInterface : type.IsAbstract ? SR.Acc_CreateAbst : SR.Acc_CreateGeneric);
        if (type.IsByRefLike)
            throw new NotSupportedException(SR.NotSupported_ByRefLike);
        if (loaded.Table->IsNullable)
            loaded = loaded.Arguments[0];
        for (LoadedType? level = loaded; level is not null; level = level.Base)
        {
            if ((level.Attributes & TypeAttributes.BeforeFieldInit) == 0)
                Activation.RunClassConstructor(level);
        }
        return RuntimeImports.RhNewObject(loaded.Table);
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
