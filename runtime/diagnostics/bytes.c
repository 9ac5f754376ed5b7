#include "runtime/diagnostics/bytes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATES = 0x400, // of each kind
    REPLACEMENT = 0xFFFD,
    FIRST_PAIR = 0x10000,
    LAST_CHARACTER = 0x10FFFF
};

void diag_free_bytes(DiagBytes *bytes) {
    free(bytes->items);
    *bytes = (DiagBytes){0};
}

void diag_put(DiagBytes *bytes, const void *items, size_t size) {
    if (!size || bytes->has_failed)
        return;
    if (size > bytes->capacity - bytes->count) {
        size_t capacity = 2 * (bytes->count + size);
        uint8_t *grown = realloc(bytes->items, capacity);
        if ((bytes->has_failed = !grown))
            return;
        bytes->items = grown;
        bytes->capacity = capacity;
    }
    if (items)
        memcpy(bytes->items + bytes->count, items, size);
    else
        memset(bytes->items + bytes->count, 0, size);
    bytes->count += size;
}

void diag_put_bytes(DiagBytes *bytes, const DiagBytes *more) {
    bytes->has_failed |= more->has_failed;
    diag_put(bytes, more->items, more->count);
}

void diag_put_number(DiagBytes *bytes, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        DIAG_PUT(bytes, "1", number | 0x80);
    DIAG_PUT(bytes, "1", number);
}

void diag_put_integers(DiagBytes *bytes, const char *widths, const uint64_t *values) {
    for (; *widths; widths++)
        diag_put(bytes, values++, (size_t)(*widths - '0'));
}

static bool is_surrogate(uint32_t character) {
    return character - HIGH_SURROGATE < 2 * SURROGATES;
}

static uint32_t read_utf8(const uint8_t **cursor) {
    uint32_t first = *(*cursor)++;
    if (first < 0xC2)
        return first < 0x80 ? first : REPLACEMENT;
    uint32_t left = first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3, character = first & 0x3F >> left;
    for (; left && (**cursor & 0xC0) == 0x80; left--)
        character = character << 6 | (*(*cursor)++ & 0x3F);
    return left || !character || character > LAST_CHARACTER || is_surrogate(character) ? REPLACEMENT : character;
}

void diag_put_utf16(DiagBytes *bytes, const char *text) {
    for (const uint8_t *cursor = (const uint8_t *)text; *cursor;) {
        uint32_t character = read_utf8(&cursor), beyond = character - FIRST_PAIR;
        if (character < FIRST_PAIR)
            DIAG_PUT(bytes, "2", character);
        else
            DIAG_PUT(bytes, "22", HIGH_SURROGATE + beyond / SURROGATES, LOW_SURROGATE + beyond % SURROGATES);
    }
    DIAG_PUT(bytes, "2", 0);
}

static uint32_t unit_at(const uint8_t *cursor) {
    return cursor[0] | (uint32_t)cursor[1] << 8;
}

static uint32_t read_utf16(const uint8_t **cursor) {
    uint32_t first = unit_at(*cursor);
    *cursor += 2;
    if (!is_surrogate(first))
        return first;
    uint32_t low = unit_at(*cursor) - LOW_SURROGATE;
    if (first >= LOW_SURROGATE || low >= SURROGATES)
        return REPLACEMENT;
    *cursor += 2;
    return FIRST_PAIR + (first - HIGH_SURROGATE) * SURROGATES + low;
}

void diag_put_utf8(DiagBytes *bytes, const void *units) {
    static const uint8_t first_marks[] = {0, 0xC0, 0xE0, 0xF0};
    for (const uint8_t *cursor = units; unit_at(cursor);) {
        uint32_t character = read_utf16(&cursor);
        uint32_t left = (character >= 0x80) + (character >= 0x800) + (character >= FIRST_PAIR);
        DIAG_PUT(bytes, "1", first_marks[left] | character >> 6 * left);
        while (left--)
            DIAG_PUT(bytes, "1", 0x80 | (character >> 6 * left & 0x3F));
    }
    DIAG_PUT(bytes, "1", 0);
}

bool diag_send(int file, DiagBytes *bytes) {
    for (size_t done = 0; done < bytes->count && !bytes->has_failed;) {
        ssize_t sent = send(file, bytes->items + done, bytes->count - done, MSG_NOSIGNAL);
        if (sent < 0 && errno == ENOTSOCK)
            sent = write(file, bytes->items + done, bytes->count - done);
        if (sent >= 0)
            done += (size_t)sent;
        else if (errno != EINTR)
            bytes->has_failed = true;
    }
    bytes->count = 0;
    return !bytes->has_failed;
}
