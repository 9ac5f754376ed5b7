// Optimisations and estimates that need no knowledge of types. Each takes a compact function.
#ifndef CODEGEN_IR_PASSES_H
#define CODEGEN_IR_PASSES_H

#include "codegen/ir/flow.h"

// Removes, in place, pure values, loads, checks, conditions and INITIALIZEs that repeat or follow from what dominates
// them. If it returns true, simplify the function.
bool ir_remove_redundancy(IrFunction *function);

// Simplifies any function, and removes redundancy up to `rounds` times. It consumes its argument.
IrFunction *ir_clean(IrFunction *function, int rounds);

typedef enum {
    IR_NO_FIELD,
    IR_FIELD_OF_OBJECT,     // at a constant offset from an object, whose class only a test may have shown
    IR_FIELD_OF_KNOWN_CLASS // can be read anywhere, unless the base of its address is null
} IrFieldKind;

// Says what a LOAD reads, and whether a CHECK is sure to show nothing about the class of any object.
typedef struct {
    IrFieldKind (*kind_of)(void *context, IrValue load);
    bool (*is_routine)(void *context, IrValue check); // NULL if none is
    void *context;
} IrFieldOracle;

// Gives innermost loops, in place, a second version without the checks that can be tested beforehand. If it returns
// true, simplify the function.
bool ir_version_loops(IrFunction *function, const IrFieldOracle *oracle);

// These two hide from the other passes what they work on, so they come last. They work in place. If they return true,
// simplify the function.
bool ir_join_lanes(IrFunction *function);
bool ir_forward_copies(IrFunction *function);

// Drops the barrier from stores to an object when no safepoint lies between its allocation and the store.
void ir_drop_fresh_barriers(IrFunction *function);

typedef enum {
    IR_PRIVATE, // only its fields are loaded and stored, at constant offsets
    IR_SHOWN,   // also compared, asked for its type, or lent to a callee; but no copy of the pointer is kept
    IR_ESCAPED
} IrEscape;

// Bit n is set if the callee keeps no copy of argument n.
typedef uint64_t IrBorrowedArguments(void *context, const IrFunction *function, const IrInstr *call);

// Gives an array, to free, with the IrEscape of each value that is not an OFFSET. `borrowed` may be NULL.
uint8_t *ir_find_escapes(const IrFunction *function, IrBorrowedArguments *borrowed, void *context);

// How many times a loop is guessed to run: enough that code on a branch within it outweighs the code around it.
enum { IR_LOOP_WEIGHT = 8 };

// Gives an array, to free, with an estimate of how often each block runs in one call. It is zero for handlers, unlikely
// paths and paths that never return. No other path is thought less probable than `least_probability`.
float *ir_block_weights(const IrFunction *function, float least_probability);
// The same without the rounds of loops. The flow must have its loops.
float *ir_block_probabilities(const IrFunction *function, const IrFlow *flow, float least);

// About how many machine instructions it takes.
uint32_t ir_size(const IrFunction *function);

#endif
