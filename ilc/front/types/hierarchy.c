// Base classes, interfaces and casts.
#include "ilc/front/types/internal.h"

enum { COVARIANT = 1, CONTRAVARIANT = 2 };

// ---- Base classes

static Type *declared_base(Type *definition) {
    uint32_t token = metadata_token(definition->module->metadata, COL_TYPE_DEF_EXTENDS, definition->row);
    if (!token || definition->kind == TYPE_INTERFACE)
        return NULL;
    Type *base = module_type(definition->module, token, (GenericContext){0});
    if (base->kind != TYPE_CLASS || base->attributes & TYPE_SEALED || base->arguments.count != base->parameter_count)
        type_fail(FAILURE_TYPE_LOAD, definition, NULL, "its base type cannot be derived from");
    return base;
}

// Loads the bases of a definition, and gives the length of the chain.
static uint32_t load_ancestry(Type *definition, uint32_t nesting) {
    TypeState *state = definition->state;
    if (state->ancestry)
        return state->ancestry;
    Type *base = declared_base(definition);
    uint32_t length = 1;
    if (base)
        length += nesting < MAX_ANCESTRY ? load_ancestry(base->definition, nesting + 1) : MAX_ANCESTRY;
    if (length > MAX_ANCESTRY)
        type_fail(FAILURE_BAD_FILE, definition, NULL, "derives from itself, or from more than 1024 classes");
    state->base = base;
    state->ancestry = length;
    return length;
}

Type *type_base(Type *type) {
    Type *base = type->state->base;
    if (base)
        return base;
    if (!type->definition)
        return type_is_array(type) ? type->universe->known[KNOWN_ARRAY] : NULL;
    load_ancestry(type->definition, 0);
    base = type->definition->state->base;
    if (base)
        type->state->base = base = type_substitute(base, type_context(type));
    return base;
}

Type *type_ancestor(Type *type, const Type *definition) {
    while (type && type->definition != definition)
        type = type_base(type);
    return type;
}

bool type_derives_from(Type *type, Type *base) {
    while (type && type != base)
        type = type_base(type);
    return type != NULL;
}

// ---- Interfaces, in the JIT's order: the base's, then each that the type lists followed by those it inherits.

typedef struct {
    TypeList all, declared;
    uint32_t height; // the longest chain of interfaces that it inherits
} Interfaces;

static const Interfaces *load_interfaces(Type *type, uint32_t nesting);

bool type_list_contains(TypeList list, const Type *type) {
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i] == type)
            return true;
    return false;
}

typedef struct {
    VEC(Type *) types;
    Map seen;
} TypeSet;

static void add_all(TypeSet *set, TypeList list) {
    for (uint32_t i = 0; i < list.count; i++)
        if (!map_at(&set->seen, key_of(list.items[i], 0))->number++)
            vec_push(&set->types, list.items[i]);
}

// The types of both lists, each once.
static TypeList merged(Universe *universe, TypeList first, TypeList second) {
    if (!second.count)
        return first;
    TypeSet set = {0};
    add_all(&set, first);
    add_all(&set, second);
    TypeList list = type_list_copy(universe, (TypeList){set.types.items, set.types.count});
    vec_free(&set.types);
    map_free(&set.seen);
    return list;
}

static Type *listed_interface(Type *definition, uint32_t row) {
    uint32_t token = metadata_token(definition->module->metadata, COL_INTERFACE_IMPL_INTERFACE, row);
    Type *interface = module_type(definition->module, token, (GenericContext){0});
    if (interface->kind != TYPE_INTERFACE)
        type_fail(FAILURE_TYPE_LOAD, definition, NULL, "implements a type that is not an interface");
    return interface;
}

static Interfaces definition_interfaces(Type *definition, uint32_t nesting) {
    Universe *universe = definition->universe;
    Interfaces result = {0};
    Type *base = type_base(definition);
    TypeList inherited = base ? type_interfaces(base) : (TypeList){0};
    Rows rows = metadata_search(definition->module->metadata, COL_INTERFACE_IMPL_CLASS, type_token(definition));
    // All that can fail comes first, while there is nothing to free.
    for (uint32_t row = rows.first; row < rows.end; row++) {
        Type *interface = listed_interface(definition, row);
        uint32_t height = nesting < MAX_ANCESTRY ? load_interfaces(interface, nesting + 1)->height : MAX_ANCESTRY;
        if (height >= MAX_ANCESTRY)
            type_fail(FAILURE_BAD_FILE, definition, NULL, "has interfaces that inherit themselves, or over 1024 deep");
        if (height >= result.height)
            result.height = height + 1;
    }
    TypeSet set = {0};
    for (uint32_t row = rows.first; row < rows.end; row++) {
        Type *interface = listed_interface(definition, row);
        add_all(&set, (TypeList){&interface, 1});
        add_all(&set, type_interfaces(interface));
    }
    result.declared = type_list_copy(universe, (TypeList){set.types.items, set.types.count});
    vec_free(&set.types);
    map_free(&set.seen);
    result.all = inherited.count ? merged(universe, inherited, result.declared) : result.declared;
    if (result.all.count > MAX_INTERFACES)
        type_fail(FAILURE_BAD_FILE, definition, NULL, "has more than 65535 interfaces");
    return result;
}

static bool has_generic_interfaces(const Type *type) {
    return type->kind == TYPE_ARRAY && type->element->kind != TYPE_POINTER &&
           type->element->kind != TYPE_FUNCTION_POINTER;
}

