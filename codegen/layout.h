// Gives code and data their places in the object.
#ifndef CODEGEN_LAYOUT_H
#define CODEGEN_LAYOUT_H

#include "codegen/function.h"
#include "codegen/object_file.h"

// Gives the functions that have code of their own, in order of address.
Functions lay_out_code(ObjectFile *object, Function *functions, uint32_t count);
void lay_out_data(ObjectFile *object, const DataItem *items, uint32_t count);

#endif
