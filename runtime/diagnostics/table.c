#include "runtime/diagnostics/table.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOT_COUNT = 64 };

const void *diag_key(const DiagTable *table, uint32_t number, size_t *size) {
    const size_t *ends = (const size_t *)table->ends.items;
    size_t start = number > 1 ? ends[number - 2] : 0;
    if (size)
        *size = ends[number - 1] - start;
    return table->keys.items + start;
}

// The slot that holds the key's number, or else the free one that would.
static uint32_t *find_slot(const DiagTable *table, const uint8_t *key, size_t size) {
    uint32_t hash = 2166136261U; // FNV-1a
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ key[i]) * 16777619U;
    for (;; hash++) {
        uint32_t *slot = &table->slots[hash & (table->slot_count - 1)];
        size_t other_size = 0;
        const void *other = *slot ? diag_key(table, *slot, &other_size) : NULL;
        if (!other || (other_size == size && memcmp(other, key, size) == 0))
            return slot;
    }
}

static bool grow(DiagTable *table) {
    uint32_t slot_count = table->slot_count ? 2 * table->slot_count : FIRST_SLOT_COUNT;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    for (uint32_t number = 1; number <= table->count; number++) {
        size_t size = 0;
        const void *key = diag_key(table, number, &size);
        *find_slot(table, key, size) = number;
    }
    return true;
}

uint32_t diag_intern(DiagTable *table, const void *key, size_t size) {
    if (2 * table->count >= table->slot_count && !grow(table))
        return 0;
    uint32_t *slot = find_slot(table, key, size);
    if (*slot)
        return *slot;
    diag_put(&table->keys, key, size);
    diag_put(&table->ends, &table->keys.count, sizeof table->keys.count);
    return table->keys.has_failed || table->ends.has_failed ? 0 : (*slot = ++table->count);
}

void diag_free_table(DiagTable *table) {
    diag_free_bytes(&table->keys);
    diag_free_bytes(&table->ends);
    free(table->slots);
    *table = (DiagTable){0};
}