static Interfaces find_interfaces(Type *type, uint32_t nesting) {
    Type *const *known_types = type->universe->known;
    if (type->definition == type)
        return definition_interfaces(type, nesting);
    if (has_generic_interfaces(type))
        return *load_interfaces(type_instantiate(known_types[KNOWN_GENERIC_ARRAY], (TypeList){&type->element, 1}), 0);
    if (!type->definition)
        return type_is_array(type) ? *load_interfaces(known_types[KNOWN_ARRAY], 0) : (Interfaces){0};
    const Interfaces *open = load_interfaces(type->definition, nesting);
    ListBuffer buffer;
    TypeList substituted = type_list_substitute(open->all, type_context(type), &buffer);
    return (Interfaces){.all = merged(type->universe, (TypeList){0}, substituted), .height = open->height};
}

static const Interfaces *load_interfaces(Type *type, uint32_t nesting) {
    if (type->state->interfaces)
        return type->state->interfaces;
    Interfaces interfaces = find_interfaces(type, nesting);
    return publish_once(&type->state->interfaces, universe_copy(type->universe, &interfaces, sizeof interfaces));
}

TypeList type_interfaces(Type *type) {
    return load_interfaces(type, 0)->all;
}

TypeList type_declared_interfaces(Type *definition) {
    return load_interfaces(definition, 0)->declared;
}

// ---- Casts

// The variant casts being decided. One that depends on itself, as with `class C : IIn<IIn<C>>`, does not hold.
typedef struct Pending {
    const struct Pending *outer;
    Type *from, *to;
    uint32_t depth;
} Pending;

static bool is_assignable(Type *from, Type *to, const Pending *pending);

static bool is_reference_assignable(Type *from, Type *to, const Pending *pending) {
    return from == to || (type_is_reference(from) && is_assignable(from, to, pending));
}

static bool are_arguments_compatible(const Pending *cast) {
    for (uint32_t i = 0; i < cast->to->arguments.count; i++) {
        Type *from = cast->from->arguments.items[i];
        Type *to = cast->to->arguments.items[i];
        uint16_t attributes = type_parameter_attributes(cast->to->definition, i);
        if (from != to && !(attributes & COVARIANT && is_reference_assignable(from, to, cast)) &&
            !(attributes & CONTRAVARIANT && is_reference_assignable(to, from, cast)))
            return false;
    }
    return true;
}

// Whether the types are the same, or instantiations of one definition that variance connects.
static bool converts_by_variance(Type *from, Type *to, const Pending *pending) {
    if (from == to)
        return true;
    if (from->definition != to->definition || !from->arguments.count || !to->arguments.count || !type_is_variant(to))
        return false;
    // The memo holds the target for a cast that holds, and the source for one that does not.
    Key key = key_of_pair(from, to);
    Type *remembered = universe_recall(to->universe, MEMO_VARIANCE, key);
    if (remembered)
        return remembered == to;
    for (const Pending *outer = pending; outer; outer = outer->outer)
        if (outer->from == from && outer->to == to)
            return false;
    Pending cast = {pending, from, to, pending ? pending->depth + 1 : 0};
    if (cast.depth > MAX_ANCESTRY)
        type_fail(FAILURE_TOO_DEEP, to, NULL, "a cast to it depends on more than 1024 others");
    bool holds = are_arguments_compatible(&cast);
    // Within another cast, a "no" may only mean that the outer one is still being decided, so it is not remembered.
    if (holds || !pending)
        universe_remember(to->universe, MEMO_VARIANCE, key, holds ? to : from);
    return holds;
}

static TypeKind without_sign(TypeKind kind) {
    return kind >= TYPE_I8 && kind <= TYPE_NUINT ? (TypeKind)(kind & ~1U) : kind;
}

static bool are_elements_compatible(Type *from, Type *to, const Pending *pending) {
    if (from->kind < TYPE_STRUCT)
        return without_sign(from->kind) == without_sign(to->kind);
    return is_reference_assignable(from, to, pending);
}

static bool implements(Type *from, Type *to, const Pending *pending) {
    if (converts_by_variance(from, to, pending))
        return true;
    TypeList interfaces = type_interfaces(from);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        Type *interface = interfaces.items[i];
        if (interface->definition != to->definition)
            continue;
        if (from->kind == TYPE_ARRAY && to->arguments.count)
            return are_elements_compatible(from->element, to->arguments.items[0], pending);
        if (converts_by_variance(interface, to, pending))
            return true;
    }
    return false;
}

static bool is_assignable(Type *from, Type *to, const Pending *pending) {
    if (from == to)
        return true;
    if (to->kind == TYPE_INTERFACE)
        return implements(from, to, pending);
    if (type_is_array(to))
        return (from->kind == to->kind || from->kind == TYPE_ARRAY) && from->rank == to->rank &&
               are_elements_compatible(from->element, to->element, pending);
    if (to->kind != TYPE_CLASS)
        return false;
    if (type_is(to, KNOWN_OBJECT))
        return type_is_value(from) || type_is_reference(from);
    Type *ancestor = type_ancestor(from, to->definition);
    return ancestor && converts_by_variance(ancestor, to, pending);
}

bool type_is_assignable(Type *from, Type *to) {
    return is_assignable(from, to, NULL);
}

bool type_casts_dynamically(Type *type) {
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (interfaces.items[i]->module == universe_corelib(type->universe) &&
            type_is_named(interfaces.items[i], "System.Runtime.InteropServices", "IDynamicInterfaceCastable"))
            return true;
    return false;
}
