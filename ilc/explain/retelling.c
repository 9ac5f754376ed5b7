#include "ilc/explain/retelling.h"

#include "ilc/explain/subjects.h"

// The virtual methods that lead to one target form a list.
typedef struct Selector {
    Symbol *use;
    struct Selector *next;
} Selector;

typedef struct {
    const World *inferred, *marked;
    DepGraph *graph;
    Arena arena;
    Map mentions;  // the marked world's DepEdge, by the symbols of its source and target
    Map selectors; // Selector, by target
    Map calls;     // by use and target: the added node, or UNUSED
} Retelling;

static const uint64_t UNUSED = UINT64_MAX;

static Symbol *symbol_at(const World *world, DepNode node) {
    return node ? dep_subject(world->graph, node) : NULL;
}

static bool is_override(const World *world, const DepEdge *edge) {
    return edge->condition && symbol_at(world, edge->condition)->kind == SYMBOL_VIRTUAL_USE;
}

static void index_marked_edge(Retelling *retelling, const DepEdge *edge) {
    const World *marked = retelling->marked;
    Symbol *target = symbol_at(marked, edge->target), *use = symbol_at(marked, edge->condition);
    if (!use && subject_method(target))
        map_at(&retelling->mentions, key_of_pair(symbol_at(marked, edge->source), target))->pointer = (void *)edge;
    if (!is_override(marked, edge) || map_get(&retelling->calls, key_of_pair(use, target)).number)
        return;
    map_at(&retelling->calls, key_of_pair(use, target))->number = UNUSED;
    MapValue *first = map_at(&retelling->selectors, key_of(target, 0));
    first->pointer = arena_copy(&retelling->arena, &(Selector){use, first->pointer}, sizeof(Selector));
}

// Replaces a direct call that inference made with the virtual call that it came from. False if the edge is no such
// call.
static bool add_virtual_call(Retelling *retelling, const DepEdge *edge) {
    Symbol *caller = symbol_at(retelling->inferred, edge->source),
           *target = symbol_at(retelling->inferred, edge->target);
    if (edge->condition || map_get(&retelling->mentions, key_of_pair(caller, target)).pointer)
        return false;
    for (Selector *selector = map_get(&retelling->selectors, key_of(target, 0)).pointer; selector;
         selector = selector->next) {
        const DepEdge *call = map_get(&retelling->mentions, key_of_pair(caller, selector->use)).pointer;
        if (!call)
            continue;
        MapValue *node = map_at(&retelling->calls, key_of_pair(selector->use, target));
        if (node->number == UNUSED)
            node->number = dep_add_node(retelling->graph, selector->use, 0);
        dep_add_edge(retelling->graph, (DepEdge){edge->source, 0, (DepNode)node->number, edge->detail, call->reason});
        return true;
    }
    return false;
}

static void add_override(Retelling *retelling, const DepEdge *edge) {
    const World *marked = retelling->marked, *inferred = retelling->inferred;
    Symbol *type = symbol_at(marked, edge->source), *target = symbol_at(marked, edge->target);
    uint64_t call = map_get(&retelling->calls, key_of_pair(symbol_at(marked, edge->condition), target)).number;
    if (call != UNUSED && world_has(inferred, type))
        dep_add_edge(retelling->graph, (DepEdge){world_node(inferred, type), (DepNode)call,
                                                 world_node(inferred, target), 0, edge->reason});
}

static void expand_nothing(void *context, DepNode node) {
    (void)context, (void)node;
}

DepGraph *retell_graph(const World *inferred, const World *marked) {
    Retelling retelling = {inferred, marked, .graph = dep_new()};
    uint32_t count, marked_count;
    const DepEdge *edges = dep_edges(inferred->graph, &count), *marked_edges = dep_edges(marked->graph, &marked_count);
    for (DepNode node = 1; node <= dep_node_count(inferred->graph); node++)
        dep_add_node(retelling.graph, symbol_at(inferred, node), 0);
    for (uint32_t i = 0; i < marked_count; i++)
        index_marked_edge(&retelling, &marked_edges[i]);
    for (uint32_t i = 0; i < count; i++)
        if (dep_edge_fired(inferred->graph, &edges[i]) && !add_virtual_call(&retelling, &edges[i]))
            dep_add_edge(retelling.graph, edges[i]);
    for (uint32_t i = 0; i < marked_count; i++)
        if (is_override(marked, &marked_edges[i]))
            add_override(&retelling, &marked_edges[i]);
    // A call stays direct if none of its receivers' types is constructed, as when the object was never needed.
    for (uint32_t i = 0; i <= count; i++) {
        dep_mark(retelling.graph, &(DepClient){.expand = expand_nothing});
        if (i < count && dep_edge_fired(inferred->graph, &edges[i]) && !dep_is_marked(retelling.graph, edges[i].target))
            dep_add_edge(retelling.graph, edges[i]);
    }
    map_free(&retelling.mentions);
    map_free(&retelling.selectors);
    map_free(&retelling.calls);
    arena_free(&retelling.arena);
    return retelling.graph;
}
