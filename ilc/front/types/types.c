// Makes types from other types, once each: instantiations, arrays, pointers, and substitutions into them.
#include <stdio.h>

#include "ilc/front/types/internal.h"
#include "ilc/front/types/names.h"

void type_fail(FailureKind kind, Type *type, const char *member, const char *cause) {
    char name[240];
    Text text = {0};
    name_type(&text, type);
    snprintf(name, sizeof name, "%s", text.items);
    vec_free(&text);
    if (kind == FAILURE_BAD_FILE)
        failure_raise(kind, "%s: the type %s %s", type->module->path, name, cause);
    failure_raise(kind, "%s%s%s: %s", name, member ? "." : "", member ? member : "", cause);
}

Type **type_list_room(Universe *universe, ListBuffer *buffer, uint32_t count) {
    return count <= COUNT_OF(buffer->items) ? buffer->items
                                            : (Type **)universe_allocate(universe, count * sizeof(Type *));
}

TypeList type_list_copy(Universe *universe, TypeList list) {
    return (TypeList){(Type **)universe_copy(universe, (const void *)list.items, list.count * sizeof(Type *)),
                      list.count};
}

Type *type_publishable(Type model) {
    struct {
        Type type;
        TypeState state;
    } *both = universe_allocate(model.universe, sizeof *both);
    both->type = model;
    both->type.state = &both->state;
    if (model.module && !model.definition)
        both->type.definition = &both->type;
    return &both->type;
}

// Records that `part` is an argument or the element of the type.
static void add_part(Type *model, const Type *part) {
    model->is_open |= part->is_open;
    if (part->depth >= model->depth)
        model->depth = part->depth + 1;
    uint32_t limit = model->universe->setup.max_type_depth ? model->universe->setup.max_type_depth : MAX_TYPE_DEPTH;
    if (model->depth > limit)
        failure_raise(FAILURE_TOO_DEEP, "%s nests types more than %u deep",
                      model->name ? model->name : "an array or pointer", limit);
}

Type *type_instantiate(Type *definition, TypeList arguments) {
    if (!definition->definition || arguments.count != definition->parameter_count)
        type_fail(FAILURE_TYPE_LOAD, definition, NULL, "is given the wrong number of type arguments");
    definition = definition->definition;
    if (!arguments.count)
        return definition;
    Universe *universe = definition->universe;
    Key key = key_of_list(arguments, definition);
    Type *type = universe_recall(universe, MEMO_TYPES, key);
    if (type)
        return type;
    Type model = *definition;
    model.is_open = false;
    for (uint32_t i = 0; i < arguments.count; i++)
        add_part(&model, arguments.items[i]);
    model.arguments = type_list_copy(universe, arguments);
    return universe_remember(universe, MEMO_TYPES, key, type_publishable(model));
}

// The kind and rank are all that tell such types apart, besides their subject.
static Type *intern_unnamed(Type model, const void *subject) {
    Key key = key_of(subject, (uint64_t)model.rank << 8 | model.kind);
    Type *type = universe_recall(model.universe, MEMO_TYPES, key);
    return type ? type : universe_remember(model.universe, MEMO_TYPES, key, type_publishable(model));
}

static Type *type_of_element(TypeKind kind, Type *element, uint32_t rank) {
    Type model = {.universe = element->universe, .kind = kind, .element = element, .rank = rank};
    if (type_is_array(&model) && (element->kind == TYPE_BYREF || element->kind == TYPE_VOID))
        type_fail(FAILURE_TYPE_LOAD, element, NULL, "cannot be the element of an array");
    add_part(&model, element);
    return intern_unnamed(model, element);
}

static Type *cached_type_of_element(Type *_Atomic *place, TypeKind kind, Type *element, uint32_t rank) {
    if (!*place)
        *place = type_of_element(kind, element, rank);
    return *place;
}

Type *type_array(Type *element) {
    return cached_type_of_element(&element->state->array, TYPE_ARRAY, element, 1);
}

Type *type_byref(Type *element) {
    return cached_type_of_element(&element->state->byref, TYPE_BYREF, element, 0);
}

Type *type_pointer(Type *element) {
    return cached_type_of_element(&element->state->pointer, TYPE_POINTER, element, 0);
}

Type *type_rectangular_array(Type *element, uint32_t rank) {
    if (rank < 1 || rank > MAX_RANK)
        type_fail(FAILURE_TYPE_LOAD, element, NULL, "an array of it must have 1 to 32 dimensions");
    return type_of_element(TYPE_RECTANGULAR_ARRAY, element, rank);
}

Type *type_parameter(Universe *universe, TypeKind kind, uint32_t index) {
    return intern_unnamed((Type){.universe = universe, .kind = kind, .is_open = true, .rank = index}, NULL);
}

