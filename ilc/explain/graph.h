// The dependency graph as a picture.
#ifndef ILC_EXPLAIN_GRAPH_H
#define ILC_EXPLAIN_GRAPH_H

#include "ilc/analysis/mark/world.h"

// Each returns false, with errno set, if the file cannot be written.

// Draws the root and the user's own code, or everything.
bool graph_write(const World *world, const char *path, bool draws_everything);
// Draws these edges alone, and `focus` filled.
bool graph_write_edges(const World *world, const DepEdge *const *edges, uint32_t count, const Symbol *focus,
                       const char *path);
// Draws the edges that enter and leave `focus`: a readable number of each, the user's own first, or all.
bool graph_write_focus(const World *world, const Symbol *focus, bool draws_everything, const char *path);

#endif
