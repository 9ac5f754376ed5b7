// Slow and plain walks over the old objects, written apart from the marker's so that the two check each other.
#ifndef RUNTIME_GC_WALK_H
#define RUNTIME_GC_WALK_H

#include "runtime/gc/heap.h"

// `end` is where the marks say that the object ends, or for a large one the end of its span.
typedef void GcObjectVisit(uintptr_t object, uintptr_t end);
void gc_visit_span(const GcSpan *span, GcObjectVisit *visit);
void gc_visit_heap(GcObjectVisit *visit);

// Each word of the object that holds a reference.
void gc_visit_places(uintptr_t object, void (*visit)(uintptr_t object, uintptr_t *place));

#endif
