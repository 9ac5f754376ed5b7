// What the parts of the analysis share while a world is built.
#ifndef ILC_ANALYSIS_MARK_INTERNAL_H
#define ILC_ANALYSIS_MARK_INTERNAL_H

#include "ilc/analysis/mark/world.h"

typedef struct {
    const IrFunction *body;
    Failure *failure;    // why the body only throws, until it is reported
    DepNode cause;       // what first needed it
    DepNode last_source; // of an edge to it, so that a method that mentions it twice adds one
    uint32_t depth;      // of its generic nesting
    bool is_opaque, is_deferred, is_dormant;
    uint32_t rank; // of a constructed type, in `constructed`
} NodeFacts;

typedef struct WorldState {
    WorldSetup setup;
    Arena arena;
    VEC(DepNode) nodes;   // by the symbol's serial; a hash table of this size would miss the processor's caches
    VEC(NodeFacts) facts; // by node
    Map tested, folded;   // sets of types, and of methods
    Map recurrences;      // by definition: how many instantiations it has that grew from itself
    struct Overrides *overrides;
    Symbol *boxer;      // boxes a value whose type is known only at run time
    Symbol *marshaller; // finds the marshalling code of such a type
} WorldState;

static inline NodeFacts *facts_of(const World *world, DepNode node) {
    return &world->state->facts.items[node];
}

// world.c
DepNode node_for(World *world, Symbol *symbol);
void add_edge(World *world, DepEdge edge);
// As world_require, but the target does not become opaque, since the inference has a rule of its own for this need.
void require_visibly(World *world, Symbol *source, Symbol *condition, Symbol *target, const char *reason);
// bodies.c
void prepare_bodies(void *context, const DepNode *nodes, uint32_t count);
// dormant.c
void add_dormant_types(World *world);
// edges.c
void add_roots(World *world);
void add_edges_of(World *world, DepNode node);
// overrides.c
void overrides_start(World *world);
void overrides_add_type(World *world, Type *type);
void overrides_add_selector(World *world, Method *selector);

#endif
