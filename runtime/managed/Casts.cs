using System;
using System.Diagnostics;
using System.Diagnostics.CodeAnalysis;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Runtime;

namespace Ilc;

/// <summary>The slow paths of casts, unboxing and array stores, which generated code calls.</summary>
[StackTraceHidden]
static unsafe class Casts
{
    /// <summary>A type test on an array whose type was made at run time.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static bool IsInstance(MethodTable* type, object value) => TypeCast.IsInstanceOfAny(type, value) != null;

    [DoesNotReturn]
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void ThrowInvalidCast(object value, MethodTable* type)
    {
        throw new InvalidCastException("Unable to cast object of type " + Quote(value.GetMethodTable()) + " to type " +
                                       Quote(type) + ".");
    }

    /// <summary>For a value that is not null.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void CheckStore(Array array, object value)
    {
        MethodTable* element = array.GetMethodTable()->RelatedParameterType;
        if (element == MethodTable.Of<object>())
            return;
        for (MethodTable* type = value.GetMethodTable(); type != null; type = type->BaseType)
        {
            if (type == element)
                return;
        }
        if (TypeCast.AreTypesAssignable(value.GetMethodTable(), element))
            return;
        if (!element->IsInterface || !DynamicCasts.Test(false, value, element, false))
            Internal.Runtime.CompilerHelpers.ThrowHelpers.ThrowArrayTypeMismatchException();
    }

    /// <summary>An enum unboxes as its underlying type, and as any other enum of that type.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void CheckUnbox(object? value, MethodTable* type)
    {
        if (value is null)
            throw new NullReferenceException();
        MethodTable* boxed = value.GetMethodTable();
        if (boxed != type && !(type->IsPrimitive && boxed->ElementType == type->ElementType))
            ThrowInvalidCast(value, type);
    }

    internal static string Quote(MethodTable* type) => "'" + TypeNames.Spell(type, TypeNames.Style.Message) + "'";
}

// Generated code answers nearly every cast itself, so the class library's cache would only cost size and start-up time.
[Replaces("System.Runtime.TypeCast")]
static unsafe class TypeCastBodies
{
    public static void StaticConstructor() { }

    public static bool IsInstanceOfInterfaceViaIDynamicInterfaceCastable(MethodTable* type, object value, bool throwing) =>
        DynamicCasts.Test(false, value, type, throwing);
}

[Replaces("System.Runtime.CompilerServices.CastCache")]
static class CastCacheBodies
{
    public static CastResult TryGet(ref CastCache self, nuint source, nuint target) => CastResult.MaybeCast;

    public static void TrySet(ref CastCache self, nuint source, nuint target, bool result) { }
}
