// Tells a route in the words of the program: its statics, fields, events and handlers.
#ifndef ILC_EXPLAIN_HEAP_WORDING_H
#define ILC_EXPLAIN_HEAP_WORDING_H

#include "ilc/explain/heap/routes.h"

// An object with the "reference" that the step follows and the "type" that it arrives at.
json_t *describe_step(const Snapshot *snapshot, const Routes *routes, uint32_t number);
// An object with the route's figures, its "path" of steps, and a "summary" in one sentence.
json_t *describe_route(const Snapshot *snapshot, const Routes *routes, uint32_t last);

#endif
