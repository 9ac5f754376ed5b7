#include "runtime/gc/verify.h"

#include <string.h>

#include "runtime/gc/handles.h"
#include "runtime/gc/spans.h"

enum { POISON = 0xDB };

static bool is_live(uintptr_t object) {
    if (!gc_in_heap(object))
        return object % WORD == 0;
    return object % WORD == 0 && gc_bit(gc_heap.used, gc_page_of(object)) && gc_is_marked(object) &&
           !gc_is_marked(object - ILC_HEADER_SIZE);
}

// Written apart from the marker's scanning, so that the two check each other.
static void verify_references(uintptr_t object, uintptr_t end) {
    const IlcMethodTable *type = gc_type_of(object);
    bool is_array = type->flags & ILC_TYPE_HAS_COMPONENTS;
    const uintptr_t *place =
        (const uintptr_t *)(object + (is_array ? type->base_size - ILC_HEADER_SIZE : ILC_FIELDS_OFFSET));
    size_t period = is_array ? (uint16_t)type->flags / WORD : SIZE_MAX;
    for (size_t word = 0; (uintptr_t)place < end; place++, word = word + 1 == period ? 0 : word + 1)
        if (gc_is_reference_word(type, word) && !is_live(*place))
            gc_fail(
                "heap corruption: offset %zu of the object at %#zx, of type %p, holds %#zx, which is not a live object",
                (uintptr_t)place - object, object, (const void *)type, *place);
}

// `end` is where the marks say that it ends, or for a large object the end of its span.
static void verify_object(uintptr_t object, uintptr_t end, bool is_large) {
    uintptr_t type = (uintptr_t)gc_type_of(object);
    if (type < GC_PAGE_SIZE || type % WORD || gc_in_heap(type))
        gc_fail("heap corruption: the object at %#zx has the type %#zx", object, type);
    if (gc_align_up(gc_end_of(object), is_large ? GC_PAGE_SIZE : WORD) != end)
        gc_fail("heap corruption: the object at %#zx has changed its size", object);
    if (gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES)
        verify_references(object, gc_end_of(object));
}

static void verify_span(const GcSpan *span) {
    uintptr_t start = gc_span_start(span), end = gc_span_end(span);
    if (span->is_large) {
        if (gc_is_marked(start + ILC_HEADER_SIZE))
            verify_object(start + ILC_HEADER_SIZE, end, true);
        return;
    }
    for (uintptr_t free = start; free < end;) {
        uintptr_t object = gc_find_mark(free, end, true);
        if (span->is_young)
            memset((void *)free, POISON, (object < end ? object - ILC_HEADER_SIZE : end) - free);
        free = gc_find_mark(object, end, false);
        if (object < end)
            verify_object(object, free, false);
    }
}

static void verify_handle(uintptr_t object) {
    if (!is_live(object))
        gc_fail("heap corruption: a handle holds %#zx, which is not a live object", object);
}

void gc_verify_heap(void) {
    for (const GcSpan *span = gc_next_span(NULL); span; span = gc_next_span(span))
        verify_span(span);
    gc_visit_handles(verify_handle);
}
