// GC.TryStartNoGCRegion. These functions are NULL in a program that never asks for a region.
#ifndef RUNTIME_GC_NO_GC_REGION_H
#define RUNTIME_GC_NO_GC_REGION_H

#include "runtime/gc/heap.h"

__attribute__((weak)) bool gc_is_in_region(void);
// After a thread has taken a span, in managed mode. It is not a safepoint.
__attribute__((weak)) void gc_watch_region(void);

#endif
