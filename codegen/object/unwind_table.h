// Writes .eh_frame. An exception only meets a function after its prologue, where one set of rules holds: the frame is
// at the frame pointer, and some registers lie below it. So a run of functions that save the same registers takes a
// single entry.
#ifndef CODEGEN_OBJECT_UNWIND_TABLE_H
#define CODEGEN_OBJECT_UNWIND_TABLE_H

#include "codegen/function.h"
#include "codegen/object/object_file.h"

// Appends LLVM's rules for one function, without their padding. Uniform rules describe only the function's body.
void copy_unwind_rules(Text *out, const uint8_t *rules, uint32_t size, bool make_uniform);
// An order in which functions that can share an entry are neighbours.
int compare_unwind_rules(const MachineCode *first, const MachineCode *second);
// The functions are placed, and in order of address.
void write_unwind_table(ObjectFile *object, const Functions *functions);
// Says that a register, by DWARF's number, is saved this many bytes below the caller's stack pointer, or with
// a depth of zero that it is not saved.
void write_register_rule(Text *out, uint8_t name, uint32_t depth);

#endif
