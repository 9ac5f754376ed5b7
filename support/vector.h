// Growable arrays. A zeroed one is empty. The macros evaluate the vector more than once.
#ifndef SUPPORT_VECTOR_H
#define SUPPORT_VECTOR_H

#include <stdlib.h>

#include "support/memory.h"

#define VEC(type)                 \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

static inline void *vec_grown(void *items, uint32_t *capacity, size_t wanted, size_t item_size) {
    if (items && wanted <= *capacity)
        return items;
    if (wanted > UINT32_MAX / 2)
        internal_error("a list has grown past %u items", UINT32_MAX / 2);
    uint32_t room = wanted < 4 ? 4 : (uint32_t)(wanted + wanted / 2);
    items = reallocate(items, room, item_size);
    *capacity = room; // only now, so that lack of memory leaves the vector as it was
    return items;
}

#define vec_reserve(vec, more)                           \
    ((vec)->items = (__typeof__((vec)->items))vec_grown( \
         (void *)(vec)->items, &(vec)->capacity, (size_t)(vec)->count + (more), sizeof(__typeof__(*(vec)->items))))

// The item is computed first, so it may come from the vector itself.
#define vec_push(vec, ...)                                 \
    do {                                                   \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__); \
        vec_reserve(vec, 1);                               \
        (vec)->items[(vec)->count++] = pushed_;            \
    } while (0)

#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_free(vec) (free((void *)(vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
#define vec_sort(vec, compare) \
    ((vec)->count ? qsort((void *)(vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), compare) : (void)0)

// `item` points at each item in turn. The vector must not grow meanwhile.
#define vec_each(item, vec) \
    for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#endif
