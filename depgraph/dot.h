// Draws the marked part of a graph for Graphviz.
#ifndef DEPGRAPH_DOT_H
#define DEPGRAPH_DOT_H

#include "depgraph/depgraph.h"

typedef struct {
    const char *label; // plain text, copied at once
    const char *shape; // Graphviz's "box" or "ellipse"
    const char *style; // "solid", "dotted" or "dashed"
    bool is_filled;
    bool has_lines; // the label breaks at its line feeds, and nowhere else
} DotLook;

// Gives a marked node's look, or answers false to leave the node out.
typedef bool DotDescribe(void *context, DepNode node, DotLook *look);

// Edges that fired are drawn with their reasons; a conditional one is dashed, and comes from both of its causes. A node
// that only hidden nodes lead to is joined to its nearest drawn cause. Returns false, with errno set, on failure.
bool dep_write_dot(const DepGraph *graph, const char *path, bool runs_sideways, DotDescribe *describe, void *context);

#endif
