// Where a thread is asked whether it should stop for the collector.
#ifndef ILC_EMIT_LOWER_SAFEPOINTS_H
#define ILC_EMIT_LOWER_SAFEPOINTS_H

#include "ilc/emit/lower/loops.h"

enum { POLL_AT_START = 1, POLL_AT_END = 2 };

// For a compact function that is not yet lowered. Gives an array, to free, of those flags for each block.
uint8_t *place_polls(const Loops *loops, bool before_calls);

// Whether the instruction is a call that may lead to managed code and return.
bool may_recurse(const IrFunction *function, const IrInstr *instr);

#endif
