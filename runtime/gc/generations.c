// The collector has two generations, and GC.GetGeneration reports .NET's three. For that, each survivor's header notes
// its first collection. Only a program that asks links this file, and so only such a program pays for the notes.
#include "runtime/gc/generations.h"

#include "runtime/gc/collect.h"

enum { LARGE_OBJECT_SIZE = 85000 }; // from this size on, .NET counts an object as old from the start

void gc_note_survivors(const GcSpan *span) {
    uintptr_t end = span->is_large ? gc_span_start(span) + GC_PAGE_SIZE : gc_span_end(span);
    uintptr_t object = gc_find_mark(gc_span_start(span), end, true);
    for (; object < end; object = gc_find_mark(gc_find_mark(object, end, false), end, true))
        if (!gc_header_of(object)->first_collection)
            gc_header_of(object)->first_collection = (uint32_t)gc_history.counts[0] + 1;
}

int32_t RhGetGeneration(IlcObject *subject) {
    uintptr_t object = (uintptr_t)subject;
    if (!gc_in_heap(object))
        return INT32_MAX;
    if (gc_size_of(object) >= LARGE_OBJECT_SIZE)
        return GC_MAX_GENERATION;
    if (!gc_is_marked(object))
        return 0;
    return gc_history.last_full.index > gc_header_of(object)->first_collection ? GC_MAX_GENERATION : 1;
}
