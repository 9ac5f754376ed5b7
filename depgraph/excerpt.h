// A picture of chosen nodes and edges, such as one chain.
#ifndef DEPGRAPH_EXCERPT_H
#define DEPGRAPH_EXCERPT_H

#include "depgraph/dot.h"
#include "support/map.h"

// A zeroed one is empty.
typedef struct {
    bool runs_sideways;
    DepGraph *graph;
    Map nodes;
    Arena arena;
} DotExcerpt;

// Gives the node that has this number of the caller's, and adds it with this look if it is new.
DepNode excerpt_node(DotExcerpt *excerpt, uint64_t number, DotLook look);
void excerpt_edge(DotExcerpt *excerpt, DepEdge edge); // copies its reason
// Writes the picture and frees the excerpt. Returns false, with errno set, on failure.
bool excerpt_finish(DotExcerpt *excerpt, const char *path);

#endif
