// Turns what a builder has gathered into the definition of a type.
#include "ilc/engine/emit/emit.h"
#include "ilc/front/metadata/tables.h"
#include "ilc/front/metadata/writer.h"

typedef struct {
    const void *(*work)(void *subject);
    void *subject;
    const void *result;
} Call;

static void make_call(void *context) {
    Call *call = context;
    call->result = call->work(call->subject);
}

const void *emit_run(const void *(*work)(void *subject), void *subject) {
    Call call = {work, subject, NULL};
    return engine_run(make_call, &call) ? call.result : NULL;
}

static const void *declare(void *outline) {
    return bound_declare(engine_universe(), outline);
}

const void *ilc_engine_declare_type(Outline *outline) {
    return emit_run(declare, outline);
}

static const void *nest(void *types) {
    bound_nest(((Type **)types)[0], ((Type **)types)[1]);
    return types;
}

void ilc_engine_nest_type(Type *type, Type *enclosing) {
    emit_run(nest, (void *)(Type *[]){type, enclosing});
}

static const void *declare_assembly(void *name) {
    return bound_declare_assembly(engine_universe(), name);
}

const void *ilc_engine_declare_assembly(char *name) {
    return emit_run(declare_assembly, name);
}

static const void *export_type(void *pair) {
    bound_export(((void **)pair)[0], ((void **)pair)[1]);
    return pair;
}

const void *ilc_engine_export_type(Module *assembly, Type *type) {
    return emit_run(export_type, (void *)(void *[]){assembly, type}) ? type : NULL;
}

Module *ilc_engine_home_of_type(const Type *type) {
    return type->module;
}

// The rows lack the TypeRefs, which follow from `types`. The last three parts are the arrays of Bindings.
typedef struct {
    MetadataDraft metadata;
    DraftPart types, members, strings;
} Draft;

typedef struct {
    Type *type;
    const Draft *draft;
    Text rows, texts;
} Definition;

// Gives its offset.
static uint32_t add_text(Definition *definition, const char *text) {
    uint32_t offset = definition->texts.count;
    text_add_bytes(&definition->texts, text, strlen(text) + 1);
    return offset;
}

// No reference is looked up by its name. But modifiers and attributes are recognised by theirs.
static void add_references(Definition *definition, TypeList types) {
    for (uint32_t i = 0; i < types.count; i++) {
        const Type *type = types.items[i];
        uint32_t name = type->module ? add_text(definition, type->name) : 0;
        uint32_t namespace_name = type->module ? add_text(definition, type->namespace_name) : 0;
        uint32_t row[] = {TABLE_TYPE_REF, 0, name, namespace_name};
        text_add_bytes(&definition->rows, row, sizeof row);
    }
}

static const void *define(void *context) {
    Definition *definition = context;
    const Draft *draft = definition->draft;
    MetadataDraft whole = draft->metadata;
    text_add_bytes(&definition->rows, whole.rows.start, whole.rows.size);
    text_add_bytes(&definition->texts, whole.texts.start, whole.texts.size);
    Bindings bindings = {(Type *const *)draft->types.start, draft->members.start, (void *const *)draft->strings.start,
                         (uint32_t)(draft->strings.size / sizeof(void *))};
    add_references(definition, (TypeList){bindings.types, (uint32_t)(draft->types.size / sizeof(Type *))});
    whole.rows = (DraftPart){definition->rows.items, definition->rows.count};
    whole.texts = (DraftPart){definition->texts.items, definition->texts.count};
    bound_define(definition->type, metadata_write(definition->type->module->path, &whole), &bindings);
    return definition->type;
}

const void *ilc_engine_define_type(Type *type, const Draft *draft) {
    Definition definition = {.type = type, .draft = draft};
    const void *result = emit_run(define, &definition);
    vec_free(&definition.rows);
    vec_free(&definition.texts);
    return result;
}
