// A graph of calls among the program's methods, and a depth-first order of it. levels.c and frequency.c each build one,
// from the calls that matter to them.
#ifndef ILC_OPTIMIZE_CALL_GRAPH_H
#define ILC_OPTIMIZE_CALL_GRAPH_H

#include "ilc/optimize/internal.h"

typedef struct {
    Unit *callee;
    float weight; // how often the call is made for each call of the caller
} CallEdge;

typedef struct {
    VEC(CallEdge) edges;
    bool is_recursive;
    // The state of the search:
    bool is_seen, is_finished;
    uint32_t next_edge;
} CallNode;

typedef struct {
    Optimized *program;
    CallNode *nodes;         // in the order of the program's units
    VEC(uint32_t) postorder; // callees come before their callers, except in a cycle
} CallGraph;

// `find_edges` fills in the edges of one node. It runs on all threads.
CallGraph call_graph_new(Optimized *program, void (*find_edges)(void *graph, uint32_t index));
void call_graph_free(CallGraph *graph);

#endif
