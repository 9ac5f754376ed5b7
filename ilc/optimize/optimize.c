#include "codegen/ir/flow.h"
#include "ilc/optimize/forecast/forecast.h"
#include "ilc/optimize/profile/background.h"
#include "ilc/optimize/two_bodies.h"
#include "support/parallel.h"

// These bound the time spent on one function; the rounds stop sooner once nothing changes. A round inlines one more
// level of calls. Light bodies need few, since their callees are done already. Taking an object off the heap can free
// the objects in its fields, for the next round.
enum { LIGHT_ROUNDS = 3, HOT_ROUNDS = 10, STACK_ROUNDS = 3, HOT_CLEANINGS = 3 };

// LLVM's loop passes take minutes over loops nested a few hundred deep.
enum { DEEPEST_HOT_LOOP = 24 };

// ---- One function

bool adopt(IrFunction **function, IrFunction *result, int cleanings) {
    if (!result)
        return false;
    ir_free_function(*function);
    *function = ir_clean(result, cleanings);
    return true;
}

// Inlining shows types and constants, and those show more to inline.
static IrFunction *improve(const Optimized *program, const Unit *unit, IrFunction *function, bool is_hot) {
    int cleanings = is_hot ? 2 : 1;
    for (int round = 0; round < (is_hot ? HOT_ROUNDS : LIGHT_ROUNDS); round++) {
        bool changed = fold_types(program, unit, function);
        if (changed)
            function = ir_clean(function, cleanings);
        changed |= adopt(&function, inline_calls(program, unit, function, is_hot), cleanings);
        changed = changed || adopt(&function, allocate_on_stack(program, function, false), cleanings);
        if (is_hot && (!changed || round == HOT_ROUNDS / 2))
            changed |= adopt(&function, guard_calls(program, unit, function), cleanings);
        if (!changed)
            break;
    }
    for (int round = 0; round < STACK_ROUNDS; round++)
        if (!adopt(&function, allocate_on_stack(program, function, is_hot), cleanings))
            break;
    return function;
}

// ---- Light bodies

typedef struct {
    Optimized *program;
    Unit **units;
} Batch;

uint8_t requested_tier(const OptimizeSetup *setup, Method *method) {
    Module *module = method->owner->module;
    if (!setup->optimize || (method->implementation & IMPL_NO_OPTIMIZATION) ||
        (setup->honor_debug_builds && module && module_disables_optimization(module)))
        return 0;
    // The class library uses AggressiveOptimization only to skip the JIT's first tier, and on code that each `await` of
    // a program instantiates.
    return method->implementation & IMPL_AGGRESSIVE_OPTIMIZATION && module && !module->is_framework ? 2 : 1;
}

static void start_unit(void *context, uint32_t index) {
    Optimized *program = context;
    Unit *unit = &program->units[index];
    unit->tier = requested_tier(&program->setup, unit->method);
    const IrFunction *function = world_body(program->world, unit->method);
    const Profile *profile = program->background ? program->background : program->setup.profile;
    if (program->setup.counters) {
        function = unit->prepared = counters_instrument(program->setup.counters, unit->method);
    } else if (profile && profile_calls(profile, unit->method) > 0) {
        function = unit->prepared = ir_clone(function);
        profile_annotate(profile, unit->method, unit->prepared);
    }
    if (unit->tier && !program->setup.profile && is_library(unit))
        unit->built_in = built_in_counts(unit->method);
    unit->imported = summarize(program, unit, function);
}

static IrFunction *lighten(const Optimized *program, const Unit *unit, IrFunction *function) {
    if (!unit->tier)
        return function;
    if (unit->built_in.calls > 0 && !program->setup.prefer_size)
        built_in_annotate(unit->method, function);
    mark_reference_loads(function);
    return improve(program, unit, ir_remove_redundancy(function) ? ir_simplify(function) : function, false);
}

static void make_light_body(void *context, uint32_t index) {
    const Batch *batch = context;
    make_light_and_base(batch->program, batch->units[index], lighten);
}

static int by_place(const Unit *a, const Unit *b) {
    return (a > b) - (a < b);
}

static int by_level(const void *first, const void *second) {
    const Unit *a = *(Unit *const *)first, *b = *(Unit *const *)second;
    return a->level != b->level ? (a->level > b->level) - (a->level < b->level) : by_place(a, b);
}

