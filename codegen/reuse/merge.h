// Finds functions that can be one in the executable: they have one shape and the same frames, and what they mention is
// the same or can itself be one. A function whose address may be compared is left alone.
#ifndef CODEGEN_REUSE_MERGE_H
#define CODEGEN_REUSE_MERGE_H

#include "codegen/function.h"

// Sets `is_addressed` and `merged_into`. `by_symbol` leads from key_of(symbol, 0) to a Function.
void merge_functions(const CodegenJob *job, Function *functions, const Map *by_symbol);

#endif
