#include "runtime/gc/walk.h"

void gc_visit_span(const GcSpan *span, GcObjectVisit *visit) {
    uintptr_t start = gc_span_start(span), limit = span->is_large ? start + GC_PAGE_SIZE : gc_span_end(span);
    for (uintptr_t object = 0, end = start; (object = gc_find_mark(end, limit, true)) < limit;) {
        end = span->is_large ? gc_span_end(span) : gc_find_mark(object, limit, false);
        visit(object, end);
    }
}

void gc_visit_heap(GcObjectVisit *visit) {
    for (const GcSpan *span = gc_next_span(NULL); span; span = gc_next_span(span))
        gc_visit_span(span, visit);
}

void gc_visit_places(uintptr_t object, void (*visit)(uintptr_t object, uintptr_t *place)) {
    const IlcMethodTable *type = gc_type_of(object);
    if (!(type->flags & ILC_TYPE_HAS_REFERENCES))
        return;
    bool is_array = type->flags & ILC_TYPE_HAS_COMPONENTS;
    uintptr_t *place = (uintptr_t *)(object + (is_array ? type->base_size - ILC_HEADER_SIZE : ILC_FIELDS_OFFSET));
    uintptr_t *end = (uintptr_t *)gc_end_of(object);
    size_t period = is_array ? (uint16_t)type->flags / WORD : SIZE_MAX;
    for (size_t word = 0; place < end; place++, word = word + 1 == period ? 0 : word + 1)
        if (gc_is_reference_word(type, word))
            visit(object, place);
}
