// Marshal's methods for structs and delegates. The generic ones bring the code for their own type only. The others find
// it through an object of the type, and so bring it for every such type in the program.
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Internal.Runtime;
using Internal.Runtime.Augments;

namespace Ilc;

#pragma warning disable CS0626 // ilc/front/import/interop/marshal_layouts.c supplies these
static unsafe class Layouts
{
    /// <summary>Zero if the type has no native layout.</summary>
    public static extern int Size<T>();

    /// <summary>Negative if there is no such field.</summary>
    public static extern int Offset<T>(string field);

    public static extern void Write<T>(byte* native, ref byte fields, Loans? loans);
    public static extern void Read<T>(byte* native, ref byte fields);
    public static extern void Free<T>(byte* native);

    // These give null if they cannot make an object. Only the second runs a class's parameterless constructor.
    public static extern object? Allocate<T>();
    public static extern object? Construct<T>();

    /// <summary>Whether one of the program's classes with a layout derives from T.</summary>
    public static extern bool IsExtended<T>();

    // For a delegate type that is not generic, these give what native code calls and what calls native code.
    public static extern bool IsPlainDelegate<T>();
    public static extern nint NativeEntry<T>();
    public static extern nint NativeThunk<T>();

    /// <summary>Calls T.GetInstance, if there is one.</summary>
    public static extern object? CustomInstance<T>(string cookie);

    /// <summary>Calls TypeMarshaller.Of with the object's type, or with Object if that cannot be marshalled.</summary>
    public static extern TypeMarshaller Select(object sample);
}
#pragma warning restore CS0626

abstract unsafe class TypeMarshaller
{
    public abstract int Size { get; }
    public abstract nint NativeEntry { get; }
    public abstract int Offset(string field);
    public abstract object Construct();
    public abstract void Write(nint native, ref byte fields, Loans? loans);
    public abstract void Read(nint native, ref byte fields);
    public abstract void Free(nint native);
    public abstract Delegate Wrap(nint function);

    public static TypeMarshaller Of<T>(object? sample) => TypeMarshaller<T>.Instance;

    /// <summary>In a program that reaches this, each type that has marshalling code counts as constructed.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static TypeMarshaller ForType(Type type)
    {
        MethodTable* table = type.TypeHandle.ToMethodTable();
        if (!table->IsCanonical || table->IsGeneric || table->HasComponentSize || table->NumVtableSlots == 0)
            return TypeMarshaller<object>.Instance;
        object sample = RuntimeImports.RhNewObject(table);
        GC.SuppressFinalize(sample);
        return Layouts.Select(sample);
    }

    /// <summary>The marshaller of a value's own type, which may derive from <typeparamref name="T"/>.</summary>
    public static TypeMarshaller For<T>(T value) =>
        typeof(T).IsValueType ? TypeMarshaller<T>.Instance : Layouts.Select(value!);

    public static void RefuseGeneric(Type type, string parameter)
    {
        if (type.IsGenericType)
            throw new ArgumentException(SR.Argument_NeedNonGenericType, parameter);
    }

    public TypeMarshaller WithLayout(Type type, string parameter)
    {
        RefuseGeneric(type, parameter);
        return Size != 0 ? this : throw new ArgumentException(
            "The specified structure must be blittable or have layout information.", parameter);
    }

    public int SizeOf(Type type) => Size != 0 ? Size : throw new ArgumentException(SR.Format(SR.Arg_CannotMarshal, type));

    public nint OffsetOf(Type type, string fieldName)
    {
        ArgumentNullException.ThrowIfNull(fieldName);
        SizeOf(type);
        int offset = Offset(fieldName);
        return offset >= 0 ? offset : throw new ArgumentException(
            SR.Format(SR.Argument_OffsetOfFieldNotFound, type), nameof(fieldName));
    }
}

sealed unsafe class TypeMarshaller<T> : TypeMarshaller
{
    public static readonly TypeMarshaller<T> Instance = new();

