// Appends numbers to bytes, in the forms that DWARF and the table of frames use.
#ifndef CODEGEN_NUMBERS_H
#define CODEGEN_NUMBERS_H

#include "support/text.h"

// Unsigned LEB128.
static inline void write_number(Text *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        vec_push(out, (char)(number | 0x80));
    vec_push(out, (char)number);
}

// Signed LEB128.
static inline void write_signed(Text *out, int64_t number) {
    for (; number < -0x40 || number >= 0x40; number >>= 7)
        vec_push(out, (char)(number | 0x80));
    vec_push(out, (char)(number & 0x7F));
}

// Little-endian.
static inline void write_integer(Text *out, uint64_t number, size_t size) {
    text_add_bytes(out, &number, size);
}

static inline void write_padding(Text *out, uint32_t alignment, uint8_t filler) {
    while (out->count % alignment)
        vec_push(out, (char)filler);
}

// Writes, in the 32 bits at `start`, how many bytes follow them.
static inline void patch_length(Text *out, uint32_t start) {
    uint32_t length = out->count - start - sizeof length;
    memcpy(out->items + start, &length, sizeof length);
}

#endif
