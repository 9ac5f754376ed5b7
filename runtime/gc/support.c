#include "runtime/gc/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "runtime/embedder.h"

#define SHORT_LIST (8 * GC_KB) // items: a list grows by whole multiples of this, so that it is seldom remapped

size_t gc_fill_bits(uint64_t *bits, size_t from, size_t to, bool value) {
    size_t changed = 0;
    for (; from < to; from = (from | 63) + 1) {
        uint64_t mask = ~(uint64_t)0 >> (64 - gc_min(to - from, 64)) << (from % 64);
        mask &= value ? ~bits[from / 64] : bits[from / 64];
        bits[from / 64] ^= mask;
        changed += (size_t)__builtin_popcountll(mask);
    }
    return changed;
}

void *gc_map(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool gc_advise(const void *from, const void *to, int advice) {
    uintptr_t start = gc_align_up((uintptr_t)from, ilc_page_size()), end = (uintptr_t)to & -ilc_page_size();
    return start < end && madvise((void *)start, end - start, advice) == 0;
}

static void resize_list(GcList *list, size_t capacity) {
    size_t size = capacity * sizeof(uintptr_t);
    void *items =
        list->items ? mremap(list->items, list->capacity * sizeof(uintptr_t), size, MREMAP_MAYMOVE) : gc_map(size);
    if (!items || items == MAP_FAILED)
        gc_fail("the collector ran out of memory for its own tables");
    list->items = items;
    list->capacity = capacity;
}

void gc_grow_list(GcList *list, size_t more) {
    resize_list(list, gc_align_up(2 * list->count + more, SHORT_LIST));
}

// A list of moderate size keeps its memory, which the next collection is likely to need again.
void gc_trim_list(GcList *list) {
    if (list->count == 0 && list->capacity > 16 * SHORT_LIST)
        resize_list(list, SHORT_LIST);
}

void gc_free_list(GcList *list) {
    if (list->items)
        munmap(list->items, list->capacity * sizeof(uintptr_t));
    *list = (GcList){0};
}

void gc_move_items(GcList *to, GcList *from, size_t count) {
    if (count == 0)
        return;
    gc_make_room(to, count);
    from->count -= count;
    memcpy(to->items + to->count, from->items + from->count, count * sizeof(uintptr_t));
    to->count += count;
}

uint64_t gc_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void gc_fail(const char *format, ...) {
    va_list arguments;
    char message[256];
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ilc_print("Fatal error. ");
    ilc_fatal(message);
}
