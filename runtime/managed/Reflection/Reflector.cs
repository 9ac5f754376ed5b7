using System;
using System.IO;
using System.Reflection;
using System.Reflection.Runtime.General;
using Internal.Metadata.NativeFormat;
using Internal.Reflection.Core;
using Internal.Reflection.Core.Execution;
using Internal.Runtime;

namespace Ilc;

/// <summary>Answers what the class library's reflection asks about the compiled program.</summary>
sealed unsafe class Reflector : ExecutionEnvironment
{
    internal static readonly Reflector Instance = new();

    public override AssemblyBinder AssemblyBinder => ScopeBinder.Instance;

    // ---- Types

    static bool Found(MethodTable* type, out RuntimeTypeHandle handle)
    {
        handle = new RuntimeTypeHandle(type);
        return type != null;
    }

    public override QTypeDefinition GetMetadataForNamedType(RuntimeTypeHandle type) =>
        new(Tables.Reader, new TypeDefinitionHandle(TypeIndex.HandleOf(type.ToMethodTable())));

    public override bool TryGetNamedTypeForMetadata(QTypeDefinition definition, out RuntimeTypeHandle type) =>
        Found(TypeIndex.DefinitionWith(definition.Token), out type);

    public override bool TryGetArrayTypeForElementType(RuntimeTypeHandle element, out RuntimeTypeHandle type) =>
        Found(ArrayTypes.Find(element.ToMethodTable(), EETypeElementType.SzArray, 1), out type);

    public override bool TryGetMultiDimArrayTypeForElementType(RuntimeTypeHandle element, int rank, out RuntimeTypeHandle type) =>
        Found(ArrayTypes.Find(element.ToMethodTable(), EETypeElementType.Array, rank), out type);

    public override bool TryGetPointerTypeForTargetType(RuntimeTypeHandle target, out RuntimeTypeHandle type) =>
        Found(TypeIndex.Around(target.ToMethodTable(), EETypeElementType.Pointer, 0), out type);

    public override bool TryGetByRefTypeForTargetType(RuntimeTypeHandle target, out RuntimeTypeHandle type) =>
        Found(TypeIndex.Around(target.ToMethodTable(), EETypeElementType.ByRef, 0), out type);

    public override bool TryGetFunctionPointerTypeForComponents(RuntimeTypeHandle result, RuntimeTypeHandle[] parameters, bool isUnmanaged, out RuntimeTypeHandle type) =>
        Found(TypeIndex.FunctionPointer(result.ToMethodTable(), parameters, isUnmanaged), out type);

    public override bool TryGetConstructedGenericTypeForComponentsNoConstraintCheck(RuntimeTypeHandle definition, RuntimeTypeHandle[] arguments, out RuntimeTypeHandle type) =>
        Found(TypeIndex.Instantiation(definition.ToMethodTable(), arguments), out type);

    // The constraints are checked by MakeGenericType itself, which also sees the types that have no MethodTable.
    public override bool TryGetConstructedGenericTypeForComponents(RuntimeTypeHandle definition, RuntimeTypeHandle[] arguments, out RuntimeTypeHandle type) =>
        TryGetConstructedGenericTypeForComponentsNoConstraintCheck(definition, arguments, out type);

    public override void GetInterfaceMap(Type type, Type contract, out MethodInfo[] declared, out MethodInfo[] targets)
    {
        const BindingFlags All = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        declared = Array.FindAll(contract.GetMethods(All), method => method.IsVirtual);
        targets = new MethodInfo[declared.Length];
        for (int i = 0; i < targets.Length; i++)
            targets[i] = Handles.Implementation(type.TypeHandle.ToMethodTable(), declared[i]) ?? throw Missing.Type(type);
    }

    // ---- Members

    public override void ValidateGenericMethodConstraints(MethodInfo method)
    {
        MethodInfo definition = method.GetGenericMethodDefinition();
        Constraints.Check(definition, definition.GetGenericArguments(), method.DeclaringType!.GetGenericArguments(), method.GetGenericArguments());
    }

    public override MethodBaseInvoker TryGetMethodInvokerNoConstraintCheck(RuntimeTypeHandle owner, QMethodDefinition method, RuntimeTypeHandle[] arguments)
    {
        MethodEntry* entry = Tables.FindMethod(owner.ToMethodTable(), method.Token, arguments);
        return entry == null ? null! : new Invoker(entry, Handles.MethodOf(entry));
    }

