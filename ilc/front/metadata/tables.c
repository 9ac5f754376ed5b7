// Finds the heaps and tables (ECMA-335 II.24.2), and reads cells. A cell is two bytes wide or four, by the size of
// what it refers to.
#include "ilc/front/metadata/tables.h"

#include "ilc/front/metadata/internal.h"
#include "support/text.h"

#define COLUMN_SHAPE(table, column, contents) {TABLE_##table, contents},
static const struct {
    uint8_t table, contents;
} columns[COLUMN_COUNT] = {METADATA_COLUMNS(COLUMN_SHAPE)};

enum { NO_TABLE = TABLE_COUNT, MAX_ROWS = 0xFFFFFF };
enum { WIDE_TEXTS = 1, WIDE_GUIDS = 2, WIDE_BLOBS = 4, EXTRA_HEADER_WORD = 0x40 };

// A coded index has the table's position in this list in its low bits.
typedef struct {
    uint8_t bits, count, tables[27];
} Coding;

#define ATTRIBUTE_PARENTS                                                                                              \
    TABLE_METHOD, TABLE_FIELD, TABLE_TYPE_REF, TABLE_TYPE_DEF, TABLE_PARAM, TABLE_INTERFACE_IMPL, TABLE_MEMBER_REF,    \
        TABLE_MODULE, TABLE_SECURITY, TABLE_PROPERTY, TABLE_EVENT, TABLE_SIGNATURE, TABLE_MODULE_REF, TABLE_TYPE_SPEC, \
        TABLE_ASSEMBLY, TABLE_ASSEMBLY_REF, TABLE_FILE, TABLE_EXPORTED_TYPE, TABLE_RESOURCE, TABLE_GENERIC_PARAM,      \
        TABLE_CONSTRAINT, TABLE_METHOD_SPEC

static const Coding codings[CELL_U16] = {
    [CODED_TYPE] = {2, 3, {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_TYPE_SPEC}},
    [CODED_HAS_CONSTANT] = {2, 3, {TABLE_FIELD, TABLE_PARAM, TABLE_PROPERTY}},
    [CODED_HAS_ATTRIBUTE] = {5, 22, {ATTRIBUTE_PARENTS}},
    [CODED_HAS_MARSHAL] = {1, 2, {TABLE_FIELD, TABLE_PARAM}},
    [CODED_HAS_SECURITY] = {2, 3, {TABLE_TYPE_DEF, TABLE_METHOD, TABLE_ASSEMBLY}},
    [CODED_MEMBER_PARENT] = {3, 5, {TABLE_TYPE_DEF, TABLE_TYPE_REF, TABLE_MODULE_REF, TABLE_METHOD, TABLE_TYPE_SPEC}},
    [CODED_HAS_SEMANTICS] = {1, 2, {TABLE_EVENT, TABLE_PROPERTY}},
    [CODED_METHOD] = {1, 2, {TABLE_METHOD, TABLE_MEMBER_REF}},
    [CODED_MEMBER_FORWARDED] = {1, 2, {TABLE_FIELD, TABLE_METHOD}},
    [CODED_IMPLEMENTATION] = {2, 3, {TABLE_FILE, TABLE_ASSEMBLY_REF, TABLE_EXPORTED_TYPE}},
    [CODED_ATTRIBUTE_CONSTRUCTOR] = {3, 4, {NO_TABLE, NO_TABLE, TABLE_METHOD, TABLE_MEMBER_REF}},
    [CODED_RESOLUTION_SCOPE] = {2, 4, {TABLE_MODULE, TABLE_MODULE_REF, TABLE_ASSEMBLY_REF, TABLE_TYPE_REF}},
    [CODED_GENERIC_OWNER] = {1, 2, {TABLE_TYPE_DEF, TABLE_METHOD}},
    [CODED_HAS_CUSTOM_DEBUG] = {5,
                                27,
                                {ATTRIBUTE_PARENTS, TABLE_DOCUMENT, TABLE_LOCAL_SCOPE, TABLE_LOCAL_VARIABLE,
                                 TABLE_LOCAL_CONSTANT, TABLE_IMPORT_SCOPE}},
};

// ---- Finding the tables

static bool is_wide(uint32_t contents, uint32_t heap_flags, const uint32_t *row_counts) {
    switch (contents) {
    case CELL_U16: return false;
    case CELL_U32: return true;
    case CELL_TEXT: return heap_flags & WIDE_TEXTS;
    case CELL_GUID: return heap_flags & WIDE_GUIDS;
    case CELL_BLOB: return heap_flags & WIDE_BLOBS;
    default: break;
    }
    if (contents < TABLE_COUNT)
        return row_counts[contents] > UINT16_MAX;
    const Coding *coding = &codings[contents];
    for (uint32_t i = 0; i < coding->count; i++)
        if (coding->tables[i] != NO_TABLE && row_counts[coding->tables[i]] >> (16 - coding->bits))
            return true;
    return false;
}

