// Errors as text. Each function of codegen that gives `char *` gives an error to free, or NULL.
#ifndef CODEGEN_ERROR_H
#define CODEGEN_ERROR_H

#include "support/memory.h"

char *codegen_error(const char *format, ...) PRINTF_LIKE(1);

#endif
