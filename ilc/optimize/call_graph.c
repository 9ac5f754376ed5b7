#include "ilc/optimize/call_graph.h"

#include "support/parallel.h"

static CallNode *node_of(const CallGraph *graph, const Unit *unit) {
    return &graph->nodes[unit - graph->program->units];
}

// The class library is one large cycle through its virtual calls, so there only a call to itself counts as recursion.
static void search_from(CallGraph *graph, uint32_t root) {
    VEC(uint32_t) stack = {0};
    graph->nodes[root].is_seen = true;
    vec_push(&stack, root);
    while (stack.count) {
        CallNode *node = &graph->nodes[vec_last(&stack)];
        if (node->next_edge == node->edges.count) {
            node->is_finished = true;
            vec_push(&graph->postorder, vec_pop(&stack));
            continue;
        }
        const Unit *callee = node->edges.items[node->next_edge++].callee;
        CallNode *next = node_of(graph, callee);
        next->is_recursive |= next->is_seen && !next->is_finished && (next == node || !is_library(callee));
        if (!next->is_seen)
            vec_push(&stack, (uint32_t)(next - graph->nodes));
        next->is_seen = true;
    }
    vec_free(&stack);
}

// The search starts outside the class library, so that the order follows the calls from the program into the library.
CallGraph call_graph_new(Optimized *program, void (*find_edges)(void *graph, uint32_t index)) {
    CallGraph graph = {.program = program, .nodes = allocate(program->count, sizeof(CallNode))};
    parallel_for(program->setup.threads, program->count, find_edges, &graph);
    for (int library = 0; library < 2; library++)
        for (uint32_t i = 0; i < program->count; i++)
            if (!graph.nodes[i].is_seen && is_library(&program->units[i]) == library)
                search_from(&graph, i);
    return graph;
}

void call_graph_free(CallGraph *graph) {
    for (uint32_t i = 0; i < graph->program->count; i++)
        vec_free(&graph->nodes[i].edges);
    free(graph->nodes);
    vec_free(&graph->postorder);
}
