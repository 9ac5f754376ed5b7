#include "codegen/levels.h"

#include "codegen/processor.h"

static IrSymbol *body_symbol(Arena *arena, const CodeItem *item, const char *suffix) {
    IrSymbol *symbol = arena_new(arena, IrSymbol, 1);
    *symbol = (IrSymbol){arena_format(arena, "%s%s", item->symbol->name, suffix), .is_function = true};
    return symbol;
}

CodegenJob levels_split(const CodegenJob *job, Arena *arena) {
    CodegenJob split = *job;
    for (uint32_t i = 0; i < job->code_count; i++)
        split.code_count += job->code[i].base_source ? 2 : 0;
    split.code = arena_new(arena, CodeItem, split.code_count + 1);
    CodeItem *next = split.code + job->code_count;
    for (uint32_t i = 0; i < job->code_count; i++) {
        const CodeItem *item = &job->code[i];
        split.code[i] = *item;
        if (!item->base_source)
            continue;
        CodeItem *upper = next++, *base = next++;
        *upper = *item;
        upper->symbol = body_symbol(arena, item, processor->upper_suffix);
        upper->is_upper = true;
        *base = (CodeItem){body_symbol(arena, item, processor->base_suffix), .tier = item->tier > 0,
                           .source = item->base_source, .debug = item->debug};
        split.code[i] = (CodeItem){item->symbol, .upper = upper, .base = base};
    }
    return split;
}

void levels_report(const CodegenJob *split, CodegenJob *job) {
    job->counts = split->counts;
    for (uint32_t i = 0; i < job->code_count; i++) {
        const CodeItem *item = &split->code[i], *working = item->upper ? item->upper : item;
        job->code[i].is_quick = working->is_quick;
        job->code[i].was_lowered = working->was_lowered;
        job->code[i].emitted = working->emitted;
        if (item->upper)
            job->code[i].emitted.stored += item->emitted.stored + item->base->emitted.stored;
    }
}
