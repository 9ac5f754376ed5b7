#include "ilc/profile/usual.h"

#include "ilc/types/names.h"

typedef struct {
    Usual counts;
    const char *name;
} Row;

// In the order of strcmp.
static const Row rows[] = {
#define ROW(calls, work, name) {{(float)(calls), (float)(work)}, name},
#include "ilc/profile/usual_counts.inc"
#undef ROW
};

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

Usual usual_counts(Method *method) {
    Text name = {0};
    const Row *row =
        name_definition(&name, method) ? bsearch(name.items, rows, COUNT_OF(rows), sizeof *rows, compare_to_row) : NULL;
    vec_free(&name);
    return row ? row->counts : (Usual){0};
}
