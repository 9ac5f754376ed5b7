// The stacks of events, and the methods on them.
//
// An event keeps return addresses, innermost first, and they are named later, off the program's threads. Code that the
// engine made may be freed by then, so its methods are named at once and stand in the stack by their numbers.
#ifndef RUNTIME_DIAGNOSTICS_STACKS_H
#define RUNTIME_DIAGNOSTICS_STACKS_H

#include "runtime/diagnostics/bytes.h"
#include "runtime/embedder.h"

enum { DIAG_MAX_DEPTH = 256 }; // a deeper stack loses its outer frames

// Threads are known by the system's ids.
uint32_t diag_own_thread(void);
uint32_t diag_thread_id(const GcThread *thread);

// Both give the depth. The second needs a stopped world, and tells whether the thread has called native code.
uint32_t diag_own_stack(uintptr_t stack[DIAG_MAX_DEPTH]);
uint32_t diag_stack_of(const GcThread *thread, uintptr_t stack[DIAG_MAX_DEPTH], bool *is_in_native_code);

// Adds a uint32_t for each method that stands at one word of a stack, innermost first.
void diag_put_methods(DiagBytes *numbers, uintptr_t word);
// Adds the owner, the name and the parameters of the first method after this number, each as terminated UTF-16. Gives
// its number, or zero if there is none.
uint32_t diag_put_next_method(DiagBytes *names, uint32_t number);
void diag_forget_methods(void); // their numbers are not used again

#endif
