// The collector has two generations, and GC.GetGeneration reports .NET's three. For that, each survivor's header notes
// when it grew old. Only a program that asks links this file, and so only such a program pays for the notes.
#include "runtime/gc/generations.h"

#include "runtime/gc/collect.h"
#include "runtime/gc/mortals.h"
#include "runtime/gc/roots.h"

enum { LARGE_OBJECT_SIZE = 85000 }; // from this size on, .NET counts an object as old from the start

// Never zero, nor GC_BORN_OLD.
static uint16_t epoch_after(uint64_t full_collections) {
    return (uint16_t)(full_collections % (GC_BORN_OLD - 1) + 1);
}

void gc_note_survivors(const GcSpan *span, bool is_full) {
    if (!is_full && !span->is_large && gc_marked_words(span) == span->old_words)
        return;
    uintptr_t end = span->is_large ? gc_span_start(span) + GC_PAGE_SIZE : gc_span_end(span);
    uintptr_t object = gc_find_mark(gc_span_start(span), end, true);
    for (; object < end; object = gc_find_mark(gc_find_mark(object, end, false), end, true))
        if (!gc_header_of(object)->epoch)
            gc_header_of(object)->epoch = epoch_after(gc_history.counts[1] + is_full);
}

static bool lies_between(uintptr_t object, const char *start, const char *end) {
    return (uintptr_t)start <= object && object < (uintptr_t)end;
}

// .NET reports no generation for the objects that it freezes, which neither die nor hold references. A frozen object
// that may do either is an ordinary one on .NET, so it counts as old.
static int32_t generation_of_frozen(uintptr_t object) {
    bool is_ordinary =
        lies_between(object, gc_mortals_start, gc_mortals_end) || lies_between(object, gc_roots_start, gc_roots_end);
    return is_ordinary ? GC_MAX_GENERATION : INT32_MAX;
}

int32_t RhGetGeneration(IlcObject *subject) {
    uintptr_t object = (uintptr_t)subject;
    if (!gc_in_heap(object))
        return generation_of_frozen(object);
    if (gc_size_of(object) >= LARGE_OBJECT_SIZE || gc_header_of(object)->epoch == GC_BORN_OLD)
        return GC_MAX_GENERATION;
    if (!gc_is_marked(object))
        return 0;
    return gc_header_of(object)->epoch == epoch_after(gc_history.counts[1]) ? 1 : GC_MAX_GENERATION;
}
