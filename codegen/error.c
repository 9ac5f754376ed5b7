#include "codegen/error.h"

#include <stdarg.h>
#include <stdio.h>

char *codegen_error(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        internal_error("out of memory");
    return text;
}
