// Lays out rows and heaps as a small assembly in memory.
#ifndef ILC_FRONT_METADATA_WRITER_H
#define ILC_FRONT_METADATA_WRITER_H

#include "ilc/front/metadata/metadata.h"

typedef struct {
    const void *start;
    size_t size; // in bytes
} DraftPart;

typedef struct {
    // Words. Each row is its table's number and then its cells, with a token wherever it refers to a row. The writer
    // sorts the tables to whose rows nothing refers. The rows of the others must come in their order.
    DraftPart rows;
    DraftPart texts, blobs, user_strings;
    DraftPart data; // bodies and initial bytes, whose offsets are their RVAs
} MetadataDraft;

Metadata *metadata_write(const char *path, const MetadataDraft *draft);
// Stands in for a type that is still being built. It has no rows, and reading one fails with FAILURE_TYPE_LOAD.
Metadata *metadata_unfinished(const char *path, const char *type_name);

#endif
