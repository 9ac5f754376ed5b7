using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Runtime.General;
using System.Runtime.InteropServices;
using Internal.Metadata.NativeFormat;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;
using Internal.Runtime.Augments;

namespace Ilc;

/// <summary>Between members and their handles or table entries.</summary>
static unsafe class Handles
{
    // Handles that are made at run time are never freed, so each is made once.
    static readonly Dictionary<string, nint> made = [];

    /// <summary>MethodBase.GetCurrentMethod.</summary>
    public static MethodBase MethodOf(MethodHandleInfo* handle) =>
        ExecutionDomain.GetMethod(handle->DeclaringType, new QMethodDefinition(Tables.Reader, handle->Handle), null!);

    internal static MethodBase MethodOf(MethodEntry* entry)
    {
        var arguments = new RuntimeTypeHandle[entry->ArgumentCount];
        for (int i = 0; i < arguments.Length; i++)
            arguments[i] = new RuntimeTypeHandle(((Distance*)entry->Arguments.Target)[i].Type);
        return ExecutionDomain.GetMethod(new RuntimeTypeHandle(entry->Owner.Type),
                                         new QMethodDefinition(Tables.Reader, new MethodHandle(entry->Handle)), arguments);
    }

    /// <summary>The kept method whose code this is, or null.</summary>
    internal static MethodEntry* EntryWithCode(nint code)
    {
        ref Table<MethodEntry> methods = ref Tables.Address()->Methods;
        for (int i = 0; i < methods.Count; i++)
        {
            if ((nint)methods[i]->Code.Target == code)
                return methods[i];
        }
        return null;
    }

    /// <summary>The layout serves fields too, which have no arguments.</summary>
    internal static nint Make(RuntimeTypeHandle owner, int member, ReadOnlySpan<RuntimeTypeHandle> arguments)
    {
        Span<nint> words = new nint[2 + arguments.Length];
        words[0] = owner.Value;
        words[1] = (nint)((long)arguments.Length << 32 | (uint)member);
        MemoryMarshal.Cast<RuntimeTypeHandle, nint>(arguments).CopyTo(words[2..]);
        string key = new(MemoryMarshal.Cast<nint, char>(words));
        lock (made)
        {
            if (!made.TryGetValue(key, out nint handle))
            {
                made[key] = handle = (nint)NativeMemory.Alloc((nuint)words.Length, (nuint)sizeof(nint));
                words.CopyTo(new Span<nint>((void*)handle, words.Length));
            }
            return handle;
        }
    }

    /// <summary>The method that a virtual method's slot runs on a type, or null if that was not compiled.</summary>
    internal static MethodInfo? Implementation(MethodTable* type, MethodInfo declared)
    {
        MethodEntry* entry = Tables.FindMethod(declared.DeclaringType!.TypeHandle.ToMethodTable(),
                                               declared.MethodHandle.ToMethodHandleInfo()->Handle._value, []);
        if (entry == null || entry->Slot < 0 || entry->Slot >= type->NumVtableSlots)
            return null;
        entry = EntryWithCode(type->GetVTableStartAddress()[entry->Slot]);
        return entry == null ? null : (MethodInfo)MethodOf(entry);
    }
}

/// <summary>Most of these callbacks serve shared generic code, which ilc does not have.</summary>
sealed unsafe class Loader : TypeLoaderCallbacks
{
    internal static readonly Loader Instance = new();

    public override RuntimeMethodHandle GetRuntimeMethodHandleForComponents(RuntimeTypeHandle owner, MethodHandle method, RuntimeTypeHandle[] arguments) =>
        RuntimeMethodHandle.FromIntPtr(Handles.Make(owner, method._value, arguments));

    public override RuntimeFieldHandle GetRuntimeFieldHandleForComponents(RuntimeTypeHandle owner, FieldHandle field) =>
        RuntimeFieldHandle.FromIntPtr(Handles.Make(owner, field._value, []));

    // Array.Initialize asks for the constructor, and then for its unboxed form.
    public override nint TryGetDefaultConstructorForType(RuntimeTypeHandle type) =>
        type.ToMethodTable()->IsPrimitive ? 0 :
        Type.GetTypeFromHandle(type)!.GetConstructor(Type.EmptyTypes)?.MethodHandle.GetFunctionPointer() ?? 0;

    public override nint ConvertUnboxingFunctionPointerToUnderlyingNonUnboxingPointer(nint code, RuntimeTypeHandle owner) => code;

    public override bool TryGetConstructedGenericTypeForComponents(RuntimeTypeHandle definition, RuntimeTypeHandle[] arguments, out RuntimeTypeHandle type) =>
        Reflector.Instance.TryGetConstructedGenericTypeForComponentsNoConstraintCheck(definition, arguments, out type);

    public override bool TryGetPointerTypeForTargetType(RuntimeTypeHandle target, out RuntimeTypeHandle type) =>
        Reflector.Instance.TryGetPointerTypeForTargetType(target, out type);

    public override bool TryGetArrayTypeForElementType(RuntimeTypeHandle element, bool isRectangular, int rank, out RuntimeTypeHandle type) =>
        isRectangular ? Reflector.Instance.TryGetMultiDimArrayTypeForElementType(element, rank, out type)
                      : Reflector.Instance.TryGetArrayTypeForElementType(element, out type);

    public override bool TryGetOwningTypeForMethodDictionary(nint dictionary, out RuntimeTypeHandle owner) => throw NoSharedCode();

    public override TypeManagerHandle GetModuleForMetadataReader(MetadataReader reader) => throw NoSharedCode();

    public override nint GetThreadStaticGCDescForDynamicType(TypeManagerHandle manager, int index) => throw NoSharedCode();

    public override nint GenericLookupFromContextAndSignature(nint context, nint signature, out nint extra) => throw NoSharedCode();

    public override nint ResolveGenericVirtualMethodTarget(RuntimeTypeHandle type, RuntimeMethodHandle method) => throw NoSharedCode();

    static NotSupportedException NoSharedCode() => new("ilc compiles no shared generic code.");
}
