// The order in which a collection, or a pause of a cycle, decides what lives. The world is stopped.
#ifndef RUNTIME_GC_TRACE_H
#define RUNTIME_GC_TRACE_H

#include <stdbool.h>

// Comes once the roots have been found. Marks all that lives, and settles the handles and finalizers of the rest. False
// if marking stopped at its limit: a later call, after the roots have been found again, then goes on.
bool gc_trace(bool is_full);

#endif
