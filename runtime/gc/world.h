// What the collector knows of threads, and how it stops them. threads.c and transitions.S define all of this.
#ifndef RUNTIME_GC_WORLD_H
#define RUNTIME_GC_WORLD_H

#include "runtime/gc/allocate.h"

// Zero in managed mode. In native mode, the lowest address of the stack that the collector must read.
extern _Thread_local _Atomic uintptr_t ilc_stack_top;

typedef struct GcThread {
    struct GcThread *next;
    _Atomic uintptr_t *stack_top;
    uintptr_t stack_low, stack_high;
    uintptr_t stack_base; // where its frames end
    uintptr_t statics_low, statics_high;
    GcAllocator *allocator;
} GcThread;

// The attached threads. The list changes only under the world's lock.
extern GcThread *gc_threads;
extern uint64_t gc_departed_bytes; // what the threads that have exited allocated

// Calls the function in native mode, where it may block. A safepoint.
void gc_call_outside(void (*function)(void *), void *argument);
void gc_stop_here(void); // a safepoint that waits until a collection under way has ended

// All four are called in native mode. Only the holder of the lock may stop the world.
void gc_lock_world(void);
void gc_unlock_world(void);
void gc_stop_world(void);
void gc_resume_world(void);

// Starts a detached thread of the runtime's own. False if the system has none to give.
bool gc_start_thread(void *(*function)(void *), const char *name);

#endif
