// Turns each item that has two bodies into three: one for each level of processor, and a guard that chooses.
#ifndef CODEGEN_LEVELS_H
#define CODEGEN_LEVELS_H

#include "codegen/codegen.h"
#include "support/memory.h"

// Gives a job whose first items stand for those of the original, in their order. The bodies of the guards follow.
CodegenJob levels_split(const CodegenJob *job, Arena *arena);
// Tells the original what became of its items.
void levels_report(const CodegenJob *split, CodegenJob *job);

#endif
