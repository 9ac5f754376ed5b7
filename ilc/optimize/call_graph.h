// A graph of calls among the program's methods, and a depth-first order of it. levels.c and frequency.c each build one,
// from the calls that matter to them.
#ifndef ILC_OPTIMIZE_CALL_GRAPH_H
#define ILC_OPTIMIZE_CALL_GRAPH_H

#include "ilc/optimize/internal.h"

// The methods that one virtual or delegate call may reach. All calls of one virtual method, or through one delegate
// type, share a list: an edge for each pair of call and target would make the graph quadratic in the size of the
// program.
typedef struct {
    Unit *unit;
    float share; // of the calls, as a guess
} Callee;

typedef struct {
    VEC(Callee) items;
    uint32_t number; // its place in the graph's `lists`
    // The state of the search:
    uint32_t seen_count;  // so many at the start have been seen, and no later caller looks at them
    uint32_t last_called; // the time when the search last followed an edge to the list
} CalleeList;

typedef struct {
    Unit *callee;     // either this
    CalleeList *list; // or this
    float weight;     // how often the call is made for each call of the caller
} CallEdge;

typedef struct {
    VEC(CallEdge) edges;
    bool is_recursive;
    // The state of the search:
    bool is_finished;
    uint32_t seen_at; // a time; zero if it has not been seen
    uint32_t next_edge, next_in_list;
    VEC(const CalleeList *) lists; // that it is in
} CallNode;

typedef struct {
    Optimized *program;
    CallNode *nodes;         // in the order of the program's units
    VEC(CalleeList *) lists; // each from `allocate`; the graph frees them
    // True leaves a listed callee out for this caller. It must be false for a callee outside the class library, and for
    // the caller itself. Needed only if there are lists.
    bool (*ignores)(const Unit *caller, const Unit *callee);
    VEC(uint32_t) postorder; // callees come before their callers, except in a cycle
    uint32_t time;           // how many nodes the search has seen
} CallGraph;

// Gives a graph with no edges.
CallGraph call_graph_new(Optimized *program);
// Once the edges are in place, finds the postorder and the recursive methods.
void call_graph_search(CallGraph *graph);
void call_graph_free(CallGraph *graph);

#endif
