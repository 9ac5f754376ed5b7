#include "ilc/optimize/two_bodies.h"

#include "runtime/format/levels.h"
#include "support/parallel.h"

// Of IrFunction.assumptions: the function is right only on a processor of that level.
enum { ASSUMES_UPPER = 1, ASSUMES_BASE = 2 };

// Methods of the class library that are not hot may take this part of the program's size for second bodies.
enum { COLD_PART_OF_PROGRAM = 200 };

// ---- Folding

static bool loads_from(const IrFunction *function, const IrInstr *instr, const char *variable) {
    const IrSymbol *symbol = instr->op == IR_LOAD ? ir_symbol_of(function, ir_operand(function, instr, 0)) : NULL;
    return symbol && symbol->is_native && same_text(symbol->name, variable);
}

static IrFunction *fold_variable(const Unit *unit, IrFunction *function, const char *variable, bool value,
                                 uint8_t assumption) {
    bool has_folded = false;
    vec_each (instr, &function->instrs) {
        if (loads_from(function, instr, variable)) {
            *instr = (IrInstr){.op = IR_CONST, .type = instr->type, .number = value};
            has_folded = true;
        }
    }
    if (!has_folded)
        return function;
    function->assumptions |= assumption;
    return unit->tier ? ir_simplify(function) : ir_compact(function);
}

// A mere preference for the base level is right on any processor. It is folded first, so that the instructions which it
// guarded are gone, with their own tests.
static IrFunction *fold_level(const Optimized *program, const Unit *unit, IrFunction *function) {
    bool is_upper = !program->makes_base;
    function = fold_variable(unit, function, ILC_PREFERS_UPPER_LEVEL, is_upper, is_upper ? ASSUMES_UPPER : 0);
    return fold_variable(unit, function, ILC_HAS_UPPER_LEVEL, is_upper, is_upper ? ASSUMES_UPPER : ASSUMES_BASE);
}

// Within a cycle of calls, imported bodies are inlined, and bring loads of their own.
static Body make_body(const Optimized *program, const Unit *unit, Lighten *lighten) {
    IrFunction *function = lighten(program, unit, fold_level(program, unit, ir_clone(unit->imported.function)));
    return summarize(program, unit, fold_level(program, unit, function));
}

// A caller may reach either body, so it may rely only on what holds for both.
static Body summary_of_both(Body own, Body other) {
    return (Body){.function = own.function,
                  .size = own.size,
                  .can_inline = own.can_inline,
                  .has_loops = own.has_loops,
                  .always_throws = own.always_throws && other.always_throws,
                  .gives_not_null = own.gives_not_null && other.gives_not_null,
                  .gives_fresh = own.gives_fresh || other.gives_fresh,
                  .exact_result = own.exact_result == other.exact_result ? own.exact_result : NULL,
                  .borrowed = own.borrowed & other.borrowed};
}

void make_light_and_base(const Optimized *program, Unit *unit, Lighten *lighten) {
    unit->light = make_body(program, unit, lighten);
    if (!unit->light.function->assumptions)
        return;
    Optimized base_view = *program;
    base_view.makes_base = true;
    Body base = make_body(&base_view, unit, lighten);
    if (base.function->assumptions & ASSUMES_UPPER)
        internal_error("the base body of %s.%s assumes the upper level", unit->method->owner->name, unit->method->name);
    unit->base = summary_of_both(base, unit->light);
    unit->light = summary_of_both(unit->light, base);
}

// ---- Choosing

static IrFunction *upper_body(const Unit *unit) {
    return unit->hot ? unit->hot : (IrFunction *)unit->light.function;
}

static IrFunction *base_body(const Unit *unit) {
    return (IrFunction *)(unit->base.function ? unit->base.function : unit->light.function);
}

static void keep_both(Unit *unit) {
    IrFunction *upper = upper_body(unit), *base = base_body(unit);
    unit->finished = upper == base ? ir_clone(upper) : upper;
    unit->finished->base = base;
}

typedef struct {
    Optimized *program;
    bool *is_candidate; // by unit: it gets two bodies if there is room
} Choice;

static void choose_for_unit(void *context, uint32_t index) {
    const Choice *choice = context;
    const OptimizeSetup *setup = &choice->program->setup;
    Unit *unit = &choice->program->units[index];
    IrFunction *upper = upper_body(unit);
    unit->finished = upper->assumptions ? base_body(unit) : upper;
    bool wants_speed = setup->has_two_levels && unit->tier && !setup->prefer_size;
    bool gains_much = wants_speed && gains_at_any_tier(upper);
    // A counting program must take the ways that hot code will take, or those would count as cold.
    bool is_counted = setup->counters && upper->assumptions;
    if (base_body(unit)->assumptions || is_counted || (gains_much && (unit->hot || !is_library(unit))) ||
        (unit->hot &&
         (upper->assumptions || (wants_speed && unit->tier == 2 && gains_when_tuned(choice->program, upper)))))
        keep_both(unit);
    else
        choice->is_candidate[index] = gains_much;
}

static int by_heat(const void *first, const void *second) {
    const Unit *a = *(Unit *const *)first, *b = *(Unit *const *)second;
    return a->heat != b->heat ? (a->heat < b->heat) - (a->heat > b->heat) : (a > b) - (a < b);
}

void choose_bodies(Optimized *program) {
    Choice choice = {program, allocate(program->count, sizeof(bool))};
    parallel_for(program->setup.threads, program->count, choose_for_unit, &choice);
    VEC(Unit *) candidates = {0};
    int64_t size = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        size += program->units[i].light.size;
        if (choice.is_candidate[i])
            vec_push(&candidates, &program->units[i]);
    }
    vec_sort(&candidates, by_heat);
    int64_t left = size / COLD_PART_OF_PROGRAM;
    vec_each (unit, &candidates) {
        left -= (*unit)->light.size;
        if (left >= 0)
            keep_both(*unit);
    }
    vec_free(&candidates);
    free(choice.is_candidate);
}
