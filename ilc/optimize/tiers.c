// Spends the budgets on the methods with the most heat. The first ones go to tier 2. Those after them are warm: they
// stay at tier 1, but small callees are inlined into them, which costs a fifth of the time. Sizes are those of ir_size.
#include <math.h>

#include "ilc/optimize/forecast/forecast.h"
#include "ilc/optimize/profile/background.h"
#include "ilc/optimize/profile/calls.h"
#include "support/parallel.h"

// The setup's budget is that of a small program. One with more code outside the framework has more hot code, and its
// build is long anyway, so each budget grows by that code's size over these.
enum { HOT_PART_OF_PROGRAM = 10, WARM_PART_OF_PROGRAM = 3 };
enum {
    HOT_PART_OF_BACKGROUND = 8,
    COUNTED_BUDGETS = 3, // a profile wastes none of the budget, and its user is ready to wait
    COUNTED_ROUNDS = 3,  // each spends what the last one wasted on methods that their callers then inlined
    EXPECTED_GROWTH = 2, // a hot body is guessed to be this many times the light one, until it is made
    SMALLEST_WAVE = 2000 // a rest below this goes in one wave, since a smaller one would leave threads idle
};
// Tier 2 gains most on loops, above all on those that call nothing, so their heat counts this many times. A user
// expects most of their own loops.
enum { LOOP_FACTOR = 2, PLAIN_LOOP_FACTOR = 8, OWN_LOOP_FACTOR = 4 };
// The size of a small method. With a profile, a hot method must run at least this many instructions for each run of
// frequent code. It is also added to each size, for what LLVM spends on any function, so tiny ones gain no edge.
enum { HOT_WORK_FACTOR = 50 };

// Half of IR_LOOP_WEIGHT: a call on one side of a branch, in a single loop, is just frequent.
#define FREQUENT_BY_ESTIMATE 4.0F
// With a profile, the threshold grows with the instructions that were run, so that a longer training run does not make
// more of the program hot.
#define FREQUENT_SHARE_OF_WORK 1e-6F

static float frequent_by_profile(const Optimized *program) {
    float work = 0;
    for (uint32_t i = 0; i < program->count; i++)
        work += profile_work(program->setup.profile, program->units[i].method);
    return FREQUENT_BY_ESTIMATE * IR_LOOP_WEIGHT + work * FREQUENT_SHARE_OF_WORK;
}

// Only the calls that still reach a method's own body count. One that has lost its heat, as its callers have inlined
// it, loses its hot body too. Gives the size of those.
static int64_t count_heat(Optimized *program) {
    int64_t freed = 0;
    count_calls_left(program);
    for (Unit *unit = program->units; unit < program->units + program->count; unit++) {
        float work =
            unit->frequency > 0 ? unit->frequency * counted_work(program->setup.profile, unit->light.function) : 0;
        unit->heat =
            work >= program->frequent * HOT_WORK_FACTOR ? work / (float)(unit->light.size + HOT_WORK_FACTOR) : 0;
        if (unit->hot && unit->heat == 0 && requested_tier(&program->setup, unit->method) == 1) {
            freed += ir_size(unit->hot);
            ir_free_function(unit->hot);
            unit->hot = NULL;
            unit->tier = 1;
        }
    }
    return freed;
}

static void count_direct_calls(Optimized *program) {
    for (uint32_t i = 0; i < program->count; i++) {
        const IrFunction *function = program->units[i].light.function;
        vec_each (instr, &function->instrs) {
            Unit *callee = instr->op == IR_CALL ? callee_of(program, function, instr) : NULL;
            if (callee)
                callee->direct_calls++;
        }
    }
}

static bool has_loop_without_calls(const IrFunction *function) {
    IrFlow flow = ir_flow(function);
    ir_find_loops(&flow);
    bool *calls = allocate(function->blocks.count, sizeof *calls), has_one = false;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
        ir_each_instr (value, function, block)
            calls[flow.blocks[block].loop] |= ir_instr(function, value)->op == IR_CALL &&
                                              !(ir_instr(function, value)->flags & (IR_NO_RETURN | IR_UNLIKELY));
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
        has_one |= flow.blocks[block].loop == block && !calls[block];
    free(calls);
    ir_flow_free(&flow);
    return has_one;
}

typedef struct {
    Unit *unit;
    float worth;
} Claim;

static Claim claim_of(const Optimized *program, Unit *unit) {
    if (unit->tier == 2) // it asks for that
        return (Claim){unit, INFINITY};
    if (!unit->light.has_loops)
        return (Claim){unit, unit->heat};
    float factor = has_loop_without_calls(unit->light.function) ? PLAIN_LOOP_FACTOR : LOOP_FACTOR;
    bool is_favoured = !program->setup.profile && is_own(program, unit);
    return (Claim){unit, unit->heat * factor * (is_favoured ? OWN_LOOP_FACTOR : 1)};
}

