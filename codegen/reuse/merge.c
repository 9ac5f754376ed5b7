// Functions start in classes by what they are, and the classes are split by those of their callees until none splits.
// So functions that call one another in a cycle fold too.
#include "codegen/reuse/merge.h"

typedef struct {
    const CodegenJob *job;
    Function *functions;
    const Map *by_symbol;
    bool *is_pinned;   // by function
    uint32_t *classes; // by function: the index of the first in its class
    VEC(Key) parts;
} Folder;

static Function *function_of(const Folder *folder, const IrSymbol *symbol) {
    return symbol->is_function ? map_get(folder->by_symbol, key_of(symbol, 0)).pointer : NULL;
}

static Key own_frame(const Function *function) {
    return frame_at_site(&function->shape.frames, 0)->key;
}

static void pin(Folder *folder, Function *function) {
    function->is_addressed = true;
    folder->is_pinned[function - folder->functions] = true;
}

// Addresses from slots are only compared for one object. So they need only differ between methods that traces tell
// apart, and within one table.
static void note_data(Folder *folder, const DataItem *item, Map *seen) {
    vec_each (relocation, &item->relocations) {
        Function *function = function_of(folder, relocation->target);
        if (!function)
            continue;
        function->is_addressed = true;
        Key frame = own_frame(function);
        MapValue *first = map_at(seen, (Key){frame.first ^ (uintptr_t)item, frame.second ^ function->shape.key.first});
        if (!first->pointer)
            first->pointer = function;
        if (!item->holds_slots || first->pointer != function)
            pin(folder, function);
    }
}

static void note_addresses(Folder *folder) {
    for (uint32_t i = 0; i < folder->job->code_count; i++) {
        vec_each (mention, &folder->functions[i].shape.mentions) {
            Function *function = mention->is_only_called ? NULL : function_of(folder, mention->symbol);
            if (function)
                pin(folder, function);
        }
    }
    Map seen = {0};
    for (uint32_t i = 0; i < folder->job->data_count; i++)
        note_data(folder, &folder->job->data[i], &seen);
    map_free(&seen);
}

static void describe_alone(Folder *folder, uint32_t index) {
    const Function *function = &folder->functions[index];
    const FunctionFrames *frames = &function->shape.frames;
    vec_push(&folder->parts, function->shape.key);
    if (folder->is_pinned[index] || folder->job->debug_lines)
        vec_push(&folder->parts, key_of(function, 0));
    for (SiteId site = 0; (frames->is_traced || function->is_addressed) && site < frames->sites.count; site++)
        vec_push(&folder->parts, frame_at_site(frames, site)->key);
    vec_each (mention, &function->shape.mentions)
        vec_push(&folder->parts, key_of(function_of(folder, mention->symbol) ? NULL : mention->symbol, 0));
}

static void describe_by_callees(Folder *folder, uint32_t index) {
    vec_push(&folder->parts, (Key){folder->classes[index], 0});
    vec_each (mention, &folder->functions[index].shape.mentions) {
        const Function *callee = function_of(folder, mention->symbol);
        if (callee)
            vec_push(&folder->parts, (Key){folder->classes[callee - folder->functions], 0});
    }
}

typedef VEC(uint32_t) Indices;

// Sorts the candidates into classes, and keeps those that still have company. True if any changed its class.
static bool split(Folder *folder, Indices *candidates, void (*describe)(Folder *folder, uint32_t index)) {
    Map firsts = {0};
    uint32_t *classes = allocate(candidates->count + 1, sizeof *classes);
    bool *has_company = allocate(folder->job->code_count + 1, sizeof *has_company);
    for (uint32_t i = 0; i < candidates->count; i++) {
        folder->parts.count = 0;
        describe(folder, candidates->items[i]);
        MapValue *first = map_at(&firsts, key_of_bytes(folder->parts.items, folder->parts.count * sizeof(Key), 0));
        if (first->number)
            has_company[first->number - 1] = true;
        else
            first->number = candidates->items[i] + 1;
        classes[i] = (uint32_t)first->number - 1;
    }
    bool has_changed = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        has_changed |= folder->classes[candidates->items[i]] != classes[i];
        folder->classes[candidates->items[i]] = classes[i];
        if (has_company[classes[i]])
            candidates->items[kept++] = candidates->items[i];
    }
    candidates->count = kept;
    free(has_company);
    free(classes);
    map_free(&firsts);
    return has_changed;
}

void fold_functions(const CodegenJob *job, Function *functions, const Map *by_symbol) {
    Folder folder = {job, functions, by_symbol, allocate(job->code_count + 1, sizeof(bool)),
                     .classes = allocate(job->code_count + 1, sizeof(uint32_t))};
    note_addresses(&folder);
    Indices candidates = {0};
    for (uint32_t i = 0; i < job->code_count; i++)
        vec_push(&candidates, i);
    split(&folder, &candidates, describe_alone);
    while (split(&folder, &candidates, describe_by_callees)) {
    }
    vec_each (index, &candidates) {
        Function *first = &functions[folder.classes[*index]];
        first->is_addressed |= functions[*index].is_addressed;
        functions[*index].folded_into = first == &functions[*index] ? NULL : first;
    }
    vec_free(&candidates);
    vec_free(&folder.parts);
    free(folder.classes);
    free(folder.is_pinned);
}
