// Two lookups that the tables cannot answer quickly. Each index is an array of 32-bit entries, so that a packed
// assembly can carry it ready-made.
#include "ilc/front/metadata/internal.h"
#include "support/map.h"
#include "support/text.h"

enum { TYPE_VISIBILITY_MASK = 7, TYPE_NESTED_PUBLIC = 2, SEMANTICS_GETTER = 2 };

static uint32_t *new_index(Metadata *metadata, Blob *index, uint32_t count) {
    uint32_t *entries = arena_new(&metadata->arena, uint32_t, count);
    *index = (Blob){(const uint8_t *)entries, count * sizeof *entries, metadata};
    return entries;
}

static uint32_t entry_at(Blob index, uint32_t position) {
    const uint32_t *entry = (const uint32_t *)index.bytes + position;
    metadata_touch(index.metadata, entry, sizeof *entry);
    return *entry;
}

// ---- Types by name: a hash table that is never full. An entry has a row, and above that its table and part of its
// hash.

enum { ENTRY_IS_EXPORTED = 1 << 24, ENTRY_HASH_SHIFT = 25 };

uint32_t metadata_enclosing_row(const Metadata *metadata, uint32_t row) {
    if ((metadata_cell(metadata, COL_TYPE_DEF_FLAGS, row) & TYPE_VISIBILITY_MASK) < TYPE_NESTED_PUBLIC)
        return 0;
    uint32_t nesting = metadata_search_one(metadata, COL_NESTED_CLASS_NESTED, make_token(TABLE_TYPE_DEF, row));
    return nesting ? token_row(metadata_token(metadata, COL_NESTED_CLASS_ENCLOSING, nesting)) : 0;
}

typedef struct {
    uint32_t enclosing_row;
    TypeName name;
} ScopedName;

static ScopedName name_of_entry(const Metadata *metadata, uint32_t entry) {
    uint32_t row = token_row(entry);
    if (entry & ENTRY_IS_EXPORTED)
        return (ScopedName){.name = {metadata_text(metadata, COL_EXPORTED_TYPE_NAMESPACE, row),
                                     metadata_text(metadata, COL_EXPORTED_TYPE_NAME, row)}};
    return (ScopedName){metadata_enclosing_row(metadata, row),
                        metadata_type_name(metadata, make_token(TABLE_TYPE_DEF, row))};
}

static uint64_t hash_of(ScopedName name) {
    return key_of_text(name.name.name, key_of_text(name.name.namespace_name, name.enclosing_row).first).first;
}

static uint32_t entry_hash(uint64_t hash) {
    return (uint32_t)hash >> ENTRY_HASH_SHIFT;
}

// Where the name's entry is, or the free place where it belongs.
static uint32_t position_of(const Metadata *metadata, ScopedName wanted, uint64_t hash) {
    uint32_t count = metadata->type_index.size / sizeof(uint32_t);
    for (uint32_t position = (uint32_t)(hash >> 32) % count;; position = (position + 1) % count) {
        uint32_t entry = entry_at(metadata->type_index, position);
        if (!entry)
            return position;
        if (entry >> ENTRY_HASH_SHIFT != entry_hash(hash))
            continue;
        ScopedName found = name_of_entry(metadata, entry);
        if (found.enclosing_row == wanted.enclosing_row && same_text(found.name.name, wanted.name.name) &&
            same_text(found.name.namespace_name, wanted.name.namespace_name))
            return position;
    }
}

static void add_type(const Metadata *metadata, uint32_t *entries, uint32_t entry) {
    ScopedName name = name_of_entry(metadata, entry);
    uint64_t hash = hash_of(name);
    entries[position_of(metadata, name, hash)] = entry | entry_hash(hash) << ENTRY_HASH_SHIFT;
}

static void index_types(Metadata *metadata) {
    uint32_t exported = metadata_row_count(metadata, TABLE_EXPORTED_TYPE);
    uint32_t defined = metadata_row_count(metadata, TABLE_TYPE_DEF);
    uint32_t *entries = new_index(metadata, &metadata->type_index, (exported + defined) * 3 / 2 + 1);
    for (uint32_t row = 1; row <= exported; row++)
        if (token_table(metadata_token(metadata, COL_EXPORTED_TYPE_IMPLEMENTATION, row)) == TABLE_ASSEMBLY_REF)
            add_type(metadata, entries, row | ENTRY_IS_EXPORTED);
    for (uint32_t row = 1; row <= defined; row++)
        add_type(metadata, entries, row);
}

uint32_t metadata_find_type(const Metadata *metadata, uint32_t enclosing_row, TypeName name) {
    ScopedName wanted = {enclosing_row, name};
    uint32_t entry = entry_at(metadata->type_index, position_of(metadata, wanted, hash_of(wanted)));
    if (entry & ENTRY_IS_EXPORTED)
        return metadata_token(metadata, COL_EXPORTED_TYPE_IMPLEMENTATION, token_row(entry));
    return entry ? make_token(TABLE_TYPE_DEF, token_row(entry)) : 0;
}

// ---- Properties, by the row of their getter

static void index_getters(Metadata *metadata) {
    uint32_t *entries = new_index(metadata, &metadata->getter_index, metadata_row_count(metadata, TABLE_METHOD) + 1);
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_SEMANTICS); row++)
        if (metadata_cell(metadata, COL_SEMANTICS_FLAGS, row) & SEMANTICS_GETTER)
            entries[token_row(metadata_token(metadata, COL_SEMANTICS_METHOD, row))] =
                metadata_token(metadata, COL_SEMANTICS_ASSOCIATION, row);
}

uint32_t metadata_property_of_getter(const Metadata *metadata, uint32_t method_row) {
    return method_row <= metadata_row_count(metadata, TABLE_METHOD) ? entry_at(metadata->getter_index, method_row) : 0;
}

void metadata_make_indexes(Metadata *metadata) {
    index_types(metadata);
    index_getters(metadata);
}
