// Comparisons and conversions of numbers.
#ifndef ILC_FRONT_IMPORT_ARITHMETIC_H
#define ILC_FRONT_IMPORT_ARITHMETIC_H

#include "ilc/front/import/internal.h"

// Compares the two topmost operands, and gives an IR_BOOL. `detail` is an IrOp, perhaps with SWAPPED (opcodes.h).
IrValue stack_pop_comparison(Importer *im, int detail, bool is_branch);
IrValue convert_number(Importer *im, IrValue value, TypeKind kind); // as the unchecked `conv` does

#endif
