// The records of assemblies, namespaces and type definitions. Each lists its children, so they are defined last.
#include "ilc/analysis/reflect/describer.h"
#include "ilc/front/metadata/tables.h"

enum { MAX_NESTING = 256, ASSEMBLY_FLAGS_MASK = 0xF01 };

// The fields of RECORD_TYPE.
enum {
    IS_DESCRIBED,
    FLAGS,
    BASE,
    NAMESPACE,
    NAME,
    SIZE,
    PACKING,
    ENCLOSING,
    NESTED,
    METHODS,
    FIELDS,
    PROPERTIES,
    EVENTS,
    PARAMETERS,
    INTERFACES,
    ATTRIBUTES,
    CELL_COUNT
};

typedef struct Namespace {
    RecordId id, parent, name;
    RecordIds types, forwarders, children;
} Namespace;

typedef struct Scope {
    Module *module;
    uint32_t index;
    RecordId id;
    Namespace *root;
    Cell attributes, module_attributes;
} Scope;

typedef struct Definition {
    Scope *scope;
    uint32_t row;
    RecordId id;
    Namespace *home;
    RecordIds nested;
    Cell cells[CELL_COUNT];
} Definition;

static Namespace *new_namespace(Describer *describer, RecordId parent, RecordId name) {
    Namespace *space = arena_new(&describer->arena, Namespace, 1);
    *space = (Namespace){.id = records_reserve(&describer->records, RECORD_NAMESPACE), .parent = parent, .name = name};
    vec_push(&describer->namespaces, space);
    return space;
}

static Scope *scope_of(Describer *describer, Module *module) {
    Scope *scope = map_get(&describer->scopes, key_of(module, 0)).pointer;
    if (scope)
        return scope;
    scope = map_at(&describer->scopes, key_of(module, 0))->pointer = arena_new(&describer->arena, Scope, 1);
    *scope = (Scope){module, describer->scope_list.count, .id = records_reserve(&describer->records, RECORD_SCOPE)};
    scope->root = new_namespace(describer, scope->id, 0);
    vec_push(&describer->scope_list, scope);
    return scope;
}

RecordId scope_record(Describer *describer, Module *module) {
    return scope_of(describer, module)->id;
}

Module *describer_module(const Describer *describer, uint32_t index) {
    return index < describer->scope_list.count ? describer->scope_list.items[index]->module : NULL;
}

static Namespace *namespace_of(Describer *describer, Scope *scope, const char *name) {
    Namespace *space = scope->root;
    while (*name) {
        uint32_t length = (uint32_t)strcspn(name, ".");
        RecordId part = RECORD(&describer->records, RECORD_STRING, cell_of_bytes(name, length));
        MapValue *child = map_at(&describer->scopes, key_of(space, part));
        if (!child->pointer) {
            Namespace *made = child->pointer = new_namespace(describer, space->id, part);
            vec_push(&space->children, made->id);
        }
        space = child->pointer;
        name += length + (name[length] == '.');
    }
    return space;
}

static Definition *definition_of(Describer *describer, Module *module, uint32_t row) {
    Scope *scope = scope_of(describer, module);
    MapValue *entry = map_at(&describer->scopes, key_of(scope, row));
    if (!entry->pointer) {
        Definition *definition = entry->pointer = arena_new(&describer->arena, Definition, 1);
        *definition = (Definition){.scope = scope, .row = row, .id = records_reserve(&describer->records, RECORD_TYPE)};
        vec_push(&describer->definitions, definition);
    }
    return entry->pointer;
}

RecordId definition_record(Describer *describer, Module *module, uint32_t row) {
    return definition_of(describer, module, row)->id;
}

static uint32_t enclosing_row(const Metadata *metadata, uint32_t row) {
    uint32_t nesting = metadata_search_one(metadata, COL_NESTED_CLASS_NESTED, make_token(TABLE_TYPE_DEF, row));
    return nesting ? metadata_cell(metadata, COL_NESTED_CLASS_ENCLOSING, nesting) : 0;
}

static void place_definition(Describer *describer, Definition *definition) {
    Module *module = definition->scope->module;
    uint32_t outermost = definition->row;
    uint32_t enclosing = enclosing_row(module->metadata, outermost);
    if (enclosing)
        definition->cells[ENCLOSING] = cell_of(definition_record(describer, module, enclosing));
    for (int depth = 0; enclosing && depth < MAX_NESTING; depth++)
        enclosing = enclosing_row(module->metadata, outermost = enclosing);
    definition->home =
        namespace_of(describer, definition->scope, metadata_text(module->metadata, COL_TYPE_DEF_NAMESPACE, outermost));
    definition->cells[NAMESPACE] = cell_of(definition->home->id);
}

