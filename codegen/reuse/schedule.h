// Gets the machine code of each shape: from the cache, or else from LLVM, tier by tier and in batches on all threads.
#ifndef CODEGEN_REUSE_SCHEDULE_H
#define CODEGEN_REUSE_SCHEDULE_H

#include "codegen/reuse/cache.h"

// Gives code to each function that is neither merged nor a thunk. Returns an error as text to free, or NULL.
char *compile_functions(CodegenJob *job, const Functions *functions, Cache *cache);

#endif
