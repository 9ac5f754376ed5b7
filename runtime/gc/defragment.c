// Only references in the heap are updated. So an object stays where it is if anything else may know its address: a
// root, a frozen object, a handle, the lists of finalizers, or the program, which has asked for a hash code or a pinned
// array.
//
// An object that has moved loses its marks, and holds its new address in place of its type.
#include "runtime/gc/defragment.h"

#include <string.h>

#include "runtime/gc/allocate.h"
#include "runtime/gc/handles.h"
#include "runtime/gc/mark.h"
#include "runtime/gc/policy.h"
#include "runtime/gc/roots.h"
#include "runtime/gc/spans.h"
#include "runtime/gc/verify.h"
#include "runtime/gc/walk.h"

enum {
    MOST_ROUNDS = 10,
    WORTHWHILE_FRACTION = 12 // of the used pages; with less waste than that, nothing moves
};

static bool has_moved, has_lacked_room;

// The spare bitmap holds the pins.
static void pin(uintptr_t object) {
    if (gc_in_heap(object))
        gc_fill_bits(gc_heap.spare_marks, object / WORD, object / WORD + 1, true);
}

static void pin_known_objects(void) {
    GcList *found = &gc_marking->waiting;
    gc_heap.has_spare_marks = true;
    gc_find_roots(true);
    gc_find_roots_in(found, (uintptr_t)gc_mortals_start, (uintptr_t)gc_mortals_end);
    while (found->count)
        pin(found->items[--found->count]);
    gc_visit_handles(pin);
}

static void move(uintptr_t object, uintptr_t end) {
    const GcHeader *header = gc_header_of(object);
    if (gc_bit(gc_heap.spare_marks, object / WORD) || gc_type_of(object)->flags & ILC_TYPE_HAS_FINALIZER ||
        header->is_address_known || header->epoch == GC_BORN_OLD)
        return;
    size_t size = end - (uintptr_t)header;
    uintptr_t copy = gc_place_copy(size);
    has_lacked_room |= !copy;
    if (!copy)
        return;
    memcpy(gc_header_of(copy), header, size);
    gc_fill_bits(gc_heap.marks, copy / WORD, (copy + end - object) / WORD, true);
    gc_fill_bits(gc_heap.marks, object / WORD, end / WORD, false);
    *(uintptr_t *)object = copy;
    has_moved = true;
}

static void update_place(uintptr_t object, uintptr_t *place) {
    (void)object;
    if (gc_in_heap(*place) && !gc_is_marked(*place))
        *place = *(const uintptr_t *)*place;
}

static void update_object(uintptr_t object, uintptr_t end) {
    (void)end;
    gc_visit_places(object, update_place);
}

// Headers have no marks, so a span that is full of the smallest objects has two thirds of its words marked. Under
// stress, everything moves that may.
static bool is_sparse(const GcSpan *span) {
    return gc_stress_period || gc_marked_words(span) < (size_t)span->pages * (GC_PAGE_SIZE / WORD) / 8 * 5;
}

// Spans are emptied from the top of the heap, while the allocator fills those at the bottom, which makes them young.
static void empty_sparse_spans(void) {
    for (GcSpan *span = gc_span_below(gc_heap.top_page); span; span = gc_span_below(gc_first_page_of(span))) {
        if (!span->is_large && !span->is_young && is_sparse(span)) {
            span->is_young = true;
            gc_visit_span(span, move);
        }
    }
}

// In a full heap there is little room to move into. Each round frees more for the next.
void gc_defragment(size_t live_bytes) {
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        size_t used_pages = gc_heap.used_pages;
        if (!gc_stress_period && live_bytes / GC_PAGE_SIZE >= used_pages - used_pages / WORTHWHILE_FRACTION)
            break;
        has_moved = has_lacked_room = false;
        pin_known_objects();
        empty_sparse_spans();
        gc_retire_allocators();
        if (has_moved)
            gc_visit_heap(update_object);
        if (gc_stress_period)
            gc_verify_heap(false);
        gc_start_sweep(true);
        gc_finish_sweep();
        if (!has_lacked_room || gc_heap.used_pages >= used_pages)
            break;
    }
}
