// Gives one body to functions that differ only in the symbols they mention.
#ifndef CODEGEN_REUSE_SHARE_H
#define CODEGEN_REUSE_SHARE_H

#include "codegen/function.h"

// Adds the bodies to `functions`, and turns those that use them into thunks. Both live in the arena. Call it after
// merge_functions, with the same map.
void share_functions(const CodegenJob *job, Functions *functions, const Map *by_symbol, Arena *arena);

#endif
