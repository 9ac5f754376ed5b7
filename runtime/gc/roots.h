// Stacks, registers, statics and thread statics, in which any word may point into an object.
#ifndef RUNTIME_GC_ROOTS_H
#define RUNTIME_GC_ROOTS_H

#include "runtime/embedder.h"
#include "runtime/gc/heap.h"

// The linker defines these, if the program has such statics.
extern const char gc_roots_start[] __asm__("__start_" ILC_ROOTS_SECTION) __attribute__((weak));
extern const char gc_roots_end[] __asm__("__stop_" ILC_ROOTS_SECTION) __attribute__((weak));

// Adds the objects that roots point into to those that wait for marking, the old ones only if asked. It reads the marks
// as the last collection left them, so it comes before anything else.
void gc_find_roots(bool wants_old);
// Lists the objects of the heap, old or young, that one range of memory points into.
void gc_find_roots_in(GcList *objects, uintptr_t low, uintptr_t high);
uintptr_t gc_stack_top_of(const GcThread *thread); // of a stopped thread

#endif
