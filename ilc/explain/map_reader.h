// Reads a map.xml of ilc or of NativeAOT.
#ifndef ILC_EXPLAIN_MAP_READER_H
#define ILC_EXPLAIN_MAP_READER_H

#include "support/memory.h"

// Calls `visit` for each node; its texts last until it returns. Gives NULL, or the cause of a failure.
const char *map_read(Arena *arena, const char *path,
                     void (*visit)(void *context, const char *kind, const char *name, uint64_t length), void *context);

#endif
