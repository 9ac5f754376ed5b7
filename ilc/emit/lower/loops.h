// The nesting of a function's loops, and where its values are made. A loop is named by its header.
#ifndef ILC_EMIT_LOWER_LOOPS_H
#define ILC_EMIT_LOWER_LOOPS_H

#include "codegen/ir/edit.h"

typedef struct {
    const IrFunction *function;
    IrFlow flow;        // with dominators and loops
    IrBlockId *outer;   // by header: the loop around it, or zero. This and the next are NULL if there is no loop
    IrBlockId *made_in; // by value: its block, or zero if it belongs to none
} Loops;

Loops loops_find(const IrFunction *function);
void loops_free(Loops *loops);

// `block` may be zero, which lies in no loop.
bool loop_holds(const Loops *loops, IrBlockId loop, IrBlockId block);

#endif