static Cell interface_records(Describer *describer, Module *module, uint32_t token) {
    RecordIds list = {0};
    Rows rows = metadata_search(module->metadata, COL_INTERFACE_IMPL_CLASS, token);
    for (uint32_t row = rows.first; row < rows.end; row++)
        vec_push(&list,
                 token_record(describer, module, metadata_token(module->metadata, COL_INTERFACE_IMPL_INTERFACE, row)));
    return records_list(&describer->records, &list);
}

static void fill_definition(Describer *describer, Definition *definition) {
    Module *module = definition->scope->module;
    const Metadata *metadata = module->metadata;
    uint32_t row = definition->row;
    uint32_t token = make_token(TABLE_TYPE_DEF, row);
    uint32_t layout = metadata_search_one(metadata, COL_CLASS_LAYOUT_PARENT, token);
    Cell *cells = definition->cells;
    place_definition(describer, definition);
    cells[FLAGS] = cell_of(metadata_cell(metadata, COL_TYPE_DEF_FLAGS, row));
    cells[BASE] = cell_of(token_record(describer, module, metadata_token(metadata, COL_TYPE_DEF_EXTENDS, row)));
    cells[NAME] = cell_of(records_string(&describer->records, metadata_text(metadata, COL_TYPE_DEF_NAME, row)));
    cells[SIZE] = cell_of(layout ? metadata_cell(metadata, COL_CLASS_LAYOUT_SIZE, layout) : 0);
    cells[PACKING] = cell_of(layout ? metadata_cell(metadata, COL_CLASS_LAYOUT_PACK, layout) : 0);
    cells[PARAMETERS] = generic_parameter_records(describer, module, token);
    cells[INTERFACES] = interface_records(describer, module, token);
    cells[ATTRIBUTES] = attribute_records(describer, module, token);
    if (row != 1 && !is_described(describer->reflection, module, row))
        return;
    cells[IS_DESCRIBED] = cell_of(true);
    cells[METHODS] = method_records(describer, module, row);
    cells[FIELDS] = field_records(describer, module, row);
    cells[PROPERTIES] = property_records(describer, module, row);
    cells[EVENTS] = event_records(describer, module, row);
}

static void fill_scope(Describer *describer, Scope *scope) {
    const Reflection *reflection = describer->reflection;
    Module *module = scope->module;
    bool is_whole = is_own(reflection, module) || (reflection->uses & USES_ANY_TYPE);
    for (uint32_t row = 1; row <= metadata_row_count(module->metadata, TABLE_TYPE_DEF); row++) {
        uint32_t enclosing = enclosing_row(module->metadata, row);
        if (is_whole || row == 1 || (enclosing && is_described(reflection, module, enclosing)))
            definition_record(describer, module, row);
    }
    scope->attributes = attribute_records(describer, module, make_token(TABLE_ASSEMBLY, 1));
    scope->module_attributes = attribute_records(describer, module, make_token(TABLE_MODULE, 1));
}

static void add_forwarder(Describer *describer, const Forwarder *forwarder) {
    Records *records = &describer->records;
    Type *type = forwarder->type;
    Cell identity[8] = {[1] = cell_of(records_string(records, type->module->name))};
    RecordId target = records_add(records, RECORD_SCOPE_REFERENCE, identity);
    Namespace *home = namespace_of(describer, scope_of(describer, forwarder->from), type->namespace_name);
    vec_push(&home->forwarders,
             RECORD(records, RECORD_FORWARDER, cell_of(target), cell_of(records_string(records, type->name)), {0}));
}

static void add_roots(Describer *describer, const World *world) {
    const Reflection *reflection = describer->reflection;
    scope_of(describer, reflection->setup.entry_point->owner->module);
    vec_each (symbol, &world->symbols)
        if ((*symbol)->kind == SYMBOL_TYPE && (*symbol)->type->module)
            definition_record(describer, (*symbol)->type->module, (*symbol)->type->row);
    vec_each (type, &reflection->described)
        definition_record(describer, (*type)->module, (*type)->row);
    vec_each (module, &reflection->modules)
        scope_of(describer, (*module)->module);
    vec_each (forwarder, &reflection->forwarders)
        add_forwarder(describer, forwarder);
}

// ---- Defining

