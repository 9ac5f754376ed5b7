// Partition refinement, as in a linker's identical code folding. Functions start in classes by their own contents, and
// the classes are split by those of their callees until none splits. So functions that call one another in a cycle
// merge too.
#include "codegen/reuse/merge.h"

typedef struct {
    const CodegenJob *job;
    Function *functions;
    const Map *by_symbol;
    bool *is_pinned;   // by function
    uint32_t *classes; // by function: the index of the first in its class
    VEC(Key) parts;
} Merger;

static Function *function_of(const Merger *merger, const IrSymbol *symbol) {
    return symbol->is_function ? map_get(merger->by_symbol, key_of(symbol, 0)).pointer : NULL;
}

static Key own_frame(const Function *function) {
    return frame_at_site(&function->shape.frames, 0)->key;
}

static void pin(Merger *merger, Function *function) {
    function->is_addressed = true;
    merger->is_pinned[function - merger->functions] = true;
}

// A function whose address lies in data is pinned: it keeps an address of its own. Virtual slots are the exception,
// since their addresses are compared only for one object, as when two delegates are. So a function in a slot is pinned
// only if its table has another that it could be merged with.
static void note_data(Merger *merger, const DataItem *item, Map *seen) {
    vec_each (relocation, &item->relocations) {
        Function *function = function_of(merger, relocation->target);
        if (!function)
            continue;
        function->is_addressed = true;
        if (!item_has_ir(function->item)) { // it has no frame to be told apart by
            pin(merger, function);
            continue;
        }
        Key frame = own_frame(function);
        MapValue *first = map_at(seen, (Key){frame.first ^ (uintptr_t)item, frame.second ^ function->shape.key.first});
        if (!first->pointer)
            first->pointer = function;
        if (!item->holds_slots || first->pointer != function)
            pin(merger, function);
    }
}

static void note_addresses(Merger *merger) {
    for (uint32_t i = 0; i < merger->job->code_count; i++) {
        vec_each (mention, &merger->functions[i].shape.mentions) {
            Function *function = mention->is_only_called ? NULL : function_of(merger, mention->symbol);
            if (function)
                pin(merger, function);
        }
    }
    Map seen = {0};
    for (uint32_t i = 0; i < merger->job->data_count; i++)
        note_data(merger, &merger->job->data[i], &seen);
    map_free(&seen);
}

static void describe_alone(Merger *merger, uint32_t index) {
    const Function *function = &merger->functions[index];
    const FunctionFrames *frames = &function->shape.frames;
    vec_push(&merger->parts, function->shape.key);
    if (merger->is_pinned[index] || merger->job->debug_lines)
        vec_push(&merger->parts, key_of(function, 0));
    for (SiteId site = 0; (frames->is_traced || function->is_addressed) && site < frames->sites.count; site++)
        vec_push(&merger->parts, frame_at_site(frames, site)->key);
    vec_each (mention, &function->shape.mentions)
        vec_push(&merger->parts, key_of(function_of(merger, mention->symbol) ? NULL : mention->symbol, 0));
}

static void describe_by_callees(Merger *merger, uint32_t index) {
    vec_push(&merger->parts, (Key){merger->classes[index], 0});
    vec_each (mention, &merger->functions[index].shape.mentions) {
        const Function *callee = function_of(merger, mention->symbol);
        if (callee)
            vec_push(&merger->parts, (Key){merger->classes[callee - merger->functions], 0});
    }
}

typedef VEC(uint32_t) Indices;

// Sorts the candidates into classes, and keeps those that are not alone in theirs. True if any changed its class.
static bool split(Merger *merger, Indices *candidates, void (*describe)(Merger *merger, uint32_t index)) {
    Map firsts = {0};
    uint32_t *classes = allocate(candidates->count + 1, sizeof *classes);
    bool *has_company = allocate(merger->job->code_count + 1, sizeof *has_company);
    for (uint32_t i = 0; i < candidates->count; i++) {
        merger->parts.count = 0;
        describe(merger, candidates->items[i]);
        MapValue *first = map_at(&firsts, key_of_bytes(merger->parts.items, merger->parts.count * sizeof(Key), 0));
        if (first->number)
            has_company[first->number - 1] = true;
        else
            first->number = candidates->items[i] + 1;
        classes[i] = (uint32_t)first->number - 1;
    }
    bool has_changed = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        has_changed |= merger->classes[candidates->items[i]] != classes[i];
        merger->classes[candidates->items[i]] = classes[i];
        if (has_company[classes[i]])
            candidates->items[kept++] = candidates->items[i];
    }
    candidates->count = kept;
    free(has_company);
    free(classes);
    map_free(&firsts);
    return has_changed;
}

void merge_functions(const CodegenJob *job, Function *functions, const Map *by_symbol) {
    Merger merger = {job, functions, by_symbol, allocate(job->code_count + 1, sizeof(bool)),
                     .classes = allocate(job->code_count + 1, sizeof(uint32_t))};
    note_addresses(&merger);
    Indices candidates = {0};
    for (uint32_t i = 0; i < job->code_count; i++)
        vec_push(&candidates, i);
    split(&merger, &candidates, describe_alone);
    while (split(&merger, &candidates, describe_by_callees)) {
    }
    vec_each (index, &candidates) {
        Function *first = &functions[merger.classes[*index]];
        first->is_addressed |= functions[*index].is_addressed;
        functions[*index].merged_into = first == &functions[*index] ? NULL : first;
    }
    vec_free(&candidates);
    vec_free(&merger.parts);
    free(merger.classes);
    free(merger.is_pinned);
}