uint32_t metadata_cell_size(Column column, uint32_t heap_flags, const uint32_t *row_counts) {
    return is_wide(columns[column].contents, heap_flags, row_counts) ? 4 : 2;
}

static void read_row_counts(Blob *stream, uint64_t present, uint32_t *row_counts) {
    if (present >> TABLE_COUNT)
        metadata_damaged(stream->metadata, "it has a table of an unknown kind");
    for (uint32_t table = 0; table < TABLE_COUNT; table++) {
        if (present >> table & 1)
            row_counts[table] = (uint32_t)blob_integer(stream, 4);
        if (row_counts[table] > MAX_ROWS)
            metadata_damaged(stream->metadata, "a table has too many rows");
    }
}

// `row_counts` starts with those of the assembly that a PDB describes.
static void read_tables(Metadata *metadata, Blob stream, uint32_t *row_counts) {
    uint32_t heap_flags = blob_integer_at(blob_take(&stream, 8), 6, 1);
    uint64_t present = blob_integer(&stream, 8);
    blob_take(&stream, 8);
    read_row_counts(&stream, present, row_counts);
    if (heap_flags & EXTRA_HEADER_WORD)
        blob_take(&stream, 4);
    for (uint32_t column = 0; column < COLUMN_COUNT; column++) {
        Table *table = &metadata->tables[columns[column].table];
        metadata->column_offsets[column] = (uint8_t)table->row_size;
        metadata->column_widths[column] = (uint8_t)metadata_cell_size(column, heap_flags, row_counts);
        table->row_size += metadata->column_widths[column];
    }
    for (uint32_t number = 0; number < TABLE_COUNT; number++) {
        Table *table = &metadata->tables[number];
        table->row_count = present >> number & 1 ? row_counts[number] : 0;
        if (table->row_count && !table->row_size)
            metadata_damaged(metadata, "it has a table of an unknown kind");
        table->bytes = stream.bytes;
        stream = blob_from(stream, table->row_count * table->row_size);
    }
    if (row_counts[TABLE_FIELD_POINTER] || row_counts[TABLE_METHOD_POINTER] || row_counts[TABLE_PARAM_POINTER])
        failure_raise(FAILURE_BAD_FILE, "%s: edit-and-continue metadata is not supported", metadata->path);
}

static const char *take_stream_name(Blob *headers) {
    uint32_t length = 0;
    while (blob_integer_at(*headers, length, 1))
        length++;
    return (const char *)blob_take(headers, (uint32_t)align_up(length + 1, 4)).bytes;
}

void metadata_read_root(Metadata *metadata, Blob root) {
    enum { SIGNATURE = 0x424A5342 }; // "BSJB"
    metadata->root = root;
    if (root.size < 16 || blob_integer_at(root, 0, 4) != SIGNATURE)
        metadata_damaged(metadata, "its metadata has no signature");
    Blob headers = blob_from(blob_from(root, 16), blob_integer_at(root, 12, 4));
    Blob tables = {NULL, 0, metadata};
    metadata->texts = metadata->user_strings = metadata->blobs = metadata->guids = tables;
    uint32_t row_counts[TABLE_COUNT] = {0};
    for (uint32_t left = blob_integer_at(blob_take(&headers, 4), 2, 2); left > 0; left--) {
        Blob rest = blob_from(root, (uint32_t)blob_integer(&headers, 4));
        Blob stream = blob_part(rest, 0, (uint32_t)blob_integer(&headers, 4));
        const char *name = take_stream_name(&headers);
        if (same_text(name, "#~") || same_text(name, "#-")) {
            tables = stream;
        } else if (same_text(name, "#Strings")) {
            metadata->texts = stream;
        } else if (same_text(name, "#US")) {
            metadata->user_strings = stream;
        } else if (same_text(name, "#Blob")) {
            metadata->blobs = stream;
        } else if (same_text(name, "#GUID")) {
            metadata->guids = stream;
        } else if (same_text(name, "#Pdb")) {
            metadata->pdb_id = blob_take(&stream, 20);
            blob_take(&stream, 4);
            uint64_t present = blob_integer(&stream, 8);
            read_row_counts(&stream, present, row_counts);
        }
    }
    if (!metadata->packed.size && metadata->texts.size && metadata->texts.bytes[metadata->texts.size - 1])
        metadata_damaged(metadata, "its last name is not terminated");
    read_tables(metadata, tables, row_counts);
}

// ---- Cells

uint32_t metadata_row_count(const Metadata *metadata, uint32_t table) {
    return table < TABLE_COUNT ? metadata->tables[table].row_count : 0;
}

uint32_t metadata_cell(const Metadata *metadata, Column column, uint32_t row) {
    const Table *table = &metadata->tables[columns[column].table];
    if (row - 1 >= table->row_count)
        metadata_damaged(metadata, "it refers to a row that does not exist");
    const uint8_t *cell = table->bytes + (size_t)(row - 1) * table->row_size + metadata->column_offsets[column];
    metadata_touch(metadata, cell, metadata->column_widths[column]);
    uint32_t low = cell[0] | (uint32_t)cell[1] << 8;
    return metadata->column_widths[column] == 2 ? low : low | (uint32_t)cell[2] << 16 | (uint32_t)cell[3] << 24;
}

