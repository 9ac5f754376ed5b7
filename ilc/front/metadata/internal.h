// An open assembly or PDB, as the files of this folder share it.
#ifndef ILC_FRONT_METADATA_INTERNAL_H
#define ILC_FRONT_METADATA_INTERNAL_H

#include "ilc/front/metadata/tables.h"
#include "support/failure.h"

typedef struct {
    const uint8_t *bytes;
    uint32_t row_count, row_size;
} Table;

struct Metadata {
    Arena arena;
    const char *path;
    Blob file;
    bool is_mapped;
    Blob pdb_file; // of an assembly that is in memory

    Blob sections, debug_directory, resources;
    uint32_t entry_point;

    Blob texts, user_strings, blobs, guids;
    Blob pdb_id;
    Table tables[TABLE_COUNT];
    uint8_t column_offsets[COLUMN_COUNT], column_widths[COLUMN_COUNT];

    uint32_t *getter_properties; // by method row

    pthread_mutex_t lines_lock;
    struct SourceLines *lines; // loaded at the first question
};

// What follows the first `offset` bytes.
Blob blob_from(Blob blob, uint32_t offset);
uint32_t blob_integer_at(Blob blob, uint32_t offset, uint32_t size);

Metadata *metadata_new(const char *path);
void metadata_map_file(Metadata *metadata);
void metadata_read_root(Metadata *metadata, Blob root); // II.24.2.1
Blob metadata_heap_blob(const Metadata *metadata, uint32_t offset);
void metadata_index_getters(Metadata *metadata);
void source_lines_free(struct SourceLines *lines);

#endif