    public override nint GetDynamicInvokeThunk(MethodBaseInvoker invoker) => ((Invoker)invoker).Thunk;

    public override FieldAccessor TryGetFieldAccessor(MetadataReader reader, RuntimeTypeHandle owner, RuntimeTypeHandle type, FieldHandle handle)
    {
        FieldEntry* entry = Tables.FindField(owner.ToMethodTable(), handle._value);
        Field field = reader.GetField(handle);
        return entry == null ? null! : new StoredField(owner.ToMethodTable(), type.ToMethodTable(), field.Flags,
                                                       reader.GetConstantStringValue(field.Name).Value, entry->Offset, entry->Locator.Target);
    }

    public override FieldAccessor CreateLiteralFieldAccessor(object value, RuntimeTypeHandle type) => new ConstantField(value);

    // Only an open instance delegate holds a table entry where the others hold code.
    public override MethodInfo GetDelegateMethod(Delegate callback)
    {
        nint target = callback._extraFunctionPointerOrData != 0 ? callback._extraFunctionPointerOrData : callback._functionPointer;
        ref Table<MethodEntry> methods = ref Tables.Address()->Methods;
        bool isEntry = target >= (nint)methods[0] && target < (nint)methods[methods.Count];
        MethodEntry* entry = isEntry ? (MethodEntry*)target : Handles.EntryWithCode(target);
        return entry != null ? (MethodInfo)Handles.MethodOf(entry) : throw Missing.DelegateTarget(callback);
    }

    public override bool TryGetMethodFromHandle(RuntimeMethodHandle handle, out RuntimeTypeHandle owner, out QMethodDefinition method, out RuntimeTypeHandle[] arguments)
    {
        MethodHandleInfo* info = handle.ToMethodHandleInfo();
        if (info == null)
            throw new ArgumentException(SR.Argument_InvalidHandle);
        owner = info->DeclaringType;
        method = new QMethodDefinition(Tables.Reader, info->Handle);
        arguments = info->NumGenericArgs == 0 ? null! : new ReadOnlySpan<RuntimeTypeHandle>(&info->FirstArgument, info->NumGenericArgs).ToArray();
        return true;
    }

    public override bool TryGetMethodFromHandleAndType(RuntimeMethodHandle handle, RuntimeTypeHandle owner, out QMethodDefinition method, out RuntimeTypeHandle[] arguments) =>
        TryGetMethodFromHandle(handle, out RuntimeTypeHandle own, out method, out arguments) && ShareDefinition(own, owner);

    public override bool TryGetFieldFromHandle(RuntimeFieldHandle handle, out RuntimeTypeHandle owner, out FieldHandle field)
    {
        FieldHandleInfo* info = handle.ToFieldHandleInfo();
        if (info == null)
            throw new ArgumentException(SR.Argument_InvalidHandle);
        owner = info->DeclaringType;
        field = info->Handle;
        return true;
    }

    public override bool TryGetFieldFromHandleAndType(RuntimeFieldHandle handle, RuntimeTypeHandle owner, out FieldHandle field) =>
        TryGetFieldFromHandle(handle, out RuntimeTypeHandle own, out field) && ShareDefinition(own, owner);

    static bool ShareDefinition(RuntimeTypeHandle first, RuntimeTypeHandle second) =>
        !second.IsNull && NameRecord.DefinitionOf(first.ToMethodTable()) == NameRecord.DefinitionOf(second.ToMethodTable());

    public override Exception CreateMissingMetadataException(Type type) => Missing.Type(type);

    public override Exception CreateNonInvokabilityException(MemberInfo member) => Missing.Member(member);

    // ---- Resources

    public override string[] GetManifestResourceNames(Assembly assembly) => Resources.Names(assembly);

    public override Stream GetManifestResourceStream(Assembly assembly, string name) => Resources.Open(assembly, name)!;

    public override ManifestResourceInfo GetManifestResourceInfo(Assembly assembly, string name) =>
        Array.IndexOf(Resources.Names(assembly), name) < 0 ? null! : new(null, null, ResourceLocation.Embedded | ResourceLocation.ContainedInManifestFile);

    // ---- The callers of these are replaced

    public override void GetEnumInfo(RuntimeTypeHandle type, out string[] names, out object[] values, out bool isFlags) =>
        throw new NotSupportedException();

    public override MethodBase GetMethodBaseFromStartAddressIfAvailable(nint address) => throw new NotSupportedException();

    public override nint GetStaticClassConstructionContext(RuntimeTypeHandle type) => throw new NotSupportedException();
}
