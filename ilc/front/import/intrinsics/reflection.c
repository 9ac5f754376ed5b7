// Intrinsics for reflection: where its tables are, the current method, and the calls that show that a program needs
// metadata.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/values.h"

static bool tables_address(Importer *im, Call *call) {
    return give_value(im, call, symbol_address(im, symbol_for_native(im->universe, "ilc_reflection", NATIVE_DATA)));
}

static bool program_name(Importer *im, Call *call) {
    const char *name = im->imports->setup.program->name;
    return give_operand(call, string_operand(im, name, strlen(name)));
}

static bool program_file(Importer *im, Call *call) {
    const char *path = im->imports->setup.program->path, *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return give_operand(call, string_operand(im, name, strlen(name)));
}

static bool current_method(Importer *im, Call *call) {
    Method *caller = im->method->kind == METHOD_DECLARED ? im->method : im->source;
    if (caller == call->method)
        return false;
    Operand handle = scalar_operand(symbol_address(im, symbol_for_method(SYMBOL_METHOD_HANDLE, caller->definition)));
    return give_operand(call, call_method(im, library_method(im->universe, "Ilc.Handles", "MethodOf", 1), &handle));
}

// These methods of RuntimeType turn to metadata only for a type that has no MethodTable.
static bool answers_from_method_table(const Importer *im) {
    static const char *const names[] = {"GetArrayRank",
                                        "GetElementType",
                                        "GetFunctionPointerParameterTypes",
                                        "GetFunctionPointerReturnType",
                                        "GetGenericTypeDefinition",
                                        "HasElementTypeImpl",
                                        "IsArrayImpl",
                                        "IsByRefImpl",
                                        "IsPointerImpl",
                                        "IsPrimitiveImpl",
                                        "IsValueTypeImpl",
                                        "get_BaseType",
                                        "get_ContainsGenericParameters",
                                        "get_GenericTypeArguments",
                                        "get_IsActualEnum",
                                        "get_IsActualInterface",
                                        "get_IsActualValueType",
                                        "get_IsByRefLike",
                                        "get_IsConstructedGenericType",
                                        "get_IsEnum",
                                        "get_IsFunctionPointer",
                                        "get_IsGenericMethodParameter",
                                        "get_IsGenericParameter",
                                        "get_IsGenericType",
                                        "get_IsGenericTypeDefinition",
                                        "get_IsGenericTypeParameter",
                                        "get_IsSZArray",
                                        "get_IsTypeDefinition",
                                        "get_IsUnmanagedFunctionPointer",
                                        "get_IsVariableBoundArray",
                                        "get_TypeHandle"};
    for (size_t i = 0;
         im->source == im->method && type_is(im->method->owner, KNOWN_RUNTIME_TYPE) && i < COUNT_OF(names); i++)
        if (same_text(im->method->name, names[i]))
            return true;
    return false;
}

// These methods are the only ways into reflection's metadata. In a program that is marked without metadata they call
// NoMetadata.Door, and reaching that makes the compiler mark again with metadata. Every type of such a program has a
// MethodTable, so the calls from the methods above are never reached, and do not count.
static bool door(Importer *im, Call *call) {
    if (im->imports->setup.has_metadata || im->imports->setup.has_engine)
        return false;
    const char *method = answers_from_method_table(im) ? "NotReached" : "Door";
    ir_call(im->builder, code_address(im, library_method(im->universe, "Ilc.NoMetadata", method, 0)), NULL, 0,
            (IrResults){0}, IR_NO_RETURN);
    im->has_stopped = true;
    return give_value(im, call, null_pointer(im));
}

static const Intrinsic rows[] = {
    {"Ilc.Tables", "Address", tables_address, 0},
    {"Ilc.NoMetadata", "ProgramName", program_name, 0},
    {"Ilc.NoMetadata", "ProgramFile", program_file, 0},
    {"System.Reflection.MethodBase", "GetCurrentMethod", current_method, 0},
    {"System.RuntimeType", "GetRuntimeTypeInfo", door, 0},
    {"Internal.Reflection.Core.Execution.ReflectionCoreExecution", "get_ExecutionEnvironment", door, 0},
    {"Internal.Runtime.Augments.RuntimeAugments", "get_TypeLoaderCallbacks", door, 0},
};

void load_reflection_intrinsics(Imports *imports) {
    add_intrinsics(imports, rows, COUNT_OF(rows));
}
