// The class library is one large cycle through its virtual calls, so there only a call to itself counts as recursion.
// Any other method is recursive if it is called while the search is still within it.
#include "ilc/optimize/call_graph.h"

CallGraph call_graph_new(Optimized *program) {
    return (CallGraph){.program = program, .nodes = allocate(program->count, sizeof(CallNode))};
}

static CallNode *node_of(const CallGraph *graph, const Unit *unit) {
    return &graph->nodes[unit - graph->program->units];
}

// Gives the next callee in the list that has not been seen, or NULL.
static const Unit *follow_list(const CallGraph *graph, const Unit *caller, CalleeList *list) {
    CallNode *node = node_of(graph, caller);
    list->last_called = graph->time;
    while (list->seen_count < list->items.count && node_of(graph, list->items.items[list->seen_count].unit)->seen_at)
        list->seen_count++;
    if (node->next_in_list < list->seen_count)
        node->next_in_list = list->seen_count;
    while (node->next_in_list < list->items.count) {
        const Unit *callee = list->items.items[node->next_in_list++].unit;
        if (!node_of(graph, callee)->seen_at && !graph->ignores(caller, callee))
            return callee;
    }
    vec_each (own, &node->lists)
        node->is_recursive |= *own == list;
    return NULL;
}

// Gives the next callee that has not been seen, or NULL.
static const Unit *follow_edges(const CallGraph *graph, const Unit *caller) {
    CallNode *node = node_of(graph, caller);
    for (; node->next_edge < node->edges.count; node->next_edge++, node->next_in_list = 0) {
        const CallEdge *edge = &node->edges.items[node->next_edge];
        const Unit *callee = edge->list ? follow_list(graph, caller, edge->list) : edge->callee;
        if (!callee)
            continue;
        CallNode *next = node_of(graph, callee);
        if (!next->seen_at) {
            node->next_edge += !edge->list;
            return callee;
        }
        next->is_recursive |= !next->is_finished && (next == node || !is_library(callee));
    }
    return NULL;
}

static void finish(CallGraph *graph, const Unit *unit) {
    CallNode *node = node_of(graph, unit);
    node->is_finished = true;
    vec_each (list, &node->lists)
        node->is_recursive |= !is_library(unit) && (*list)->last_called >= node->seen_at;
    vec_push(&graph->postorder, (uint32_t)(node - graph->nodes));
}

static void search_from(CallGraph *graph, const Unit *root) {
    VEC(const Unit *) stack = {0};
    for (const Unit *next = root; next || stack.count;
         next = stack.count ? follow_edges(graph, vec_last(&stack)) : NULL) {
        if (next) {
            node_of(graph, next)->seen_at = ++graph->time;
            vec_push(&stack, next);
        } else {
            finish(graph, vec_pop(&stack));
        }
    }
    vec_free(&stack);
}

// The search starts outside the class library, so that the order follows the calls from the program into the library.
void call_graph_search(CallGraph *graph) {
    const Optimized *program = graph->program;
    vec_each (list, &graph->lists)
        vec_each (callee, &(*list)->items)
            vec_push(&node_of(graph, callee->unit)->lists, *list);
    for (int library = 0; library < 2; library++)
        for (uint32_t i = 0; i < program->count; i++)
            if (!graph->nodes[i].seen_at && is_library(&program->units[i]) == library)
                search_from(graph, &program->units[i]);
}

void call_graph_free(CallGraph *graph) {
    for (uint32_t i = 0; i < graph->program->count; i++) {
        vec_free(&graph->nodes[i].edges);
        vec_free(&graph->nodes[i].lists);
    }
    vec_each (list, &graph->lists) {
        vec_free(&(*list)->items);
        free(*list);
    }
    free(graph->nodes);
    vec_free(&graph->lists);
    vec_free(&graph->postorder);
}
