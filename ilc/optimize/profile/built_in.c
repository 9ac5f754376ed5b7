#include "ilc/optimize/profile/built_in.h"

#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/names.h"

typedef struct {
    BuiltInCounts counts;
    const char *name;
} Row;

// Each is in the order of strcmp.
#define ROW(calls, work, name) {{(float)(calls), (float)(work)}, name},
static const Row library_rows[] = {
#include "ilc/optimize/profile/library_counts.inc"
};
static const Row service_rows[] = {
#include "ilc/optimize/profile/service_counts.inc"
};
#undef ROW

bool name_definition(Text *text, Method *method) {
    if (method->kind == METHOD_ORIGINAL)
        method = method->target;
    if (method->kind == METHOD_DECLARED)
        name_method(text, method->definition);
    return method->kind == METHOD_DECLARED;
}

static int compare_to_row(const void *name, const void *row) {
    return strcmp(name, ((const Row *)row)->name);
}

static BuiltInCounts look_up(const Row *rows, size_t count, Method *method) {
    Text name = {0};
    const Row *row =
        name_definition(&name, method) ? bsearch(name.items, rows, count, sizeof *rows, compare_to_row) : NULL;
    vec_free(&name);
    return row ? row->counts : (BuiltInCounts){0};
}

BuiltInCounts built_in_counts(Method *method) {
    return look_up(library_rows, COUNT_OF(library_rows), method);
}

BuiltInCounts built_in_service_counts(Method *method) {
    return look_up(service_rows, COUNT_OF(service_rows), method);
}

bool is_of_web_framework(const Method *method) {
    const Module *module = method->owner->module;
    return module && module->is_framework && starts_with(module->name, "Microsoft.AspNetCore.");
}

// ---- What ran at all

typedef struct {
    const char *type;    // as reflection spells a definition, without its assembly
    const char *methods; // each as NAME/PARAMETERS, between spaces
} TypeRow;

static const TypeRow run_rows[] = {
#include "ilc/optimize/profile/run_methods.inc"
};

static int compare_to_type_row(const void *name, const void *row) {
    return strcmp(name, ((const TypeRow *)row)->type);
}

static void spell_definition(Text *text, Type *definition) {
    Type *enclosing = type_enclosing(definition);
    if (enclosing)
        spell_definition(text, enclosing);
    text_format(text, "%s%s%s%s", enclosing ? "+" : "", definition->namespace_name,
                *definition->namespace_name ? "." : "", definition->name);
}

static const TypeRow *row_of(const Type *type) {
    if (!type->module || !type->module->is_framework)
        return NULL;
    Text name = {0};
    spell_definition(&name, type->definition);
    const TypeRow *row = bsearch(name.items, run_rows, COUNT_OF(run_rows), sizeof *run_rows, compare_to_type_row);
    vec_free(&name);
    return row;
}

bool built_in_has_used(const Type *type) {
    return row_of(type) != NULL;
}

bool built_in_has_run(const Method *method) {
    const TypeRow *row = method->kind == METHOD_DECLARED ? row_of(method->owner) : NULL;
    if (!row)
        return false;
    // Reading the count alone loads none of the parameters' types.
    Blob signature = metadata_blob(method->owner->module->metadata, COL_METHOD_SIGNATURE, method->row);
    blob_integer(&signature, 1);
    if (method->parameter_count)
        blob_compressed(&signature);
    Text word = {0};
    text_format(&word, " %s/%u ", method->name, blob_compressed(&signature));
    bool has_run = strstr(row->methods, word.items);
    vec_free(&word);
    return has_run;
}
