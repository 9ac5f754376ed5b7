// Objects with finalizers, and the thread that runs them.
#ifndef RUNTIME_GC_FINALIZE_H
#define RUNTIME_GC_FINALIZE_H

#include "runtime/gc/heap.h"

void gc_register_finalizable(IlcObject *object); // not a safepoint

// These need a stopped world.
void gc_reach_finalizer_queue(bool is_full);
// Queues and reaches the registered objects that are unmarked.
void gc_queue_finalizable(bool is_full);
size_t gc_finalizer_queue_length(void);
void gc_visit_finalizer_queue(void (*visit)(void *context, uintptr_t object), void *context);

// After a collection, in native mode. It makes the finalizer thread at first need.
void gc_wake_finalizer(void);

// Other work for the finalizer thread, which calls it in native mode.
typedef struct GcChore {
    struct GcChore *next;
    void (*run)(struct GcChore *chore);
} GcChore;

void gc_add_chore(GcChore *chore); // in either mode; not a safepoint

// The class library's imports. The last three are called in native mode.
void RhSuppressFinalize(IlcObject *object);
bool RhReRegisterForFinalize(IlcObject *object);
IlcObject *RhpGetNextFinalizableObject(void);
uint32_t RhpWaitForFinalizerRequest(void);
void RhpSignalFinalizationComplete(uint32_t count, int32_t full_collections);
void RhWaitForPendingFinalizers(int32_t may_reenter);

#endif
