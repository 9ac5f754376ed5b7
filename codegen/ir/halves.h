// One convention for wide vectors, for code that is compiled for processors with and without registers to hold them.
#ifndef CODEGEN_IR_HALVES_H
#define CODEGEN_IR_HALVES_H

#include "codegen/ir/ir.h"

enum { IR_HALVED_SIZE = 32, IR_WIDEST_SIZE = 64 };

typedef struct {
    uint32_t size; // of the vectors that travel in halves
    // Unless this is zero, results stay whole, and so do the arguments among the first so many floats and vectors.
    uint32_t spared;
} IrHalving;

// Makes the function take, pass and return each such vector as its two halves, the lower first. Its results, and those
// of its calls, must leave room for that. It consumes its argument, which must be compact.
IrFunction *ir_pass_in_halves(IrFunction *function, IrHalving rule);

#endif
