// Bitmaps, lists and failure, for the collector's own use.
#ifndef RUNTIME_GC_SUPPORT_H
#define RUNTIME_GC_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GC_KB ((size_t)1 << 10)
#define GC_MB ((size_t)1 << 20)

// For a function that is NULL unless something else brings its file into the program. The loader is not to look for it.
#define GC_OPTIONAL __attribute__((weak, visibility("hidden")))

static inline size_t gc_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t gc_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t gc_align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

static inline bool gc_bit(const uint64_t *bits, size_t index) {
    return bits[index / 64] >> (index % 64) & 1;
}

// The first bit in [from, to) that has the value, or `to`.
static inline size_t gc_find_bit(const uint64_t *bits, size_t from, size_t to, bool value) {
    for (; from < to; from = (from | 63) + 1) {
        uint64_t word = (value ? bits[from / 64] : ~bits[from / 64]) >> (from % 64);
        if (word)
            return gc_min(from + (size_t)__builtin_ctzll(word), to);
    }
    return to;
}

// Where the run of bits with the value that ends just before `to` begins, but no lower than `from`.
static inline size_t gc_run_start(const uint64_t *bits, size_t from, size_t to, bool value) {
    for (; to > from; to = (to - 1) & ~(size_t)63) {
        uint64_t word = (value ? ~bits[(to - 1) / 64] : bits[(to - 1) / 64]) << (63 - (to - 1) % 64);
        if (word)
            return gc_max(to - (size_t)__builtin_clzll(word), from);
    }
    return from;
}

// Gives [from, to) the value, and counts the bits that this changed.
size_t gc_fill_bits(uint64_t *bits, size_t from, size_t to, bool value);

// A list of addresses that grows, in memory of its own.
typedef struct {
    uintptr_t *items;
    size_t count, capacity;
} GcList;

void gc_grow_list(GcList *list, size_t more);
void gc_trim_list(GcList *list); // gives back what a long list took, once it is empty
void gc_free_list(GcList *list);
void gc_move_items(GcList *to, GcList *from, size_t count); // the last ones

static inline void gc_make_room(GcList *list, size_t more) {
    if (__builtin_expect(list->capacity - list->count < more, 0))
        gc_grow_list(list, more);
}

static inline void gc_push(GcList *list, uintptr_t item) {
    gc_make_room(list, 1);
    list->items[list->count++] = item;
}

void *gc_map(size_t size); // zeroed pages that cost nothing until they are written, or NULL

// The system's pages may be larger than the heap's, and it would round a range outward. So this gives madvise only the
// pages that lie wholly inside. False if there are none, or the system refuses.
bool gc_advise(const void *from, const void *to, int advice);

enum { NANOSECONDS_PER_TICK = 100, NANOSECONDS_PER_MILLISECOND = 1000000, NANOSECONDS_PER_SECOND = 1000000000 };
uint64_t gc_nanoseconds(void);

__attribute__((format(printf, 1, 2), cold)) _Noreturn void gc_fail(const char *format, ...);

#endif
