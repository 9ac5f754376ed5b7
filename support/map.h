// A hash table from 128-bit keys to pointers or numbers. It cannot be iterated, so no output can depend on its order.
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include "support/memory.h"

typedef struct {
    uint64_t first, second;
} Key;

static inline bool same_key(Key one, Key other) {
    return one.first == other.first && one.second == other.second;
}

// An absent key reads as zero, so store numbers that are never zero.
typedef union {
    void *pointer;
    uint64_t number;
} MapValue;

// A zeroed Map is empty.
typedef struct {
    struct MapEntry *entries;
    uint32_t count, capacity;
} Map;

static inline Key key_of(const void *pointer, uint64_t number) {
    return (Key){(uintptr_t)pointer, number};
}

static inline Key key_of_pair(const void *first, const void *second) {
    return (Key){(uintptr_t)first, (uintptr_t)second};
}

// Longer contents stand for themselves by their 128-bit hash.
Key key_of_bytes(const void *bytes, size_t size, uint64_t seed);
Key key_of_text(const char *text, uint64_t seed);

MapValue map_get(const Map *map, Key key);
// Adds the key if it is absent. The result is valid until the next addition.
MapValue *map_at(Map *map, Key key);
void map_free(Map *map);

#endif
