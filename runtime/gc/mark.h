// Marks what is reachable, on several processors when there is enough of it.
#ifndef RUNTIME_GC_MARK_H
#define RUNTIME_GC_MARK_H

#include "runtime/gc/mortals.h"

// One search for what is alive: a collection's, or a cycle's.
typedef struct {
    uint64_t *bits; // the bitmap that it sets
    bool is_cycle;  // it passes over young objects
    bool is_minor;
    size_t condemned_size; // of the mortal frozen objects if it traces them, and otherwise zero
    GcList waiting;
    _Atomic size_t marked_bytes;
    size_t most_bytes; // gc_mark_waiting stops there
} GcMarking;

// The one that all the functions below serve. It changes only while the world is stopped and nobody marks.
extern GcMarking *gc_marking;

static inline bool gc_is_condemned(uintptr_t address) {
    return address - (uintptr_t)gc_mortals_start < gc_marking->condemned_size;
}

// Null counts as alive, and so does a frozen object that is not condemned.
static inline bool gc_is_unmarked(uintptr_t object) {
    if (gc_in_heap(object))
        return !gc_bit(gc_marking->bits, object / WORD);
    return gc_is_condemned(object) && gc_is_unmarked_mortal(object);
}

// ---- With the world stopped

// Adds an object, which may be null, frozen or marked, to those that wait.
void gc_reach(uintptr_t object);

// Cleans every card. With `follow_old`, it first reaches what the old objects on the dirty ones refer to, and gives the
// number of bytes that it looked through. Nothing may have been marked yet. With `owes`, it notes them in `owed_cards`.
size_t gc_clean_cards(bool follow_old, bool owes);

// Marks the waiting objects and all that they reach. False if it stopped at `most_bytes` with some left.
bool gc_mark_waiting(void);

// ---- For a cycle, on any number of threads, while the program runs. Both add what they find to the list.

enum { GC_CHUNK_PAGES = 128 }; // whose cards a thread claims with one atomic addition

void gc_mark_batch(GcList *list);                      // takes some items off the list
size_t gc_scan_owed_cards(GcList *list, size_t chunk); // gives the bytes scanned

#endif