static int compare_definitions(const void *left, const void *right) {
    const Definition *a = *(Definition *const *)left;
    const Definition *b = *(Definition *const *)right;
    if (a->scope != b->scope)
        return a->scope->index < b->scope->index ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static void define_types(Describer *describer) {
    vec_sort(&describer->definitions, compare_definitions);
    vec_each (item, &describer->definitions) {
        Definition *definition = *item;
        Module *module = definition->scope->module;
        uint32_t enclosing = enclosing_row(module->metadata, definition->row);
        RecordIds *siblings =
            enclosing ? &definition_of(describer, module, enclosing)->nested : &definition->home->types;
        if (definition->row != 1) // <Module> is in no list
            vec_push(siblings, definition->id);
    }
    vec_each (item, &describer->definitions) {
        (*item)->cells[NESTED] = records_list(&describer->records, &(*item)->nested);
        records_define(&describer->records, (*item)->id, (*item)->cells);
    }
}

static void define_namespace(Records *records, Namespace *space) {
    records_define(records, space->id,
                   (const Cell[]){cell_of(space->parent), cell_of(space->name), records_list(records, &space->types),
                                  records_list(records, &space->forwarders), records_list(records, &space->children)});
}

static RecordId entry_point_record(Describer *describer, Module *module) {
    Method *entry = describer->reflection->setup.entry_point;
    RecordId method = member_record(describer, module, make_token(TABLE_METHOD, entry->row));
    if (entry->owner->module != module || !method)
        return 0;
    return RECORD(&describer->records, RECORD_QUALIFIED_METHOD, cell_of(method),
                  cell_of(definition_record(describer, module, entry->owner->row)));
}

static void define_scope(Describer *describer, Scope *scope) {
    Records *records = &describer->records;
    const Metadata *metadata = scope->module->metadata;
    Blob key = metadata_blob(metadata, COL_ASSEMBLY_PUBLIC_KEY, 1);
    Blob version_id = metadata_guid(metadata, COL_MODULE_MVID, 1);
    RecordId name = records_string(records, metadata_text(metadata, COL_ASSEMBLY_NAME, 1));
    RecordId culture = records_string(records, metadata_text(metadata, COL_ASSEMBLY_CULTURE, 1));
    RecordId file = records_string(records, metadata_text(metadata, COL_MODULE_NAME, 1));
    const Cell cells[] = {cell_of(metadata_cell(metadata, COL_ASSEMBLY_FLAGS, 1) & ASSEMBLY_FLAGS_MASK),
                          cell_of(name),
                          cell_of(metadata_cell(metadata, COL_ASSEMBLY_HASH_ALGORITHM, 1)),
                          cell_of(metadata_cell(metadata, COL_ASSEMBLY_MAJOR, 1)),
                          cell_of(metadata_cell(metadata, COL_ASSEMBLY_MINOR, 1)),
                          cell_of(metadata_cell(metadata, COL_ASSEMBLY_BUILD, 1)),
                          cell_of(metadata_cell(metadata, COL_ASSEMBLY_REVISION, 1)),
                          cell_of_bytes(key.bytes, key.size),
                          cell_of(culture),
                          cell_of(scope->root->id),
                          cell_of(entry_point_record(describer, scope->module)),
                          cell_of(definition_record(describer, scope->module, 1)),
                          scope->attributes,
                          cell_of(file),
                          cell_of_bytes(version_id.bytes, version_id.size),
                          scope->module_attributes};
    records_define(records, scope->id, cells);
}

void describer_run(Describer *describer, const World *world, Text *out) {
    add_roots(describer, world);
    // Filling either kind may add more of both.
    for (uint32_t scopes = 0, types = 0; scopes < describer->scope_list.count || types < describer->definitions.count;)
        if (scopes < describer->scope_list.count)
            fill_scope(describer, describer->scope_list.items[scopes++]);
        else
            fill_definition(describer, describer->definitions.items[types++]);

    define_types(describer);
    vec_each (space, &describer->namespaces)
        define_namespace(&describer->records, *space);
    RecordIds scopes = {0};
    vec_each (scope, &describer->scope_list) {
        define_scope(describer, *scope);
        vec_push(&scopes, (*scope)->id);
    }
    if (!records_finish(&describer->records, records_list(&describer->records, &scopes), out))
        failure_raise(FAILURE_UNSUPPORTED, "the reflection metadata exceeds 32 MiB; try --reflection annotated");
}

void describer_free(Describer *describer) {
    records_free(&describer->records);
    map_free(&describer->ids);
    map_free(&describer->scopes);
    map_free(&describer->members);
    vec_free(&describer->scope_list);
    vec_free(&describer->definitions);
    vec_free(&describer->namespaces);
    arena_free(&describer->arena);
}
