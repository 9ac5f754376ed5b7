#include "ilc/front/types/bound.h"

#include "ilc/front/metadata/writer.h"
#include "ilc/front/types/internal.h"

enum { TYPE_IS_INTERFACE = 0x20 };

typedef struct Bound {
    Metadata *unfinished;
    Published *places; // one block for the module's rows, and the next two
    uintptr_t *member_rows;
    void **strings;
    uint32_t string_count;
    bool is_assembly;
    VEC(Method *) methods; // of a global type
} Bound;

static const uint8_t cached_tables[] = {TABLE_TYPE_REF,   TABLE_TYPE_DEF,  TABLE_FIELD,      TABLE_METHOD,
                                        TABLE_MEMBER_REF, TABLE_TYPE_SPEC, TABLE_METHOD_SPEC};

static const char *keep_text(Universe *universe, const char *text) {
    return universe_copy(universe, text, strlen(text) + 1);
}

static TypeKind outlined_kind(const Outline *outline) {
    if (outline->underlying)
        return outline->underlying->kind;
    return outline->attributes & TYPE_IS_INTERFACE ? TYPE_INTERFACE : outline->is_value ? TYPE_STRUCT : TYPE_CLASS;
}

static Module *declare_module(Universe *universe, const char *assembly, const char *content) {
    Module *module = universe_allocate(universe, sizeof *module);
    module->universe = universe;
    module->path = keep_text(universe, assembly);
    char *name = universe_copy(universe, module->path, strlen(module->path) + 1);
    name[strcspn(name, ",")] = '\0';
    module->name = name;
    module->state = universe_allocate(universe, sizeof *module->state);
    module->state->bound = universe_allocate(universe, sizeof(Bound));
    module->metadata = module->state->bound->unfinished = metadata_unfinished(module->path, content);
    return module;
}

Type *bound_declare(Universe *universe, const Outline *outline) {
    const char *name = keep_text(universe, outline->name);
    Type *type = type_publishable((Type){.universe = universe,
                                         .kind = outlined_kind(outline),
                                         .is_enum = outline->underlying != NULL,
                                         .is_open = outline->parameter_count > 0,
                                         .module = declare_module(universe, outline->assembly, name),
                                         .row = outline->is_global ? 1 : 2,
                                         .attributes = outline->attributes,
                                         .namespace_name = keep_text(universe, outline->namespace_name),
                                         .name = name,
                                         .parameter_count = outline->parameter_count});
    type->state->enclosing = outline->enclosing;
    return type;
}

static void make_places(Module *module, const Metadata *metadata, const Bindings *bindings) {
    Bound *bound = module->state->bound;
    uint32_t member_count = metadata_row_count(metadata, TABLE_MEMBER_REF);
    size_t count = (size_t)member_count + 1 + bindings->string_count;
    for (size_t i = 0; i < COUNT_OF(cached_tables); i++)
        count += metadata_row_count(metadata, cached_tables[i]) + 1;
    Published *next = bound->places = allocate(count, sizeof *next);
    for (size_t i = 0; i < COUNT_OF(cached_tables); i++) {
        module->state->rows[cached_tables[i]] = next;
        next += metadata_row_count(metadata, cached_tables[i]) + 1;
    }
    bound->member_rows = (uintptr_t *)next;
    bound->strings = (void **)(next + member_count + 1);
    bound->string_count = bindings->string_count;
}

static void bind(Module *module, const Bindings *bindings) {
    Bound *bound = module->state->bound;
    for (uint32_t row = 1; row <= metadata_row_count(module->metadata, TABLE_TYPE_REF); row++)
        module->state->rows[TABLE_TYPE_REF][row] = bindings->types[row - 1];
    for (uint32_t row = 1; row <= metadata_row_count(module->metadata, TABLE_MEMBER_REF); row++) {
        if (metadata_cell(module->metadata, COL_MEMBER_REF_PARENT, row))
            bound->member_rows[row] = bindings->members[row - 1];
        else
            module->state->rows[TABLE_MEMBER_REF][row] = (void *)bindings->members[row - 1];
    }
    for (uint32_t i = 0; i < bound->string_count; i++)
        bound->strings[i] = bindings->strings[i];
}

