// Stacks, registers, statics and thread statics, in which any word may point into an object.
#ifndef RUNTIME_GC_ROOTS_H
#define RUNTIME_GC_ROOTS_H

#include "runtime/gc/heap.h"

// Adds the objects that roots point into, the old ones only if asked. It reads the marks as the last collection left
// them, so it comes before anything else.
void gc_find_roots(GcList *objects, bool wants_old);

#endif