    public override int Size => Layouts.Size<T>();
    public override nint NativeEntry => Layouts.NativeEntry<T>();
    public override int Offset(string field) => Layouts.Offset<T>(field);

    public override object Construct() => Layouts.Construct<T>() ??
        throw new MissingMethodException("No parameterless constructor defined for type '" + typeof(T) + "'.");

    public override void Write(nint native, ref byte fields, Loans? loans) =>
        Layouts.Write<T>((byte*)native, ref fields, loans);

    public override void Read(nint native, ref byte fields) => Layouts.Read<T>((byte*)native, ref fields);
    public override void Free(nint native) => Layouts.Free<T>((byte*)native);

    public override Delegate Wrap(nint function)
    {
        if (Callbacks.DelegateBehind(function) is Delegate original)
            return original;
        if (!Layouts.IsPlainDelegate<T>())
            throw new ArgumentException(SR.Arg_MustBeDelegate, "t");
        Delegate wrapper = Unsafe.As<Delegate>(Layouts.Allocate<T>()!);
        wrapper._firstParameter = new Callbacks.NativeFunction(function);
        wrapper._functionPointer = Layouts.NativeThunk<T>();
        return wrapper;
    }
}

/// <summary>Native code reaches a delegate through one of the class library's thunks, which lives as long as it.</summary>
static unsafe class Callbacks
{
    internal sealed class NativeFunction(nint address) : NativeFunctionPointerWrapper(address);

    public static nint AddressOf(Delegate target, nint entry)
    {
        if (target.GetMethodTable()->IsGeneric)
            throw new ArgumentException(SR.Argument_NeedNonGenericType, "delegate");
        if (target._firstParameter is NativeFunction function)
            return function.NativeFunctionPointer;
        var thunk = PInvokeMarshal.GetPInvokeDelegates().GetOrAdd(target, PInvokeMarshal.AllocateThunk);
        RuntimeAugments.SetThunkData(PInvokeMarshal.s_thunkPoolHeap, thunk.Thunk, thunk.ContextData, entry);
        return thunk.Thunk;
    }

    public static Delegate? DelegateBehind(nint address)
    {
        object? heap = PInvokeMarshal.s_thunkPoolHeap;
        if (heap == null || !RuntimeAugments.TryGetThunkData(heap, address, out nint context, out _))
            return null;
        if (!((PInvokeMarshal.ThunkContextData*)context)->Handle.TryGetTarget(out Delegate? target))
            Environment.FailFast(SR.Delegate_GarbageCollected);
        return target;
    }
}

// A new thunk asks for these two. Callbacks.AddressOf gives it its code afterwards.
[Replaces("Internal.Runtime.CompilerHelpers.RuntimeInteropData")]
static class InteropDataBodies
{
    public static nint GetDelegateMarshallingStub(RuntimeTypeHandle type, bool isOpenStatic) => 0;
}

[Replaces("System.Delegate")]
static class OpenStaticBodies
{
    public static nint TryGetOpenStaticFunctionPointer(Delegate self) => 0;
}

[Replaces("System.Runtime.InteropServices.Marshal")]
static unsafe class MarshalBodies
{
    public static int SizeOf<T>()
    {
        TypeMarshaller.RefuseGeneric(typeof(T), nameof(T));
        return TypeMarshaller<T>.Instance.SizeOf(typeof(T));
    }

    public static int SizeOf<T>(T structure)
    {
        if (structure == null)
            throw new ArgumentNullException(nameof(structure));
        return TypeMarshaller.For(structure).SizeOf(structure.GetType());
    }

    public static int SizeOfHelper(RuntimeType t, bool throwIfNotMarshalable) =>
        t.IsPointer || t.IsFunctionPointer ? sizeof(nint) : t == typeof(void) ? 1 : TypeMarshaller.ForType(t).SizeOf(t);

    public static nint OffsetOf<T>(string fieldName) => TypeMarshaller<T>.Instance.OffsetOf(typeof(T), fieldName);