// The builder may have changed since the type was declared.
static void settle_kind(Type *type) {
    const Type *read = type_read_definition(type->module, type->row);
    type->kind = read->kind;
    type->is_enum = read->is_enum;
    type->is_open = read->is_open;
    type->attributes = read->attributes;
    type->parameter_count = read->parameter_count;
    type->state->parameters = read->state->parameters;
    type->state->is_variant = read->state->is_variant;
    type->state->byref_like = LAZY_UNSET;
}

static void renew_methods(Type *type) {
    Module *module = type->module;
    Bound *bound = module->state->bound;
    for (uint32_t row = 1; row <= metadata_row_count(module->metadata, TABLE_METHOD); row++) {
        if (row > bound->methods.count)
            vec_push(&bound->methods, module_method_definition(module, row));
        Method *method = module->state->rows[TABLE_METHOD][row] = bound->methods.items[row - 1];
        method->name = metadata_text(module->metadata, COL_METHOD_NAME, row);
        method->state->signature = NULL;
    }
}

void bound_define(Type *type, Metadata *metadata, const Bindings *bindings) {
    Module *module = type->module;
    make_places(module, metadata, bindings);
    module->metadata = metadata;
    module->state->rows[TABLE_TYPE_DEF][type->row] = type;
    bind(module, bindings);
    if (type->row == 1)
        renew_methods(type);
    else
        settle_kind(type);
}

void bound_nest(Type *type, Type *enclosing) {
    type->state->enclosing = enclosing;
}

Module *bound_declare_assembly(Universe *universe, const char *full_name) {
    Module *module = declare_module(universe, full_name, "<Module>");
    module->state->bound->is_assembly = true;
    return module;
}

static Key export_key(const Module *scope, TypeName name) {
    return key_of_text(name.name, key_of_text(name.namespace_name, (uintptr_t)scope).first);
}

// A nested type is found in the module of the type around it.
void bound_export(Module *assembly, Type *type) {
    const Module *scope = type->state->enclosing ? type->state->enclosing->module : assembly;
    universe_remember(type->universe, MEMO_EXPORTS, export_key(scope, (TypeName){type->namespace_name, type->name}),
                      type);
}

bool module_bound_export(const Module *scope, TypeName name, Type **type) {
    const Bound *bound = scope->state->bound;
    *type = bound ? universe_recall(scope->universe, MEMO_EXPORTS, export_key(scope, name)) : NULL;
    return *type || (bound && bound->is_assembly);
}

void bound_clear(Type *type) {
    static const NamedRows no_rows;
    Module *module = type->module;
    Bound *bound = module->state->bound;
    // An index of its methods' names would outlive them, so it has none.
    type->state->indexes[INDEX_METHODS] = (void *)&no_rows;
    vec_each (method, &bound->methods)
        (*method)->name = "";
    if (module->metadata != bound->unfinished)
        metadata_close(module->metadata);
    module->metadata = bound->unfinished;
    free((void *)bound->places);
    bound->places = NULL;
}

MethodList bound_methods(Type *type) {
    const Bound *bound = type->module->state->bound;
    uint32_t rows = metadata_row_count(type->module->metadata, TABLE_METHOD);
    return (MethodList){bound->methods.items, rows < bound->methods.count ? rows : bound->methods.count};
}

uint32_t module_bound_row(const Module *module, uint32_t member_ref_row) {
    const Bound *bound = module->state->bound;
    return bound ? (uint32_t)bound->member_rows[member_ref_row] : 0;
}

void *const *module_bound_string(Module *module, uint32_t token) {
    const Bound *bound = module->state->bound;
    if (!bound || !bound->string_count)
        return NULL;
    if (token_row(token) - 1 >= bound->string_count)
        metadata_damaged(module->metadata, "a token that should be a string's is not");
    return &bound->strings[token_row(token) - 1];
}
