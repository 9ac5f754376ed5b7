// Each thread's share of the heap.
#ifndef RUNTIME_GC_ALLOCATE_H
#define RUNTIME_GC_ALLOCATE_H

#include "runtime/gc/gc.h"
#include "runtime/gc/heap.h"

// Makes each thread give up its spans. It needs a stopped world. Gives the number of threads.
size_t gc_retire_allocators(void);

// Room for an object that the collector moves, or zero. The world is stopped, and the calling thread attached.
uintptr_t gc_place_copy(size_t size);

uint64_t gc_total_allocated_bytes(void); // by every thread that there has been; needs a stopped world

#endif
