// Writes the tables that lead from metadata to types, code and fields. runtime/managed/Reflection/Tables.cs reads them,
// and names the fields of each entry. Each table is sorted by its first field.
#include "ilc/front/metadata/tables.h"
#include "ilc/analysis/reflect/describer.h"
#include "ilc/emit/image/writer.h"

enum { CELL = 4, WORD = 8 };

typedef struct {
    const Reflection *reflection;
    Image *image;
    const World *world;
    const Dispatch *dispatch;
    Describer describer;
    Draft header;
    Draft lists; // what entries point at
} Writer;

typedef struct {
    uint32_t handle, order;
    void *subject;
} Entry;
typedef VEC(Entry) Entries;

static Draft new_table(Writer *writer, const char *name) {
    Symbol *symbol = arena_new(&writer->image->arena, Symbol, 1);
    *symbol = (Symbol){.ir = {.name = name, .is_constant = true}, .kind = SYMBOL_BYTES};
    return (Draft){.item = {.symbol = &symbol->ir, .section = SECTION_CONSTANT, .alignment = WORD}};
}

static void finish_table(Writer *writer, Draft *table, uint32_t count, const char *kind) {
    draft_distance(&writer->header, symbol_from_ir(table->item.symbol), 0);
    draft_integer(&writer->header, count, CELL);
    draft_finish(table, writer->image, kind);
}

static void point_at_list(Writer *writer, Draft *table) {
    draft_zeros(&writer->lists, (uint32_t)align_up(writer->lists.bytes.count, WORD) - writer->lists.bytes.count);
    draft_distance(table, symbol_from_ir(writer->lists.item.symbol), writer->lists.bytes.count);
}

