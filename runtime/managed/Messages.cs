// Where the class library words an exception otherwise than the JIT's runtime, or leaves it without a message.
using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime;
using RuntimePropertyInfo = System.Reflection.Runtime.PropertyInfos.RuntimePropertyInfo;

namespace Ilc;

/// <summary>The generic interfaces of T[].</summary>
[StackTraceHidden]
[Replaces("System.Array`1")]
static class FixedSizeBodies
{
    public static void Add<T>(Array<T> self, T item) => ThrowFixedSize();

    public static void Insert<T>(Array<T> self, int index, T item) => ThrowFixedSize();

    public static bool Remove<T>(Array<T> self, T item) => ThrowFixedSize();

    public static void RemoveAt<T>(Array<T> self, int index) => ThrowFixedSize();

    public static void Clear<T>(Array<T> self) => ThrowReadOnly();

    [DoesNotReturn]
    static bool ThrowFixedSize() => throw new NotSupportedException(SR.NotSupported_FixedSizeCollection);

    [DoesNotReturn]
    static void ThrowReadOnly() => throw new NotSupportedException(SR.NotSupported_ReadOnlyCollection);
}

[StackTraceHidden]
[Replaces("System.Array")]
static unsafe class ArrayStoreBodies
{
    public static void CopyImplCastCheckEachElement(Array source, int sourceIndex, Array target, int targetIndex, int count)
    {
        MethodTable* type = target.ElementMethodTable;
        for (nint i = 0; i < count; i++)
        {
            object? item = At(source, sourceIndex + i);
            if (item != null && !Casts.IsInstance(type, item))
                Casts.ThrowInvalidCast(item, type);
            At(target, targetIndex + i) = item;
        }
    }

    public static void InternalSetValue(Array self, object? value, nint index)
    {
        MethodTable* type = self.ElementMethodTable;
        if (value != null && type->IsEnum && value.GetMethodTable() != type)
            throw new InvalidCastException(SR.InvalidCast_StoreArrayElement);
        if (value != null && type->IsPrimitive && value.GetMethodTable()->IsPrimitive &&
            type->ElementType != value.GetMethodTable()->ElementType &&
            !InvokeUtils.CanPrimitiveWiden(type->ElementType, value.GetMethodTable()->ElementType))
            throw new ArgumentException("Cannot widen from source type to target type either because the source type is " +
                                        "a not a primitive type or the conversion cannot be accomplished.");
        self.InternalSetValue(value!, index);
    }

    static ref object? At(Array array, nint index) =>
        ref Unsafe.Add(ref Unsafe.As<byte, object?>(ref MemoryMarshal.GetArrayDataReference(array)), index);
}

[StackTraceHidden]
[Replaces("System.ActivatorImplementation")]
static class ActivationBodies
{
    public static object? CreateInstance(Type type, bool nonPublic)
    {
        if (type is RuntimeType { IsValueType: false, ContainsGenericParameters: false } && LacksConstructor(type))
            throw NoConstructor(type, isHidden: false);
        try
        {
            return ActivatorImplementation.CreateInstance(type, nonPublic);
        }
        catch (MissingMethodException) when (!HasHiddenConstructor(type))
        {
            throw NoConstructor(type, isHidden: false);
        }
    }

    public static object? CreateInstance(Type type, BindingFlags flags, Binder? binder, object?[]? arguments,
                                         CultureInfo? culture, object?[]? attributes)
    {
        try
        {
            return ActivatorImplementation.CreateInstance(type, flags, binder, arguments, culture, attributes);
        }
        catch (MissingMethodException e) when (e.Message == SR.Format(SR.Arg_NoDefCTor, type))
        {
            throw new MissingMethodException(SR.Format(SR.MissingConstructor_Name, type.FullName), e.InnerException);
        }
    }

    static bool LacksConstructor(Type type) => type.IsAbstract || type.IsSubclassOf(typeof(Delegate));

    static bool HasHiddenConstructor(Type type) =>
        type.GetConstructor(BindingFlags.Instance | BindingFlags.NonPublic, Type.EmptyTypes) != null;

    internal static Exception NoConstructor(Type type, bool isHidden)
    {
        if (isHidden && !type.IsAbstract)
            return new MissingMethodException(SR.Format(SR.Arg_NoDefCTor, type));
        bool isDelegate = type.IsSubclassOf(typeof(Delegate));
        string reason = type.IsInterface ? SR.Acc_CreateInterface
            : type.IsAbstract ? SR.Acc_CreateAbst
            : type == typeof(string) ? SR.Argument_NoUninitializedStrings
            : type.HasElementType || isDelegate ? SR.NotSupported_Type
            : "No parameterless constructor defined.";
        string message = "Cannot dynamically create an instance of type '" + type + "'. Reason: " + reason;
        return isDelegate ? new ArgumentException(message) : new MissingMethodException(message);
    }
}

[StackTraceHidden]
[Replaces("System.Reflection.Runtime.PropertyInfos.RuntimePropertyInfo")]
static class PropertyAccessBodies
{
    public static object? GetValue(RuntimePropertyInfo self, object? owner, BindingFlags flags, Binder? binder,
                                   object?[]? index, CultureInfo? culture) =>
        self._lazyGetterInvoker != null || self.CanRead
            ? self.GetValue(owner!, flags, binder!, index!, culture!)
            : throw new ArgumentException("Property Get method was not found.");

    public static void SetValue(RuntimePropertyInfo self, object? owner, object? value, BindingFlags flags, Binder? binder,
                                object?[]? index, CultureInfo? culture)
    {
        if (self._lazySetterInvoker == null && !self.CanWrite)
            throw new ArgumentException("Property set method not found.");
        self.SetValue(owner!, value!, flags, binder!, index!, culture!);
    }
}

[StackTraceHidden]
[Replaces("System.ThrowHelper")]
static class AmbiguityBodies
{
    public static AmbiguousMatchException GetAmbiguousMatchException(CustomAttributeData attribute) =>
        new("Multiple custom attributes of the same type '" + attribute.AttributeType + "' found.");
}

[StackTraceHidden]
[Replaces("System.Runtime.InteropServices.NativeLibrary")]
static class ExportBodies
{
    public static nint GetSymbol(nint library, string name, bool throws)
    {
        nint address = NativeLibrary.GetSymbolOrNull(library, name);
        return address != 0 || !throws ? address : throw new EntryPointNotFoundException(
            "Unable to find an entry point named '" + name + "' in shared library.");
    }
}
