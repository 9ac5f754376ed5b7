#include "runtime/gc/verify.h"

#include <string.h>

#include "runtime/gc/handles.h"
#include "runtime/gc/walk.h"

enum { POISON = 0xDB };

static bool is_live(uintptr_t object) {
    if (!gc_in_heap(object))
        return object % WORD == 0;
    return object % WORD == 0 && gc_bit(gc_heap.used, gc_page_of(object)) && gc_is_marked(object) &&
           !gc_is_marked(object - ILC_HEADER_SIZE);
}

static void verify_place(uintptr_t object, uintptr_t *place) {
    if (!is_live(*place))
        gc_fail("heap corruption: offset %zu of the object at %#zx, of type %p, holds %#zx, which is not a live object",
                (uintptr_t)place - object, object, (const void *)gc_type_of(object), *place);
}

static void verify_object(uintptr_t object, uintptr_t end) {
    uintptr_t type = (uintptr_t)gc_type_of(object);
    if (type < GC_PAGE_SIZE || type % WORD || gc_in_heap(type))
        gc_fail("heap corruption: the object at %#zx has the type %#zx", object, type);
    if (gc_align_up(gc_end_of(object), gc_span_of(object)->is_large ? GC_PAGE_SIZE : WORD) != end)
        gc_fail("heap corruption: the object at %#zx has changed its size", object);
    gc_visit_places(object, verify_place);
}

static void poison(const GcSpan *span) {
    uintptr_t end = gc_span_end(span);
    for (uintptr_t free = gc_span_start(span), object = 0; free < end; free = gc_find_mark(object, end, false)) {
        object = gc_find_mark(free, end, true);
        memset((void *)free, POISON, (object < end ? object - ILC_HEADER_SIZE : end) - free);
    }
}

static void verify_handle(uintptr_t object) {
    if (!is_live(object))
        gc_fail("heap corruption: a handle holds %#zx, which is not a live object", object);
}

void gc_verify_heap(bool poisons_old) {
    for (const GcSpan *span = gc_next_span(NULL); span; span = gc_next_span(span))
        if (!span->is_large && (span->is_young || poisons_old))
            poison(span);
    gc_visit_heap(verify_object);
    gc_visit_handles(verify_handle);
}