static int by_worth(const void *first, const void *second) {
    const Claim *a = first, *b = second;
    return a->worth != b->worth ? (a->worth < b->worth ? 1 : -1) : (a->unit > b->unit) - (a->unit < b->unit);
}

typedef struct {
    const Optimized *program;
    VEC(Claim) claims; // by worth
    uint32_t next;
} Queue;

static void make_next_body(void *context, uint32_t index) {
    const Queue *queue = context;
    make_hot_body(queue->program, queue->claims.items[queue->next + index].unit);
}

// What inlining makes of a method is not known beforehand, so a budget is spent in waves, each a part of what is left.
// Gives the rest.
static int64_t spend(Queue *queue, int64_t left, uint8_t tier) {
    for (;;) {
        int64_t wave = left < SMALLEST_WAVE ? left : left / 4;
        uint32_t end = queue->next;
        for (; end < queue->claims.count && (queue->claims.items[end].unit->tier == 2 || wave > 0); end++) {
            wave -= EXPECTED_GROWTH * queue->claims.items[end].unit->light.size;
            queue->claims.items[end].unit->tier = tier;
        }
        if (end == queue->next)
            return left;
        parallel_for(queue->program->setup.threads, end - queue->next, make_next_body, queue);
        for (; queue->next < end; queue->next++)
            left -= ir_size(queue->claims.items[queue->next].unit->hot);
    }
}

static int64_t make_bodies_by_heat(Optimized *program, int64_t budget, uint8_t tier) {
    bool is_background = program->background && program->setup.profile;
    Queue queue = {.program = program};
    for (Unit *unit = program->units; unit < program->units + program->count; unit++) {
        bool asks = unit->tier == 2 && !is_background;
        if (asks && unit->frequency < 2 * program->frequent)
            unit->frequency = 2 * program->frequent;
        if (!unit->hot && (asks || (unit->tier == 1 && unit->heat > 0)))
            vec_push(&queue.claims, claim_of(program, unit));
    }
    vec_sort(&queue.claims, by_worth);
    program->makes_warm = tier == 1;
    int64_t left = spend(&queue, budget, tier);
    program->makes_warm = false;
    vec_free(&queue.claims);
    return left;
}

static void make_bodies_by_profile(Optimized *program, float frequent, int64_t hot_budget, int64_t warm_budget) {
    program->frequent = frequent;
    for (int round = 0; round < COUNTED_ROUNDS; round++)
        hot_budget = make_bodies_by_heat(program, hot_budget + count_heat(program), 2);
    count_heat(program);
    make_bodies_by_heat(program, warm_budget, 1);
    count_calls_left(program);
    rank_by_calls(program);
}

static int64_t size_outside_framework(const Optimized *program) {
    int64_t size = 0;
    for (const Unit *unit = program->units; unit < program->units + program->count; unit++)
        size += unit->tier && !is_library(unit) ? unit->light.size : 0;
    return size;
}

// Background work has counts, and a budget of its own, which follows how much of it the program contains.
static void make_background_bodies(Optimized *program) {
    int64_t size = 0;
    for (const Unit *unit = program->units; unit < program->units + program->count; unit++)
        size += profile_calls(program->background, unit->method) > 0 ? unit->light.size : 0;
    program->setup.profile = program->background;
    make_bodies_by_profile(program, FREQUENT_IN_BACKGROUND, size / HOT_PART_OF_BACKGROUND, size);
    program->setup.profile = NULL;
}

// Without a profile, a program whose loops do not nest gets only a part of the setup's budget, and builds quickly.
void choose_tiers(Optimized *program) {
    int64_t budget = program->setup.hot_budget, size = budget ? size_outside_framework(program) : 0;
    count_direct_calls(program);
    int64_t hot_part = size / HOT_PART_OF_PROGRAM, warm_part = size / WARM_PART_OF_PROGRAM;
    if (program->setup.profile) {
        budget *= COUNTED_BUDGETS;
        make_bodies_by_profile(program, frequent_by_profile(program), budget + hot_part, budget + warm_part);
        return;
    }
    if (program->background)
        make_background_bodies(program);
    program->frequent = FREQUENT_BY_ESTIMATE;
    budget >>= DEEPEST_NESTING - forecast(program);
    make_bodies_by_heat(program, budget + hot_part, 2);
    make_bodies_by_heat(program, budget + warm_part, 1);
}
