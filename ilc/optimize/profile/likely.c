#include "ilc/optimize/profile/likely.h"

#include "ilc/optimize/profile/built_in.h"

typedef enum {
    NOT_ASKED,
    OTHER,       // no method of the framework's, or a cheap one
    MADE,        // by the compiler, such as the stub that unboxes for an override
    HAS_RUN,     // in training
    HAS_NOT_RUN, // though other methods of its type have
    UNTRAINED
} Standing;

typedef struct {
    const World *world;
    bool (*is_cheap)(const void *context, Method *method);
    const void *context;
    uint8_t *standings; // by node
    Map by_definition;  // the same
    bool *is_entry;     // the program or a package calls it
    bool *is_likely;
    VEC(DepNode) stack;
} Search;

static Standing judge(const Search *search, Method *method) {
    if (built_in_has_run(method))
        return HAS_RUN;
    if (!method->owner->module->is_framework || search->is_cheap(search->context, method))
        return OTHER;
    return built_in_has_used(method->owner) ? HAS_NOT_RUN : UNTRAINED;
}

static Standing standing_of(Search *search, DepNode node) {
    const Symbol *symbol = dep_subject(search->world->graph, node);
    if (symbol->kind != SYMBOL_CODE)
        return OTHER;
    if (symbol->method->kind != METHOD_DECLARED)
        return MADE;
    if (!search->standings[node]) {
        MapValue *known = map_at(&search->by_definition, key_of(symbol->method->definition, 0));
        known->number = known->number ? known->number : judge(search, symbol->method);
        search->standings[node] = (uint8_t)known->number;
    }
    return search->standings[node];
}

// Had training made an object of the class, it would have run a constructor.
static bool was_never_made(Search *search, DepNode node) {
    const Symbol *symbol = dep_subject(search->world->graph, node);
    if (symbol->kind != SYMBOL_CONSTRUCTED)
        return false;
    Type *type = symbol->type;
    if (!search->standings[node]) {
        bool has_constructor = type->kind == TYPE_CLASS && !type_is_delegate(type) && type->module->is_framework;
        search->standings[node] = has_constructor && !built_in_has_used(type) ? UNTRAINED : OTHER;
    }
    return search->standings[node] == UNTRAINED;
}

static bool is_cold(Search *search, const DepEdge *edge) {
    Standing source = standing_of(search, edge->source), target = standing_of(search, edge->target);
    if (source == HAS_RUN && !search->is_entry[edge->source])
        return target == HAS_NOT_RUN || target == UNTRAINED || was_never_made(search, edge->target);
    return target == HAS_NOT_RUN && (edge->condition || source == MADE);
}

static void follow(Search *search, const DepEdge *edge) {
    const bool *is_likely = search->is_likely;
    if (is_likely[edge->target] || !is_likely[edge->source] || !is_likely[edge->condition] ||
        (edge->source && is_cold(search, edge)))
        return;
    search->is_likely[edge->target] = true;
    vec_push(&search->stack, edge->target);
}

static bool *find_entries(const World *world, const DepEdge *edges, uint32_t count) {
    bool *is_entry = allocate(dep_node_count(world->graph) + 1, sizeof(bool));
    for (const DepEdge *edge = edges; edge < edges + count; edge++) {
        const Symbol *source = edge->source ? dep_subject(world->graph, edge->source) : NULL;
        const Module *module = source && source->kind == SYMBOL_CODE ? source->method->owner->module : NULL;
        is_entry[edge->target] |= module && !module->is_framework;
    }
    return is_entry;
}

bool *find_likely_nodes(const World *world, bool (*is_cheap)(const void *context, Method *method),
                        const void *context) {
    uint32_t node_count = dep_node_count(world->graph) + 1, edge_count = 0;
    const DepEdge *edges = dep_edges(world->graph, &edge_count);
    // Each edge is in two lists, that of its source and that of its condition. Entries count from two.
    uint32_t *first = allocate(node_count, sizeof *first), *next = allocate(2 * ((size_t)edge_count + 1), sizeof *next);
    for (uint32_t entry = 2; entry / 2 <= edge_count; entry++) {
        const DepEdge *edge = &edges[entry / 2 - 1];
        DepNode end = entry % 2 ? edge->condition : edge->source;
        next[entry] = first[end];
        first[end] = entry;
    }

    Search search = {world, is_cheap, context, allocate(node_count, 1),
                     .is_likely = allocate(node_count, sizeof(bool))};
    search.is_entry = find_entries(world, edges, edge_count);
    search.is_likely[0] = true; // which stands for a root's source, and for no condition
    vec_push(&search.stack, 0);
    while (search.stack.count)
        for (uint32_t entry = first[vec_pop(&search.stack)]; entry; entry = next[entry])
            follow(&search, &edges[entry / 2 - 1]);
    free(first);
    free(next);
    free(search.standings);
    free(search.is_entry);
    map_free(&search.by_definition);
    vec_free(&search.stack);
    return search.is_likely;
}
