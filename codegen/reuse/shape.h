// A function's shape is its lowered IR with symbols, frames and alias classes numbered in order of appearance. LLVM
// sees nothing else, so functions of one shape share their machine code, within a build and through the cache.
#ifndef CODEGEN_REUSE_SHAPE_H
#define CODEGEN_REUSE_SHAPE_H

#include "codegen/reuse/frames.h"

// All that machine code may assume of a symbol.
typedef enum { CLASS_CONSTANT, CLASS_VARIABLE, CLASS_THREAD_LOCAL, CLASS_FOREIGN, CLASS_OFFSET } SymbolClass;

typedef struct {
    IrSymbol *symbol;
    bool is_only_called; // so the function cannot tell it from another that does the same
    bool is_fixed;       // a table could not stand in for it
    uint32_t entry;      // in a shared body, its place in the table plus one; else zero
} Mention;

typedef struct {
    Key key;
    uint32_t weight; // its instructions
    uint8_t tier;    // at which LLVM compiles it
    bool is_quick;   // codegen/quick compiles it instead
    bool is_upper;   // it is compiled for the job's upper processor
    bool is_warm;    // at tier 1, but not at the cost of speed
    bool has_warm_loops;
    bool has_tail_call, selects_in_tail_call;
    uint32_t entry_count; // of the table that a shared body takes
    // What the numbers stand for in this function:
    VEC(Mention) mentions;
    Map mention_numbers; // each plus one
    FunctionFrames frames;
} Shape;

// Lowers the item, and gives its function, in which each position has become a site of `shape->frames`.
IrFunction *shape_lower(const CodegenJob *job, const CodeItem *item, Shape *shape);
void shape_free(Shape *shape);

// The symbol's number among the mentions.
uint32_t shape_mention_number(const Shape *shape, const IrSymbol *symbol);
SymbolClass class_of_symbol(const IrSymbol *symbol);

// Whether a stack trace may start at the instruction or pass through it.
static inline bool has_frame(const IrInstr *instr) {
    return ir_op_traits[instr->op] & IR_THROWS || instr->flags & IR_MAY_FAULT;
}

#endif
