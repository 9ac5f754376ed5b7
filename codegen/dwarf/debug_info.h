// Writes DWARF that names each function, gives the source line of each instruction, and describes variables.
#ifndef CODEGEN_DWARF_DEBUG_INFO_H
#define CODEGEN_DWARF_DEBUG_INFO_H

#include "codegen/function.h"
#include "codegen/object/object_file.h"

// The functions are placed, and in order of address.
void write_debug_info(const CodegenJob *job, ObjectFile *object, const Functions *functions);

#endif
