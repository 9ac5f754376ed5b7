#include <math.h>

#include "codegen/ir/flow.h"
#include "ilc/optimize/profile/background.h"
#include "ilc/optimize/two_bodies.h"
#include "support/parallel.h"

// These bound the time spent on one function; the rounds stop sooner once nothing changes. A round inlines one more
// level of calls. Light bodies need few, since their callees are done already. Taking an object off the heap can free
// the objects in its fields, for the next round.
enum { LIGHT_ROUNDS = 3, HOT_ROUNDS = 10, STACK_ROUNDS = 3, HOT_CLEANINGS = 3 };

// How the budget for tier 2 is spent. Sizes are those of ir_size.
enum {
    HOT_PART_OF_PROGRAM = 40, // the budget grows by the program's size over this
    EXPECTED_GROWTH = 2,      // a hot body is guessed to be this many times the light one, until it is made
    SMALLEST_WAVE = 2000,     // a rest below this goes in one wave, since a smaller one would leave threads idle
    LAST_HEAT_FACTOR = 256    // the last of the budget asks for this many times the heat that the first does
};

// LLVM's loop passes take minutes over loops nested a few hundred deep.
enum { DEEPEST_HOT_LOOP = 24 };
// The hottest methods that would fill this many budgets count as warm: near misses, which should not be made slower to
// save space.
enum { WARM_BUDGETS = 3 };
// The size of a small method. With a profile, a hot method must run at least this many instructions for each run of
// frequent code. It is also added to each size, for what LLVM spends on any function, so tiny ones gain no edge.
enum { HOT_WORK_FACTOR = 50 };
// Without a profile, the program's own code is served first, since its loops are the best evidence there is. In the
// class library, a method that the built-in profile lists is preferred to one that is only guessed at. MOST_REPEATS
// keeps one that looped long in training from outranking the program's own.
enum { OWN_CODE_FACTOR = 128, LISTED_FACTOR = 8, MOST_REPEATS = 64 };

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

// The profile credits a method only with its own instructions. Its light body also holds those of inlined callees, so
// half of that body is taken to run in each call too.
static float counted_heat(const Optimized *program, const Unit *unit) {
    float work = profile_work(program->setup.profile, unit->method) + unit->frequency * (float)unit->light.size / 2;
    return work >= program->frequent * HOT_WORK_FACTOR ? work / (float)(unit->light.size + HOT_WORK_FACTOR) : 0;
}

// Heat is about the instructions that a method runs, for each one that LLVM must compile.
static float estimated_heat(const Optimized *program, const Unit *unit) {
    if (!is_library(unit)) {
        float heat = unit->frequency * (unit->light.has_loops ? IR_LOOP_WEIGHT : 1);
        return heat >= program->frequent ? heat * OWN_CODE_FACTOR : 0;
    }
    float repeats = unit->light.has_loops ? 1 : 0.5F;
    if (unit->built_in.calls > 0)
        repeats = fminf(LISTED_FACTOR * unit->built_in.work / unit->built_in.calls /
                            (float)(unit->light.size + HOT_WORK_FACTOR),
                        MOST_REPEATS) +
                  (unit->light.has_loops ? LISTED_FACTOR : 1);
    return unit->frequency >= program->frequent && unit->frequency * repeats >= 2 * program->frequent
               ? unit->frequency * repeats
               : 0;
}

static void find_heat(const Optimized *program, Unit *unit) {
    if (unit->tier == 2 && unit->frequency < 2 * program->frequent)
        unit->frequency = 2 * program->frequent;
    if (unit->tier == 1)
        unit->heat = program->setup.profile ? counted_heat(program, unit) : estimated_heat(program, unit);
}

static int by_heat(const void *first, const void *second) {
    const Unit *a = *(Unit *const *)first, *b = *(Unit *const *)second;
    if ((a->tier == 2) != (b->tier == 2))
        return a->tier == 2 ? -1 : 1;
    return a->heat != b->heat ? (a->heat < b->heat) - (a->heat > b->heat) : by_place(a, b);
}

static void make_hot_body(void *context, uint32_t index) {
    const Batch *batch = context;
    Unit *unit = batch->units[index];
    IrFunction *function = ir_clean(improve(batch->program, unit, ir_clone(unit->light.function), true), HOT_CLEANINGS);
    bool may_grow = !batch->program->setup.prefer_size;
    unit->hot = may_grow && version_loops(batch->program, unit, function) ? ir_clean(function, 1) : function;
}

// A large program has more hot code, and its build is long anyway.
static int64_t whole_budget(const Optimized *program) {
    int64_t size = 0;
    for (uint32_t i = 0; i < program->count; i++)
        size += program->units[i].light.size;
    return program->setup.hot_budget ? program->setup.hot_budget + size / HOT_PART_OF_PROGRAM : 0;
}

// Without a profile, the heat that a method needs rises as the budget is spent. So a program without deep loops leaves
// most of the budget unused, and builds quickly.
static float least_heat(const Optimized *program, int64_t left, int64_t budget) {
    float spent = 1 - (float)left / (float)(budget + 1);
    return program->setup.profile ? 0 : program->frequent * powf(LAST_HEAT_FACTOR, spent);
}

// What inlining makes of a method is not known beforehand, so the budget is spent in waves, each a part of what is
// left.
static void make_hot_bodies(Optimized *program, Unit **units, int64_t budget) {
    estimate_frequencies(program);
    uint32_t done = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        find_heat(program, units[i]);
        done += units[i]->hot != NULL;
    }
    qsort((void *)units, program->count, sizeof *units, by_heat);
    int64_t left = budget;
    for (uint32_t first = done, end = done;; first = end) {
        int64_t wave = left < SMALLEST_WAVE ? left : left / 4;
        float least = least_heat(program, left, budget);
        for (; end < program->count && (units[end]->tier == 2 || (wave > 0 && units[end]->heat > least)); end++) {
            wave -= EXPECTED_GROWTH * units[end]->light.size;
            units[end]->tier = 2;
        }
        if (end == first)
            break;
        parallel_for(program->setup.threads, end - first, make_hot_body, &(Batch){program, units + first});
        for (uint32_t i = first; i < end; i++)
            left -= ir_size(units[i]->hot);
    }
    left = WARM_BUDGETS * budget;
    for (uint32_t i = 0; i < program->count && left > 0 && units[i]->heat > 0; i++) {
        units[i]->is_warm = true;
        left -= units[i]->light.size;
    }
}

// Background work has counts, and a budget of its own, which follows how much of it the program contains.
static void make_background_bodies(Optimized *program, Unit **units) {
    int64_t budget = 0;
    for (uint32_t i = 0; i < program->count; i++)
        budget += profile_calls(program->background, units[i]->method) > 0 ? units[i]->light.size : 0;
    program->setup.profile = program->background;
    make_hot_bodies(program, units, budget / 2);
    program->setup.profile = NULL;
    profile_free(program->background);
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
        ir_drop_fresh_barriers(body);
        if (!unit->hot && !unit->prepared)
            drop_odds(body);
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
    if (setup.optimize) {
        delegate_targets_find(&program->delegates, world);
        make_hot_bodies(program, units, whole_budget(program));
    }
    if (program->background)
        make_background_bodies(program, units);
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
    return required_unit(optimized, method)->is_warm;
}

bool optimized_was_inlined(const Optimized *optimized, Method *method) {
    return required_unit(optimized, method)->was_inlined;
}
