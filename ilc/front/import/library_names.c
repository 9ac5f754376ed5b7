// Every name of the class library that a pass relies on. The library's patch is chosen when ilc runs, and a pass that
// looks for a name which has gone would often just not find it, and go wrong in silence. So all are checked at load.
//
// What runtime/managed mentions is read from its assembly. The rows of intrinsics, replacements and KNOWN_TYPES are
// checked as they are bound, at the same time. The test types/library_names looks for names that are missing here.
#include "ilc/front/import/internal.h"
#include "ilc/front/metadata/tables.h"

// `members` are the names of methods and fields that the type declares, parted by spaces. One that ends in * is a
// prefix, and one that ends in /N is a method of N parameters.
typedef struct {
    const char *type, *members;
} Names;

#define CODE_ANALYSIS "System.Diagnostics.CodeAnalysis."
#define COMPILER_HELPERS "Internal.Runtime.CompilerHelpers."
#define COMPILER_SERVICES "System.Runtime.CompilerServices."
#define GENERIC "System.Collections.Generic."
#define INTEROP "System.Runtime.InteropServices."
#define INTRINSICS "System.Runtime.Intrinsics."

static const Names corelib_names[] = {
    // ---- Objects, values and arrays
    {"System.Object", "Equals Finalize/0 GetHashCode ToString"},
    {"System.ValueType", "__GetFieldHelper"},
    {"System.String", "Ctor Empty Equals FastAllocateString/1 op_Equality/2 op_Inequality/2"},
    {"System.Array", "Copy/3 Copy/5 CreateInstance CreateInstanceFromArrayType Initialize"},
    {"System.Enum", "GetValues"},
    {"System.Int32", "CompareTo/1"},
    {"System.Nullable`1", "value"},
    {"System.Span`1", "_length _reference"},
    {"System.ReadOnlySpan`1", "_length _reference"},
    {"System.TypedReference", "_typeHandle _value"},
    {"System.Delegate", "_extraFunctionPointerOrData _firstParameter _functionPointer _helperObject CreateDelegate "
                        "CreateObjectArrayDelegate GetActualTargetFunctionPointer/1 GetThunk get_Method"},
    {"System.Int128", ""},
    {"System.UInt128", ""},
    {"System.Tuple`2", ""},
    {"System.ValueTuple`2", ""},
    {"System.ValueTuple`3", ""},
    {"System.ValueTuple`4", ""},
    {"System.Text.Rune", ""},
    {COMPILER_SERVICES "RawArrayData", ""},
    {COMPILER_SERVICES "RuntimeWrappedException", ""},

    // ---- Helpers that compiled code calls, or that ilc runs itself
    {"System.Buffer", "BulkMoveWithWriteBarrier/3"},
    {"System.SpanHelpers", "ClearWithoutReferences/2 Memmove/3 SequenceEqual/3"},
    {"System.ThrowHelper", ""},
    {"System.SR", "GetResourceString UsingResourceKeys"},
    {"System.IO.Stream", "BeginRead BeginWrite EndRead EndWrite"},
    {"System.Runtime.RuntimeExports", "RhBox"},
    {"System.Runtime.TypeCast", "ThrowInvalidCastException/1"},
    {"System.Threading.Monitor", "Enter/1 Exit/1"},
    {"System.Threading.Tasks.Task", "m_stateFlags"},
    {COMPILER_SERVICES "AsyncTaskMethodBuilder`1", "Create/0 Start/1 get_Task"},
    {COMPILER_SERVICES "IAsyncStateMachine", "MoveNext/0"},
    {COMPILER_HELPERS "ArrayHelpers", "NewObjArray/3 NewObjArrayRare/3"},
    {COMPILER_HELPERS "TypedReferenceHelpers", "GetRefAny/2"},
    {COMPILER_HELPERS "ThrowHelpers",
     "ThrowArgumentException/0 ThrowArgumentOutOfRangeException/0 ThrowArrayTypeMismatchException/0 "
     "ThrowDivideByZeroException/0 ThrowIndexOutOfRangeException/0 ThrowNullReferenceException/0 "
     "ThrowOverflowException/0 ThrowPlatformNotSupportedException/0"},

    // ---- Collections and comparers
    {"System.IComparable`1", ""},
    {"System.IEquatable`1", ""},
    {"System.Collections.IEnumerable", ""},
    {GENERIC "ICollection`1", ""},
    {GENERIC "IEnumerable`1", ""},
    {GENERIC "IList`1", ""},
    {GENERIC "KeyValuePair`2", ""},
    {GENERIC "Comparer`1", "<Default>k__BackingField"},
    {GENERIC "EnumComparer`1", ""},
    {GENERIC "GenericComparer`1", ""},
    {GENERIC "NullableComparer`1", ""},
    {GENERIC "ObjectComparer`1", ""},
    {GENERIC "EqualityComparer`1", "<Default>k__BackingField"},
    {GENERIC "EnumEqualityComparer`1", ""},
    {GENERIC "GenericEqualityComparer`1", ""},
    {GENERIC "NullableEqualityComparer`1", ""},
    {GENERIC "ObjectEqualityComparer`1", ""},
    {GENERIC "StringEqualityComparer", ""},
    {GENERIC "GenericArraySortHelper`1", "BinarySearch Sort"},
    {GENERIC "GenericArraySortHelper`2", "Sort"},

    // ---- The collector, and what inference cannot follow
    {"System.GC", ""},
    {"System.WeakReference", ""},
    {"System.WeakReference`1", ""},
    {"System.Runtime.ConstrainedExecution.CriticalFinalizerObject", ""},
    {"System.Runtime.RuntimeImports", "RhCollect"},
    {COMPILER_SERVICES "RuntimeHelpers", "Box GetUninitializedObject RunClassConstructor"},
    {COMPILER_SERVICES "Unsafe", "AsPointer BitCast Copy Write WriteUnaligned"},
    {INTEROP "GCHandle", "AddrOfPinnedObject"},
    {INTEROP "MemoryMarshal", ""},
    {INTEROP "PinnedGCHandle`1", "GetAddressOfObjectData"},

    // ---- Native code
    {"System.DateTime", ""},
    {"System.Decimal", ""},
    {"System.Text.StringBuilder", ""},
    {INTEROP "ArrayWithOffset", ""},
    {INTEROP "CriticalHandle", ""},
    {INTEROP "HandleRef", ""},
    {INTEROP "IDynamicInterfaceCastable", ""},
    {INTEROP "Marshal", "ThrowExceptionForHR/1"},
    {INTEROP "NativeFunctionPointerWrapper", "get_NativeFunctionPointer/0"},
    {INTEROP "PInvokeMarshal", "ClearLastError GetCurrentCalleeDelegate/0 SaveLastError"},
    {INTEROP "SafeHandle", ""},
    {COMPILER_SERVICES "CallConvSuppressGCTransition", ""},

    // ---- Vectors
    {INTRINSICS "Vector128", "get_IsHardwareAccelerated"},
    {INTRINSICS "Vector128`1", "get_IsSupported"},
    {INTRINSICS "X86.Sse", "CompareScalarOrdered* CompareScalarUnordered* get_IsSupported"},

    // ---- Switches
    {"System.AppContext", "SetData SetSwitch"},
    {"System.AppDomain", "SetData"},
    {"System.Diagnostics.Tracing.EventDataAttribute", ""},
    {"System.Diagnostics.Tracing.SimpleEventTypes`1", ""},
    {"System.Diagnostics.Tracing.EventListener", ".ctor/0"},
    {COMPILER_SERVICES "RuntimeFeature", "get_IsDynamicCodeSupported"},

    // ---- Reflection
    {"System.Activator", "CreateInstance"},
    {"System.Attribute", "__GetFieldHelper"},
    {"System.Diagnostics.StackFrame", "GetMethod"},
    {"System.Exception", "get_TargetSite"},
    {"System.Type",
     "Equals Get* GetEnumValues GetGenericArguments GetInterface GetMethod GetTypeFromMethodTable/1 InvokeMember "
     "IsAssignable* MakeArrayType MakeGenericType get_IsValueType get_UnderlyingSystemType op_*"},
    {"System.RuntimeType",
     "_pUnderlyingEEType GetArrayRank GetElementType GetFunctionPointerParameterTypes GetFunctionPointerReturnType "
     "GetGenericTypeDefinition HasElementTypeImpl IsArrayImpl IsByRefImpl IsPointerImpl IsPrimitiveImpl "
     "IsValueTypeImpl get_BaseType get_ContainsGenericParameters get_GenericTypeArguments get_IsActualEnum "
     "get_IsActualInterface get_IsActualValueType get_IsByRefLike get_IsConstructedGenericType get_IsEnum "
     "get_IsFunctionPointer get_IsGenericMethodParameter get_IsGenericParameter get_IsGenericType "
     "get_IsGenericTypeDefinition get_IsGenericTypeParameter get_IsSZArray get_IsTypeDefinition "
     "get_IsUnmanagedFunctionPointer get_IsVariableBoundArray get_TypeHandle"},
    {"System.Reflection.Assembly", "CreateInstance GetCallingAssembly GetExportedTypes GetManifestResource* "
                                   "GetReferencedAssemblies GetType GetTypes Load get_DefinedTypes get_ExportedTypes"},
    {"System.Reflection.AssemblyName", ".ctor"},
    {"System.Reflection.BindingFlags", ""},
    {"System.Reflection.Emit.AssemblyBuilder", "DefineDynamicAssembly"},
    {"System.Reflection.Emit.DynamicMethod", ".ctor"},
    {"System.Reflection.IntrospectionExtensions", "GetTypeInfo"},
    {"System.Reflection.MemberInfo", "get_Name"},
    {"System.Reflection.MethodInfo", "MakeGenericMethod"},
    {"System.Reflection.Module", "GetType GetTypes"},
    {"System.Reflection.ParameterInfo", ""},
    {"System.Reflection.RuntimeReflectionExtensions", "GetMethodInfo GetRuntime*"},
    {"System.Reflection.TypeInfo", "AsType GetDeclared* get_GenericTypeParameters"},
    {"System.Resources.ResourceManager", ".ctor"},
    {COMPILER_SERVICES "ConditionalWeakTable`2", ""},
    {COMPILER_HELPERS "ReflectionHelpers", "ExtensibleGetType GetExecutingAssembly/1 GetType"},
    {"Internal.Reflection.Augments.ReflectionAugments", "GetDelegateDynamicInvokeInfo"},
    {"Internal.Runtime.Augments.RuntimeAugments", "CreateDelegate"},

    // ---- Attributes
    {"System.FlagsAttribute", ""},
    {"System.ThreadStaticAttribute", ""},
    {"System.Diagnostics.DebuggableAttribute", ""},
    {"System.Diagnostics.StackTraceHiddenAttribute", ""},
    {"System.Runtime.RuntimeExportAttribute", ""},
    {"System.Runtime.RuntimeImportAttribute", ""},
    {CODE_ANALYSIS "DynamicallyAccessedMembersAttribute", ""},
    {CODE_ANALYSIS "DynamicDependencyAttribute", ""},
    {CODE_ANALYSIS "FeatureGuardAttribute", ""},
    {CODE_ANALYSIS "FeatureSwitchDefinitionAttribute", ""},
    {CODE_ANALYSIS "RequiresDynamicCodeAttribute", ""},
    {CODE_ANALYSIS "RequiresUnreferencedCodeAttribute", ""},
    {COMPILER_SERVICES "AsyncIteratorStateMachineAttribute", ""},
    {COMPILER_SERVICES "AsyncStateMachineAttribute", ""},
    {COMPILER_SERVICES "CompilerGeneratedAttribute", ""},
    {COMPILER_SERVICES "DisableRuntimeMarshallingAttribute", ""},
    {COMPILER_SERVICES "InlineArrayAttribute", ""},
    {COMPILER_SERVICES "IsByRefLikeAttribute", ""},
    {COMPILER_SERVICES "IteratorStateMachineAttribute", ""},
    {COMPILER_SERVICES "PreserveBaseOverridesAttribute", ""},
    {COMPILER_SERVICES "UnsafeAccessorAttribute", ""},
    {COMPILER_SERVICES "UnsafeAccessorTypeAttribute", ""},
    {COMPILER_SERVICES "UnsafeValueTypeAttribute", ""},
    {INTEROP "DefaultDllImportSearchPathsAttribute", ""},
    {INTEROP "DynamicInterfaceCastableImplementationAttribute", ""},
    {INTEROP "SuppressGCTransitionAttribute", ""},
    {INTEROP "UnmanagedCallersOnlyAttribute", ""},
    {INTEROP "UnmanagedFunctionPointerAttribute", "CharSet SetLastError"},
};

