// A growable buffer of text or bytes. A zeroed one is empty; vec_free releases it.
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <string.h>

#include "support/vector.h"

typedef VEC(char) Text;

// After any of these, `items` is a terminated string.
void text_add_bytes(Text *text, const void *bytes, size_t size);
void text_add(Text *text, const char *string);
void text_add_utf16(Text *text, const uint8_t *bytes, uint32_t size); // as UTF-8, without lone surrogates
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);

// Gives the count of units, which is at most `size`. Bytes that are not valid UTF-8 are left out.
uint32_t utf16_from_utf8(uint16_t *units, const char *utf8, uint32_t size);

// Moves the contents into the arena as a terminated string, and empties the buffer.
char *text_finish(Text *text, Arena *arena);

static inline bool same_text(const char *first, const char *second) {
    return strcmp(first, second) == 0;
}

static inline bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

#endif
