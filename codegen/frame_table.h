// Writes the table of runtime/frame_table.h.
#ifndef CODEGEN_FRAME_TABLE_H
#define CODEGEN_FRAME_TABLE_H

#include "codegen/function.h"
#include "codegen/object_file.h"

// Takes the functions in order of address.
void write_frame_table(ObjectFile *object, const Functions *functions, bool omits_lines);

#endif
