// Writes types and signatures as ECMA-335 II.23.2 has them.
using System;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Ilc.Emit;

/// <summary>II.23.1.16, as far as it is needed. TypeCode has the primitives from Boolean to Double in this order too.</summary>
enum Element
{
    Void = 1, Boolean, Int32 = 8, Int64 = 0x0A, Double = 0x0D, String, Pointer, ByRef, ValueType, Class, TypeParameter,
    RectangularArray, Instance, TypedReference, IntPtr = 0x18, UIntPtr, FunctionPointer = 0x1B, Object, Array,
    MethodParameter, RequiredModifier, OptionalModifier,
    Handle, // a RuntimeTypeHandle follows: how a signature that belongs to no module names a type
    Sentinel = 0x41, Pinned = 0x45
}

/// <summary>The first byte of a signature.</summary>
static class Convention
{
    internal const int Mask = 0x0F, VarArg = 5, Field = 6, Locals = 7, Property = 8, Unmanaged = 9, Arguments = 0x0A,
                       Generic = 0x10, HasThis = 0x20, ExplicitThis = 0x40;

    internal static int Of(CallingConventions conventions) =>
        ((conventions & CallingConventions.VarArgs) != 0 ? VarArg : 0) | ((int)conventions & (HasThis | ExplicitThis));

    internal static int Of(CallingConvention native) => native switch
    {
        CallingConvention.Cdecl => 1,
        CallingConvention.StdCall or CallingConvention.Winapi => 2,
        CallingConvention.ThisCall => 3,
        CallingConvention.FastCall => 4,
        _ => throw new ArgumentException(SR.Argument_UnknownUnmanagedCallConv, "unmanagedCallConv")
    };
}

/// <summary>A type in a signature, with its custom modifiers.</summary>
readonly struct Modified
{
    internal readonly Type Type;
    internal readonly Type[]? Required, Optional;

    internal Modified(Type? type, Type[]? required = null, Type[]? optional = null)
    {
        Type = type ?? typeof(void);
        Required = Checked(required, "requiredCustomModifiers");
        Optional = Checked(optional, "optionalCustomModifiers");
    }

    static Type[]? Checked(Type[]? modifiers, string name)
    {
        foreach (Type modifier in modifiers ?? [])
        {
            ArgumentNullException.ThrowIfNull(modifier, name);
            if (modifier.HasElementType)
                throw new ArgumentException(SR.Argument_ArraysInvalid, name);
            if (modifier.ContainsGenericParameters)
                throw new ArgumentException(SR.Argument_GenericsInvalid, name);
        }
        return (Type[]?)modifiers?.Clone();
    }

    internal static Modified[] List(Type[]? types, Type[][]? required = null, Type[][]? optional = null)
    {
        if (types is null)
            return [];
        if ((required is not null && required.Length != types.Length) || (optional is not null && optional.Length != types.Length))
            throw new ArgumentException(SR.Format(SR.Argument_MismatchedArrays, "customModifiers", "arguments"));
        var list = new Modified[types.Length];
        for (int i = 0; i < list.Length; i++)
            list[i] = new(types[i] ?? throw new ArgumentNullException("argument"), required?[i], optional?[i]);
        return list;
    }
}

/// <summary>The signature of a method, a property or an indirect call.</summary>
sealed class CallSignature(int convention, Modified result, Modified[] parameters)
{
    internal int Convention = convention, GenericCount = 0;
    internal Modified Result = result;
    internal Modified[] Parameters = parameters;

    internal Type[] ParameterTypes()
    {
        var types = new Type[Parameters.Length];
        for (int i = 0; i < types.Length; i++)
            types[i] = Parameters[i].Type;
        return types;
    }
}

/// <summary>Its subclasses say how a signature names a type.</summary>
abstract class SignatureEncoder
{
    /// <summary>A generic definition stands for itself here, and not for its instantiation over its own parameters.</summary>
    internal abstract int NameOf(Type type);

    /// <summary>Whether <see cref="NameOf"/> can name this instantiation or function pointer as a whole.</summary>
    protected virtual bool NamesWhole(Type type) => false;

    protected virtual void AddNamed(Bytes bytes, Type type)
    {
        bytes.Add8((int)(type.IsValueType || type.IsFunctionPointer ? Element.ValueType : Element.Class));
        bytes.AddTypeToken(NameOf(type));
    }

