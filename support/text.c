#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_add_bytes(Text *text, const void *bytes, size_t size) {
    vec_reserve(text, size + 1);
    if (size)
        memcpy(text->items + text->count, bytes, size);
    text->count += (uint32_t)size;
    text->items[text->count] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    vec_reserve(text, size + 1);
    va_start(arguments, format);
    vsnprintf(text->items + text->count, size + 1, format, arguments);
    va_end(arguments);
    text->count += (uint32_t)size;
}

char *text_finish(Text *text, Arena *arena) {
    text_add(text, "");
    char *string = arena_copy(arena, text->items, text->count + 1);
    vec_free(text);
    return string;
}
