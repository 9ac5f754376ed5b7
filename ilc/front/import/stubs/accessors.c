// The bodies of [UnsafeAccessor] methods. As on the JIT, a member is matched before generic arguments are put in, and
// only among those that the target type itself declares.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/replacements.h"
#include "ilc/front/import/stubs/stubs.h"
#include "ilc/front/import/values.h"
#include "ilc/front/types/names.h"

// System.Runtime.CompilerServices.UnsafeAccessorKind
typedef enum { ACCESS_CONSTRUCTOR, ACCESS_METHOD, ACCESS_STATIC_METHOD, ACCESS_FIELD, ACCESS_STATIC_FIELD } AccessKind;

typedef struct {
    AccessKind kind;
    const char *name;       // of the member
    Type *result, **params; // before generic arguments are put in, but after [UnsafeAccessorType]
    uint32_t count;
    Type *target;
} Accessor;

static const char *describe(Importer *im, Type *type) {
    Text text = {0};
    name_type(&text, type);
    return text_finish(&text, &im->arena);
}

static _Noreturn void misused(Importer *im) {
    failure_raise(FAILURE_BAD_DECLARATION, "Invalid usage of UnsafeAccessorAttribute on %s.%s.",
                  describe(im, im->source->owner), im->source->name);
}

static Type *instantiated(Importer *im, Type *type) {
    return type_substitute(type, method_context(im->source));
}

// A parameter may be declared as object or void*, and name its real type in an attribute.
static Type *real_type(Importer *im, Type *declared, uint32_t sequence) {
    Module *module = im->source->owner->module;
    uint32_t token = metadata_parameter(module->metadata, im->source->row, sequence).token;
    Blob arguments = {0};
    if (!token || !module_find_attribute(module, token, "System.Runtime.CompilerServices.UnsafeAccessorTypeAttribute",
                                         &arguments))
        return declared;
    const char *spelling = attribute_text(&im->arena, &arguments);
    Type *type = spelling ? find_spelled_type(im, module, spelling) : NULL;
    if (!type)
        failure_raise(FAILURE_TYPE_LOAD, "Could not resolve type '%s', which %s accesses", spelling ? spelling : "",
                      im->source->name);
    bool stands_in = without_byref(declared)->kind == TYPE_POINTER
                         ? without_byref(type)->kind == TYPE_POINTER
                         : type_is(without_byref(declared), KNOWN_OBJECT) && !type_is_value(without_byref(type));
    if (!stands_in || (declared->kind == TYPE_BYREF) != (type->kind == TYPE_BYREF) ||
        (!sequence && type->kind == TYPE_BYREF))
        failure_raise(FAILURE_UNSUPPORTED, "Invalid usage of UnsafeAccessorTypeAttribute: %s cannot stand for %s in %s",
                      describe(im, declared), spelling, im->source->name);
    return type;
}

static Accessor read_accessor(Importer *im, Blob arguments) {
    Accessor accessor = {.kind = (AccessKind)blob_integer(&arguments, 4)};
    // The one named argument is Name.
    if (blob_integer(&arguments, 2)) {
        blob_take(&arguments, 2);
        blob_string(&arguments);
        accessor.name = attribute_text(&im->arena, &arguments);
    }
    const Signature *signature = method_signature(im->source->definition);
    bool is_constructor = accessor.kind == ACCESS_CONSTRUCTOR;
    if (signature->has_this || accessor.kind > ACCESS_STATIC_FIELD ||
        (is_constructor ? accessor.name && *accessor.name : !signature->params.count))
        misused(im);
    accessor.name = is_constructor ? ".ctor" : accessor.name ? accessor.name : im->source->name;
    accessor.result = real_type(im, signature->result, 0);
    accessor.count = signature->params.count;
    accessor.params = arena_new(&im->arena, Type *, accessor.count);
    for (uint32_t i = 0; i < accessor.count; i++)
        accessor.params[i] = real_type(im, signature->params.items[i], i + 1);

    Type *first = is_constructor ? accessor.result : accessor.params[0];
    bool has_instance = accessor.kind == ACCESS_METHOD || accessor.kind == ACCESS_FIELD;
    if (!without_byref(first)->module || (is_constructor && (first->kind == TYPE_BYREF || first->kind == TYPE_VOID)) ||
        (has_instance && type_is_value(first)))
        misused(im);
    accessor.target = instantiated(im, without_byref(first));
    return accessor;
}

// ---- Fields

