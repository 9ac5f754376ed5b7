// What method and field tokens stand for.
//
// A MemberRef is matched once, against signatures that still mention their generic parameters, so that M(!0) and M(int)
// stay apart on C<int>. The member is kept on its owner as the token spells it, and each use substitutes its context.
#include "ilc/front/types/internal.h"

typedef enum { ACCESSOR_GET, ACCESSOR_SET, ACCESSOR_ADDRESS, ACCESSOR_CONSTRUCTOR, ACCESSOR_COUNT } Accessor;

static const GenericContext no_context;

static bool accessor_takes(Accessor accessor, const Type *array, uint32_t count) {
    if (accessor != ACCESSOR_CONSTRUCTOR)
        return count == array->rank + (accessor == ACCESSOR_SET);
    if (array->kind == TYPE_ARRAY) // one length for each level of a jagged array
        return count >= 1 && count <= array->depth;
    return count == array->rank || count == array->rank * 2;
}

Method *type_array_accessor(Type *array, const char *name, uint32_t count) {
    static const char *const names[] = {"Get", "Set", "Address", ".ctor"};
    Universe *universe = array->universe;
    Accessor accessor = ACCESSOR_GET;
    while (accessor < ACCESSOR_COUNT && !same_text(names[accessor], name))
        accessor++;
    if (accessor == ACCESSOR_COUNT || !accessor_takes(accessor, array, count))
        return NULL;
    ListBuffer buffer;
    Type **params = type_list_room(universe, &buffer, count);
    for (uint32_t i = 0; i < count; i++)
        params[i] = accessor == ACCESSOR_SET && i == array->rank ? array->element : universe->primitives[TYPE_I32];
    Signature signature = {.result = universe->primitives[TYPE_VOID], .params = {params, count}, .has_this = true};
    if (accessor == ACCESSOR_GET)
        signature.result = array->element;
    else if (accessor == ACCESSOR_ADDRESS)
        signature.result = type_byref(array->element);
    return method_synthesize(METHOD_ARRAY_ACCESSOR, array, NULL, accessor, name, signature_intern(universe, signature));
}

// ---- Member references

typedef struct {
    Module *module;
    Type *parent;
    const char *name;
    Blob signature;
    uint32_t bound_row; // if it is not zero, the name and the signature do not count
} Reference;

static Reference read_reference(Module *module, uint32_t row) {
    const Metadata *metadata = module->metadata;
    uint32_t parent = metadata_token(metadata, COL_MEMBER_REF_PARENT, row);
    if (token_table(parent) == TABLE_MODULE_REF)
        failure_raise(FAILURE_UNSUPPORTED, "%s: refers to a member of another module of its assembly", module->path);
    return (Reference){module, module_type(module, parent, no_context),
                       metadata_text(metadata, COL_MEMBER_REF_NAME, row),
                       metadata_blob(metadata, COL_MEMBER_REF_SIGNATURE, row), module_bound_row(module, row)};
}

// The type in which the search for a member starts. It is the definition, so that its bases mention the same generic
// parameters as the reference's signature.
static Type *first_scope(Type *parent) {
    return parent->definition ? parent->definition : type_base(parent);
}

static Method *match_method(Reference reference) {
    Type *parent = reference.parent;
    if (reference.bound_row)
        return method_on(parent, module_method_definition(parent->module, reference.bound_row));
    MethodShape shape = read_method_shape(reference.module, reference.signature);
    if (shape.signature->is_vararg)
        type_fail(FAILURE_UNSUPPORTED, parent, reference.name, "calls with __arglist are not supported");
    Method *accessor =
        type_is_array(parent) ? type_array_accessor(parent, reference.name, shape.signature->params.count) : NULL;
    if (accessor)
        return accessor;
    for (Type *scope = first_scope(parent); scope; scope = type_base(scope)) {
        Method *method = type_match_method(scope, reference.name, shape, 0);
        if (method)
            return method_on(type_ancestor(parent, scope->definition), method);
        if (same_text(reference.name, ".ctor"))
            break;
    }
    type_fail(FAILURE_MISSING_METHOD, parent, reference.name, "there is no such method");
}

