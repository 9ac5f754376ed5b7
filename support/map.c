#include "support/map.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct MapEntry {
    Key key;
    MapValue value;
    bool used;
};

// XXH3 only adds its seed to the input, so a change of one can undo a change of the other, as it does among nearby
// addresses. The seed is therefore part of the key too. The first half stays as it is, since profiles store it.
Key key_of_bytes(const void *bytes, size_t size, uint64_t seed) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, seed);
    return (Key){hash.low64, hash.high64 ^ seed};
}

Key key_of_text(const char *text, uint64_t seed) {
    return key_of_bytes(text, strlen(text), seed);
}

// Linear probing from a Fibonacci hash, which spreads keys that are aligned addresses. The table is never full.
static struct MapEntry *probe(const Map *map, Key key) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint64_t mixed = key.first * golden_ratio;
    uint32_t index = (uint32_t)(((mixed ^ (mixed >> 29) ^ key.second) * golden_ratio) >> 32);
    for (;; index++) {
        struct MapEntry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->used || same_key(entry->key, key))
            return entry;
    }
}

static void grow(Map *map) {
    Map old = *map;
    uint32_t capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = allocate(capacity, sizeof *map->entries);
    map->capacity = capacity; // only now, so that lack of memory leaves the map as it was
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

MapValue map_get(const Map *map, Key key) {
    return map->count ? probe(map, key)->value : (MapValue){0};
}

MapValue *map_at(Map *map, Key key) {
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    struct MapEntry *entry = probe(map, key);
    map->count += !entry->used;
    entry->key = key;
    entry->used = true;
    return &entry->value;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
