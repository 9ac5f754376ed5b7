// Open addressing. An entry's value is stored after its key, and a grown table is published when it is complete. The
// old table stays in the arena for readers that are still in it: at worst they miss the newest entries.
#include "ilc/front/types/memo.h"

#include <stdatomic.h>

typedef struct {
    Key key;
    void *_Atomic value;
} Entry;

typedef struct MemoTable {
    uint64_t capacity; // a power of two
    Entry entries[];
} MemoTable;

// The key's entry and its value, or the free entry where it belongs and NULL.
static Entry *probe(MemoTable *table, Key key, void **value) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint64_t mixed = key.first * golden_ratio;
    for (uint64_t index = ((mixed ^ (mixed >> 29) ^ key.second) * golden_ratio) >> 32;; index++) {
        Entry *entry = &table->entries[index & (table->capacity - 1)];
        *value = entry->value;
        if (!*value || same_key(entry->key, key))
            return entry;
    }
}

void *memo_get(const Memo *memo, Key key) {
    MemoTable *table = memo->table;
    void *value = NULL;
    if (table)
        probe(table, key, &value);
    return value;
}

static void *insert(MemoTable *table, Key key, void *value) {
    void *present = NULL;
    Entry *entry = probe(table, key, &present);
    if (present)
        return present;
    entry->key = key;
    atomic_store_explicit(&entry->value, value, memory_order_release);
    return value;
}

static MemoTable *grown(const MemoTable *old, Arena *arena) {
    uint64_t capacity = old ? old->capacity * 2 : 256;
    MemoTable *table = arena_allocate(arena, sizeof *table + capacity * sizeof(Entry));
    table->capacity = capacity;
    for (uint64_t i = 0; old && i < old->capacity; i++)
        if (old->entries[i].value)
            insert(table, old->entries[i].key, old->entries[i].value);
    return table;
}

void *memo_add(Memo *memo, Arena *arena, Key key, void *value) {
    MemoTable *table = memo->table;
    if (!table || memo->count >= table->capacity / 4 * 3)
        memo->table = table = grown(table, arena);
    void *kept = insert(table, key, value);
    memo->count += kept == value;
    return kept;
}
