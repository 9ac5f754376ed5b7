// All that the rest of the runtime may ask of the collector, besides the entry points of format/abi.h. What the
// collector asks in return is in runtime/embedder.h.
#ifndef RUNTIME_GC_GC_H
#define RUNTIME_GC_GC_H

#include <stdio.h>

#include "runtime/embedder.h"
#include "runtime/format/abi.h"

void gc_start(void);
bool gc_has_started(void);

GcAllocator *gc_make_allocator(void); // for the calling thread
int64_t RhGetAllocatedBytesForCurrentThread(void);
// For a thread that exits. It needs the world's lock, and the thread in native mode.
void gc_drop_allocator(GcAllocator *allocator);

// Needs a stopped world. `skips_own_stack` is for a thread whose managed frames have all returned. False, with errno
// set, on failure.
bool gc_write_snapshot(FILE *file, bool skips_own_stack);

#endif
