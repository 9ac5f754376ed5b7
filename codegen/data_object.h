// Writes data as an ELF object. Nothing in it needs compiling, so LLVM would only add time.
#ifndef CODEGEN_DATA_OBJECT_H
#define CODEGEN_DATA_OBJECT_H

#include "codegen/codegen.h"

// Returns an error as text to free, or NULL.
char *data_object_write(const DataItem *items, uint32_t count, const char *path);

#endif
