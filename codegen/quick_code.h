// For tests of codegen/quick: compiles some of a build's functions with it, in place of LLVM.
#ifndef CODEGEN_QUICK_CODE_H
#define CODEGEN_QUICK_CODE_H

#include "codegen/function.h"

bool is_for_quick(QuickShare share, const char *name);
// Gives code to each of the functions that are for the quick generator, unless it has some. Returns the first
// error as text to free, or NULL.
char *compile_quickly(CodegenJob *job, const Functions *functions);

#endif
