// The executable part of the area. Only the thread inside the engine may call these.
#ifndef ILC_ENGINE_CODE_MEMORY_H
#define ILC_ENGINE_CODE_MEMORY_H

#include "support/memory.h"

enum { CODE_ALIGNMENT = 16, CODE_PAGE_SIZE = 4096 }; // the system's pages may be larger

// Nothing may read these bytes before code_write has filled them.
const uint8_t *code_allocate(size_t size);
const uint8_t *code_allocate_page(void);
// For what code_allocate gave for this size. No thread may still be running it.
void code_free(const uint8_t *place, size_t size);

// Other threads may meanwhile run the code around it. Fails if the host allows no new executable memory.
// Only this thread may run the new code before isa_publish_code.
void code_write(const uint8_t *place, const void *bytes, size_t size);

// From now on code goes into anonymous memory, which is the only kind for which perf reads a map of names.
void code_avoid_file(void);

static inline bool code_can_reach(const void *from, const void *to) {
    intptr_t distance = (intptr_t)((uintptr_t)to - (uintptr_t)from);
    return distance == (int32_t)distance;
}

static inline int32_t code_distance(const void *from, const void *to) {
    if (!code_can_reach(from, to))
        internal_error("code at %p cannot reach %p", from, to);
    return (int32_t)((uintptr_t)to - (uintptr_t)from);
}

#endif
