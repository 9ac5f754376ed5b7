// Runs independent pieces of work on several threads.
#ifndef SUPPORT_PARALLEL_H
#define SUPPORT_PARALLEL_H

#include <stdint.h>

// Calls `work` for each index below `count` and returns when all are done. Indices start in ascending order, so a
// piece may wait for an earlier one. The threads have stacks deep enough to recurse once per block of a method.
void parallel_for(uint32_t threads, uint32_t count, void (*work)(void *context, uint32_t index), void *context);

#endif
