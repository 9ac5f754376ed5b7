using System;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;
using Internal.Runtime.Augments;

namespace Ilc;

/// <summary>Reads and writes one field. A static has a locator, which gives its address; any other has an offset.</summary>
sealed unsafe class StoredField(MethodTable* declarer, MethodTable* type, FieldAttributes attributes, string name, int offset,
                                void* locator) : FieldAccessor
{
    public override int Offset => offset;

    bool IsStatic => (attributes & FieldAttributes.Static) != 0;

    Type Owner => Type.GetTypeFromMethodTable(declarer);

    public override object GetField(object owner) => Load(ref Locate(owner))!;

    public override object GetFieldDirect(TypedReference owner) => Load(ref Locate(owner))!;

    public override void SetField(object owner, object value, BinderBundle binder) =>
        Store(ref Locate(owner), RuntimeAugments.CheckArgument(value, new RuntimeTypeHandle(type), binder));

    public override void SetFieldDirect(TypedReference owner, object value) =>
        Store(ref Locate(owner), RuntimeAugments.CheckArgumentForDirectFieldAccess(value, new RuntimeTypeHandle(type)));

    ref byte Locate(object? owner)
    {
        if (IsStatic)
            return ref LocateStatic();
        if (owner == null)
            throw new TargetException(SR.RFLCT_Targ_StatFldReqTarg);
        if (!Derives(owner.GetMethodTable()))
            throw new ArgumentException(SR.Format(SR.Arg_FieldDeclTarget, name, Owner, owner.GetType()));
        return ref Unsafe.Add(ref owner.GetRawData(), offset);
    }

    bool Derives(MethodTable* heir)
    {
        while (heir != null && heir != declarer)
            heir = heir->BaseType;
        return heir != null;
    }

    ref byte Locate(TypedReference owner)
    {
        if (!IsStatic && declarer->IsValueType && TypedReference.GetTargetType(owner) == Owner)
            return ref Unsafe.Add(ref owner._value, offset);
        return ref Locate(TypedReference.ToObject(owner));
    }

    ref byte LocateStatic()
    {
        try
        {
            return ref ((delegate*<ref byte>)locator)();
        }
        catch (TypeInitializationException failure)
        {
            throw new TargetInvocationException(failure);
        }
    }

    object? Load(ref byte place)
    {
        if (type->IsValueType)
            return RuntimeExports.RhBox(type, ref place);
        if (type->IsPointer)
            return System.Reflection.Pointer.Box((void*)Unsafe.As<byte, nint>(ref place), Type.GetTypeFromMethodTable(type));
        return type->IsFunctionPointer ? Unsafe.As<byte, nint>(ref place) : Unsafe.As<byte, object>(ref place);
    }

    void Store(ref byte place, object? value)
    {
        if (IsStatic && (attributes & FieldAttributes.InitOnly) != 0 && !Statics.IsInitializing(declarer))
            throw new FieldAccessException(SR.Format(SR.RFLCT_CannotSetInitonlyStaticField, name, Owner));
        if (type->IsValueType)
            RuntimeImports.RhUnbox(value, ref place, type);
        else if (type->IsPointer || type->IsFunctionPointer)
            Unsafe.As<byte, nint>(ref place) = value == null ? 0 : Unsafe.As<byte, nint>(ref value.GetRawData());
        else
            Unsafe.As<byte, object?>(ref place) = value;
    }
}

sealed class ConstantField(object value) : FieldAccessor
{
    public override int Offset => 0;

    public override object GetField(object owner) => value;

    public override object GetFieldDirect(TypedReference owner) => value;

    public override void SetField(object owner, object value, BinderBundle binder) =>
        throw new FieldAccessException(SR.Acc_ReadOnly);

    public override void SetFieldDirect(TypedReference owner, object value) =>
        throw new FieldAccessException(SR.Acc_ReadOnly);
}
