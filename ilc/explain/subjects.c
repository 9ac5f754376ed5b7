#include "ilc/explain/subjects.h"

#include "ilc/explain/dossier.h"
#include "ilc/front/types/names.h"

typedef enum { ABOUT_DATA, ABOUT_METHOD, ABOUT_FIELD, ABOUT_TYPE } About;

static const struct {
    const char *name;
    About about;
} kinds[NODE_KIND_COUNT] = {
    [SYMBOL_CODE] = {"method", ABOUT_METHOD},
    [SYMBOL_VIRTUAL_USE] = {"virtual call", ABOUT_METHOD},
    [SYMBOL_CELL] = {"cell", ABOUT_METHOD},
    [SYMBOL_STUB_CELL] = {"stub cell", ABOUT_METHOD},
    [SYMBOL_METHOD_HANDLE] = {"method handle", ABOUT_METHOD},
    [SYMBOL_FIELD_HANDLE] = {"field handle", ABOUT_FIELD},
    [SYMBOL_STATIC] = {"static field", ABOUT_FIELD},
    [SYMBOL_TYPE] = {"type", ABOUT_TYPE},
    [SYMBOL_CONSTRUCTED] = {"constructed type", ABOUT_TYPE},
    [SYMBOL_TYPE_OBJECT] = {"type object", ABOUT_TYPE},
    [SYMBOL_INIT_STATE] = {"statics", ABOUT_TYPE},
    [SYMBOL_FROZEN] = {"frozen object", ABOUT_DATA},
    [SYMBOL_STRING] = {"literal", ABOUT_DATA},
    [NODE_SETTING] = {"setting", ABOUT_DATA},
};

const char *kind_name(uint32_t kind) {
    return kinds[kind].name ? kinds[kind].name : "data";
}

bool is_data_kind(uint32_t kind) {
    return kinds[kind].about == ABOUT_DATA;
}

const char *subject_kind(const Symbol *symbol) {
    return kind_name(symbol->kind);
}

Method *subject_method(const Symbol *symbol) {
    return kinds[symbol->kind].about == ABOUT_METHOD ? symbol->method : NULL;
}

Field *subject_field(const Symbol *symbol) {
    return kinds[symbol->kind].about == ABOUT_FIELD ? symbol->field : NULL;
}

Type *subject_type(const Symbol *symbol) {
    switch (kinds[symbol->kind].about) {
    case ABOUT_METHOD: return symbol->method->owner;
    case ABOUT_FIELD: return symbol->field->owner;
    case ABOUT_TYPE: return symbol->type;
    default: return NULL;
    }
}

Module *subject_module(const Symbol *symbol) {
    const Type *type = subject_type(symbol);
    while (type && type->element)
        type = type->element;
    return type ? type->module : NULL;
}

bool subject_is_users(const Symbol *symbol) {
    return subject_module(symbol) && !subject_module(symbol)->is_framework;
}

Symbol *subject_definition(const Symbol *symbol) {
    Type *type = subject_type(symbol);
    if (!type || !type->definition)
        return NULL;
    if (subject_method(symbol))
        return symbol->method->kind == METHOD_DECLARED ? symbol_for_method(symbol->kind, symbol->method->definition)
                                                       : NULL;
    if (!subject_field(symbol))
        return symbol_for_type(symbol->kind, type->definition);
    Field *field = type_find_field(type->definition, symbol->field->name);
    return field && symbol->kind == SYMBOL_STATIC ? symbol_for_field(field) : NULL;
}

json_t *subject_name(const Symbol *symbol) {
    Text name = {0};
    name_symbol(&name, symbol);
    return take_text(&name);
}

json_t *subject_describe(const Symbol *symbol) {
    return json_pack("{so ss}", "name", subject_name(symbol), "kind", subject_kind(symbol));
}

static Method *whole_method(Method *method) {
    while (method->kind == METHOD_FILTER || method->kind == METHOD_ORIGINAL)
        method = method->target;
    return method;
}

uint32_t subject_row(const Symbol *symbol) {
    switch (kinds[symbol->kind].about) {
    case ABOUT_METHOD:
        return whole_method(symbol->method)->kind == METHOD_DECLARED ? whole_method(symbol->method)->row : 0;
    case ABOUT_FIELD: return symbol->field->row;
    case ABOUT_TYPE: return symbol->type->definition ? symbol->type->row : 0;
    default: return 0;
    }
}

Method *source_method(const Imports *imports, Method *method) {
    method = whole_method(method);
    return method->kind == METHOD_DECLARED && imports_source(imports, method) == method ? method : NULL;
}

void add_source_line(json_t *object, const Imports *imports, Method *method, uint32_t il_offset) {
    method = source_method(imports, method);
    if (method)
        add_line_of_row(object, method->owner->module, method->row, il_offset);
}

void add_line_of_row(json_t *object, const Module *module, uint32_t method_row, uint32_t il_offset) {
    const char *file = NULL;
    uint32_t line = 0;
    if (metadata_source_line(module->metadata, method_row, il_offset, &file, &line))
        add_line_of_file(object, file, line);
}

void add_line_of_file(json_t *object, const char *file, uint32_t line) {
    const char *name = file + strlen(file);
    while (name > file && !strchr("/\\", name[-1]))
        name--;
    Text source = {0};
    text_format(&source, "%s:%u", name, line);
    json_object_set_new(object, "file", text_value(file));
    json_object_set_new(object, "line", json_integer(line));
    json_object_set_new(object, "source", take_text(&source));
}
