// The dependency graph as a picture.
#ifndef ILC_EXPLAIN_GRAPH_H
#define ILC_EXPLAIN_GRAPH_H

#include "ilc/explain/chains.h"

// Each returns false, with errno set, if the file cannot be written.

// Draws the root and the user's own code, or everything. `count` gets the number of nodes.
bool graph_write(const Dossier *dossier, const char *path, bool draws_everything, uint32_t *count);
// Draws these edges alone, and `focus` filled.
bool graph_write_edges(const Dossier *dossier, const EdgeList *edges, DepNode focus, const char *path);
// Draws the edges that enter and leave `focus`: a readable number of each, the user's own first, or all.
bool graph_write_focus(const Dossier *dossier, DepNode focus, bool draws_everything, const char *path);
// packages.c. Draws the largest packages and assemblies of the frameworks, each with the first step into it.
bool graph_write_packages(const Chains *chains, const char *path);

#endif
