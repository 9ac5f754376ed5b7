#include "codegen/quick/quick.h"

#include <stdarg.h>

#include "codegen/quick/isa.h"
#include "support/failure.h"
#include "support/text.h"

void quick_fail(Quick *q, const char *format, ...) {
    if (q->error)
        return;
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const IrSymbol *symbol = q->function->symbol;
    Text error = {0};
    text_format(&error, "%s: %s", symbol && symbol->name ? symbol->name : "a function", cause);
    q->error = error.items;
}

static void (*const passes[])(Quick *q) = {quick_order_blocks,   quick_add_twins, quick_survey_values, quick_select,
                                           quick_find_intervals, quick_scan,      quick_lay_out_frame, quick_emit};

static void run_passes(void *context) {
    Quick *q = context;
    for (size_t i = 0; i < COUNT_OF(passes) && !q->error; i++)
        passes[i](q);
}

char *quick_compile(const IrFunction *function, const QuickOptions *options, QuickCode *code) {
    *code = (QuickCode){0};
    Quick q = {function, *options, options->isa, code, .register_size = options->isa->vector_size(options->features)};
    Failure failure;
    bool has_ended = failure_try_all(run_passes, &q, &failure);
    ir_flow_free(&q.flow);
    vec_free(&q.defined);
    vec_free(&q.last_uses);
    vec_free(&q.labels);
    vec_free(&q.label_uses);
    vec_free(&q.stubs);
    vec_free(&q.data);
    vec_free(&q.moves);
    arena_free(&q.arena);
    if (q.error || !has_ended)
        quick_free(code);
    if (!has_ended) // only now, since the text needs memory
        quick_fail(&q, "%s", failure.message);
    if (q.copy)
        ir_free_function(q.copy);
    return q.error;
}

uint32_t quick_features(const QuickIsa *isa, const char *list) {
    uint32_t features = 0;
    while (*list) {
        size_t length = strcspn(list, ",");
        for (const IsaFeature *known = isa->features; known->name; known++)
            if (strlen(known->name) == length && starts_with(list, known->name))
                features |= known->bit;
        list += length + (list[length] == ',');
    }
    return features;
}

bool quick_fill_field(const QuickIsa *isa, QuickRelocationKind kind, uint8_t *field, uintptr_t address,
                      uintptr_t target) {
    if (kind >= QUICK_FIRST_IN_INSTRUCTION)
        return isa->fill_field(kind, field, address, target);
    int64_t number = (int64_t)(kind == QUICK_THREAD_OFFSET ? target : target - address);
    memcpy(field, &number, sizeof(int32_t));
    return number == (int32_t)number;
}

void quick_free(QuickCode *code) {
    vec_free(&code->bytes);
    vec_free(&code->relocations);
    vec_free(&code->sites);
    vec_free(&code->frame_changes);
    *code = (QuickCode){0};
}

const QuickSite *quick_find_site(const QuickCode *code, uint32_t offset) {
    uint32_t low = 0, high = code->sites.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (code->sites.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &code->sites.items[low - 1] : NULL;
}