uint32_t metadata_token(const Metadata *metadata, Column column, uint32_t row) {
    uint32_t table = columns[column].contents;
    uint32_t target = metadata_cell(metadata, column, row);
    if (table >= TABLE_COUNT) {
        const Coding *coding = &codings[table];
        uint32_t tag = target & ((1U << coding->bits) - 1);
        table = tag < coding->count ? coding->tables[tag] : NO_TABLE;
        target >>= coding->bits;
    }
    if (target > metadata_row_count(metadata, table))
        metadata_damaged(metadata, "it refers to a row that does not exist");
    return target ? make_token(table, target) : 0;
}

const char *metadata_text(const Metadata *metadata, Column column, uint32_t row) {
    uint32_t offset = metadata_cell(metadata, column, row);
    if (!offset)
        return "";
    if (offset >= metadata->texts.size)
        metadata_damaged(metadata, "a name lies outside the string heap");
    const uint8_t *text = metadata->texts.bytes + offset;
    for (const uint8_t *rest = text; metadata->packed.size;) {
        size_t in_chunk = PACKED_CHUNK_SIZE - (size_t)(rest - metadata->packed.bytes) % PACKED_CHUNK_SIZE;
        metadata_touch(metadata, rest, 1);
        if (memchr(rest, 0, in_chunk))
            break;
        rest += in_chunk;
    }
    return (const char *)text;
}

Blob metadata_heap_blob(const Metadata *metadata, uint32_t offset) {
    Blob rest = blob_from(metadata->blobs, offset);
    return blob_take(&rest, offset ? blob_compressed(&rest) : 0);
}

Blob metadata_blob(const Metadata *metadata, Column column, uint32_t row) {
    return metadata_heap_blob(metadata, metadata_cell(metadata, column, row));
}

Blob metadata_guid(const Metadata *metadata, Column column, uint32_t row) {
    enum { GUID_SIZE = 16 };
    uint32_t number = metadata_cell(metadata, column, row);
    Blob rest = blob_from(metadata->guids, number ? (number - 1) * GUID_SIZE : 0);
    return blob_take(&rest, number ? GUID_SIZE : 0);
}

Blob metadata_user_strings(const Metadata *metadata) {
    return metadata->user_strings;
}

Blob metadata_user_string(const Metadata *metadata, uint32_t token) {
    Blob rest = blob_from(metadata->user_strings, token_row(token));
    return blob_take(&rest, blob_compressed(&rest) & ~1U);
}

// ---- Searching

// The first row whose cell is not below `value`.
static uint32_t lower_bound(const Metadata *metadata, Column column, uint32_t value) {
    uint32_t low = 1;
    uint32_t high = metadata->tables[columns[column].table].row_count + 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (metadata_cell(metadata, column, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t metadata_encode(Column column, uint32_t token) {
    uint32_t contents = columns[column].contents;
    if (contents >= CELL_U16)
        return token;
    if (contents < TABLE_COUNT)
        return contents == token_table(token) ? token_row(token) : 0;
    const Coding *coding = &codings[contents];
    for (uint32_t tag = 0; tag < coding->count; tag++)
        if (coding->tables[tag] == token_table(token))
            return token_row(token) << coding->bits | tag;
    return 0;
}

Rows metadata_search(const Metadata *metadata, Column column, uint32_t token) {
    uint32_t value = metadata_encode(column, token);
    if (!value)
        return (Rows){0};
    uint32_t first = lower_bound(metadata, column, value);
    uint32_t end = first;
    while (end <= metadata->tables[columns[column].table].row_count && metadata_cell(metadata, column, end) == value)
        end++;
    return (Rows){first, end};
}

uint32_t metadata_search_one(const Metadata *metadata, Column column, uint32_t token) {
    Rows rows = metadata_search(metadata, column, token);
    return rows.first < rows.end ? rows.first : 0;
}

Rows metadata_run(const Metadata *metadata, Column column, uint32_t row) {
    uint32_t limit = metadata_row_count(metadata, columns[column].contents) + 1;
    bool is_last = row == metadata_row_count(metadata, columns[column].table);
    Rows rows = {metadata_cell(metadata, column, row), is_last ? limit : metadata_cell(metadata, column, row + 1)};
    if (!rows.first)
        return (Rows){0};
    if (rows.first > rows.end || rows.end > limit)
        metadata_damaged(metadata, "a list of members is out of order");
    return rows;
}

uint32_t metadata_run_owner(const Metadata *metadata, Column column, uint32_t member) {
    uint32_t owner = lower_bound(metadata, column, member + 1) - 1;
    Rows rows = metadata_run(metadata, column, owner);
    if (member < rows.first || member >= rows.end)
        metadata_damaged(metadata, "it refers to a member that nothing declares");
    return owner;
}