static Field *find_field(Importer *im, const Accessor *accessor) {
    if (accessor->count != 1 || accessor->result->kind != TYPE_BYREF)
        misused(im);
    FieldList fields = type_fields(accessor->target->definition);
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *field = fields.items[i];
        if (same_text(field->name, accessor->name) && !(field->attributes & FIELD_LITERAL) &&
            !(field->attributes & FIELD_STATIC) == (accessor->kind == ACCESS_FIELD) &&
            field_type(field) == accessor->result->element)
            return type_fields(accessor->target).items[i];
    }
    failure_raise(FAILURE_MISSING_FIELD, "Field not found: '%s.%s'.", describe(im, accessor->target), accessor->name);
}

// ---- Methods

static bool matches(Importer *im, const Accessor *accessor, Method *method) {
    uint32_t skipped = accessor->kind != ACCESS_CONSTRUCTOR;
    if (!same_text(method->name, accessor->name) ||
        method->parameter_count != (skipped ? im->source->parameter_count : 0))
        return false;
    const Signature *signature = method_signature(method->definition);
    bool is_same = signature->has_this == (accessor->kind != ACCESS_STATIC_METHOD) &&
                   signature->params.count + skipped == accessor->count &&
                   (!skipped || signature->result == accessor->result);
    for (uint32_t i = 0; is_same && i < signature->params.count; i++)
        is_same = signature->params.items[i] == accessor->params[i + skipped];
    return is_same;
}

static Method *find_method(Importer *im, const Accessor *accessor) {
    MethodList methods = type_methods(accessor->target);
    Method *found = NULL;
    for (uint32_t i = 0; i < methods.count; i++) {
        if (!matches(im, accessor, methods.items[i]))
            continue;
        if (found)
            failure_raise(FAILURE_UNSUPPORTED, "%s.%s has overloads that differ only in custom modifiers",
                          describe(im, accessor->target), accessor->name);
        found = methods.items[i];
    }
    if (!found)
        failure_raise(FAILURE_MISSING_METHOD, "Method not found: '%s.%s'.", describe(im, accessor->target),
                      accessor->name);
    return found->parameter_count ? method_instantiate(found, im->source->arguments) : found;
}

// Casts each object that stands for another type.
static Operand *checked_arguments(Importer *im, const Accessor *accessor) {
    Operand *args = arena_copy(&im->arena, im->params, (accessor->count + 1) * sizeof(Operand));
    bool ignores_first = accessor->kind == ACCESS_STATIC_METHOD || accessor->kind == ACCESS_STATIC_FIELD;
    for (uint32_t i = ignores_first; i < accessor->count; i++) {
        Type *declared = im->signature->params.items[i], *type = instantiated(im, accessor->params[i]);
        if (type == declared || !type_is_reference(without_byref(declared)))
            continue;
        if (type->kind == TYPE_BYREF)
            unbox_any(im, load_operand(im, place_at_pointer(im, args[i], declared->element), declared->element),
                      type->element);
        else
            args[i] = unbox_any(im, args[i], type);
    }
    if (!ignores_first && accessor->kind != ACCESS_CONSTRUCTOR && accessor->params[0]->kind == TYPE_BYREF &&
        type_is_reference(accessor->target))
        args[0] = load_operand(im, place_at_pointer(im, args[0], accessor->target), accessor->target);
    return args;
}

static Operand reach(Importer *im, const Accessor *accessor) {
    if (accessor->kind >= ACCESS_FIELD) {
        Field *field = find_field(im, accessor);
        expose_field(im, field);
        Place place = field_place(im, checked_arguments(im, accessor)[0], field);
        check_fault(im, place);
        return scalar_operand(place.address);
    }
    Method *method = find_method(im, accessor);
    Operand *args = checked_arguments(im, accessor);
    if (accessor->kind == ACCESS_CONSTRUCTOR)
        return construct_object(im, method, args);
    if (accessor->kind == ACCESS_STATIC_METHOD)
        return call_method(im, method, args + 1);
    return type_is_value(accessor->target) ? call_method(im, method, args) : call_virtual(im, method, args);
}

bool build_unsafe_accessor(Importer *im) {
    Blob arguments = {0};
    if (!module_find_attribute(im->source->owner->module, make_token(TOKEN_METHOD, im->source->row),
                               "System.Runtime.CompilerServices.UnsafeAccessorAttribute", &arguments))
        return false;
    Accessor accessor = read_accessor(im, arguments);
    emit_return(im, reach(im, &accessor));
    return true;
}