static const struct {
    const char *assembly;
    Names names;
} other_names[] = {
    {"System.Linq", {"System.Linq.Enumerable", ""}},
    {"System.Linq.Expressions", {"System.Linq.Expressions.Interpreter.CallInstruction", "FastCreate"}},
};

// `member` is one word of a row, and is not terminated.
static bool declares(Type *type, const char *member) {
    size_t length = strcspn(member, " */");
    char mark = member[length];
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        if (strncmp(method->name, member, length) == 0 && (mark == '*' || !method->name[length]) &&
            (mark != '/' || method_signature(method)->params.count == strtoul(member + length + 1, NULL, 10)))
            return true;
    }
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        if (strncmp(fields.items[i]->name, member, length) == 0 && !fields.items[i]->name[length])
            return true;
    return false;
}

#define ADVICE "use an ilc that was built for this patch of .NET, or name another patch with --framework"

static void check_names(Module *module, Names names) {
    Type *type = module_find_type(module, names.type);
    if (!type)
        failure_raise(FAILURE_BAD_FILE, "%s: has no type %s, which ilc relies on; " ADVICE, module->path, names.type);
    for (const char *member = names.members; *member; member += strspn(member, " ")) {
        int length = (int)strcspn(member, " ");
        if (!declares(type, member))
            failure_raise(FAILURE_BAD_FILE, "%s: has no member %s.%.*s, which ilc relies on; " ADVICE, module->path,
                          names.type, length, member);
        member += length;
    }
}

