// Runs the linker.
#ifndef CODEGEN_LINK_H
#define CODEGEN_LINK_H

#include "codegen/codegen.h"

// The objects' code lies in the executable in their order. Returns an error as text to free, or NULL.
char *link_executable(const CodegenJob *job, const char *const *objects, uint32_t count, const char *output);

#endif
