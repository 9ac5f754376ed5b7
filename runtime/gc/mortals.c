#include "runtime/gc/mortals.h"

#include <string.h>

#include "runtime/gc/mark.h"

void gc_condemn_mortals(void) {
    gc_marking->condemned_size = (uintptr_t)gc_mortals_end - (uintptr_t)gc_mortals_start;
    for (uintptr_t object = gc_first_mortal(); gc_is_condemned(object); object += gc_size_of(object))
        gc_header_of(object)->epoch = GC_CONDEMNED;
}

void gc_reach_marked_mortals(void) {
    for (uintptr_t object = gc_first_mortal(); gc_is_condemned(object); object += gc_size_of(object)) {
        if (!gc_is_unmarked_mortal(object)) {
            gc_header_of(object)->epoch = GC_CONDEMNED;
            gc_reach(object);
        }
    }
}

// A dead object keeps its type and its length, since a stale word on a stack may yet lead to it.
static void clear_fields(uintptr_t object) {
    const IlcMethodTable *type = gc_type_of(object);
    uintptr_t first = object + (type->flags & ILC_TYPE_HAS_COMPONENTS ? ILC_ELEMENTS_OFFSET : ILC_FIELDS_OFFSET);
    memset((void *)first, 0, gc_end_of(object) - first);
}

void gc_sweep_mortals(void) {
    for (uintptr_t object = gc_first_mortal(); gc_is_condemned(object); object += gc_size_of(object))
        if (gc_is_unmarked_mortal(object) && gc_type_of(object)->flags & ILC_TYPE_HAS_REFERENCES)
            clear_fields(object);
    gc_marking->condemned_size = 0;
}
