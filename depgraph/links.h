// A marked graph in the compact form that questions are asked of, and the shortest chains of causes in it.
#ifndef DEPGRAPH_LINKS_H
#define DEPGRAPH_LINKS_H

#include "depgraph/depgraph.h"

// The links that leave node n are numbered from first[n] up to first[n + 1]. Node 0 leads to the roots. A conditional
// edge is two links, one from each cause. A graph too large for a DepGraph may fill this in directly.
typedef struct {
    uint32_t node_count; // the highest node
    uint32_t *first;
    DepNode *targets;
    DepNode *partners;   // by link: the other cause, or none. NULL if no link is conditional.
    uint32_t *edges;     // by link: the index of its edge. NULL if it was filled in directly.
    uint32_t last_roots; // so many of the roots, at the end, start a chain only to what no other root reaches
} DepLinks;

DepLinks dep_links(const DepGraph *graph);                                        // of the edges that fired
DepLinks dep_links_of(const DepEdge *edges, uint32_t count, uint32_t node_count); // of all of them
void dep_free_links(DepLinks *links);

// The marking, replayed breadth first. A node's turn comes after those of both causes of its link.
typedef struct {
    uint32_t count;  // of the nodes reached, node 0 included
    DepNode *order;  // by turn
    uint32_t *turn;  // by node; zero for node 0 and for one that is not reached
    DepNode *parent; // by node: the later of its causes
    uint32_t *link;  // by node: from its parent
} DepPaths;

DepPaths dep_find_paths(const DepLinks *links);
void dep_free_paths(DepPaths *paths);

// Marks again in 64 trials at once, one for each bit. A node or an edge is left out of the trials that its mask names;
// `edge_cuts` is by the index of the edge. Gives for each node the trials that reach it. The caller frees the result.
uint64_t *dep_survivors(const DepLinks *links, const DepPaths *paths, const uint64_t *node_cuts,
                        const uint64_t *edge_cuts);

#endif
