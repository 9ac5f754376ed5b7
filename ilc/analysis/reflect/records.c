#include "ilc/analysis/reflect/records.h"

static const uint32_t signature = 0xDEADDFFD;
enum { KIND_BITS = 7, OFFSET_BITS = 25, HEADER = 1 };

#define RECORD_FIELDS(name, number, fields) [number] = (fields),
static const char *const shapes[RECORD_KIND_COUNT] = {RECORD_KINDS(RECORD_FIELDS)};

// A reference, which goes in at `position` of a record's other bytes.
typedef struct {
    uint32_t position;
    RecordId target;
    uint32_t tells_kind;
} Link;

struct Record {
    RecordKind kind;
    uint32_t offset, size, link_count;
    const char *bytes;
    const Link *links;
};

// The count of trailing ones in the first byte tells the length.
static uint32_t unsigned_size(uint64_t value) {
    uint32_t size = 1;
    while (size < 5 && value >> (7 * size))
        size++;
    return value > UINT32_MAX ? 9 : size;
}

static void put_wide(Text *out, uint64_t value, bool is_long) {
    text_add_bytes(out, is_long ? "\x1F" : "\x0F", 1);
    text_add_bytes(out, &value, is_long ? sizeof(uint64_t) : sizeof(uint32_t));
}

static void put_unsigned(Text *out, uint64_t value) {
    uint32_t size = unsigned_size(value);
    if (size >= 5) {
        put_wide(out, value, size > 5);
        return;
    }
    uint64_t bits = value << size | ((1U << (size - 1)) - 1);
    text_add_bytes(out, &bits, size);
}

static void put_signed(Text *out, int64_t value) {
    if (value >= 0 && value < 64)
        put_unsigned(out, (uint64_t)value);
    else
        put_wide(out, (uint64_t)value, value != (int32_t)value);
}

typedef VEC(Link) Links;

static void put_cell(Text *out, Links *links, char letter, const Cell *cell) {
    switch (letter) {
    case 'u': put_unsigned(out, cell->number); break;
    case 's': put_signed(out, (int64_t)cell->number); break;
    case 'b': text_add_bytes(out, &cell->number, 1); break;
    case '4':
    case '8': text_add_bytes(out, &cell->number, (size_t)(letter - '0')); break;
    case 'r':
    case 'h': vec_push(links, (Link){out->count, (RecordId)cell->number, letter == 'h'}); break;
    case 'a':
        put_unsigned(out, cell->count);
        if (cell->count)
            text_add_bytes(out, cell->items, cell->number);
        break;
    default:
        put_unsigned(out, cell->count);
        for (uint32_t i = 0; i < cell->count; i++)
            vec_push(links, (Link){out->count, ((const RecordId *)cell->items)[i], letter == 'H'});
    }
}

// Leaves the links in the scratch buffer, followed by the bytes, and gives their count.
static uint32_t encode(Records *records, RecordKind kind, const Cell *cells) {
    Text bytes = {0};
    Links links = {0};
    for (const char *letter = shapes[kind]; *letter; letter++)
        put_cell(&bytes, &links, *letter, cells++);
    uint32_t count = links.count;
    records->scratch.count = 0;
    if (count)
        text_add_bytes(&records->scratch, links.items, count * sizeof(Link));
    if (bytes.count)
        text_add_bytes(&records->scratch, bytes.items, bytes.count);
    vec_free(&bytes);
    vec_free(&links);
    return count;
}

static void store(Records *records, RecordId id, uint32_t link_count) {
    struct Record *record = &records->records.items[id];
    record->links = arena_copy(&records->arena, records->scratch.items, records->scratch.count);
    record->link_count = link_count;
    record->bytes = (const char *)(record->links + link_count);
    record->size = records->scratch.count - link_count * (uint32_t)sizeof(Link);
}

