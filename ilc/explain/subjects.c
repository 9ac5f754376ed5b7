#include "ilc/explain/subjects.h"

#include "ilc/front/types/names.h"

typedef enum { ABOUT_DATA, ABOUT_METHOD, ABOUT_FIELD, ABOUT_TYPE } About;

static const struct {
    const char *name;
    About about;
} kinds[SYMBOL_KIND_COUNT] = {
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
};

const char *subject_kind(const Symbol *symbol) {
    return kinds[symbol->kind].name ? kinds[symbol->kind].name : "data";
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

void add_source_line(json_t *object, const Imports *imports, Method *method, uint32_t il_offset) {
    while (method->kind == METHOD_FILTER || method->kind == METHOD_ORIGINAL)
        method = method->target;
    const char *file = NULL;
    uint32_t line = 0;
    if (method->kind != METHOD_DECLARED || imports_source(imports, method) != method ||
        !metadata_source_line(method->owner->module->metadata, method->row, il_offset, &file, &line))
        return;
    const char *name = file + strlen(file);
    while (name > file && !strchr("/\\", name[-1]))
        name--;
    Text source = {0};
    text_format(&source, "%s:%u", name, line);
    json_object_set_new(object, "file", text_value(file));
    json_object_set_new(object, "line", json_integer(line));
    json_object_set_new(object, "source", take_text(&source));
}
