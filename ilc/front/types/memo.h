// A hash table from keys to pointers that any thread may read without a lock. Entries never change or go away.
#ifndef ILC_FRONT_TYPES_MEMO_H
#define ILC_FRONT_TYPES_MEMO_H

#include "support/map.h"

// A zeroed Memo is empty.
typedef struct {
    struct MemoTable *_Atomic table;
    uint32_t count;
} Memo;

void *memo_get(const Memo *memo, Key key); // or NULL
// Adds the value unless the key has one, and gives the one that it has then. One thread adds at a time.
void *memo_add(Memo *memo, Arena *arena, Key key, void *value);

#endif