    public static nint OffsetOf(Type t, string fieldName)
    {
        ArgumentNullException.ThrowIfNull(t);
        return TypeMarshaller.ForType(t).OffsetOf(t, fieldName);
    }

    public static void StructureToPtr(object structure, nint ptr, bool fDeleteOld) =>
        Marshal.StructureToPtr<object>(structure, ptr, fDeleteOld);

    public static void StructureToPtr<T>(T structure, nint ptr, bool fDeleteOld)
    {
        ArgumentNullException.ThrowIfNull(ptr);
        if (structure == null)
            throw new ArgumentNullException(nameof(structure));
        TypeMarshaller marshaller = TypeMarshaller.For(structure).WithLayout(structure.GetType(), nameof(structure));
        if (fDeleteOld)
            marshaller.Free(ptr);
        marshaller.Write(ptr, ref typeof(T).IsValueType ? ref Unsafe.As<T, byte>(ref structure) : ref structure.GetRawData(),
                         loans: null);
    }

    public static T? PtrToStructure<T>(nint ptr)
    {
        if (ptr == 0)
            return (T)(object)null!;
        TypeMarshaller marshaller = TypeMarshaller<T>.Instance.WithLayout(typeof(T), "structure");
        T value = typeof(T).IsValueType ? default! : (T)marshaller.Construct();
        marshaller.Read(ptr, ref typeof(T).IsValueType ? ref Unsafe.As<T, byte>(ref value) : ref value!.GetRawData());
        return value;
    }

    public static object? PtrToStructure(nint ptr, Type structureType)
    {
        ArgumentNullException.ThrowIfNull(structureType);
        if (ptr == 0)
            return null;
        TypeMarshaller marshaller = TypeMarshaller.ForType(structureType).WithLayout(structureType, nameof(structureType));
        object value = marshaller.Construct();
        marshaller.Read(ptr, ref value.GetRawData());
        return value;
    }

    public static void PtrToStructureImpl(nint ptr, object structure) =>
        Layouts.Select(structure).WithLayout(structure.GetType(), nameof(structure)).Read(ptr, ref structure.GetRawData());

    public static void DestroyStructure<T>(nint ptr)
    {
        ArgumentNullException.ThrowIfNull(ptr);
        TypeMarshaller<T>.Instance.WithLayout(typeof(T), "structuretype").Free(ptr);
    }

    public static void DestroyStructure(nint ptr, Type structuretype)
    {
        ArgumentNullException.ThrowIfNull(ptr);
        ArgumentNullException.ThrowIfNull(structuretype);
        TypeMarshaller.ForType(structuretype).WithLayout(structuretype, nameof(structuretype)).Free(ptr);
    }

    public static nint GetFunctionPointerForDelegate<TDelegate>(TDelegate d)
    {
        ArgumentNullException.ThrowIfNull(d);
        return Layouts.IsPlainDelegate<TDelegate>()
            ? Callbacks.AddressOf(Unsafe.As<Delegate>(d), Layouts.NativeEntry<TDelegate>())
            : Marshal.GetFunctionPointerForDelegateInternal((Delegate)(object)d);
    }

    public static nint GetFunctionPointerForDelegateInternal(Delegate d) =>
        Callbacks.AddressOf(d, Layouts.Select(d).NativeEntry);

    public static TDelegate GetDelegateForFunctionPointer<TDelegate>(nint ptr)
    {
        ArgumentNullException.ThrowIfNull(ptr);
        TypeMarshaller.RefuseGeneric(typeof(TDelegate), nameof(TDelegate));
        if (!Layouts.IsPlainDelegate<TDelegate>() && typeof(TDelegate) != typeof(MulticastDelegate))
            throw new ArgumentException(SR.Arg_MustBeDelegate, nameof(TDelegate));
        return (TDelegate)(object)TypeMarshaller<TDelegate>.Instance.Wrap(ptr);
    }

    public static Delegate GetDelegateForFunctionPointerInternal(nint ptr, RuntimeType t) =>
        TypeMarshaller.ForType(t).Wrap(ptr);
}
