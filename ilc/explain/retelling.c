#include "ilc/explain/retelling.h"

#include "ilc/explain/subjects.h"

// The reason of an edge that an origin is to replace.
static const char EXCUSED[] = "";

static Edges fired_edges(const World *world) {
    uint32_t count, fired = 0;
    const DepEdge *all = dep_edges(world->graph, &count);
    Edges edges = {0};
    vec_reserve(&edges, count + world->repeats.count);
    memcpy(edges.items, all, count * sizeof *all);
    vec_each (excuse, &world->excuses)
        if (excuse->edge)
            edges.items[excuse->edge - 1].reason = EXCUSED;
    for (uint32_t i = 0; i < count; i++)
        if (dep_edge_fired(world->graph, &edges.items[i]))
            edges.items[fired++] = edges.items[i];
    edges.count = fired;
    vec_each (edge, &world->repeats)
        vec_push(&edges, *edge);
    return edges;
}

// ---- Virtual calls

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
    if (!use && subject_method(target) && edge->reason != EXCUSED)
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

static void retell_calls(Story *story, const Edges *edges, const World *marked) {
    const World *inferred = story->world;
    Retelling retelling = {inferred, marked, .graph = dep_new()};
    Edges marked_edges = fired_edges(marked);
    for (DepNode node = 1; node <= dep_node_count(inferred->graph); node++)
        dep_add_node(retelling.graph, symbol_at(inferred, node), 0);
    vec_each (edge, &marked_edges)
        index_marked_edge(&retelling, edge);
    vec_each (edge, edges)
        if (edge->reason == EXCUSED || !add_virtual_call(&retelling, edge))
            dep_add_edge(retelling.graph, *edge);
    vec_each (edge, &marked_edges)
        if (is_override(marked, edge))
            add_override(&retelling, edge);
    // A call stays direct if none of its receivers' types is constructed, as when the object was never needed.
    for (uint32_t i = 0; i <= edges->count; i++) {
        dep_mark(retelling.graph, &(DepClient){0});
        if (i < edges->count && !dep_is_marked(retelling.graph, edges->items[i].target))
            dep_add_edge(retelling.graph, edges->items[i]);
    }
    for (DepNode node = dep_node_count(inferred->graph) + 1; node <= dep_node_count(retelling.graph); node++)
        vec_push(&story->added, (Origin){.symbol = dep_subject(retelling.graph, node)});
    uint32_t count;
    const DepEdge *told = dep_edges(retelling.graph, &count);
    for (uint32_t i = 0; i < count; i++)
        if (dep_edge_fired(retelling.graph, &told[i]))
            vec_push(&story->edges, told[i]);
    dep_free(retelling.graph);
    vec_free(&marked_edges);
    map_free(&retelling.mentions);
    map_free(&retelling.selectors);
    map_free(&retelling.calls);
    arena_free(&retelling.arena);
}

// ---- Origins

static DepNode setting_node(Story *story, Map *known, const char *setting) {
    MapValue *node = map_at(known, key_of_text(setting, 0));
    if (!node->number) {
        vec_push(&story->added, (Origin){.setting = setting});
        node->number = story_node_count(story);
        vec_push(&story->edges, (DepEdge){.target = (DepNode)node->number, .reason = "a setting"});
    }
    return (DepNode)node->number;
}

static void retell_origins(Story *story) {
    const World *world = story->world;
    uint32_t count = 0;
    vec_each (edge, &story->edges)
        if (edge->reason != EXCUSED)
            story->edges.items[count++] = *edge;
    story->edges.count = count;
    Map settings = {0};
    vec_each (excuse, &world->excuses) {
        const Origin *origin = &excuse->origin;
        const Symbol *condition = origin->setting || origin->condition == origin->symbol ? NULL : origin->condition;
        if ((!origin->setting && !(origin->symbol && world_has(world, origin->symbol))) ||
            (condition && !world_has(world, condition)))
            continue;
        DepNode source =
            origin->setting ? setting_node(story, &settings, origin->setting) : world_node(world, origin->symbol);
        if (dep_is_marked(world->graph, excuse->target))
            vec_push(&story->edges,
                     (DepEdge){source, world_node(world, condition), excuse->target, origin->place, origin->reason});
    }
    map_free(&settings);
}

Story story_tell(const World *world, const World *before_inference) {
    Story story = {.world = world};
    Edges edges = fired_edges(world);
    if (before_inference) {
        retell_calls(&story, &edges, before_inference);
        vec_free(&edges);
    } else {
        story.edges = edges;
    }
    retell_origins(&story);
    return story;
}

uint32_t story_node_count(const Story *story) {
    return dep_node_count(story->world->graph) + story->added.count;
}

Origin story_subject(const Story *story, DepNode node) {
    uint32_t count = dep_node_count(story->world->graph);
    return node > count ? story->added.items[node - count - 1] : (Origin){.symbol = symbol_at(story->world, node)};
}

void story_free(Story *story) {
    vec_free(&story->edges);
    vec_free(&story->added);
}
