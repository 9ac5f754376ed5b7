// Gathers what an executable must carry of an assembly. The file keeps its layout, so it stays one that tools can read,
// but its machine code, its signature and its embedded PDB become zeros, which take no room once packed.
#include "ilc/front/metadata/internal.h"
#include "support/text.h"

enum { CLI_FLAGS = 16, CLI_NATIVE_HEADER = 64, CLI_IL_ONLY = 1, CLI_IL_LIBRARY = 4 };
enum { DIRECTORY_SIZE = 8, DIRECTORY_CERTIFICATE = 4 };
enum { ELEMENT_R8 = 0x0D, ELEMENT_VALUE_TYPE = 0x11 };

typedef struct {
    const Metadata *metadata;
    uint8_t *copy;
} Copying;

static Extent extent_of(const Metadata *metadata, const uint8_t *bytes, uint32_t size) {
    return (Extent){size ? (uint32_t)(bytes - metadata->file.bytes) : 0, size};
}

static void keep(const Copying *copying, Blob part) {
    if (part.size)
        memcpy(copying->copy + extent_of(copying->metadata, part.bytes, part.size).offset, part.bytes, part.size);
}

static void clear(const Copying *copying, Blob part) {
    memset(copying->copy + extent_of(copying->metadata, part.bytes, part.size).offset, 0, part.size);
}

// Compilers give such a field a primitive type, or a struct of a stated size. Any other may reach the section's end.
static Blob field_data(const Metadata *metadata, uint32_t row) {
    Blob rest = metadata_at_address(metadata, metadata_cell(metadata, COL_FIELD_RVA_RVA, row));
    Blob signature = metadata_blob(metadata, COL_FIELD_SIGNATURE, metadata_cell(metadata, COL_FIELD_RVA_FIELD, row));
    uint64_t element = blob_integer(&signature, 2) >> 8;
    uint32_t size = element <= ELEMENT_R8 ? sizeof(uint64_t) : 0;
    if (element == ELEMENT_VALUE_TYPE) {
        uint32_t type = blob_type_token(&signature);
        uint32_t layout = metadata_search_one(metadata, COL_CLASS_LAYOUT_PARENT, type);
        Rows fields = layout ? metadata_run(metadata, COL_TYPE_DEF_FIELDS, token_row(type)) : (Rows){0};
        if (layout && fields.first == fields.end)
            size = metadata_cell(metadata, COL_CLASS_LAYOUT_SIZE, layout);
    }
    return size && size < rest.size ? blob_take(&rest, size) : rest;
}

static void keep_without_machine_code(void *context) {
    const Copying *copying = context;
    const Metadata *metadata = copying->metadata;
    Extent sections = extent_of(metadata, metadata->sections.bytes, metadata->sections.size);
    keep(copying, blob_part(metadata->file, 0, sections.offset + sections.size));
    keep(copying, metadata->cli_header);
    keep(copying, metadata->root);
    keep(copying, metadata->resources);
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_METHOD); row++)
        if (metadata_has_body(metadata, row))
            keep(copying, metadata_body_bytes(metadata, row));
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_FIELD_RVA); row++)
        keep(copying, field_data(metadata, row));

    // The headers must not lead to what is gone.
    clear(copying, blob_part(metadata->directories, 0, DIRECTORY_CLI * DIRECTORY_SIZE));
    clear(copying, blob_part(metadata->cli_header, CLI_NATIVE_HEADER, DIRECTORY_SIZE));
    uint8_t *flags = copying->copy + extent_of(metadata, metadata->cli_header.bytes, 1).offset + CLI_FLAGS;
    *flags = (*flags & ~CLI_IL_LIBRARY) | CLI_IL_ONLY;
}

static void clear_unread_parts(void *context) {
    const Copying *copying = context;
    const Metadata *metadata = copying->metadata;
    clear(copying, metadata_embedded_pdb(metadata));
    Blob certificate = blob_part(metadata->directories, DIRECTORY_CERTIFICATE * DIRECTORY_SIZE, DIRECTORY_SIZE);
    clear(copying, blob_part(metadata->file, blob_integer_at(certificate, 0, 4), blob_integer_at(certificate, 4, 4)));
    clear(copying, certificate);
}

// A damaged file is kept whole, so that it fails at run time where it would have.
static void copy_file(Copying copying) {
    const Metadata *metadata = copying.metadata;
    bool has_machine_code = metadata->cli_header.size >= CLI_NATIVE_HEADER + DIRECTORY_SIZE &&
                            blob_integer_at(metadata->cli_header, CLI_NATIVE_HEADER, 4);
    if (has_machine_code && failure_try(keep_without_machine_code, &copying, NULL))
        return;
    keep(&copying, metadata->file);
    if (!failure_try(clear_unread_parts, &copying, NULL))
        keep(&copying, metadata->file);
}

static Extent reserve(Contents *contents, uint32_t size) {
    uint32_t start = contents->bytes.count, room = (uint32_t)align_up(size, sizeof(uint64_t));
    vec_reserve(&contents->bytes, room);
    memset(contents->bytes.items + start, 0, room);
    contents->bytes.count += room;
    return (Extent){start, size};
}

static Extent append(Contents *contents, Blob part) {
    Extent extent = reserve(contents, part.size);
    if (part.size)
        memcpy(contents->bytes.items + extent.offset, part.bytes, part.size);
    return extent;
}

static void note_tables(Contents *contents, const Metadata *metadata) {
    for (const Table *table = metadata->tables; table < metadata->tables + TABLE_COUNT; table++)
        if (table->row_count)
            vec_push(&contents->tables,
                     (ContentsTable){extent_of(metadata, table->bytes, table->row_count * table->row_size),
                                     table->row_size});
    vec_push(&contents->tables, (ContentsTable){contents->type_index, sizeof(uint32_t)});
    vec_push(&contents->tables, (ContentsTable){contents->getter_index, sizeof(uint32_t)});
}

Contents metadata_contents(const Metadata *metadata, Blob pdb) {
    Contents contents = {.root = extent_of(metadata, metadata->root.bytes, metadata->root.size)};
    contents.file = reserve(&contents, metadata->file.size);
    copy_file((Copying){metadata, contents.bytes.items});
    contents.type_index = append(&contents, metadata->type_index);
    contents.getter_index = append(&contents, metadata->getter_index);
    contents.pdb = append(&contents, pdb);
    reserve(&contents, -contents.bytes.count % PACKED_CHUNK_SIZE);
    note_tables(&contents, metadata);
    return contents;
}
