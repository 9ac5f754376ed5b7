#include "codegen/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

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

char *codegen_write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wbe");
    if (!file)
        return codegen_error("%s: %s", path, strerror(errno));
    bool is_written = fwrite(bytes, 1, size, file) == size;
    if (fclose(file) != 0 || !is_written)
        return codegen_error("%s: %s", path, strerror(errno));
    return NULL;
}
