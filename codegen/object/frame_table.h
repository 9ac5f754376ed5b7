// Writes the table of runtime/format/frame_table.h.
#ifndef CODEGEN_OBJECT_FRAME_TABLE_H
#define CODEGEN_OBJECT_FRAME_TABLE_H

#include "codegen/function.h"
#include "codegen/object/object_file.h"

// Takes the functions in order of address.
void write_frame_table(ObjectFile *object, const Functions *functions, bool omits_lines);

#endif