RecordId records_reserve(Records *records, RecordKind kind) {
    while (records->records.count <= HEADER)
        vec_push(&records->records, (struct Record){.kind = RECORD_HEADER});
    vec_push(&records->records, (struct Record){.kind = kind});
    return records->records.count - 1;
}

void records_define(Records *records, RecordId id, const Cell *cells) {
    store(records, id, encode(records, records->records.items[id].kind, cells));
}

RecordId records_add(Records *records, RecordKind kind, const Cell *cells) {
    uint32_t link_count = encode(records, kind, cells);
    MapValue *entry = map_at(&records->shared, key_of_bytes(records->scratch.items, records->scratch.count, kind));
    if (!entry->number) {
        entry->number = records_reserve(records, kind);
        store(records, (RecordId)entry->number, link_count);
    }
    return (RecordId)entry->number;
}

Cell records_list(Records *records, RecordIds *list) {
    Cell cell = {.count = list->count};
    if (list->count)
        cell.items = arena_copy(&records->arena, list->items, list->count * sizeof(RecordId));
    vec_free(list);
    return cell;
}

// Each element is as short as it would be alone.
Cell records_numbers(Records *records, RecordKind element, const uint64_t *numbers, uint32_t count) {
    Text bytes = {0};
    for (uint32_t i = 0; i < count; i++)
        put_cell(&bytes, &(Links){0}, shapes[element][0], &(Cell){.number = numbers[i]});
    Cell cell = {bytes.count, count ? arena_copy(&records->arena, bytes.items, bytes.count) : NULL, count};
    vec_free(&bytes);
    return cell;
}

RecordId records_string(Records *records, const char *text) {
    return RECORD(records, RECORD_STRING, cell_of_bytes(text, (uint32_t)strlen(text)));
}

// A type's first byte is ilc's own, and lies before what the class library reads.
static uint32_t target_offset(const struct Record *record) {
    return record->offset + (record->kind == RECORD_TYPE);
}

static uint64_t link_value(const Records *records, const Link *link) {
    const struct Record *target = &records->records.items[link->target];
    uint64_t offset = target_offset(target);
    return link->tells_kind ? offset << KIND_BITS | target->kind : offset;
}

// Offsets only grow, so this ends when called until it answers false.
static bool move_records(Records *records, uint64_t *end) {
    bool has_moved = false;
    *end = 0;
    vec_each (record, &records->records) {
        has_moved |= record->offset != (uint32_t)*end;
        record->offset = (uint32_t)*end;
        *end += record->size;
        for (uint32_t i = 0; i < record->link_count; i++)
            *end += unsigned_size(link_value(records, &record->links[i]));
    }
    return has_moved;
}

static void put_record(const Records *records, const struct Record *record, Text *out) {
    uint32_t done = 0;
    for (uint32_t i = 0; i < record->link_count; i++) {
        text_add_bytes(out, record->bytes + done, record->links[i].position - done);
        done = record->links[i].position;
        put_unsigned(out, link_value(records, &record->links[i]));
    }
    if (record->size > done)
        text_add_bytes(out, record->bytes + done, record->size - done);
}

bool records_finish(Records *records, Cell scopes, Text *out) {
    // The reader refuses an integer that ends at the very end, so a last record pads it.
    records_define(records, records_reserve(records, RECORD_F64), (const Cell[]){cell_of(0)});
    records_define(records, HEADER, (const Cell[]){cell_of(signature), scopes});
    uint64_t end = 0;
    while (move_records(records, &end))
        if (end >> OFFSET_BITS)
            return false;
    vec_each (record, &records->records)
        put_record(records, record, out);
    return true;
}

uint32_t records_handle(const Records *records, RecordId id) {
    const struct Record *record = &records->records.items[id];
    return (uint32_t)record->kind << OFFSET_BITS | target_offset(record);
}

void records_free(Records *records) {
    arena_free(&records->arena);
    vec_free(&records->records);
    map_free(&records->shared);
    vec_free(&records->scratch);
}
