// What the machine, the container and the program's settings allow.
#ifndef RUNTIME_GC_LIMITS_H
#define RUNTIME_GC_LIMITS_H

#include "runtime/gc/support.h"

// Zero for one that is not set.
typedef struct {
    uint64_t bytes, percent;
} GcLimitSettings;

GcLimitSettings gc_limit_settings(void);
size_t gc_limit_for(GcLimitSettings settings); // zero if nothing limits the heap

size_t gc_heap_limit(void); // SIZE_MAX for none; only the first call is slow
void gc_set_heap_limit(size_t limit);

size_t gc_total_memory(void); // of the container, or else of the machine
size_t gc_used_memory(void);

#endif
