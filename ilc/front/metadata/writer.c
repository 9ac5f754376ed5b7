// Writes the least that ECMA-335 II.24 and II.25 ask of a file, and opens it like any other. It has one section, whose
// RVA is zero.
#include "ilc/front/metadata/writer.h"

#include <string.h>

#include "ilc/front/metadata/internal.h"

#define TABLE_OF(table, column, contents) TABLE_##table,
static const uint8_t column_tables[COLUMN_COUNT] = {METADATA_COLUMNS(TABLE_OF)};

// The tables that are searched, and whose rows are not made in that order.
static const Column sort_columns[] = {COL_CONSTANT_PARENT, COL_ATTRIBUTE_PARENT, COL_FIELD_MARSHAL_PARENT,
                                      COL_SEMANTICS_ASSOCIATION};

enum {
    PE_HEADER = 64,
    OPTIONAL_HEADER = PE_HEADER + 24,
    OPTIONAL_HEADER_SIZE = 224,
    CLI_DIRECTORY = OPTIONAL_HEADER + 96 + 14 * 8,
    SECTION_HEADER = OPTIONAL_HEADER + OPTIONAL_HEADER_SIZE,
    SECTION = SECTION_HEADER + 40,
    CLI_HEADER_SIZE = 72,
    ALL_HEAPS_WIDE = 7
};

typedef struct {
    uint64_t order; // the table, and then the cell by which it is sorted
    const uint32_t *cells;
} Row;

typedef struct {
    const char *path;
    const MetadataDraft *draft;
    uint8_t first_columns[TABLE_COUNT], column_counts[TABLE_COUNT];
    uint32_t row_counts[TABLE_COUNT];
    VEC(Row) rows;
    VEC(uint8_t) file;
    Metadata *metadata;
} Writer;

// ---- Bytes

// Gives the offset of the new bytes, which are zero.
static uint32_t grow(Writer *writer, size_t size) {
    uint32_t start = writer->file.count;
    if (size > INT32_MAX - start)
        failure_raise(FAILURE_UNSUPPORTED, "%s: is larger than 2 GiB, the limit for an assembly", writer->path);
    vec_reserve(&writer->file, size);
    memset(writer->file.items + start, 0, size);
    writer->file.count += (uint32_t)size;
    return start;
}

static void put(Writer *writer, uint32_t offset, uint64_t value, uint32_t size) {
    for (uint32_t i = 0; i < size; i++)
        writer->file.items[offset + i] = (uint8_t)(value >> 8 * i);
}

static void add(Writer *writer, uint64_t value, uint32_t size) {
    put(writer, grow(writer, size), value, size);
}

// Pads them to a multiple of four.
static void add_bytes(Writer *writer, DraftPart part) {
    uint32_t start = grow(writer, align_up(part.size, 4));
    if (part.size)
        memcpy(writer->file.items + start, part.start, part.size);
}

// Says at `offset` where the bytes from `start` to the present end lie, counted from `origin`, and how many they are.
static void put_range(Writer *writer, uint32_t offset, uint32_t origin, uint32_t start) {
    put(writer, offset, start - origin, 4);
    put(writer, offset + 4, writer->file.count - start, 4);
}

// ---- Tables

static int compare_rows(const void *first, const void *second) {
    const Row *left = first, *right = second;
    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return left->cells < right->cells ? -1 : left->cells > right->cells;
}

static void gather_rows(Writer *writer) {
    for (uint32_t column = COLUMN_COUNT; column-- > 0;) {
        writer->first_columns[column_tables[column]] = (uint8_t)column;
        writer->column_counts[column_tables[column]]++;
    }
    size_t word_count = writer->draft->rows.size / sizeof(uint32_t);
    const uint32_t *word = writer->draft->rows.start, *end = word + word_count;
    while (word < end) {
        uint32_t table = *word++;
        if (table >= TABLE_COUNT || writer->column_counts[table] > end - word)
            internal_error("the rows of %s are out of step", writer->path);
        Row row = {(uint64_t)table << 32, word};
        for (size_t i = 0; i < COUNT_OF(sort_columns); i++)
            if (column_tables[sort_columns[i]] == table)
                row.order |= metadata_encode(sort_columns[i], word[sort_columns[i] - writer->first_columns[table]]);
        vec_push(&writer->rows, row);
        writer->row_counts[table]++;
        word += writer->column_counts[table];
    }
    vec_sort(&writer->rows, compare_rows);
}

