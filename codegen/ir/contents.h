// What memory is known to hold along a path, from the latest loads and stores.
#ifndef CODEGEN_IR_CONTENTS_H
#define CODEGEN_IR_CONTENTS_H

#include "codegen/ir/edit.h"

// Each load and store searches the cells, and each block saves them, so only the latest are kept.
enum { IR_MOST_CELLS = 24 };

typedef struct {
    int64_t offset;
    IrValue base, value;
    uint32_t alias;
    IrType type;
    bool is_reference;
} IrCell;

typedef struct {
    IrCell cells[IR_MOST_CELLS]; // the oldest first
    uint32_t count;
} IrContents;

// Takes account of the next instruction. If that is a load whose value is known, gives the value; otherwise zero.
IrValue ir_contents_step(IrContents *contents, const IrFunction *function, IrValue value);

// Keeps only what another path agrees on.
void ir_contents_meet(IrContents *contents, const IrCell *cells, uint32_t count);

bool ir_leaves_memory_alone(const IrInstr *instr);
bool ir_may_overwrite(const IrFunction *function, const IrInstr *store, const IrInstr *load);

#endif
