// Runs the graph to its fixed point, and answers questions about the result.
#include "ilc/analysis/mark/internal.h"

enum { PHASE_AT_ONCE, PHASE_IMPORT };

static uint32_t depth_of(const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_CODE:
    case SYMBOL_VIRTUAL_USE: return method_depth(symbol->method);
    case SYMBOL_TYPE:
    case SYMBOL_INIT_STATE:
    case SYMBOL_CONSTRUCTED: return symbol->type->depth;
    default: return 0;
    }
}

DepNode node_for(World *world, Symbol *symbol) {
    static uint32_t last_serial; // worlds are built one at a time
    if (!symbol->serial)
        symbol->serial = ++last_serial;
    while (world->state->nodes.count <= symbol->serial)
        vec_push(&world->state->nodes, 0);
    DepNode *node = &world->state->nodes.items[symbol->serial];
    if (!*node) {
        *node = dep_add_node(world->graph, symbol, symbol->kind == SYMBOL_CODE ? PHASE_IMPORT : PHASE_AT_ONCE);
        vec_push(&world->state->facts, (NodeFacts){.depth = depth_of(symbol)});
    }
    return *node;
}

void add_edge(World *world, DepEdge edge) {
    NodeFacts *target = facts_of(world, edge.target);
    if (!edge.condition && edge.source) {
        if (target->last_source == edge.source)
            return;
        target->last_source = edge.source;
    }
    bool is_new = !dep_is_marked(world->graph, edge.target);
    dep_add_edge(world->graph, edge);
    if (is_new && dep_is_marked(world->graph, edge.target))
        target->cause =
            facts_of(world, edge.condition)->depth > facts_of(world, edge.source)->depth ? edge.condition : edge.source;
}

void require_visibly(World *world, Symbol *source, Symbol *condition, Symbol *target, const char *reason) {
    DepEdge edge = {.reason = reason};
    edge.source = source || condition ? node_for(world, source ? source : condition) : 0;
    edge.condition = source && condition ? node_for(world, condition) : 0;
    edge.target = node_for(world, target);
    add_edge(world, edge);
}

void world_require(World *world, Symbol *source, Symbol *condition, Symbol *target, const char *reason) {
    require_visibly(world, source, condition, target, reason);
    facts_of(world, world_node(world, target))->is_opaque = true;
}

void world_require_at(World *world, Method *source, const IrPosition *position, Symbol *target, const char *reason) {
    DepEdge edge = {.detail = position ? position->il_offset + 1 : 0, .reason = reason};
    edge.source = node_for(world, symbol_for_method(SYMBOL_CODE, source));
    edge.target = node_for(world, target);
    add_edge(world, edge);
}

void world_require_for(World *world, Symbol *source, Symbol *target, Origin origin) {
    uint32_t before = 0, after = 0;
    dep_edges(world->graph, &before);
    world_require(world, source, NULL, target, origin.reason);
    dep_edges(world->graph, &after);
    if (!world->state->setup.is_final)
        vec_push(&world->excuses, (Excuse){origin, world_node(world, target), after > before ? after : 0});
}

static void expand(void *context, DepNode node) {
    World *world = context;
    Symbol *symbol = dep_subject(world->graph, node);
    const WorldExtension *extension = &world->state->setup.extension;
    if (world->is_abandoned)
        return;
    vec_push(&world->symbols, symbol);
    add_edges_of(world, node);
    if (extension->marked)
        extension->marked(extension->context, world, symbol, facts_of(world, node)->body);
}

static bool extension_adds_more(World *world) {
    const WorldExtension *extension = &world->state->setup.extension;
    uint32_t before = 0, after = 0;
    dep_edges(world->graph, &before);
    if (extension->settled)
        extension->settled(extension->context, world);
    dep_edges(world->graph, &after);
    return after > before;
}

World *world_build(WorldSetup setup) {
    World *world = allocate(1, sizeof *world);
    world->universe = setup.universe;
    world->preinit = setup.preinit;
    world->is_open = setup.is_open;
    world->has_dynamic_casts = setup.is_open;
    world->graph = dep_new();
    world->state = allocate(1, sizeof *world->state);
    world->state->setup = setup;
    vec_push(&world->state->facts, (NodeFacts){0});
    overrides_start(world);
    add_roots(world);
    DepClient client = {world, expand, prepare_bodies};
    do
        dep_mark(world->graph, &client);
    while (extension_adds_more(world));
    if (world->is_open && setup.is_final) {
        add_dormant_types(world);
        dep_mark(world->graph, &client); // only stubs are left to mark
    }
    return world;
}

void world_drop_bodies(World *world, const World *kept) {
    for (DepNode node = 1; node < world->state->facts.count; node++) {
        NodeFacts *facts = facts_of(world, node);
        if (!facts->body || (kept && facts_of(kept, world_node(kept, dep_subject(world->graph, node)))->body))
            continue;
        if (!world->state->setup.body)
            ir_free_function((IrFunction *)facts->body);
        facts->body = NULL;
    }
}

DepNode world_node(const World *world, const Symbol *symbol) {
    return symbol && symbol->serial < world->state->nodes.count ? world->state->nodes.items[symbol->serial] : 0;
}

bool world_has(const World *world, const Symbol *symbol) {
    return dep_is_marked(world->graph, world_node(world, symbol));
}

Symbol *world_cause(const World *world, const Symbol *symbol) {
    DepNode cause = facts_of(world, world_node(world, symbol))->cause;
    return cause ? dep_subject(world->graph, cause) : NULL;
}

bool world_is_opaque(const World *world, const Symbol *symbol) {
    return facts_of(world, world_node(world, symbol))->is_opaque;
}

const Frozen *world_static(const World *world, Field *field) {
    return preinit_static(world->preinit, field);
}

bool world_folded(const World *world, Method *method) {
    return map_get(&world->state->folded, key_of(method, 0)).number;
}

bool world_is_deferred(const World *world, Method *method) {
    return facts_of(world, world_node(world, symbol_for_method(SYMBOL_CODE, method)))->is_deferred;
}

const IrFunction *world_body(const World *world, Method *method) {
    return facts_of(world, world_node(world, symbol_for_method(SYMBOL_CODE, method)))->body;
}
