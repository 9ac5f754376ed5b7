#include "support/text.h"

#include <iconv.h>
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

void text_add_utf16(Text *text, const uint8_t *bytes, uint32_t size) {
    iconv_t converter = iconv_open("UTF-8//IGNORE", "UTF-16LE");
    if ((intptr_t)converter == -1)
        internal_error("the C library cannot convert UTF-16 to UTF-8");
    size_t left = size;
    size_t room = 2 * left;
    vec_reserve(text, room + 1);
    char *source = (char *)bytes;
    char *next = text->items + text->count;
    if (size)
        iconv(converter, &source, &left, &next, &room);
    iconv_close(converter);
    *next = '\0';
    text->count = (uint32_t)(next - text->items);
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
