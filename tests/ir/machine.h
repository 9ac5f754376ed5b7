// Runs IR, so that tests can compare a function before and after a pass.
//
// Whatever is called outside the IR is recorded in a trace. Such a call gives a number made from its arguments, and for
// some arguments throws. A check that fails throws.
#ifndef TESTS_IR_MACHINE_H
#define TESTS_IR_MACHINE_H

#include "codegen/ir/ir.h"

typedef struct {
    IrSymbol ir;
    const IrFunction *body; // or NULL for a function outside the IR
} TestSymbol;

// The symbol for INITIALIZE. The machine takes the address of a symbol for its data, so `ir.name` is the state.
typedef union {
    IrSymbol ir;
    int64_t pending;
} TestState;
extern TestState machine_state;

enum { MACHINE_MEMORY_SIZE = 64 };

typedef struct {
    uint64_t trace; // a hash of the outside calls, and of the memory at the end
    bool threw;
    int64_t results[IR_MAX_RESULTS];
} Outcome;

// The function takes two IR_I32 and the address of MACHINE_MEMORY_SIZE bytes.
Outcome machine_run(const IrFunction *function, int32_t first, int32_t second);

#endif