Type *type_function_pointer(const Signature *signature) {
    Type model = {.universe = signature->result->universe, .kind = TYPE_FUNCTION_POINTER, .signature = signature};
    add_part(&model, signature->result);
    for (uint32_t i = 0; i < signature->params.count; i++)
        add_part(&model, signature->params.items[i]);
    return intern_unnamed(model, signature);
}

const Signature *signature_intern(Universe *universe, Signature signature) {
    Key key = key_of_list(signature.params, signature.result);
    key.second += signature.has_this | signature.is_unmanaged << 1 | signature.is_vararg << 2 |
                  signature.suppresses_transition << 3;
    const Signature *interned = universe_recall(universe, MEMO_SIGNATURES, key);
    if (interned)
        return interned;
    signature.params = type_list_copy(universe, signature.params);
    return universe_remember(universe, MEMO_SIGNATURES, key, universe_copy(universe, &signature, sizeof signature));
}

// ---- Substitution. Parameters for which the context has no list at all stay as they are.

static bool is_empty(GenericContext context) {
    return !context.type_arguments.count && !context.method_arguments.count;
}

TypeList type_list_substitute(TypeList list, GenericContext context, ListBuffer *buffer) {
    if (!list.count)
        return list;
    Type **items = type_list_room(list.items[0]->universe, buffer, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        items[i] = type_substitute(list.items[i], context);
    return (TypeList){items, list.count};
}

const Signature *signature_substitute(const Signature *signature, GenericContext context) {
    if (is_empty(context))
        return signature;
    ListBuffer buffer;
    Signature result = *signature;
    result.result = type_substitute(signature->result, context);
    result.params = type_list_substitute(signature->params, context, &buffer);
    return signature_intern(result.result->universe, result);
}

static Type *argument_for(Type *parameter, TypeList arguments) {
    if (!arguments.count)
        return parameter;
    if (parameter->rank >= arguments.count)
        type_fail(FAILURE_TYPE_LOAD, parameter, NULL, "there is no such generic parameter");
    return arguments.items[parameter->rank];
}

Type *type_substitute(Type *type, GenericContext context) {
    if (!type->is_open || type->definition == type || is_empty(context))
        return type;
    ListBuffer buffer;
    switch (type->kind) {
    case TYPE_PARAMETER: return argument_for(type, context.type_arguments);
    case TYPE_METHOD_PARAMETER: return argument_for(type, context.method_arguments);
    case TYPE_ARRAY: return type_array(type_substitute(type->element, context));
    case TYPE_RECTANGULAR_ARRAY: return type_rectangular_array(type_substitute(type->element, context), type->rank);
    case TYPE_BYREF: return type_byref(type_substitute(type->element, context));
    case TYPE_POINTER: return type_pointer(type_substitute(type->element, context));
    case TYPE_FUNCTION_POINTER: return type_function_pointer(signature_substitute(type->signature, context));
    default: return type_instantiate(type->definition, type_list_substitute(type->arguments, context, &buffer));
    }
}

// ---- Simple questions

bool type_is(const Type *type, KnownType known) {
    return type->definition == type->universe->known[known];
}

bool type_is_named(const Type *type, const char *namespace_name, const char *name) {
    return type->module && same_text(type->name, name) && same_text(type->namespace_name, namespace_name);
}

bool type_has_attribute(Type *type, const char *full_name) {
    return type->module && module_find_attribute(type->module, type_token(type), full_name, NULL);
}

bool type_is_delegate(Type *type) {
    if (type->kind != TYPE_CLASS)
        return false;
    Type *base = type_base(type->definition);
    return base && type_is(base, KNOWN_MULTICAST_DELEGATE);
}

bool type_is_byref_like(Type *type) {
    if (type->kind != TYPE_STRUCT)
        return false;
    TypeState *state = type->definition->state;
    if (state->byref_like == LAZY_UNSET)
        state->byref_like = lazy_bool(type_has_attribute(type, "System.Runtime.CompilerServices.IsByRefLikeAttribute"));
    return state->byref_like == LAZY_TRUE;
}

bool type_is_variant(Type *type) {
    return type->definition && type->definition->state->is_variant;
}

bool type_is_exact(Type *type) {
    // A T[] also passes for a rectangular array of one dimension.
    if (type_is_array(type))
        return (type->kind == TYPE_ARRAY || type->rank > 1) && type->element->kind >= TYPE_STRUCT &&
               type_is_exact(type->element);
    if (type->kind == TYPE_CLASS)
        return type->attributes & TYPE_SEALED && !type_is_variant(type);
    return type_is_value(type);
}

Type *type_enclosing(Type *type) {
    return type->definition ? type->definition->state->enclosing : NULL;
}