static uint32_t handle_of(const Writer *writer, Type *owner, uint32_t table, uint32_t row) {
    RecordId id = member_record(&writer->describer, owner->module, make_token(table, row));
    if (!id)
        internal_error("a member of %s is kept, but not described", owner->name);
    return records_handle(&writer->describer.records, id);
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    if (a->handle != b->handle)
        return a->handle < b->handle ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void write_table(Writer *writer, const char *name, const char *kind, Entries *entries,
                        void (*write_rest)(Writer *writer, Draft *table, void *subject)) {
    Draft table = new_table(writer, name);
    vec_sort(entries, compare_entries);
    vec_each (entry, entries) {
        draft_integer(&table, entry->handle, CELL);
        write_rest(writer, &table, entry->subject);
    }
    finish_table(writer, &table, entries->count, kind);
    vec_free(entries);
}

static void write_type(Writer *writer, Draft *table, void *subject) {
    (void)writer;
    draft_distance(table, symbol_for_type(SYMBOL_TYPE, subject), 0);
}

// Only a definition has a handle.
static void write_types(Writer *writer) {
    Entries entries = {0};
    vec_each (symbol, &writer->world->symbols) {
        Type *type = (*symbol)->kind == SYMBOL_TYPE ? (*symbol)->type : NULL;
        if (!type || (type->is_open && !is_generic_definition(type)))
            continue;
        RecordId id = type->definition == type ? definition_record(&writer->describer, type->module, type->row) : 0;
        vec_push(&entries, (Entry){id ? records_handle(&writer->describer.records, id) : 0, entries.count, type});
    }
    write_table(writer, "ilc_reflection_types", "TypeMetadataMap", &entries, write_type);
}

static void write_code(const Writer *writer, Draft *table, Method *method) {
    Symbol *code = method ? symbol_for_method(SYMBOL_CODE, method) : NULL;
    draft_distance(table, code && world_has(writer->world, code) ? code : NULL, 0);
}

static void write_method(Writer *writer, Draft *table, void *subject) {
    Method *method = subject;
    Invocation invocation = invocation_of(method);
    write_type(writer, table, method->owner);
    // A dispatched method's own code is there only to recognise a delegate to it.
    write_code(writer, table, invocation.is_dispatched ? method : invocation.code);
    write_code(writer, table, invocation.unboxed);
    write_code(writer, table, has_seen(writer->reflection, method, SEEN_MEMBER) ? invocation.thunk : NULL);
    draft_integer(table, invocation.is_dispatched ? dispatch_slot(writer->dispatch, method) : UINT32_MAX, CELL);
    draft_integer(table, method->arguments.count, CELL);
    point_at_list(writer, table);
    for (uint32_t i = 0; i < method->arguments.count; i++)
        write_type(writer, &writer->lists, method->arguments.items[i]);
}

static void write_field(Writer *writer, Draft *table, void *subject) {
    Field *field = subject;
    bool is_static = field->attributes & FIELD_STATIC;
    write_type(writer, table, field->owner);
    write_code(writer, table, is_static ? static_locator_of(field) : NULL);
    draft_integer(table, is_static ? 0 : field_offset(field) - (type_is_value(field->owner) ? 0 : WORD), CELL);
}

static void write_members(Writer *writer) {
    Entries entries = {0};
    vec_each (method, &writer->reflection->methods)
        vec_push(&entries,
                 (Entry){handle_of(writer, (*method)->owner, TABLE_METHOD, (*method)->row), entries.count, *method});
    write_table(writer, "ilc_reflection_methods", "ReflectionInvokeMap", &entries, write_method);
    vec_each (field, &writer->reflection->fields)
        vec_push(&entries,
                 (Entry){handle_of(writer, (*field)->owner, TABLE_FIELD, (*field)->row), entries.count, *field});
    write_table(writer, "ilc_reflection_fields", "ReflectionFieldMap", &entries, write_field);
}

// ---- Resources

typedef struct {
    const char *name;
    Blob bytes;
    bool is_kept;
} Resource;

static void write_resource(Writer *writer, Draft *table, void *subject) {
    const Resource *resource = subject;
    point_at_list(writer, table);
    draft_text(&writer->lists, resource->name);
    point_at_list(writer, table);
    draft_integer(table, resource->is_kept ? resource->bytes.size : UINT32_MAX, CELL);
    if (resource->is_kept && resource->bytes.size)
        text_add_bytes(&writer->lists.bytes, resource->bytes.bytes, resource->bytes.size);
}

// An assembly keeps the contents of its resources if it is the program's own, or if its code reads some.
static void write_resources(Writer *writer) {
    const Reflection *reflection = writer->reflection;
    Describer *describer = &writer->describer;
    Entries entries = {0};
    Module *module = NULL;
    for (uint32_t m = 0; reflection->uses & USES_RESOURCES && (module = describer_module(describer, m)); m++) {
        const ModuleFacts *facts = map_get(&reflection->module_facts, key_of(module, 0)).pointer;
        Resource resource = {.is_kept = is_own(reflection, module) || (facts && facts->uses & USES_RESOURCES)};
        uint32_t scope = records_handle(&describer->records, scope_record(describer, module));
        for (uint32_t i = 0; metadata_resource(module->metadata, i, &resource.name, &resource.bytes); i++)
            vec_push(&entries,
                     (Entry){scope, entries.count, arena_copy(&describer->arena, &resource, sizeof resource)});
    }
    write_table(writer, "ilc_reflection_resources", "ResourceIndex", &entries, write_resource);
}

// ---- References to other assemblies

typedef struct {
    const Metadata *metadata;
    uint32_t row;
} Reference;

static void write_reference(Writer *writer, Draft *table, void *subject) {
    const Reference *reference = subject;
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

static void write_references(Writer *writer) {
    Describer *describer = &writer->describer;
    Entries entries = {0};
    Module *module = NULL;
    for (uint32_t m = 0; writer->reflection->uses & USES_REFERENCES && (module = describer_module(describer, m)); m++) {
        uint32_t scope = records_handle(&describer->records, scope_record(describer, module));
        for (Reference each = {module->metadata, 1}; each.row <= metadata_row_count(each.metadata, TABLE_ASSEMBLY_REF);
             each.row++)
            vec_push(&entries, (Entry){scope, entries.count, arena_copy(&describer->arena, &each, sizeof each)});
    }
    write_table(writer, "ilc_reflection_references", "Metadata", &entries, write_reference);
}

// ---- What ldtoken gives, in the class library's layout

static void write_handle(Writer *writer, Symbol *symbol) {
    bool is_method = symbol->kind == SYMBOL_METHOD_HANDLE;
    Type *owner = is_method ? symbol->method->owner : symbol->field->owner;
    TypeList arguments = is_method ? symbol->method->arguments : (TypeList){0};
    Draft draft = {.item = {.symbol = &symbol->ir, .section = SECTION_CONSTANT, .alignment = WORD}};
    draft_address(&draft, symbol_for_type(SYMBOL_TYPE, owner), 0);
    draft_integer(&draft,
                  is_method ? handle_of(writer, owner, TABLE_METHOD, symbol->method->row)
                            : handle_of(writer, owner, TABLE_FIELD, symbol->field->row),
                  CELL);
    draft_integer(&draft, arguments.count, CELL);
    for (uint32_t i = 0; i < arguments.count; i++)
        draft_address(&draft, symbol_for_type(SYMBOL_TYPE, arguments.items[i]), 0);
    draft_finish(&draft, writer->image, is_method ? "RuntimeMethodHandle" : "RuntimeFieldHandle");
}

static uint32_t prefix_size(const Image *image, const Symbol *table) {
    vec_each (item, &image->items)
        if (item->symbol == &table->ir)
            return item->prefix;
    internal_error("the image lacks %s", table->ir.name);
}

void reflection_write(const Reflection *reflection, Image *image, const World *world, const Dispatch *dispatch) {
    Writer writer = {reflection, image, world, dispatch, .describer = {.reflection = reflection}};
    writer.header = new_table(&writer, "ilc_reflection");
    writer.lists = new_table(&writer, "ilc_reflection_data");
    Draft metadata = new_table(&writer, "ilc_metadata");
    describer_run(&writer.describer, world, &metadata.bytes);
    finish_table(&writer, &metadata, metadata.bytes.count, "Metadata");
    write_types(&writer);
    write_members(&writer);
    write_resources(&writer);
    write_references(&writer);
    vec_each (symbol, &world->symbols)
        if ((*symbol)->kind == SYMBOL_METHOD_HANDLE || (*symbol)->kind == SYMBOL_FIELD_HANDLE)
            write_handle(&writer, *symbol);
    Type *object_array = type_array(universe_known(world->universe, KNOWN_OBJECT));
    draft_integer(&writer.header, prefix_size(image, symbol_for_type(SYMBOL_TYPE, object_array)), CELL);
    draft_finish(&writer.lists, image, "ResourceData");
    draft_finish(&writer.header, image, "Metadata");
    describer_free(&writer.describer);
}