// II.24.2.6
static void add_tables(Writer *writer) {
    add(writer, 0, 4);
    add(writer, 2 | ALL_HEAPS_WIDE << 16 | 1 << 24, 4);
    uint32_t masks = grow(writer, 16);
    uint64_t present = 0;
    for (uint32_t table = 0; table < TABLE_COUNT; table++) {
        present |= (uint64_t)(writer->row_counts[table] != 0) << table;
        add(writer, writer->row_counts[table], writer->row_counts[table] ? 4 : 0);
    }
    put(writer, masks, present, 8);
    vec_each (row, &writer->rows) {
        uint32_t table = (uint32_t)(row->order >> 32);
        for (uint32_t i = 0; i < writer->column_counts[table]; i++) {
            Column column = (Column)(writer->first_columns[table] + i);
            add(writer, metadata_encode(column, row->cells[i]),
                metadata_cell_size(column, ALL_HEAPS_WIDE, writer->row_counts));
        }
    }
    grow(writer, -writer->file.count & 3);
}

// II.24.2.1
static void add_root(Writer *writer) {
    static const char start[] = "BSJB\1\0\1\0\0\0\0\0\14\0\0\0v4.0.30319\0\0\0\0\4";
    const struct {
        const char *name;
        const DraftPart *bytes;
    } streams[] = {{"#~", NULL},
                   {"#Strings", &writer->draft->texts},
                   {"#Blob", &writer->draft->blobs},
                   {"#US", &writer->draft->user_strings}};
    uint32_t root = writer->file.count, headers[COUNT_OF(streams)];
    add_bytes(writer, (DraftPart){start, sizeof start});
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        headers[i] = grow(writer, 8);
        add_bytes(writer, (DraftPart){streams[i].name, strlen(streams[i].name) + 1});
    }
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        uint32_t stream = writer->file.count;
        if (streams[i].bytes)
            add_bytes(writer, *streams[i].bytes);
        else
            add_tables(writer);
        put_range(writer, headers[i], root, stream);
    }
}

// ---- The file

static void write_and_open(void *context) {
    Writer *writer = context;
    gather_rows(writer);
    grow(writer, SECTION);
    add_bytes(writer, writer->draft->data);
    uint32_t cli_header = grow(writer, CLI_HEADER_SIZE);
    put_range(writer, CLI_DIRECTORY, SECTION, cli_header);
    add_root(writer);
    put_range(writer, cli_header + 8, SECTION, cli_header + CLI_HEADER_SIZE);

    put(writer, 0, 'M' | 'Z' << 8, 2);
    put(writer, 60, PE_HEADER, 4);
    put(writer, PE_HEADER, 'P' | 'E' << 8, 4);
    put(writer, PE_HEADER + 6, 1, 2); // the number of sections
    put(writer, PE_HEADER + 20, OPTIONAL_HEADER_SIZE, 2);
    put(writer, SECTION_HEADER + 16, writer->file.count - SECTION, 4);
    put(writer, SECTION_HEADER + 20, SECTION, 4);
    writer->metadata = metadata_open_bytes(writer->path, writer->file.items, writer->file.count, NULL, 0);
    writer->metadata->is_written = true;
}

Metadata *metadata_write(const char *path, const MetadataDraft *draft) {
    Writer writer = {.path = path, .draft = draft};
    Failure failure;
    bool is_written = failure_try_all(write_and_open, &writer, &failure);
    vec_free(&writer.rows);
    vec_free(&writer.file);
    if (!is_written)
        failure_raise_again(&failure);
    return writer.metadata;
}

Metadata *metadata_unfinished(const char *path, const char *type_name) {
    Metadata *metadata = metadata_new(path);
    metadata->unfinished_type = type_name;
    return metadata;
}
