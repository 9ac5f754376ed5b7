// Writes the directory (directory_format.h), and the handles and cells that lead into it.
#include "ilc/emit/image/directory_format.h"
#include "ilc/emit/image/writer.h"
#include "runtime/format/engine.h"

typedef struct {
    uint32_t offset, key_start, key_size;
} Entry;

typedef struct {
    Image *image;
    const World *world;
    const Dispatch *dispatch;
    Draft records;
    Map offsets;     // of each subject's record
    Map slot_counts; // by type: the slots that its selectors need, or those of all its instantiations
    Map tested;      // a set of types
    VEC(Entry) entries;
} DirectoryWriter;

// NULL if the subject has none, or the image lacks it.
static Symbol *symbol_of(const DirectoryWriter *writer, Subject subject) {
    void *pointer = (void *)subject.pointer;
    Symbol *symbol = subject.kind == RECORD_TYPE     ? symbol_for_type(SYMBOL_TYPE, pointer)
                     : subject.kind == RECORD_METHOD ? symbol_for_method(SYMBOL_CODE, pointer)
                     : subject.kind == RECORD_FIELD  ? symbol_for_field(pointer)
                     : subject.kind == RECORD_SYMBOL ? pointer
                                                     : NULL;
    return symbol && world_has(writer->world, symbol) ? symbol : NULL;
}

static void write_type_facts(DirectoryWriter *writer, const Type *type) {
    draft_number(&writer->records, map_get(&writer->slot_counts, key_of(type, 0)).number);
    if (!map_get(&writer->tested, key_of(type, 0)).number) {
        draft_number(&writer->records, TEST_UNPLANNED);
        return;
    }
    const TypeTest *test = dispatch_test(writer->dispatch, type);
    draft_number(&writer->records, test->kind);
    draft_number(&writer->records, test->kind == TEST_BYTE ? test->position : test->first);
    draft_number(&writer->records, test->kind == TEST_BYTE ? test->value : test->count);
}

static void write_name(DirectoryWriter *writer, const Method *method) {
    if (method->kind != METHOD_DECLARED && method->kind != METHOD_UNBOXING_STUB)
        draft_text(&writer->records,
                   method->target && same_text(method->name, method->target->name) ? "" : method->name);
}

// Writes the record, after those of its parts, unless it is there already.
static uint32_t record_of(void *context, Subject subject) {
    DirectoryWriter *writer = context;
    uint32_t offset = (uint32_t)map_get(&writer->offsets, key_of(subject.pointer, subject.kind)).number;
    if (offset)
        return offset;
    Text key = {0};
    directory_key(&key, subject, record_of, writer);
    Draft *records = &writer->records;
    offset = records->bytes.count;
    map_at(&writer->offsets, key_of(subject.pointer, subject.kind))->number = offset;
    Symbol *symbol = symbol_of(writer, subject);
    draft_distance(records, symbol, symbol && symbol->ir.is_thread_local);
    draft_number(records, key.count);
    vec_push(&writer->entries, (Entry){offset, records->bytes.count, key.count});
    text_add_bytes(&records->bytes, key.items, key.count);
    vec_free(&key);
    if (subject.kind == RECORD_TYPE)
        write_type_facts(writer, subject.pointer);
    else if (subject.kind == RECORD_METHOD)
        write_name(writer, subject.pointer);
    return offset;
}

static void note_slots_and_tests(DirectoryWriter *writer) {
    vec_each (selector, &writer->world->selectors) {
        uint64_t needed = dispatch_slot(writer->dispatch, *selector) + 1;
        const Type *owners[] = {(*selector)->owner, (*selector)->owner->definition};
        for (size_t i = 0; i < COUNT_OF(owners); i++) {
            MapValue *count = map_at(&writer->slot_counts, key_of(owners[i], 0));
            count->number = count->number > needed ? count->number : needed;
        }
    }
    vec_each (type, &writer->world->tested)
        map_at(&writer->tested, key_of(*type, 0))->number = true;
}

// An IlcHandle, or the IlcStubCell around one.
static void write_handle(DirectoryWriter *writer, Symbol *symbol) {
    bool is_cell = symbol->kind == SYMBOL_STUB_CELL, is_of_field = symbol->kind == SYMBOL_FIELD_HANDLE;
    Draft draft = draft_new(symbol, is_cell ? SECTION_WRITABLE : SECTION_CONSTANT);
    if (is_cell)
        draft_address(&draft, symbol_for_native(writer->world->universe, "ilc_first_call", NATIVE_FUNCTION), 0);
    draft_integer(&draft, record_of(writer, (Subject){is_of_field ? RECORD_FIELD : RECORD_METHOD, symbol->subject}),
                  sizeof(uint32_t));
    draft_integer(&draft,
                  symbol->kind == SYMBOL_VIRTUAL_USE ? dispatch_slot(writer->dispatch, symbol->method) : ILC_NO_SLOT,
                  sizeof(uint32_t));
    draft_finish(&draft, writer->image,
                 is_cell       ? "StubCell"
                 : is_of_field ? "RuntimeFieldHandle"
                               : "RuntimeMethodHandle");
}

