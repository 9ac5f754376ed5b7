// The methods that the compiler makes for reflection: thunks that call methods, and locators that find statics.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/stubs/stubs.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

// ---- Invoke thunks: ref byte thunk(void *code, ref byte this, ref byte result, void *arguments)

// The simplest type that is passed in the same way, so that signatures which are passed alike share one thunk.
static Type *passed_as(Type *type) {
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
        params[i] = passed_as(signature->params.items[i]);
    Signature shared = {
        passed_as(signature->result), {params, signature->params.count}, .has_this = signature->has_this};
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
        args[count++] = load_operand(im, (Place){.address = im->params[THIS].value}, known_type(im, KNOWN_OBJECT));
    for (uint32_t i = 0; i < signature->params.count; i++) {
        Type *type = signature->params.items[i];
        IrValue place = ir_offset(im->builder, im->params[ARGUMENTS].value, (int64_t)i * WORD);
        IrValue address = ir_load(im->builder, IR_PTR, place, IR_ALIAS_ANY, 0);
        args[count++] =
            type->kind == TYPE_BYREF ? scalar_operand(address) : load_operand(im, (Place){.address = address}, type);
    }
    Operand result = call_code(im, im->params[CODE].value, signature, args, 0);
    if (signature->result->kind != TYPE_VOID && signature->result->kind != TYPE_BYREF)
        store_operand(im, place_at_pointer(im, im->params[RESULT], signature->result), signature->result, result);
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
    emit_return(im, scalar_operand(number ? escaping_static_place(im, type_fields(owner).items[number - 1]).address
                                          : null_pointer(im)));
}

uint32_t scalar_position(Method *method, uint32_t index) {
    Importer im = {.universe = method->owner->universe, .method = method, .source = method};
    const Signature *signature = method_signature(method);
    const ValueForm *result = value_form(&im, signature->result);
    uint32_t position = needs_result_buffer(result) + (signature->has_this && index > 0);
    for (uint32_t i = 0; i + signature->has_this < index; i++) {
        const ValueForm *form = value_form(&im, signature->params.items[i]);
        position += form->in_memory ? 1 : form->count;
    }
    map_free(&im.forms);
    arena_free(&im.arena);
    return position;
}
