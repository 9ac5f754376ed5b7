#include "runtime/gc/roots.h"

#include <stdlib.h>

#include "runtime/gc/mark.h"
#include "runtime/gc/spans.h"

typedef struct {
    GcList *objects;
    bool wants_old;
    GcList suspects; // addresses that may lie in young small objects
    GcList mortals;  // addresses that lie in condemned frozen objects
} Search;

// `address` is the byte before the one pointed at. It then lies in the object or its header, whether the pointer is to
// the start, the inside or the end.
static void consider(Search *search, uintptr_t address) {
    if (!gc_bit(gc_heap.used, gc_page_of(address)))
        return;
    const GcSpan *span = gc_span_of(address);
    uintptr_t start = gc_span_start(span), word = address & -(uintptr_t)WORD;
    if (span->is_large) {
        bool is_wanted = span->is_young || (search->wants_old && gc_is_marked(start + ILC_HEADER_SIZE));
        if (is_wanted && address < gc_end_of(start + ILC_HEADER_SIZE))
            gc_push(search->objects, start + ILC_HEADER_SIZE);
    } else if (span->has_old && (gc_is_marked(word) || gc_is_marked(word + ILC_HEADER_SIZE))) {
        if (search->wants_old)
            gc_push(search->objects, gc_mark_run_start(start, word + WORD, true));
    } else if (span->is_young && address < start + span->visited) {
        gc_push(&search->suspects, address);
    }
}

static void search_range(Search *search, uintptr_t low, uintptr_t high) {
    size_t size = gc_heap.top_page * GC_PAGE_SIZE;
    IlcObject *(*owner_of)(uintptr_t word) = ilc_area.owner_of;
    for (uintptr_t place = gc_align_up(low, WORD); place + WORD <= high; place += WORD) {
        uintptr_t address = *(const volatile uintptr_t *)place - 1;
        if (owner_of && ilc_is_in_area(address))
            address = (uintptr_t)owner_of(address + 1) - 1;
        if (address - gc_heap.base < size)
            consider(search, address);
        else if (gc_is_condemned(address))
            gc_push(&search->mortals, address);
    }
}

static int compare_addresses(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static void sort_addresses(GcList *list) {
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(uintptr_t), compare_addresses);
}

// Young objects are found by walking their hole from its start. Sorting the suspects lets one walk serve them all.
static void resolve_suspects(Search *search) {
    GcList *suspects = &search->suspects;
    sort_addresses(suspects);
    GcHole hole = {0};
    uintptr_t walked = 0; // the end of the last object passed
    for (size_t i = 0; i < suspects->count; i++) {
        uintptr_t address = suspects->items[i], object = 0;
        const GcSpan *span = gc_span_of(address);
        while (hole.end <= address) {
            hole = gc_next_hole(gc_max(hole.end, gc_span_start(span)), gc_span_end(span));
            walked = hole.start;
        }
        while (walked <= address && hole.end - walked >= ILC_MIN_OBJECT_SIZE && gc_type_of(walked + ILC_HEADER_SIZE)) {
            object = walked + ILC_HEADER_SIZE;
            walked += gc_size_of(object);
        }
        if (object && address < walked)
            gc_push(search->objects, object);
    }
    suspects->count = 0;
    gc_trim_list(suspects);
}

static void reach_mortals(GcList *addresses) {
    sort_addresses(addresses);
    uintptr_t object = gc_first_mortal();
    for (size_t i = 0; i < addresses->count; i++) {
        while (gc_end_of(object) <= addresses->items[i])
            object += gc_size_of(object);
        gc_reach(object);
    }
    addresses->count = 0;
    gc_trim_list(addresses);
}

uintptr_t gc_stack_top_of(const GcThread *thread) {
    // A thread that is on its way back reads as managed for a moment, before it sees the stop.
    uintptr_t top = 0;
    while (!(top = *thread->stack_top))
        ilc_pause();
    if (top < thread->stack_low || top > thread->stack_base)
        gc_fail("managed code runs on a stack that is not its thread's");
    return top;
}

void gc_find_roots(bool wants_old) {
    static Search search;
    search.objects = &gc_marking->waiting;
    search.wants_old = wants_old;
    search_range(&search, (uintptr_t)gc_roots_start, (uintptr_t)gc_roots_end);
    uintptr_t made_end = ilc_area.roots_end;
    search_range(&search, ilc_area.roots_start, made_end);
    if (!wants_old)
        search_range(&search, (uintptr_t)gc_mortals_start, (uintptr_t)gc_mortals_end);
    for (const GcThread *thread = gc_threads; thread; thread = thread->next) {
        search_range(&search, gc_stack_top_of(thread), thread->stack_base);
        search_range(&search, thread->statics_low, thread->statics_high);
    }
    resolve_suspects(&search);
    reach_mortals(&search.mortals);
}

void gc_find_roots_in(GcList *objects, uintptr_t low, uintptr_t high) {
    Search search = {.objects = objects, .wants_old = true};
    search_range(&search, low, high);
    resolve_suspects(&search);
    gc_free_list(&search.suspects);
    gc_free_list(&search.mortals);
}
