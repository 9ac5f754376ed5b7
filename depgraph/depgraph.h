// Decides what is needed: marks every node that the roots reach. Knows nothing of what the nodes stand for.
//
// A static edge marks its target once its source is marked. A conditional edge also waits for a second node, and is
// filed under whichever of the two is missing, so nothing is scanned twice. A node's own edges are asked for when it is
// marked, or, if the node is deferred, in a batch with others once the stack has run dry. Marking is iterative, and
// linear in the number of edges.
#ifndef DEPGRAPH_DEPGRAPH_H
#define DEPGRAPH_DEPGRAPH_H

#include "support/vector.h"

typedef uint32_t DepNode; // numbered from 1; zero is none
typedef struct DepGraph DepGraph;

typedef struct {
    DepNode source;    // none for a root
    DepNode condition; // none for a static edge
    DepNode target;
    uint32_t detail;    // the client's own, such as a place in the source
    const char *reason; // outlives the graph
} DepEdge;

typedef struct {
    void *context;
    // Adds the edges of a node that has been marked. Called once for each; it may add any nodes and edges. May be NULL.
    void (*expand)(void *context, DepNode node);
    // Called with each batch of deferred nodes, lowest phase first, before they are expanded. May be NULL.
    void (*prepare)(void *context, const DepNode *nodes, uint32_t count);
} DepClient;

enum { DEP_PHASE_COUNT = 4 }; // sizes an array; a client uses as many as it needs

DepGraph *dep_new(void);
void dep_free(DepGraph *graph);

// Phase 0 is expanded from the stack; later phases are deferred.
DepNode dep_add_node(DepGraph *graph, void *subject, uint32_t phase);
// Edges may be added at any time, whether or not their ends are marked.
void dep_add_edge(DepGraph *graph, DepEdge edge);
// Runs to the fixed point. It may be called again after more edges are added.
void dep_mark(DepGraph *graph, const DepClient *client);

uint32_t dep_node_count(const DepGraph *graph); // the highest node
void *dep_subject(const DepGraph *graph, DepNode node);
bool dep_is_marked(const DepGraph *graph, DepNode node);
// Every edge in the order of adding, including those that never fired.
const DepEdge *dep_edges(const DepGraph *graph, uint32_t *count);
bool dep_edge_fired(const DepGraph *graph, const DepEdge *edge);

#endif
