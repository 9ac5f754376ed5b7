// Numbers distinct runs of bytes from 1, in the order in which they first come.
#ifndef RUNTIME_DIAGNOSTICS_TABLE_H
#define RUNTIME_DIAGNOSTICS_TABLE_H

#include "runtime/diagnostics/bytes.h"

// All zeros is empty.
typedef struct {
    DiagBytes keys, ends; // the keys side by side, and a size_t for where each ends
    uint32_t count, slot_count;
    uint32_t *slots;
} DiagTable;

uint32_t diag_intern(DiagTable *table, const void *key, size_t size); // zero if memory runs out
// The key is valid until the next one is added. `size` may be NULL.
const void *diag_key(const DiagTable *table, uint32_t number, size_t *size);
void diag_free_table(DiagTable *table);

#endif
