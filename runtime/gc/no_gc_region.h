// GC.TryStartNoGCRegion. These functions are NULL in a program that never asks for a region.
#ifndef RUNTIME_GC_NO_GC_REGION_H
#define RUNTIME_GC_NO_GC_REGION_H

#include "runtime/gc/heap.h"

GC_OPTIONAL bool gc_is_in_region(void);
// After a thread has taken a span, in managed mode. It is not a safepoint.
GC_OPTIONAL void gc_watch_region(void);

#endif
