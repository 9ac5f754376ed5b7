// Hands spans to threads, and takes them back after a collection. Sweeping reads only the mark bitmap.
#ifndef RUNTIME_GC_SPANS_H
#define RUNTIME_GC_SPANS_H

#include "runtime/gc/heap.h"

// Free memory between old objects. It starts at a header.
typedef struct {
    uintptr_t start, end;
} GcHole;

// The first hole at or after `from`, which is the start of the span or the end of a hole. Empty if there is none.
GcHole gc_next_hole(uintptr_t from, uintptr_t span_end);

enum { GC_MAX_TINY_SIZE = 120 }; // fits any hole

static inline GcBand gc_band_of(size_t size) {
    return size <= GC_MAX_TINY_SIZE ? GC_TINY : size <= ILC_MAX_INLINE_SIZE ? GC_MEDIUM : GC_WIDE;
}

// A span of that size's band with a hole for it, or a large object's own. NULL if the heap is at its limit. Not a
// safepoint.
GcSpan *gc_acquire_span(size_t size, bool may_use_reserve);
// How many bytes threads have acquired since the last collection.
extern _Atomic size_t gc_young_bytes;
extern GcSpan *gc_young_spans; // that hold those bytes

// These need a stopped world.
void gc_clear_marks(void);
void gc_sweep_young(void);
// Forgets all holes, and leaves the whole heap to be swept. With `is_thorough`, even spans with little room are reused.
void gc_start_sweep(bool is_thorough);

// Does a little of what is left of that sweep, which ends by giving spare pages to the system. Each thread that
// acquires a span does the same. False if nothing is left. It needs the world's lock.
bool gc_continue_sweep(void);
void gc_finish_sweep(void);

#endif
