#include "ilc/optimize/profile/built_in.h"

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