static Field *match_field(Reference reference) {
    if (reference.bound_row)
        return field_on(reference.parent, module_field_definition(reference.parent->module, reference.bound_row));
    uint64_t wanted_modifiers = 0;
    Type *wanted = read_field_type(reference.module, reference.signature, &wanted_modifiers);
    for (Type *scope = first_scope(reference.parent); scope; scope = type_base(scope)) {
        NamedRows rows = type_rows_named(scope->definition, INDEX_FIELDS, reference.name);
        for (const NamedRow *named = rows.first; named < rows.end; named++) {
            uint64_t modifiers = 0;
            Blob blob = metadata_blob(scope->module->metadata, COL_FIELD_SIGNATURE, named->row);
            Type *type = type_substitute(read_field_type(scope->module, blob, &modifiers), type_context(scope));
            if (type == wanted && modifiers == wanted_modifiers)
                return field_on(type_ancestor(reference.parent, scope->definition),
                                module_field_definition(scope->module, named->row));
        }
    }
    type_fail(FAILURE_MISSING_FIELD, reference.parent, reference.name, "there is no such field");
}

static Method *referenced_method(Module *module, uint32_t token, GenericContext context) {
    Published *place = module_row(module, token);
    Method *method = *place;
    if (module_token_is_field(module, token))
        metadata_damaged(module->metadata, "a token that should be a method's is a field's");
    if (!method) {
        uint32_t parent = metadata_token(module->metadata, COL_MEMBER_REF_PARENT, token_row(token));
        if (token_table(parent) == TABLE_METHOD) {
            method = module_method_definition(module, token_row(parent));
            type_fail(FAILURE_UNSUPPORTED, method->owner, method->name, "calls with __arglist are not supported");
        }
        Reference reference = read_reference(module, token_row(token));
        if (reference.parent->kind >= TYPE_PARAMETER) {
            reference.parent = type_substitute(reference.parent, context);
            return match_method(reference);
        }
        method = publish_once(place, match_method(reference));
    }
    Type *owner = type_substitute(method->owner, context);
    if (owner == method->owner)
        return method;
    if (method->kind == METHOD_ARRAY_ACCESSOR)
        return type_array_accessor(owner, method->name, method_signature(method)->params.count);
    return method_on(owner, method);
}

// ---- Tokens

static Method *instantiated_method(Module *module, uint32_t token, GenericContext context) {
    Published *place = module_row(module, token);
    const TypeList *open = *place;
    if (!open) {
        Blob blob = metadata_blob(module->metadata, COL_METHOD_SPEC_ARGUMENTS, token_row(token));
        TypeList list = read_method_arguments(module, blob);
        open = publish_once(place, universe_copy(module->universe, &list, sizeof list));
    }
    uint32_t generic = metadata_token(module->metadata, COL_METHOD_SPEC_METHOD, token_row(token));
    ListBuffer buffer;
    return method_instantiate(module_method(module, generic, context), type_list_substitute(*open, context, &buffer));
}

Method *module_method(Module *module, uint32_t token, GenericContext context) {
    switch (token_table(token)) {
    case TABLE_METHOD: return module_method_definition(module, token_row(token));
    case TABLE_MEMBER_REF: return referenced_method(module, token, context);
    case TABLE_METHOD_SPEC: return instantiated_method(module, token, context);
    default: metadata_damaged(module->metadata, "a token that should be a method's is not");
    }
}

Field *module_field(Module *module, uint32_t token, GenericContext context) {
    if (!module_token_is_field(module, token))
        metadata_damaged(module->metadata, "a token that should be a field's is not");
    if (token_table(token) == TABLE_FIELD)
        return module_field_definition(module, token_row(token));
    Published *place = module_row(module, token);
    Field *field = *place;
    if (!field) {
        Reference reference = read_reference(module, token_row(token));
        if (reference.parent->kind >= TYPE_PARAMETER) {
            reference.parent = type_substitute(reference.parent, context);
            return match_field(reference);
        }
        field = publish_once(place, match_field(reference));
    }
    return field->owner->is_open ? field_on(type_substitute(field->owner, context), field) : field;
}

bool module_token_is_field(Module *module, uint32_t token) {
    if (token_table(token) != TABLE_MEMBER_REF)
        return token_table(token) == TABLE_FIELD;
    return is_field_signature(metadata_blob(module->metadata, COL_MEMBER_REF_SIGNATURE, token_row(token)));
}

Method *module_entry_point(Module *module) {
    uint32_t token = metadata_entry_point(module->metadata);
    return token_table(token) == TABLE_METHOD ? module_method_definition(module, token_row(token)) : NULL;
}
