// Each thread's share of the heap.
#ifndef RUNTIME_GC_ALLOCATE_H
#define RUNTIME_GC_ALLOCATE_H

#include "runtime/gc/gc.h"
#include "runtime/gc/heap.h"

extern uint64_t gc_departed_bytes; // what the threads that have exited allocated

// Gives up the thread's spans. It needs the world's lock, and the thread in native mode.
void gc_retire_allocator(GcAllocator *allocator);

uint64_t gc_allocated_bytes(const GcAllocator *allocator); // in all its life

#endif
