// The nesting of a function's loops. A loop is named by its header.
#ifndef ILC_EMIT_LOWER_LOOPS_H
#define ILC_EMIT_LOWER_LOOPS_H

#include "codegen/ir/edit.h"

typedef struct {
    const IrFunction *function;
    IrFlow flow;      // with dominators and loops
    IrBlockId *outer; // by header: the loop around it, or zero. NULL if there is no loop
} Loops;

Loops loops_find(const IrFunction *function);
void loops_free(Loops *loops);

#endif
