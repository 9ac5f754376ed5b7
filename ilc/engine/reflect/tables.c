// Lets runtime/managed/Engine/Modules/LoadedModule.cs read a module's tables. Metadata never changes, so any thread
// reads it on its own stack, without entering the engine.
#include "ilc/front/metadata/tables.h"

#include <string.h>

#include "ilc/engine/engine.h"

// As in LoadedModule.cs.
typedef enum {
    READ_CELL,
    READ_TOKEN,
    READ_TEXT,
    READ_BLOB,
    READ_GUID,
    READ_SEARCH,
    READ_RUN,
    READ_RUN_OWNER,
    READ_USER_STRING,
    READ_AT_ADDRESS,
    READ_RESOURCE,
    READ_ROOT,
    READ_FILE
} Question;

typedef struct {
    const Metadata *metadata;
    Question question;
    Column column;
    uint32_t argument; // a row, a token, an address or an offset
    // The answer: a number, a run of rows, or as many bytes as `number` says.
    uint32_t number, end;
    const void *bytes;
} Reading;

static void give_bytes(Reading *reading, Blob blob) {
    reading->bytes = blob.bytes;
    reading->number = blob.size;
}

// Taking bytes expands them, so the caller says how many it wants.
static void give_part(Reading *reading, Blob blob) {
    give_bytes(reading, blob_take(&blob, reading->number));
}

static void give_text(Reading *reading, const char *text) {
    reading->bytes = text;
    reading->number = (uint32_t)strlen(text);
}

static void give_rows(Reading *reading, Rows rows) {
    reading->number = rows.first;
    reading->end = rows.end;
}

static void answer(void *context) {
    Reading *reading = context;
    const Metadata *metadata = reading->metadata;
    Column column = reading->column;
    uint32_t argument = reading->argument;
    switch (reading->question) {
    case READ_CELL: reading->number = metadata_cell(metadata, column, argument); break;
    case READ_TOKEN: reading->number = metadata_token(metadata, column, argument); break;
    case READ_TEXT: give_text(reading, metadata_text(metadata, column, argument)); break;
    case READ_BLOB: give_bytes(reading, metadata_blob(metadata, column, argument)); break;
    case READ_GUID: give_bytes(reading, metadata_guid(metadata, column, argument)); break;
    case READ_SEARCH: give_rows(reading, metadata_search(metadata, column, argument)); break;
    case READ_RUN: give_rows(reading, metadata_run(metadata, column, argument)); break;
    case READ_RUN_OWNER: reading->number = metadata_run_owner(metadata, column, argument); break;
    case READ_USER_STRING: give_bytes(reading, metadata_user_string(metadata, argument)); break;
    case READ_AT_ADDRESS: give_part(reading, metadata_at_address(metadata, argument)); break;
    case READ_RESOURCE: give_bytes(reading, metadata_resource_bytes(metadata, argument)); break;
    case READ_ROOT: give_part(reading, blob_from(metadata_root(metadata), argument)); break;
    case READ_FILE: give_part(reading, blob_from(metadata_file(metadata), argument)); break;
    }
}

static void raise_again(void *failure) {
    failure_raise_again(failure);
}

bool ilc_engine_read(Reading *reading) {
    Failure failure;
    // Failing once more, inside the engine, leaves the failure where managed code looks for it.
    return failure_try_all(answer, reading, &failure) || engine_run(raise_again, &failure);
}

typedef struct {
    const Metadata *metadata;
    const char *name, *path;
    uint32_t entry_point, root_size, file_size;
    bool is_framework;
    uint32_t row_counts[TABLE_CONSTRAINT + 1];
} ModuleFacts;

void ilc_engine_module_facts(const Module *module, ModuleFacts *facts) {
    facts->metadata = module->metadata;
    facts->name = module->name;
    facts->path = module->path;
    facts->root_size = metadata_root(module->metadata).size;
    facts->file_size = metadata_file(module->metadata).size;
    facts->entry_point = metadata_entry_point(module->metadata);
    facts->is_framework = module->is_framework;
    for (uint32_t table = 0; table < COUNT_OF(facts->row_counts); table++)
        facts->row_counts[table] = metadata_row_count(module->metadata, table);
}

typedef struct {
    Module *module;
    uint32_t token;
} Place;

static void find_definition(void *context) {
    Place *place = context;
    const Type *type = module_type(place->module, place->token, (GenericContext){0});
    *place = (Place){type->module, type->row};
}

// Gives the module that defines a TypeRef, and replaces the token with the row.
Module *ilc_engine_definition(Module *module, uint32_t *token) {
    Place place = {module, *token};
    if (!engine_run(find_definition, &place))
        return NULL;
    *token = place.token;
    return place.module;
}
