// An edit to a program moves many virtual slots. Where a slot's offset takes a field of 32 bits anyway, LLVM is given a
// symbol in its place, whose address is the offset. The instruction is the same, but the shape no longer holds the
// number.
#ifndef CODEGEN_REUSE_OFFSETS_H
#define CODEGEN_REUSE_OFFSETS_H

#include "codegen/ir/ir.h"

// For a compact function that LLVM will optimise. It stays compact.
void hide_slot_offsets(IrFunction *function);
// The offset that the symbol stands for, or zero if it is a real one.
uint32_t offset_of_symbol(const IrSymbol *symbol);

#endif
