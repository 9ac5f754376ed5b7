#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
// Only ICU's macros are used, so nothing of it is linked. A static executable could not load iconv's converters.
#include <unicode/utf16.h>
#include <unicode/utf8.h>

typedef uint16_t UnalignedUnit __attribute__((aligned(1))); // strings in an assembly lie at any offset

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
    uint32_t count = size / sizeof(uint16_t);
    vec_reserve(text, 3 * (size_t)count + 1); // the most bytes that one unit needs
    const UnalignedUnit *units = (const UnalignedUnit *)bytes;
    for (uint32_t i = 0; i < count;) {
        UChar32 character = 0;
        U16_NEXT(units, i, count, character);
        if (!U_IS_SURROGATE(character))
            U8_APPEND_UNSAFE(text->items, text->count, character);
    }
    text->items[text->count] = '\0';
}

uint32_t utf16_from_utf8(uint16_t *units, const char *utf8, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < size;) {
        UChar32 character = 0;
        U8_NEXT(utf8, i, size, character); // NOLINT(bugprone-inc-dec-in-conditions): inside ICU's macro
        if (character >= 0)
            U16_APPEND_UNSAFE(units, count, character);
    }
    return count;
}

// Formatting is slow, so it is first tried in a room that most texts fit.
void text_format(Text *text, const char *format, ...) {
    char room[128];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(room, sizeof room, format, arguments);
    va_end(arguments);
    if (size < sizeof room) {
        text_add_bytes(text, room, size);
        return;
    }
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
