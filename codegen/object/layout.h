// Gives code and data their places in the object.
#ifndef CODEGEN_OBJECT_LAYOUT_H
#define CODEGEN_OBJECT_LAYOUT_H

#include "codegen/function.h"
#include "codegen/object/object_file.h"

// Each of these sets the `stored` size of what it places.
// Gives the functions that have code of their own, in order of address.
Functions lay_out_code(ObjectFile *object, const Functions *functions);
void lay_out_data(ObjectFile *object, DataItem *items, uint32_t count);

#endif
