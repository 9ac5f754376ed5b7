// The threads that run managed code. Each is in managed mode, where it may touch objects and the collector waits for it
// to reach a safepoint, or in native mode, where it may not and the collector goes ahead.
#ifndef RUNTIME_THREADS_H
#define RUNTIME_THREADS_H

#include <stdbool.h>
#include <stdint.h>

// Makes the heap and attaches the calling thread, in managed mode. main() calls it first.
void ilc_start_heap(void);

// Of the calling thread, which must be attached. These two neither allocate nor lock, so a signal handler may ask.
void ilc_stack_bounds(uintptr_t *low, uintptr_t *high);
bool ilc_in_managed_mode(void); // false on a thread that is not attached

// Called on each thread as it attaches, and as it exits. They give it a stack for signals, and take that back.
void ilc_prepare_thread(void);
void ilc_release_thread(void);

#endif
