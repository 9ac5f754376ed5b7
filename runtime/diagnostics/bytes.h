// Bytes that grow, in the encodings of the protocol and of traces. Both are little-endian, as the processor is.
#ifndef RUNTIME_DIAGNOSTICS_BYTES_H
#define RUNTIME_DIAGNOSTICS_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// All zeros is empty. Once memory has run out, nothing more is added, so a writer need only ask at its end.
typedef struct {
    uint8_t *items;
    size_t count, capacity;
    bool has_failed;
} DiagBytes;

void diag_free_bytes(DiagBytes *bytes);

void diag_put(DiagBytes *bytes, const void *items, size_t size); // zeros if `items` is NULL
void diag_put_bytes(DiagBytes *bytes, const DiagBytes *more);
void diag_put_number(DiagBytes *bytes, uint64_t number); // seven bits to a byte

// `widths` has a digit for each integer: its size in bytes. Those that are left out are zero.
#define DIAG_PUT(bytes, widths, ...) diag_put_integers(bytes, widths, (uint64_t[sizeof(widths) - 1]){__VA_ARGS__})
void diag_put_integers(DiagBytes *bytes, const char *widths, const uint64_t *values);

// Each converts from the other encoding, and adds the terminator. What is ill-formed becomes U+FFFD.
void diag_put_utf16(DiagBytes *bytes, const char *text);
void diag_put_utf8(DiagBytes *bytes, const void *units); // they need not be aligned

// Writes the bytes to a socket or a file, and empties them. False if they are incomplete, or the reader has gone.
bool diag_send(int file, DiagBytes *bytes);

#endif
