// A heap snapshot, as a graph whose nodes are its objects.
#ifndef ILC_EXPLAIN_HEAP_SNAPSHOT_H
#define ILC_EXPLAIN_HEAP_SNAPSHOT_H

#include <jansson.h>

#include "depgraph/links.h"
#include "runtime/format/snapshot.h"

typedef struct {
    json_t *names;
    uint32_t type_count; // they are numbered from 1; type 0 is an array type that was made at run time
    DepLinks links;
    uint32_t *slots; // by link. For a root it is the IlcRootKind, or ILC_ROOT_KIND_COUNT plus the number of a static.
    DepPaths paths;
    // By object:
    uint32_t *types, *methods; // a delegate's method is numbered from 1
    uint64_t *sizes, *retained;
    DepNode *dominators;
} Snapshot;

// Fails, naming the file, if it cannot be read, or is no whole snapshot.
Snapshot snapshot_read(const char *path);
void snapshot_free(Snapshot *snapshot);

// Entries of the names. Number 0 gives NULL.
const json_t *snapshot_entry(const Snapshot *snapshot, const char *list, uint32_t number);
const char *snapshot_type_name(const Snapshot *snapshot, uint32_t type);

// Given a set for each object, what each set's objects retain. An object that another of its set retains counts once.
// The caller frees the result.
uint64_t *snapshot_retained_by(const Snapshot *snapshot, const uint32_t *sets, uint32_t set_count);

#endif