static void resolve_references(void *context) {
    Module *support = context;
    for (uint32_t row = 1; row <= metadata_row_count(support->metadata, TABLE_TYPE_REF); row++)
        module_type(support, make_token(TABLE_TYPE_REF, row), (GenericContext){0});
    for (uint32_t row = 1; row <= metadata_row_count(support->metadata, TABLE_MEMBER_REF); row++) {
        uint32_t token = make_token(TABLE_MEMBER_REF, row);
        if (module_token_is_field(support, token))
            module_field(support, token, (GenericContext){0});
        else
            module_method(support, token, (GenericContext){0});
    }
}

// A package that takes the place of an assembly may hold anything, and what needs more of it fails when it is called.
static bool refers_to_a_package(Module *support) {
    for (uint32_t row = 1; row <= metadata_row_count(support->metadata, TABLE_ASSEMBLY_REF); row++) {
        Module *module =
            universe_module(support->universe, metadata_text(support->metadata, COL_ASSEMBLY_REF_NAME, row));
        if (module && !module->is_framework)
            return true;
    }
    return false;
}

void check_library_names(Module *support) {
    Module *corelib = universe_corelib(support->universe);
    for (size_t i = 0; i < COUNT_OF(corelib_names); i++)
        check_names(corelib, corelib_names[i]);
    Failure failure;
    if (!refers_to_a_package(support) && !failure_try(resolve_references, support, &failure))
        failure_raise(FAILURE_BAD_FILE, "%s: lacks what ilc relies on (%s); " ADVICE, corelib->path, failure.message);
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        Module *module = universe_module(support->universe, other_names[i].assembly);
        if (!module)
            failure_raise(FAILURE_BAD_FILE, "%s: the class library lacks the assembly %s", corelib->path,
                          other_names[i].assembly);
        if (module->is_framework)
            check_names(module, other_names[i].names);
    }
}
