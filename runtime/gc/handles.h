// Handles: slots outside the heap that the class library reads directly.
#ifndef RUNTIME_GC_HANDLES_H
#define RUNTIME_GC_HANDLES_H

#include "runtime/gc/heap.h"

// GCHandleType, and two more.
typedef enum {
    GC_HANDLE_WEAK,
    GC_HANDLE_TRACKING, // weak, but it outlives finalization
    GC_HANDLE_NORMAL,
    GC_HANDLE_PINNED,
    GC_HANDLE_DEPENDENT, // tracking, and while its object lives so does its secondary
    GC_HANDLE_FREE
} GcHandleKind;

typedef struct GcHandle GcHandle;

// The class library's imports, which are called in managed mode. The first two give NULL if memory has run out.
GcHandle *RhpHandleAlloc(IlcObject *object, int32_t kind);
GcHandle *RhpHandleAllocDependent(IlcObject *primary, IlcObject *secondary);
void RhHandleFree(GcHandle *handle);
void RhHandleSet(GcHandle *handle, IlcObject *object);
IlcObject *RhHandleGetDependent(GcHandle *handle, IlcObject **secondary);
void RhHandleSetDependentSecondary(GcHandle *handle, IlcObject *secondary);

// The steps of a collection, in their order.
void gc_choose_handles(bool is_full); // a minor collection looks only at those written since the last one
void gc_reach_strong_handles(void);
bool gc_mark_with_dependents(void); // gc_mark_waiting, and then the secondaries of what is marked
void gc_clear_weak_handles(void);
void gc_clear_tracking_handles(void);

void gc_visit_handles(void (*visit)(uintptr_t object));
// `secondary` means something only for a dependent handle.
void gc_describe_handles(void (*visit)(void *context, GcHandleKind kind, uintptr_t object, uintptr_t secondary),
                         void *context);

#endif
