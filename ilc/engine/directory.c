#include "ilc/engine/directory.h"

#include "ilc/emit/image/directory_format.h"
#include "support/leb128.h"

extern const uint8_t ilc_directory[];
extern const DirectoryIndex ilc_directory_index;
extern _Thread_local char ilc_thread_anchor[];

static Universe *universe;
static Map offsets;  // of the record of each subject that has been found
static Map subjects; // by the offset of each record that has been read
static Map methods;  // the offset of a record, by its code. It is filled at the first question

void directory_open(Universe *opened) {
    universe = opened;
}

// ---- Records

typedef struct {
    int32_t distance;
    const uint8_t *key, *rest;
} Record;

static Record record_at(uint32_t offset) {
    Record record = {.key = ilc_directory + offset + sizeof record.distance};
    memcpy(&record.distance, ilc_directory + offset, sizeof record.distance);
    uint64_t size = read_number(&record.key);
    record.rest = record.key + size;
    return record;
}

static void *address_in(uint32_t offset) {
    int32_t distance = offset ? record_at(offset).distance : 0;
    return distance ? (void *)(ilc_directory + offset + distance) : NULL;
}

static uint32_t search(const Text *key) {
    const DirectoryIndex *index = &ilc_directory_index;
    uint32_t bucket = directory_bucket(key, index->bucket_count);
    for (; index->offsets[bucket]; bucket = (bucket + 1) % index->bucket_count) {
        Record record = record_at(index->offsets[bucket]);
        if (record.rest - record.key == key->count && memcmp(record.key, key->items, key->count) == 0)
            break;
    }
    return index->offsets[bucket];
}

static void *subject_at(uint32_t offset) {
    void *subject = map_get(&subjects, (Key){offset, 0}).pointer;
    if (!subject) {
        subject = directory_subject(universe, record_at(offset).key, subject_at);
        map_at(&subjects, (Key){offset, 0})->pointer = subject;
    }
    return subject;
}

// What is absent is not remembered, since it may belong to a dynamic method and be freed.
static uint32_t find(void *context, Subject subject) {
    uint32_t offset = (uint32_t)map_get(&offsets, key_of(subject.pointer, subject.kind)).number;
    if (offset)
        return offset;
    Text key = {0};
    offset = directory_key(&key, subject, find, context) ? search(&key) : 0;
    vec_free(&key);
    // An assembly that was loaded or emitted may have the name of one that is embedded.
    if (offset && subject.kind == RECORD_MODULE && subject_at(offset) != subject.pointer)
        return 0;
    if (offset && subject.kind != RECORD_SWITCH)
        map_at(&offsets, key_of(subject.pointer, subject.kind))->number = offset;
    return offset;
}

// ---- From symbols to addresses

static int32_t length_of(const IlcObject *string) {
    return *(const int32_t *)((const char *)string + ILC_LENGTH_OFFSET);
}

static int compare_with_literal(const void *wanted, const void *entry) {
    const Symbol *symbol = wanted;
    const IlcObject *string = *(IlcObject *const *)entry;
    int32_t difference = (int32_t)(symbol->size / sizeof(uint16_t)) - length_of(string);
    return difference ? difference : memcmp(symbol->bytes, (const char *)string + ILC_CHARS_OFFSET, symbol->size);
}

static void *find_literal(const Symbol *symbol) {
    IlcObject *const *entry = (IlcObject *const *)bsearch(
        symbol, (const void *)ilc_literals.strings, ilc_literals.count, sizeof(IlcObject *), compare_with_literal);
    return entry ? *entry : NULL;
}

// The distance to it is the second word after a MethodTable's interfaces.
static void *find_type_object(Type *type) {
    const IlcMethodTable *table = address_in(find(NULL, (Subject){RECORD_TYPE, type}));
    if (!table)
        return NULL;
    const int32_t *distance = (const int32_t *)(table->slots + table->slot_count + table->interface_count) + 1;
    return (char *)distance + *distance;
}

void *directory_address(Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_BYTES: return NULL;
    case SYMBOL_STRING: return find_literal(symbol);
    case SYMBOL_TYPE_OBJECT: return find_type_object(symbol->type);
    default: return address_in(find(NULL, subject_of_symbol(symbol)));
    }
}

bool directory_thread_static(Field *field, int32_t *distance) {
    uint32_t offset = find(NULL, (Subject){RECORD_FIELD, field});
    int32_t place = offset ? record_at(offset).distance : 0;
    intptr_t start = (intptr_t)ilc_thread_anchor - (intptr_t)ilc_directory_index.thread_anchor;
    *distance = (int32_t)(start + place - 1 - (intptr_t)&ilc_allocator);
    return place != 0;
}

// ---- And back

void *directory_member(uint32_t record) {
    return subject_at(record);
}

Type *directory_type(const IlcMethodTable *table) {
    return subject_at(ilc_directory_index.offsets[ilc_directory_index.bucket_count + table->number]);
}

Method *directory_method_at(const void *code) {
    static bool is_filled;
    for (uint32_t i = 0; !is_filled && i < ilc_directory_index.bucket_count; i++) {
        uint32_t offset = ilc_directory_index.offsets[i];
        if (address_in(offset) && directory_kind(record_at(offset).key) == RECORD_METHOD)
            map_at(&methods, key_of(address_in(offset), 0))->number = offset;
    }
    is_filled = true;
    uint32_t offset = (uint32_t)map_get(&methods, key_of(code, 0)).number;
    return offset ? subject_at(offset) : NULL;
}

// ---- The plan of slots and tests

uint32_t directory_slot_count(Type *owner) {
    uint32_t offset = find(NULL, (Subject){RECORD_TYPE, owner});
    const uint8_t *facts = offset ? record_at(offset).rest : NULL;
    return facts ? (uint32_t)read_number(&facts) : 0;
}

uint32_t directory_test_byte_count(void) {
    return ilc_directory_index.test_byte_count;
}

TypeTest directory_test(Type *tested) {
    if (type_is_exact(tested))
        return (TypeTest){.kind = TEST_COMPARE, .count = 1, .types = {tested}};
    uint32_t offset = find(NULL, (Subject){RECORD_TYPE, tested});
    if (!offset)
        return (TypeTest){.kind = TEST_UNPLANNED};
    const uint8_t *facts = record_at(offset).rest;
    read_number(&facts);
    TypeTest test = {.kind = (TestKind)read_number(&facts)};
    test.misses_late_types = test.kind == TEST_BYTE || test.kind == TEST_NEVER;
    if (test.kind == TEST_BYTE) {
        test.position = (uint32_t)read_number(&facts);
        test.value = (uint8_t)read_number(&facts);
    } else if (test.kind == TEST_RANGE) {
        test.first = (uint32_t)read_number(&facts);
        test.count = (uint32_t)read_number(&facts);
    }
    return test;
}

// ---- Importing

Census directory_census(void) {
    const DirectoryIndex *index = &ilc_directory_index;
    Census census = {.has_lower_bounds = index->has_lower_bounds,
                     .has_dynamic_casts = index->has_dynamic_casts,
                     .has_own_castables = index->has_own_castables};
    const uint32_t *implementations = index->offsets + index->bucket_count + index->type_count;
    for (uint32_t i = 0; i < index->dynamic_implementation_count; i++)
        vec_push(&census.dynamic_implementations, subject_at(implementations[i]));
    return census;
}

const char *directory_switch(const char *name) {
    uint32_t offset = find(NULL, (Subject){RECORD_SWITCH, name});
    return offset ? (const char *)record_at(offset).rest : NULL;
}
