// An edge that cannot fire yet waits in the list of one cause that is still unmarked. Marking a node empties its list:
// each edge there fires, or moves to the list of its other cause. So an edge is looked at three times at most.
#include "depgraph/depgraph.h"

typedef uint32_t EdgeLink; // an edge's index plus one; zero ends a list
typedef VEC(DepNode) DepNodes;

typedef struct {
    void *subject;
    EdgeLink first_waiting;
    uint8_t phase;
    bool is_marked;
} Node;

struct DepGraph {
    VEC(Node) nodes; // the first stands for "none", and counts as marked
    VEC(DepEdge) edges;
    VEC(EdgeLink) next_waiting;           // by edge
    DepNodes unannounced;                 // marked, but their waiting edges have not been told
    DepNodes unexpanded[DEP_PHASE_COUNT]; // marked, but the client has not been asked for their edges
};

DepGraph *dep_new(void) {
    DepGraph *graph = allocate(1, sizeof *graph);
    vec_push(&graph->nodes, (Node){.is_marked = true});
    return graph;
}

void dep_free(DepGraph *graph) {
    vec_free(&graph->nodes);
    vec_free(&graph->edges);
    vec_free(&graph->next_waiting);
    vec_free(&graph->unannounced);
    for (uint32_t phase = 0; phase < DEP_PHASE_COUNT; phase++)
        vec_free(&graph->unexpanded[phase]);
    free(graph);
}

DepNode dep_add_node(DepGraph *graph, void *subject, uint32_t phase) {
    if (phase >= DEP_PHASE_COUNT)
        internal_error("the dependency graph has no phase %u", phase);
    vec_push(&graph->nodes, (Node){.subject = subject, .phase = (uint8_t)phase});
    return graph->nodes.count - 1;
}

static void mark(DepGraph *graph, DepNode number) {
    Node *node = &graph->nodes.items[number];
    if (node->is_marked)
        return;
    node->is_marked = true;
    if (node->first_waiting)
        vec_push(&graph->unannounced, number);
    vec_push(&graph->unexpanded[node->phase], number);
}

static void fire_or_file(DepGraph *graph, uint32_t index) {
    const DepEdge *edge = &graph->edges.items[index];
    Node *source = &graph->nodes.items[edge->source];
    Node *missing = source->is_marked ? &graph->nodes.items[edge->condition] : source;
    if (missing->is_marked) {
        mark(graph, edge->target);
    } else {
        graph->next_waiting.items[index] = missing->first_waiting;
        missing->first_waiting = index + 1;
    }
}

void dep_add_edge(DepGraph *graph, DepEdge edge) {
    uint32_t last = dep_node_count(graph);
    if (!edge.target || edge.target > last || edge.source > last || edge.condition > last)
        internal_error("the edge \"%s\" names a node that does not exist", edge.reason ? edge.reason : "");
    vec_push(&graph->edges, edge);
    vec_push(&graph->next_waiting, 0);
    fire_or_file(graph, graph->edges.count - 1);
}

static void announce(DepGraph *graph, DepNode number) {
    EdgeLink link = graph->nodes.items[number].first_waiting;
    graph->nodes.items[number].first_waiting = 0;
    while (link) {
        uint32_t index = link - 1;
        link = graph->next_waiting.items[index];
        fire_or_file(graph, index);
    }
}

static void expand(const DepClient *client, DepNode node) {
    if (client->expand)
        client->expand(client->context, node);
}

// Expands all that waits in the lowest deferred phase. Answers false if nothing waits.
static bool expand_batch(DepGraph *graph, const DepClient *client) {
    for (uint32_t phase = 1; phase < DEP_PHASE_COUNT; phase++) {
        DepNodes batch = graph->unexpanded[phase];
        if (!batch.count)
            continue;
        graph->unexpanded[phase] = (DepNodes){0};
        if (client->prepare)
            client->prepare(client->context, batch.items, batch.count);
        vec_each (node, &batch)
            expand(client, *node);
        vec_free(&batch);
        return true;
    }
    return false;
}

void dep_mark(DepGraph *graph, const DepClient *client) {
    for (;;) {
        if (graph->unannounced.count)
            announce(graph, vec_pop(&graph->unannounced));
        else if (graph->unexpanded[0].count)
            expand(client, vec_pop(&graph->unexpanded[0]));
        else if (!expand_batch(graph, client))
            return;
    }
}

uint32_t dep_node_count(const DepGraph *graph) {
    return graph->nodes.count - 1;
}

void *dep_subject(const DepGraph *graph, DepNode node) {
    return graph->nodes.items[node].subject;
}

bool dep_is_marked(const DepGraph *graph, DepNode node) {
    return node && graph->nodes.items[node].is_marked;
}

const DepEdge *dep_edges(const DepGraph *graph, uint32_t *count) {
    *count = graph->edges.count;
    return graph->edges.items;
}

bool dep_edge_fired(const DepGraph *graph, const DepEdge *edge) {
    return graph->nodes.items[edge->source].is_marked && graph->nodes.items[edge->condition].is_marked;
}
