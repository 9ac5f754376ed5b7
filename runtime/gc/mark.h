// Marks what is reachable, on several processors when there is enough of it. The world is stopped throughout.
#ifndef RUNTIME_GC_MARK_H
#define RUNTIME_GC_MARK_H

#include "runtime/gc/heap.h"

// Adds an object, which may be null, frozen or marked, to those that wait.
void gc_reach(uintptr_t object);
GcList *gc_waiting_objects(void);

// Cleans every card. With `follow_old`, it first reaches what the old objects on the dirty ones refer to, and gives the
// number of bytes that it looked through. Nothing may have been marked yet.
size_t gc_clean_cards(bool follow_old);

// Marks the waiting objects and all that they reach. Gives the size of those that were not marked before.
size_t gc_mark_waiting(void);

#endif
