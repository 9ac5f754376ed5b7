// One convention for wide vectors, for code that is compiled for processors with and without registers to hold them.
#ifndef CODEGEN_IR_HALVES_H
#define CODEGEN_IR_HALVES_H

#include "codegen/ir/ir.h"

enum { IR_HALVED_SIZE = 32 };

// Makes the function take, pass and return each vector of IR_HALVED_SIZE bytes as its two halves, the lower first. Its
// results, and those of its calls, must leave room for that. It consumes its argument, which must be compact.
IrFunction *ir_pass_in_halves(IrFunction *function);

#endif
