// The frozen objects that the program can drop. Their memory is never reused, but they must let go of the heap.
//
// They count as old. A minor collection scans them all as roots, so stores to them need no card. A full collection
// or a cycle traces them like any object, with the mark in the header, and then clears the references of those it did
// not reach. Code never names such an object, so every path to one starts at a root.
#ifndef RUNTIME_GC_MORTALS_H
#define RUNTIME_GC_MORTALS_H

#include "runtime/gc/heap.h"

// The linker defines these, if the program has such objects.
extern char gc_mortals_start[] __asm__("__start_" ILC_MORTALS_SECTION) __attribute__((weak));
extern char gc_mortals_end[] __asm__("__stop_" ILC_MORTALS_SECTION) __attribute__((weak));

// These two enclose the marking of a full collection, or of a cycle.
void gc_condemn_mortals(void);
void gc_sweep_mortals(void);
// Makes the marked ones wait again, since no card says what the program has stored in them.
void gc_reach_marked_mortals(void);

enum { GC_CONDEMNED = 0xC0DE }; // the epoch of one that is not marked

static inline bool gc_is_unmarked_mortal(uintptr_t object) {
    return __atomic_load_n(&gc_header_of(object)->epoch, __ATOMIC_RELAXED) == GC_CONDEMNED;
}

// False if it was marked already.
static inline bool gc_try_mark_mortal(uintptr_t object) {
    return gc_is_unmarked_mortal(object) && __atomic_exchange_n(&gc_header_of(object)->epoch, 0, __ATOMIC_RELAXED);
}

// Each of the others lies gc_size_of bytes after the one before it.
static inline uintptr_t gc_first_mortal(void) {
    return (uintptr_t)gc_mortals_start + ILC_HEADER_SIZE;
}

#endif
