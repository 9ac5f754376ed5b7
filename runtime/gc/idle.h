// Gives memory back when the program has gone quiet, and so would never get to another collection.
#ifndef RUNTIME_GC_IDLE_H
#define RUNTIME_GC_IDLE_H

// After each collection, with the world's lock. It starts a thread once the heap is big enough to repay one.
void gc_watch_for_idleness(void);

#endif
