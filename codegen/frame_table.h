// Writes the table of runtime/frame_table.h.
#ifndef CODEGEN_FRAME_TABLE_H
#define CODEGEN_FRAME_TABLE_H

#include "codegen/function.h"

// The functions are placed, and in order of address. The caller frees the item's bytes and relocations.
DataItem make_frame_table(const Functions *functions, IrSymbol *symbol);

#endif
