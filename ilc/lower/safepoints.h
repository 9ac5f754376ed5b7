// What the collector needs of loops and recursion: a way to stop the thread, and pointers that it can recognise.
#ifndef ILC_LOWER_SAFEPOINTS_H
#define ILC_LOWER_SAFEPOINTS_H

#include "ilc/lower/loops.h"

enum { POLL_AT_START = 1, POLL_AT_END = 2 };

// For a compact function that is not yet lowered. Gives an array, to free, of those flags for each block.
uint8_t *place_polls(const Loops *loops);

// For a lowered function. LLVM may walk an array with a pointer that lies outside it, which would not keep it alive at
// a safepoint. This uses the array once more after the loop.
void keep_bases_alive(IrFunction *function);

#endif
