// All that the collector may ask of the rest of the runtime, which embeds it. No file of runtime/gc includes another
// header from outside that folder, but for the formats. What the runtime asks in return is in runtime/gc/gc.h.
#ifndef RUNTIME_EMBEDDER_H
#define RUNTIME_EMBEDDER_H

#include "runtime/cgroup.h"      // the container's limit on memory
#include "runtime/fatal.h"       // ending the process with a message
#include "runtime/format/area.h" // the statics that the engine has made
#include "runtime/machine.h"     // how many processors may mark
#include "runtime/processor.h"   // the few instructions that C lacks
#include "runtime/settings.h"    // the program's limits on the heap
#include "runtime/threads.h"     // the bounds of the calling thread's stack

// ---- The attached threads, and how to stop them. threads.c and transitions.S define these.

typedef struct GcAllocator GcAllocator;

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

// A collection that has ended. Times are nanoseconds of the monotonic clock.
typedef struct {
    uint64_t index, start_time, duration;
    uint64_t heap_bytes, marked_bytes, pending_finalizers;
    uint32_t generation;
    bool is_asked;
} GcNews;

// Called in native mode, once the world runs again. It is NULL in a program without event sources.
__attribute__((weak, visibility("hidden"))) void gc_tell_listeners(const GcNews *news);

#endif
