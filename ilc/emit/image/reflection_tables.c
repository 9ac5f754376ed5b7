// Writes the tables that lead from metadata to types, code and fields. runtime/managed/Reflection/Tables.cs reads them,
// and names the fields of each entry. Each table is sorted by its first field.
#include "ilc/analysis/reflect/tables.h"
#include "ilc/emit/image/writer.h"
#include "ilc/front/metadata/tables.h"

enum { CELL = 4 }; // the size of most fields

typedef struct {
    Image *image;
    const Dispatch *dispatch;
    Draft header;
    Draft lists; // what entries point at
} Writer;

static void finish_table(Writer *writer, Draft *table, uint32_t count, const char *kind) {
    draft_distance(&writer->header, symbol_from_ir(table->item.symbol), 0);
    draft_integer(&writer->header, count, CELL);
    draft_finish(table, writer->image, kind);
}

static void point_at_list(Writer *writer, Draft *table) {
    draft_zeros(&writer->lists, (uint32_t)align_up(writer->lists.bytes.count, WORD) - writer->lists.bytes.count);
    draft_distance(table, symbol_from_ir(writer->lists.item.symbol), writer->lists.bytes.count);
}

static void point_at_type(Draft *table, Type *type) {
    draft_distance(table, symbol_for_type(SYMBOL_TYPE, type), 0);
}

static void point_at_code(Draft *table, Method *method) {
    draft_distance(table, method ? symbol_for_method(SYMBOL_CODE, method) : NULL, 0);
}

// Frees the entries.
static void write_table(Writer *writer, const char *name, const char *kind, KeptEntries *entries,
                        void (*write_rest)(Writer *writer, Draft *table, const KeptEntry *entry)) {
    Draft table = draft_named(writer->image, name, SECTION_CONSTANT);
    vec_each (entry, entries) {
        draft_integer(&table, entry->handle, CELL);
        write_rest(writer, &table, entry);
    }
    finish_table(writer, &table, entries->count, kind);
    vec_free(entries);
}

static void write_type(Writer *writer, Draft *table, const KeptEntry *entry) {
    (void)writer;
    point_at_type(table, entry->type);
}

static void write_method(Writer *writer, Draft *table, const KeptEntry *entry) {
    const KeptMethod *kept = &entry->method;
    TypeList arguments = kept->method->arguments;
    point_at_type(table, kept->method->owner);
    point_at_code(table, kept->code);
    point_at_code(table, kept->unboxed);
    point_at_code(table, kept->thunk);
    draft_integer(table, kept->is_dispatched ? dispatch_slot(writer->dispatch, kept->method) : UINT32_MAX, CELL);
    draft_integer(table, arguments.count, CELL);
    point_at_list(writer, table);
    for (uint32_t i = 0; i < arguments.count; i++)
        point_at_type(&writer->lists, arguments.items[i]);
}

static void write_field(Writer *writer, Draft *table, const KeptEntry *entry) {
    (void)writer;
    Field *field = entry->field.field;
    uint32_t start = type_is_value(field->owner) ? 0 : ILC_FIELDS_OFFSET;
    point_at_type(table, field->owner);
    point_at_code(table, entry->field.locator);
    draft_integer(table, field->attributes & FIELD_STATIC ? 0 : field_offset(field) - start, CELL);
}

static void write_resource(Writer *writer, Draft *table, const KeptEntry *entry) {
    const KeptResource *resource = &entry->resource;
    point_at_list(writer, table);
    draft_text(&writer->lists, resource->name);
    point_at_list(writer, table);
    draft_integer(table, resource->is_kept ? resource->bytes.size : UINT32_MAX, CELL);
    if (resource->is_kept && resource->bytes.size)
        text_add_bytes(&writer->lists.bytes, resource->bytes.bytes, resource->bytes.size);
}

static void write_reference(Writer *writer, Draft *table, const KeptEntry *entry) {
    const KeptReference *reference = &entry->reference;
    Blob key = metadata_blob(reference->metadata, COL_ASSEMBLY_REF_PUBLIC_KEY, reference->row);
    point_at_list(writer, table);
    draft_text(&writer->lists, metadata_text(reference->metadata, COL_ASSEMBLY_REF_NAME, reference->row));
    point_at_list(writer, table);
    if (key.size)
        text_add_bytes(&writer->lists.bytes, key.bytes, key.size);
    draft_integer(table, key.size, CELL);
    for (Column part = COL_ASSEMBLY_REF_MAJOR; part <= COL_ASSEMBLY_REF_REVISION; part++)
        draft_integer(table, metadata_cell(reference->metadata, part, reference->row), sizeof(uint16_t));
}

// What ldtoken gives for a member, in the class library's layout.
static void write_token(Image *image, const KeptEntry *entry) {
    Symbol *symbol = entry->token;
    bool is_method = symbol->kind == SYMBOL_METHOD_HANDLE;
    TypeList arguments = is_method ? symbol->method->arguments : (TypeList){0};
    Draft draft = draft_new(symbol, SECTION_CONSTANT);
    draft_address(&draft, symbol_for_type(SYMBOL_TYPE, is_method ? symbol->method->owner : symbol->field->owner), 0);
    draft_integer(&draft, entry->handle, CELL);
    draft_integer(&draft, arguments.count, CELL);
    for (uint32_t i = 0; i < arguments.count; i++)
        draft_address(&draft, symbol_for_type(SYMBOL_TYPE, arguments.items[i]), 0);
    draft_finish(&draft, image, is_method ? "RuntimeMethodHandle" : "RuntimeFieldHandle");
}

static uint32_t prefix_size(const Image *image, const Symbol *table) {
    vec_each (item, &image->items)
        if (item->symbol == &table->ir)
            return item->prefix;
    internal_error("the image lacks %s", table->ir.name);
}

void image_add_reflection(Image *image, const World *world, const Dispatch *dispatch, const Reflection *reflection) {
    ReflectionTables tables = reflection_tables(reflection, world);
    Writer writer = {image, dispatch, draft_named(image, "ilc_reflection", SECTION_CONSTANT),
                     draft_named(image, "ilc_reflection_data", SECTION_CONSTANT)};
    Draft metadata = draft_named(image, "ilc_metadata", SECTION_CONSTANT);
    metadata.bytes = tables.metadata;
    finish_table(&writer, &metadata, metadata.bytes.count, "Metadata");
    write_table(&writer, "ilc_reflection_types", "TypeMetadataMap", &tables.types, write_type);
    write_table(&writer, "ilc_reflection_methods", "ReflectionInvokeMap", &tables.methods, write_method);
    write_table(&writer, "ilc_reflection_fields", "ReflectionFieldMap", &tables.fields, write_field);
    write_table(&writer, "ilc_reflection_resources", "ResourceIndex", &tables.resources, write_resource);
    write_table(&writer, "ilc_reflection_references", "Metadata", &tables.references, write_reference);
    vec_each (entry, &tables.tokens)
        write_token(image, entry);
    vec_free(&tables.tokens);
    Type *object_array = type_array(universe_known(world->universe, KNOWN_OBJECT));
    draft_integer(&writer.header, prefix_size(image, symbol_for_type(SYMBOL_TYPE, object_array)), CELL);
    draft_finish(&writer.lists, image, "ResourceData");
    draft_finish(&writer.header, image, "Metadata");
}
