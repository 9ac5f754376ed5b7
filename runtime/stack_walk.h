// Walks the calling thread's stack by its frame pointers. Unlike the unwinder, this can cross native code.
#ifndef RUNTIME_STACK_WALK_H
#define RUNTIME_STACK_WALK_H

#include <stdint.h>

// Writes the managed frames that called, innermost first. Gives their number, negated if they do not fit.
int32_t ilc_capture_frames(uintptr_t *frames, int32_t capacity);

// Prints the frames from this address outward on standard error, with repetitions counted. For a signal handler.
void ilc_print_frames(uintptr_t address, uintptr_t frame_pointer);

#endif