static void make_light_bodies(Optimized *program, Unit **units) {
    assign_levels(program);
    qsort((void *)units, program->count, sizeof *units, by_level);
    for (uint32_t first = 0, end = 0; first < program->count; first = end) {
        program->level = units[first]->level;
        while (end < program->count && units[end]->level == program->level)
            end++;
        parallel_for(program->setup.threads, end - first, make_light_body, &(Batch){program, units + first});
    }
    program->level = UINT32_MAX;
}

// ---- Hot bodies

void make_hot_body(const Optimized *program, Unit *unit) {
    IrFunction *function = ir_clean(improve(program, unit, ir_clone(unit->light.function), true), HOT_CLEANINGS);
    if (program->setup.profile)
        profile_adapt_odds(program->setup.profile, function);
    bool may_grow = unit->tier == 2 && !program->setup.prefer_size;
    unit->hot = may_grow && version_loops(program, unit, function) ? ir_clean(function, 1) : function;
}

static uint32_t deepest_loop(const IrFunction *function) {
    IrFlow flow = ir_flow(function);
    ir_find_dominators(&flow);
    ir_find_loops(&flow);
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < flow.count; i++)
        if (flow.blocks[flow.order[i]].loop_depth > deepest)
            deepest = flow.blocks[flow.order[i]].loop_depth;
    ir_flow_free(&flow);
    return deepest;
}

// Code that is laid out by odds is a little larger, which is worth it only where it is hot.
static void drop_odds(IrFunction *function) {
    vec_each (instr, &function->instrs)
        if (instr->op == IR_BRANCH)
            instr->flags &= (1U << IR_ODDS_SHIFT) - 1;
}

static void finish_unit(void *context, uint32_t index) {
    Unit *unit = &((const Optimized *)context)->units[index];
    if (unit->tier == 2 && deepest_loop(unit->finished) > DEEPEST_HOT_LOOP)
        unit->tier = 1;
    for (IrFunction *body = unit->finished; unit->tier && body; body = body->base) {
        if (!unit->hot && !unit->prepared)
            drop_odds(body);
        bool has_joined = ir_join_lanes(body);
        if (ir_forward_copies(body) || has_joined)
            ir_sweep(body);
        ir_drop_fresh_barriers(body);
    }
}

Optimized *optimize_program(const World *world, OptimizeSetup setup) {
    Optimized *program = allocate(1, sizeof *program);
    *program = (Optimized){.world = world,
                           .setup = setup,
                           .receivers = receivers_new(world, (WorldAnswers){world_instances, world_target, world_has}),
                           .units = allocate(world->methods.count, sizeof(Unit)),
                           .count = world->methods.count};
    Unit **units = allocate(program->count, sizeof *units);
    for (uint32_t i = 0; i < program->count; i++) {
        units[i] = &program->units[i];
        units[i]->method = world->methods.items[i];
        map_at(&program->by_method, key_of(units[i]->method, 0))->pointer = units[i];
    }
    if (setup.hot_budget && !setup.profile)
        program->background = background_profile(world, NULL);
    parallel_for(setup.threads, program->count, start_unit, program);
    make_light_bodies(program, units);
    if (setup.optimize || setup.forecast_truth)
        delegate_targets_find(&program->delegates, world);
    if (setup.forecast_truth)
        forecast_print(stdout, program, setup.forecast_truth);
    if (setup.optimize)
        choose_tiers(program);
    choose_bodies(program);
    parallel_for(setup.threads, program->count, finish_unit, program);
    free((void *)units);
    return program;
}

static const Unit *required_unit(const Optimized *optimized, const Method *method) {
    const Unit *unit = unit_of(optimized, method);
    if (!unit)
        internal_error("%s.%s is needed after optimising, but was not before", method->owner->name, method->name);
    return unit;
}

const IrFunction *optimized_body(const Optimized *optimized, Method *method) {
    return required_unit(optimized, method)->finished;
}

uint8_t optimized_tier(const Optimized *optimized, Method *method) {
    return required_unit(optimized, method)->tier;
}

bool optimized_is_warm(const Optimized *optimized, Method *method) {
    return required_unit(optimized, method)->hot != NULL;
}

uint32_t optimized_rank(const Optimized *optimized, Method *method) {
    return required_unit(optimized, method)->rank;
}

bool optimized_was_inlined(const Optimized *optimized, Method *method) {
    return required_unit(optimized, method)->was_inlined;
}
