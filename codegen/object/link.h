// Runs the linker.
#ifndef CODEGEN_OBJECT_LINK_H
#define CODEGEN_OBJECT_LINK_H

#include "codegen/codegen.h"

// Returns an error as text to free, or NULL.
char *link_output(const CodegenJob *job, const char *object, const char *output);

#endif