// Literals have a table of their own. The engine's code cannot name a frozen object, and may have its own constant
// bytes.
static void write_symbol(DirectoryWriter *writer, Symbol *symbol, uint32_t *types) {
    switch (symbol->kind) {
    case SYMBOL_TYPE:
        types[dispatch_number(writer->dispatch, symbol->type)] = record_of(writer, subject_of_symbol(symbol));
        break;
    case SYMBOL_METHOD_HANDLE:
    case SYMBOL_FIELD_HANDLE:
    case SYMBOL_VIRTUAL_USE:
    case SYMBOL_STUB_CELL: write_handle(writer, symbol); __attribute__((fallthrough));
    case SYMBOL_CODE:
    case SYMBOL_STATIC:
    case SYMBOL_INIT_STATE:
    case SYMBOL_CELL: record_of(writer, subject_of_symbol(symbol)); break;
    default: break;
    }
}

typedef struct {
    const char *name, *value;
} Switch;

static int by_name(const void *first, const void *second) {
    return strcmp(((const Switch *)first)->name, ((const Switch *)second)->name);
}

// They were consulted in an order that depends on the threads.
static void write_switches(DirectoryWriter *writer, ImportRecord imports) {
    VEC(Switch) switches = {0};
    for (uint32_t i = 0; i < imports.switch_count; i++)
        vec_push(&switches, (Switch){imports.switch_names[i], imports.switch_values[i]});
    vec_sort(&switches, by_name);
    vec_each (each, &switches) {
        record_of(writer, (Subject){RECORD_SWITCH, each->name});
        draft_text(&writer->records, each->value);
    }
    vec_free(&switches);
}

static void write_buckets(const DirectoryWriter *writer, Draft *index, uint32_t count) {
    uint32_t *buckets = allocate(count, sizeof(uint32_t));
    vec_each (entry, &writer->entries) {
        Text key = {writer->records.bytes.items + entry->key_start, entry->key_size, 0};
        uint32_t bucket = directory_bucket(&key, count);
        while (buckets[bucket])
            bucket = (bucket + 1) % count;
        buckets[bucket] = entry->offset;
    }
    text_add_bytes(&index->bytes, buckets, count * sizeof(uint32_t));
    free(buckets);
}

static Symbol *add_thread_anchor(Image *image) {
    Draft anchor = draft_named(image, "ilc_thread_anchor", SECTION_THREAD);
    anchor.item.symbol->is_thread_local = true;
    anchor.item.size = WORD;
    draft_finish(&anchor, image, "ThreadStatics");
    return symbol_from_ir(anchor.item.symbol);
}

void image_add_directory(Image *image, const World *world, const Dispatch *dispatch, ImportRecord imports) {
    DirectoryWriter writer = {image, world, dispatch, .records = draft_named(image, "ilc_directory", SECTION_CONSTANT)};
    draft_zeros(&writer.records, 1); // so that no record has the offset zero
    note_slots_and_tests(&writer);
    const Census *census = imports.census;
    uint32_t type_count = dispatch_number_count(dispatch), extra_count = census->dynamic_implementations.count;
    uint32_t *types = allocate(type_count + extra_count, sizeof(uint32_t));
    vec_each (symbol, &world->symbols)
        write_symbol(&writer, *symbol, types);
    for (uint32_t i = 0; i < extra_count; i++)
        types[type_count + i] = record_of(&writer, (Subject){RECORD_TYPE, census->dynamic_implementations.items[i]});
    write_switches(&writer, imports);

    Draft index = draft_named(image, "ilc_directory_index", SECTION_CONSTANT);
    uint32_t bucket_count = writer.entries.count + writer.entries.count / 3 + 1;
    uint32_t counts[] = {bucket_count, type_count, dispatch_test_byte_count(dispatch)};
    uint32_t findings[] = {census->has_lower_bounds, census->has_dynamic_casts, census->has_own_castables, extra_count};
    text_add_bytes(&index.bytes, counts, sizeof counts);
    draft_distance(&index, add_thread_anchor(image), 0);
    text_add_bytes(&index.bytes, findings, sizeof findings);
    write_buckets(&writer, &index, bucket_count);
    text_add_bytes(&index.bytes, types, (type_count + extra_count) * sizeof(uint32_t));
    draft_finish(&index, image, "Directory");
    draft_finish(&writer.records, image, "Directory");

    free(types);
    vec_free(&writer.entries);
    map_free(&writer.offsets);
    map_free(&writer.slot_counts);
    map_free(&writer.tested);
}
