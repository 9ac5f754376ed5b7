// An open assembly or PDB, as the files of this folder share it.
#ifndef ILC_FRONT_METADATA_INTERNAL_H
#define ILC_FRONT_METADATA_INTERNAL_H

#include <stdatomic.h>

#include "ilc/front/metadata/packed.h"
#include "ilc/front/metadata/tables.h"
#include "support/failure.h"

typedef struct {
    const uint8_t *bytes;
    uint32_t row_count, row_size;
} Table;

struct Metadata {
    Arena arena;
    const char *path;
    const char *unfinished_type; // see metadata_unfinished
    bool is_written;             // by a running program, so that only the IL that this gave can be at fault
    Blob file;
    bool is_mapped;
    Blob pdb_file; // of an assembly that is in memory

    struct {
        const PackedAssembly *source;
        uint8_t *bytes;
        size_t size;               // zero unless it is packed
        _Atomic bool *is_expanded; // by chunk
        void (*was_read)(const PackedAssembly *source);
        pthread_mutex_t lock;
    } packed;

    Blob directories, sections, cli_header, debug_directory, resources, root;
    uint32_t entry_point;

    Blob texts, user_strings, blobs, guids;
    Blob pdb_id;
    Table tables[TABLE_COUNT];
    uint8_t column_offsets[COLUMN_COUNT], column_widths[COLUMN_COUNT];

    Blob type_index, getter_index;

    pthread_mutex_t lines_lock;
    struct SourceLines *lines; // loaded at the first question
};

enum { DIRECTORY_CLI = 14 };

void metadata_expand_chunks(const Metadata *metadata, size_t first, size_t last);

// Comes before any read of an assembly's bytes.
static inline void metadata_touch(const Metadata *metadata, const void *bytes, size_t size) {
    size_t offset = (uintptr_t)bytes - (uintptr_t)metadata->packed.bytes;
    if (offset >= metadata->packed.size || !size)
        return;
    size_t first = offset / PACKED_CHUNK_SIZE, last = (offset + size - 1) / PACKED_CHUNK_SIZE;
    if (first != last || !atomic_load_explicit(&metadata->packed.is_expanded[first], memory_order_acquire))
        metadata_expand_chunks(metadata, first, last);
}

// Gives the count of bytes, or zero if they are damaged or do not fit.
size_t inflate_into(uint8_t *target, uint32_t room, const uint8_t *bytes, uint32_t size);

Blob blob_part(Blob blob, uint32_t offset, uint32_t size); // touches nothing
uint32_t blob_integer_at(Blob blob, uint32_t offset, uint32_t size);

// How a column spells a token, or zero if it cannot. What is not a reference to a row stays as it is.
uint32_t metadata_encode(Column column, uint32_t token);
uint32_t metadata_cell_size(Column column, uint32_t heap_flags, const uint32_t *row_counts);

Metadata *metadata_new(const char *path);
Metadata *metadata_read_or_close(Metadata *metadata);
void metadata_map_file(Metadata *metadata);
void metadata_read_root(Metadata *metadata, Blob root); // II.24.2.1
Blob metadata_heap_blob(const Metadata *metadata, uint32_t offset);
void metadata_make_indexes(Metadata *metadata);
Blob metadata_body_bytes(const Metadata *metadata, uint32_t method_row); // with its header and its clauses
Blob metadata_embedded_pdb(const Metadata *metadata);                    // still compressed; empty if there is none
void source_lines_free(struct SourceLines *lines);

#endif
