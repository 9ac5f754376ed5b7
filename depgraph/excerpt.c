#include "depgraph/excerpt.h"

static DepGraph *graph_of(DotExcerpt *excerpt) {
    if (!excerpt->graph)
        excerpt->graph = dep_new();
    return excerpt->graph;
}

// Every node is a root, so that it is drawn whatever leads to it.
DepNode excerpt_node(DotExcerpt *excerpt, uint64_t number, DotLook look) {
    MapValue *node = map_at(&excerpt->nodes, key_of(NULL, number));
    if (!node->number) {
        look.label = arena_format(&excerpt->arena, "%s", look.label);
        node->number = dep_add_node(graph_of(excerpt), arena_copy(&excerpt->arena, &look, sizeof look), 0);
        dep_add_edge(excerpt->graph, (DepEdge){.target = (DepNode)node->number});
    }
    return (DepNode)node->number;
}

void excerpt_edge(DotExcerpt *excerpt, DepEdge edge) {
    edge.reason = edge.reason ? arena_format(&excerpt->arena, "%s", edge.reason) : NULL;
    dep_add_edge(excerpt->graph, edge);
}

static bool describe(void *graph, DepNode node, DotLook *look) {
    *look = *(const DotLook *)dep_subject(graph, node);
    return true;
}

bool excerpt_finish(DotExcerpt *excerpt, const char *path) {
    DepGraph *graph = graph_of(excerpt);
    bool is_written = dep_write_dot(graph, path, excerpt->runs_sideways, describe, graph);
    dep_free(graph);
    map_free(&excerpt->nodes);
    arena_free(&excerpt->arena);
    return is_written;
}
