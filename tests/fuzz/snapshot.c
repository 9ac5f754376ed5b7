// Fuzzes heap snapshots.
#include "ilc/explain/heap/snapshot.h"
#include "tests/fuzz/fuzz.h"

static void read_and_sum(void *path) {
    Snapshot snapshot = snapshot_read(path);
    free(snapshot_retained_by(&snapshot, snapshot.types, snapshot.type_count + 1));
    snapshot_free(&snapshot);
}

bool fuzz_one(const uint8_t *bytes, size_t size) {
    return failure_try(read_and_sum, (void *)fuzz_file("sample.heap", bytes, size), NULL);
}
