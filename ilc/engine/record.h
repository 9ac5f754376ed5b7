// Tells the user what the engine has compiled: as lines for --keep, and as a count and a time at exit.
#ifndef ILC_ENGINE_RECORD_H
#define ILC_ENGINE_RECORD_H

#include "ilc/front/types/types.h"

// The time in nanoseconds.
uint64_t record_clock(void);
// From inside the engine, once the method has its code. Compiling began at `start`, by record_clock. It never fails.
void record_compiled(Method *method, uint64_t start);
// Counts a hot method that was compiled again.
void record_optimized(uint64_t start);

#endif
