// Files, and errors as text. Each function that gives `char *` gives an error to free, or NULL.
#ifndef CODEGEN_FILES_H
#define CODEGEN_FILES_H

#include "support/memory.h"

char *codegen_error(const char *format, ...) PRINTF_LIKE(1);
char *codegen_write_file(const char *path, const void *bytes, size_t size);

#endif
