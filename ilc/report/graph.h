// The dependency graph as a picture.
#ifndef ILC_REPORT_GRAPH_H
#define ILC_REPORT_GRAPH_H

#include "ilc/analysis/world.h"

// Draws the root and the user's own code, or everything. Returns false, with errno set, if the file cannot be written.
bool graph_write(const World *world, const char *path, bool draws_everything);

#endif