    protected virtual void AddModifier(Bytes bytes, Element kind, Type modifier)
    {
        bytes.Add8((int)kind);
        bytes.AddTypeToken(NameOf(modifier));
    }

    /// <summary>Zero unless the type is written as one byte.</summary>
    internal static Element ElementOf(Type type)
    {
        if (type is not RuntimeType || type.IsEnum)
            return 0;
        TypeCode code = Type.GetTypeCode(type);
        return code is >= TypeCode.Boolean and <= TypeCode.Double ? Element.Boolean + (code - TypeCode.Boolean) :
               code == TypeCode.String ? Element.String :
               type == typeof(object) ? Element.Object :
               type == typeof(void) ? Element.Void :
               type == typeof(nint) ? Element.IntPtr :
               type == typeof(nuint) ? Element.UIntPtr :
               type == typeof(TypedReference) ? Element.TypedReference : 0;
    }

    /// <summary>Sees through a TypeDelegator, or a type that carries its modifiers.</summary>
    internal static Type Unwrapped(Type type) =>
        type is RuntimeType or System.Reflection.Emit.TypeBuilder or System.Reflection.Emit.EnumBuilder ? type : type.UnderlyingSystemType ?? type;

    internal void Add(Bytes bytes, Type type)
    {
        type = Unwrapped(type);
        if (ElementOf(type) is not 0 and var element)
        {
            bytes.Add8((int)element);
        }
        else if (type.IsGenericParameter)
        {
            bytes.Add8((int)(type.DeclaringMethod is null ? Element.TypeParameter : Element.MethodParameter));
            bytes.AddCompressed(type.GenericParameterPosition);
        }
        else if (type.HasElementType)
        {
            AddWithElement(bytes, type);
        }
        else if (type.IsGenericType && !NamesWhole(type))
        {
            bytes.Add8((int)Element.Instance);
            AddNamed(bytes, type.GetGenericTypeDefinition());
            AddList(bytes, type.GetGenericArguments());
        }
        else if (type.IsFunctionPointer && !NamesWhole(type))
        {
            bytes.Add8((int)Element.FunctionPointer);
            Add(bytes, new CallSignature(type.IsUnmanagedFunctionPointer ? Convention.Unmanaged : 0,
                                         new(type.GetFunctionPointerReturnType()),
                                         Modified.List(type.GetFunctionPointerParameterTypes())));
        }
        else
        {
            AddNamed(bytes, type);
        }
    }

    void AddWithElement(Bytes bytes, Type type)
    {
        Element kind = type.IsByRef ? Element.ByRef : type.IsPointer ? Element.Pointer :
                       type.IsSZArray ? Element.Array : Element.RectangularArray;
        bytes.Add8((int)kind);
        Add(bytes, type.GetElementType()!);
        if (kind != Element.RectangularArray)
            return;
        int rank = type.GetArrayRank();
        bytes.AddCompressed(rank);
        bytes.AddCompressed(0); // no sizes, and lower bounds of zero
        bytes.AddCompressed(rank);
        for (int i = 0; i < rank; i++)
            bytes.Add8(0);
    }

    internal void AddList(Bytes bytes, Type[] types)
    {
        bytes.AddCompressed(types.Length);
        foreach (Type type in types)
            Add(bytes, type);
    }

    internal void Add(Bytes bytes, in Modified modified)
    {
        foreach (Type modifier in modified.Optional ?? [])
            AddModifier(bytes, Element.OptionalModifier, modifier);
        foreach (Type modifier in modified.Required ?? [])
            AddModifier(bytes, Element.RequiredModifier, modifier);
        Add(bytes, modified.Type);
    }

    internal void Add(Bytes bytes, CallSignature signature)
    {
        bytes.Add8(signature.Convention | (signature.GenericCount > 0 ? Convention.Generic : 0));
        if (signature.GenericCount > 0)
            bytes.AddCompressed(signature.GenericCount);
        bytes.AddCompressed(signature.Parameters.Length);
        Add(bytes, signature.Result);
        foreach (Modified parameter in signature.Parameters)
            Add(bytes, parameter);
    }
}
