// In an open world the engine may allocate any type. Compiled code compares the address of a named type's MethodTable,
// so the engine cannot make another: the image's must already have the room and the size for objects. A type that is
// only named is therefore planned like a constructed one, but none of its methods is marked.
#include "ilc/analysis/mark/internal.h"
#include "ilc/front/types/object_sizes.h"

typedef struct {
    Type *type;
    bool can_have_objects;
    Method *finalizer;
} Candidate;

// Loads all that a MethodTable for objects needs. That fails for a type of which the JIT could make none either.
static void examine(void *context) {
    Candidate *candidate = context;
    Type *type = candidate->type;
    if (type->is_open || type->kind == TYPE_VOID || type->kind == TYPE_INTERFACE || type->kind > TYPE_ARRAY ||
        type->attributes & TYPE_ABSTRACT || type_is(type, KNOWN_NULLABLE) ||
        (type->kind == TYPE_STRUCT && type_is_byref_like(type)))
        return;
    type_load_closure(type);
    type_base_size(type);
    candidate->finalizer = type->kind == TYPE_CLASS ? type_finalizer(type) : NULL;
    candidate->can_have_objects = true;
}

static void make_dormant(World *world, Type *type, Method *finalizer) {
    DepNode node = node_for(world, symbol_for_type(SYMBOL_CONSTRUCTED, type));
    facts_of(world, node)->is_dormant = true;
    facts_of(world, node)->rank = world->constructed.count;
    vec_push(&world->constructed, type);
    overrides_add_type(world, type);
    if (!finalizer)
        return;
    Symbol *code = symbol_for_method(SYMBOL_CODE, finalizer);
    node = node_for(world, code);
    facts_of(world, node)->is_deferred |= !world_has(world, code);
    require_visibly(world, symbol_for_type(SYMBOL_TYPE, type), NULL, code, "finalizer");
}

void add_dormant_types(World *world) {
    vec_each (symbol, &world->symbols) {
        if ((*symbol)->kind != SYMBOL_TYPE || world_has(world, symbol_for_type(SYMBOL_CONSTRUCTED, (*symbol)->type)))
            continue;
        Candidate candidate = {.type = (*symbol)->type};
        if (failure_try(examine, &candidate, NULL) && candidate.can_have_objects)
            make_dormant(world, candidate.type, candidate.finalizer);
    }
}

bool world_is_dormant(const World *world, const Type *type) {
    return world->is_open &&
           facts_of(world, world_node(world, symbol_for_type(SYMBOL_CONSTRUCTED, (Type *)type)))->is_dormant;
}
