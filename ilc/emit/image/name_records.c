// The names of type definitions, as runtime/managed/NameRecord.cs reads them. Numbers are unsigned LEB128, and texts
// are terminated UTF-8. A type's record holds:
//
//   its attributes
//   the distance back from the record to its scope
//   for a nested type, the 32-bit distance to the MethodTable of the type around it, or zero if there is none
//   its name, and those of its generic parameters
//   for an enum, (count of members << 1) | has [Flags]; then for each, its value XOR the one before, and its name
//
// A scope is a namespace, then the distance back from the scope to its assembly's display name.
#include <sha1.h>

#include "ilc/emit/image/drafts.h"
#include "ilc/front/metadata/tables.h"

enum { VISIBILITY_MASK = 7, PUBLIC = 1, FIRST_NESTED_VISIBILITY = 2, KEY_TOKEN_SIZE = 8 };

// The end of the key's SHA-1, backwards.
static void write_key_token(Text *text, Blob key) {
    if (!key.size) {
        text_add(text, "null");
        return;
    }
    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1_CTX hash;
    SHA1Init(&hash);
    SHA1Update(&hash, key.bytes, key.size);
    SHA1Final(digest, &hash);
    for (uint32_t i = 1; i <= KEY_TOKEN_SIZE; i++)
        text_format(text, "%02x", digest[SHA1_DIGEST_LENGTH - i]);
}

static uint32_t place_assembly(NameRecords *names, const Module *module) {
    MapValue *start = map_at(&names->shared, key_of(module, 0));
    if (start->number)
        return (uint32_t)start->number - 1;
    const Metadata *metadata = module->metadata;
    const char *culture = metadata_text(metadata, COL_ASSEMBLY_CULTURE, 1);
    Text *text = &names->draft.bytes;
    start->number = text->count + 1;
    text_format(text, "%s, Version=%u.%u.%u.%u, Culture=%s, PublicKeyToken=", module->name,
                metadata_cell(metadata, COL_ASSEMBLY_MAJOR, 1), metadata_cell(metadata, COL_ASSEMBLY_MINOR, 1),
                metadata_cell(metadata, COL_ASSEMBLY_BUILD, 1), metadata_cell(metadata, COL_ASSEMBLY_REVISION, 1),
                *culture ? culture : "neutral");
    write_key_token(text, metadata_blob(metadata, COL_ASSEMBLY_PUBLIC_KEY, 1));
    draft_zeros(&names->draft, 1);
    return (uint32_t)start->number - 1;
}

static uint32_t place_scope(NameRecords *names, const Module *module, const char *namespace_name) {
    // The runtime's own classes pass for CoreLib's, as in LoadedModule.cs.
    bool is_support = module->is_framework && same_text(module->name, "Ilc.Support");
    uint32_t assembly = place_assembly(names, is_support ? universe_corelib(module->universe) : module);
    MapValue *start = map_at(&names->shared, key_of_text(namespace_name, assembly));
    if (!start->number) {
        uint32_t scope = names->draft.bytes.count;
        start->number = scope + 1;
        draft_text(&names->draft, namespace_name);
        draft_number(&names->draft, scope - assembly);
    }
    return (uint32_t)start->number - 1;
}

static uint32_t start_record(NameRecords *names, uint32_t attributes, const Module *module,
                             const char *namespace_name) {
    uint32_t scope = place_scope(names, module, namespace_name);
    uint32_t start = names->draft.bytes.count;
    draft_number(&names->draft, attributes);
    draft_number(&names->draft, start - scope);
    return start;
}

typedef struct {
    uint64_t value;
    const Field *field;
} EnumMember;

// The members keep the order of their declaration, on which the choice among several names for one value depends.
static void write_enum_members(Draft *draft, Type *type) {
    VEC(EnumMember) members = {0};
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        Blob constant;
        if (fields.items[i]->attributes & FIELD_LITERAL && field_constant(fields.items[i], &constant) && constant.size)
            vec_push(&members,
                     (EnumMember){blob_integer(&constant, constant.size < 8 ? constant.size : 8), fields.items[i]});
    }
    draft_number(draft, (uint64_t)members.count << 1 | type_has_attribute(type, "System.FlagsAttribute"));
    uint64_t previous = 0;
    vec_each (member, &members) {
        draft_number(draft, member->value ^ previous);
        draft_text(draft, member->field->name);
        previous = member->value;
    }
    vec_free(&members);
}

// Parameters are shared by position among all definitions, so only the position can name one.
static uint32_t write_parameter_record(NameRecords *names, const Type *type) {
    uint32_t start = start_record(names, PUBLIC, universe_corelib(type->universe), "");
    text_format(&names->draft.bytes, "%s%u", type->kind == TYPE_PARAMETER ? "!" : "!!", type->rank);
    draft_zeros(&names->draft, 1);
    return start;
}

uint32_t write_name_record(NameRecords *names, Type *type) {
    if (!type->definition)
        return write_parameter_record(names, type);
    Draft *draft = &names->draft;
    uint32_t start = start_record(names, type->attributes, type->module, type->namespace_name);
    Type *enclosing = type_enclosing(type);
    if ((type->attributes & VISIBILITY_MASK) >= FIRST_NESTED_VISIBILITY)
        draft_distance(draft, enclosing ? symbol_for_type(SYMBOL_TYPE, enclosing) : NULL, 0);
    draft_text(draft, type->name);

    const Metadata *metadata = type->module->metadata;
    Rows parameters = metadata_search(metadata, COL_GENERIC_PARAM_OWNER, make_token(TABLE_TYPE_DEF, type->row));
    for (uint32_t row = parameters.first; row < parameters.end; row++)
        draft_text(draft, metadata_text(metadata, COL_GENERIC_PARAM_NAME, row));
    if (type->is_enum)
        write_enum_members(draft, type);
    return start;
}
