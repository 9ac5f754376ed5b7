// Groups objects by the route that leads to them from a root: the fields and the types along their shortest paths.
#ifndef ILC_EXPLAIN_HEAP_ROUTES_H
#define ILC_EXPLAIN_HEAP_ROUTES_H

#include "ilc/explain/heap/snapshot.h"

// Routes form a tree. Each is numbered by its last step, and step 0 stands for the roots.
typedef struct {
    uint32_t previous;
    uint32_t slot; // as in Snapshot.slots
    uint32_t type, method;
    bool repeats;   // some paths pass from here through more objects of this type, as along a linked list
    uint32_t count; // of the wanted objects that the route ends at
    uint64_t own, retained;
} RouteStep;
typedef VEC(RouteStep) Routes;

Routes routes_find(const Snapshot *snapshot, const bool *is_wanted_type);

#endif
