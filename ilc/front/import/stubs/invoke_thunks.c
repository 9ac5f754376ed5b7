// What reflection needs from the importer: thunks that call methods and find statics, member handles, and the doors
// at which a program without metadata turns out to need some.
#include "ilc/front/import/intrinsics/intrinsics.h"
#include "runtime/format/abi.h"

// ---- Invoke thunks: ref byte thunk(void *code, ref byte this, ref byte result, void *arguments)

// One thunk serves all signatures whose values travel alike.
static Type *travelling_type(Type *type) {
    Universe *universe = type->universe;
    if (type_is_reference(type))
        return universe_known(universe, KNOWN_OBJECT);
    if (type->kind == TYPE_BYREF)
        return type_byref(universe_primitive(universe, TYPE_U8));
    if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION_POINTER)
        return type_pointer(universe_primitive(universe, TYPE_VOID));
    return type->is_enum ? universe_primitive(universe, type->kind) : type;
}

Method *invoke_thunk_of(const Signature *signature) {
    Universe *universe = signature->result->universe;
    Type *params[signature->params.count + 1];
    for (uint32_t i = 0; i < signature->params.count; i++)
        params[i] = travelling_type(signature->params.items[i]);
    Signature shared = {
        travelling_type(signature->result), {params, signature->params.count}, .has_this = signature->has_this};
    Type *object = universe_known(universe, KNOWN_OBJECT);
    Type *byref = type_byref(universe_primitive(universe, TYPE_U8));
    Type *pointer = type_pointer(universe_primitive(universe, TYPE_VOID));
    // The target only carries the signature, and has no code.
    Method *target =
        method_synthesize(METHOD_INVOKE_THUNK, object, NULL, 0, "Invoked", signature_intern(universe, shared));
    Signature own = {.result = byref, .params = {(Type *[]){pointer, byref, byref, pointer}, 4}};
    return method_synthesize(METHOD_INVOKE_THUNK, object, target, 0, "InvokeThunk", signature_intern(universe, own));
}

void build_invoke_thunk(Importer *im) {
    enum { CODE, THIS, RESULT, ARGUMENTS };
    const Signature *signature = method_signature(im->method->target);
    Operand *args = arena_new(&im->arena, Operand, signature->params.count + 1);
    uint32_t count = 0;
    if (signature->has_this)
        args[count++] = load_from(im, (Place){.address = im->params[THIS].value}, known(im, KNOWN_OBJECT));
    for (uint32_t i = 0; i < signature->params.count; i++) {
        Type *type = signature->params.items[i];
        IrValue place = ir_offset(im->builder, im->params[ARGUMENTS].value, (int64_t)i * WORD);
        IrValue address = ir_load(im->builder, IR_PTR, place, IR_ALIAS_ANY, 0);
        args[count++] = type->kind == TYPE_BYREF ? scalar(address) : load_from(im, (Place){.address = address}, type);
    }
    Operand result = call_code(im, im->params[CODE].value, signature, args, 0);
    if (signature->result->kind != TYPE_VOID && signature->result->kind != TYPE_BYREF)
        store_to(im, place_at(im, im->params[RESULT], signature->result), signature->result, result);
    emit_return(im, signature->result->kind == TYPE_BYREF ? result : im->params[RESULT]);
}

// ---- Statics. A locator runs the static constructor and gives the address of field `number` - 1, or else null.

static Method *locator_of(Type *owner, uint32_t number, const char *name) {
    Signature signature = {.result = type_byref(universe_primitive(owner->universe, TYPE_U8))};
    return method_synthesize(METHOD_STATIC_LOCATOR, owner, NULL, number, name,
                             signature_intern(owner->universe, signature));
}

Method *static_locator_of(Field *field) {
    return locator_of(field->owner, field->row - type_fields(field->owner).items[0]->row + 1, field->name);
}

Method *initializer_of(Type *type) {
    return locator_of(type, 0, "Initialize");
}

void build_static_locator(Importer *im) {
    Type *owner = im->method->owner;
    uint32_t number = im->method->number;
    initialize_type(im, owner);
    emit_return(im, scalar(number ? static_place(im, type_fields(owner).items[number - 1]).address : null_pointer(im)));
}

uint32_t scalar_position(Method *method, uint32_t index) {
    Importer im = {.universe = method->owner->universe, .method = method, .source = method};
    const Signature *signature = method_signature(method);
    const Shape *result = shape_of(&im, signature->result);
    uint32_t position = (result->in_memory || result->count > IR_MAX_RESULTS) + (signature->has_this && index > 0);
    for (uint32_t i = 0; i + signature->has_this < index; i++) {
        const Shape *shape = shape_of(&im, signature->params.items[i]);
        position += shape->in_memory ? 1 : shape->count;
    }
    map_free(&im.shapes);
    arena_free(&im.arena);
    return position;
}

// ---- Intrinsics

static bool tables_address(Importer *im, Call *call) {
    return give(im, call, address_of(im, symbol_for_native(im->universe, "ilc_reflection", NATIVE_DATA)));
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
    Operand handle = scalar(address_of(im, symbol_for_method(SYMBOL_METHOD_HANDLE, caller->definition)));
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

// Without metadata every type has a MethodTable, and any other way to these ends the marking.
static bool door(Importer *im, Call *call) {
    if (im->imports->setup.has_metadata)
        return false;
    const char *method = answers_from_method_table(im) ? "NotReached" : "Door";
    ir_call(im->builder, code_of(im, library_method(im->universe, "Ilc.NoMetadata", method, 0)), NULL, 0,
            (IrResults){0}, IR_NO_RETURN);
    im->has_stopped = true;
    return give(im, call, null_pointer(im));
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
