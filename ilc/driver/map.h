// map.xml, in NativeAOT's format.
#ifndef ILC_DRIVER_MAP_H
#define ILC_DRIVER_MAP_H

#include "support/vector.h"

typedef struct {
    const char *kind; // the element's name, such as "MethodCode"
    const char *name;
    uint64_t length;
    const uint8_t *hash; // 32 bytes, or NULL for a node that has no bytes
    int tier;            // negative for none
} MapNode;

// Returns false, with errno set, if the file cannot be written.
bool map_write(const char *path, const MapNode *nodes, uint32_t count);

#endif
