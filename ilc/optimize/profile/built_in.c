#include "ilc/optimize/profile/built_in.h"

#include <math.h>

#include "ilc/optimize/profile/letters.h"
#include "ilc/optimize/profile/portable.h"

// A program may well take a way that training never took, so the odds only lay code out, and mark no way as unlikely.
#define LEAST_PROBABILITY 0.01F

// Both tables have a row for each type, in the order of strcmp.
typedef struct {
    const char *name;
    const void *methods;
} TypeRow;

// The methods are BuiltInRows, and end with one that has no name.
#define TYPE(name, ...) {name, (const BuiltInRow[]){__VA_ARGS__{0}}},
#define ROW(method, calls, work) {.name = (method), .counts = {(float)(calls), (float)(work)}},
#define BUSY(method, calls, work, ...) {method, {(float)(calls), (float)(work)}, __VA_ARGS__},
static const TypeRow counted_types[] = {
#include "ilc/optimize/profile/counts.inc"
};

// The methods are one string of what name_overload gives, between spaces.
static const TypeRow run_types[] = {
#include "ilc/optimize/profile/run_methods.inc"
};

static int compare_to_row(const void *name, const void *row) {
    return strcmp(name, ((const TypeRow *)row)->name);
}

static const TypeRow *find_type(const Type *type, const TypeRow *rows, size_t count) {
    if (!type->module || !type->module->is_framework)
        return NULL;
    Text name = {0};
    name_definition(&name, type);
    const TypeRow *row = bsearch(name.items, rows, count, sizeof *rows, compare_to_row);
    vec_free(&name);
    return row;
}

// ---- Counts

const BuiltInRow *built_in_row(Method *method) {
    method = declared_method(method);
    const TypeRow *type = method ? find_type(method->owner, counted_types, COUNT_OF(counted_types)) : NULL;
    if (!type)
        return NULL;
    Text name = {0};
    name_row(&name, method);
    const BuiltInRow *row = type->methods;
    while (row->name && !same_text(row->name, name.items))
        row++;
    vec_free(&name);
    return row->name ? row : NULL;
}

BuiltInCounts built_in_counts(Method *method) {
    const BuiltInRow *row = built_in_row(method);
    return row ? row->counts : (BuiltInCounts){0};
}

void built_in_annotate(Method *method, IrFunction *function) {
    const BuiltInRow *row = method->kind == METHOD_DECLARED ? built_in_row(method) : NULL;
    for (IrBlockId block = IR_ENTRY; row && row->blocks && block < function->blocks.count; block++) {
        IrInstr *end = ir_terminator(function, block);
        TrainedBlock trained =
            end->op == IR_BRANCH && !end->flags ? trained_block(row, function, end) : (TrainedBlock){0};
        if (trained.has_odds)
            end->flags = ir_odds_flags(fminf(fmaxf(trained.taken, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY));
    }
}

void built_in_each_row(void (*visit)(void *context, const BuiltInRow *row), void *context) {
    for (size_t i = 0; i < COUNT_OF(counted_types); i++)
        for (const BuiltInRow *row = counted_types[i].methods; row->name; row++)
            visit(context, row);
}

// ---- What ran at all

bool built_in_has_used(const Type *type) {
    return find_type(type, run_types, COUNT_OF(run_types)) != NULL;
}

bool built_in_has_run(const Method *method) {
    const TypeRow *type =
        method->kind == METHOD_DECLARED ? find_type(method->owner, run_types, COUNT_OF(run_types)) : NULL;
    if (!type)
        return false;
    Text word = {0};
    text_add(&word, " ");
    name_overload(&word, method);
    text_add(&word, " ");
    bool has_run = strstr(type->methods, word.items);
    vec_free(&word);
    return has_run;
}
