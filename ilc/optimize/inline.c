// Chooses the calls to inline, and inlines them. Sizes are those of ir_size.
#include <float.h>
#include <math.h>

#include "codegen/ir/rewrite.h"
#include "ilc/optimize/internal.h"

// A call's growth is the size of the callee less that of the call. Each call has an allowance for it.
enum {
    // At tier 1, which is most of the program, inlining must not make the executable larger.
    LIGHT_GROWTH = 2,            // admits accessors and wrappers; a constant argument earns as much again
    LIGHT_ARGUMENT_BONUS = 4,    // for the address of a local, which may then stay in registers
    SMALL_GROWTH = 12,           // for the program's own small helpers, in a loop or a hot method
    LIBRARY_REQUEST_GROWTH = 12, // the class library has AggressiveInlining nearly everywhere, so it earns little
    LIGHT_CANDIDATE_SIZE = 80,   // as imported; inlining and folding may shrink a callee this large until it fits

    // At tier 2, a frequent call trades size for speed. One in a warm method gets half of this.
    HOT_GROWTH = 50,         // a callee this small spends a good part of its time on being called
    LOOP_GROWTH = 160,       // in a loop, inlining also lets checks and loads move out of it
    HOT_ARGUMENT_BONUS = 60, // inlining may remove an allocation, or make a virtual call direct
    REQUEST_GROWTH = 600,    // AggressiveInlining is honoured for all but huge callees
    ONLY_CALL_GROWTH = 4000, // the callee then has no other copy
    RECURSION_GROWTH = 70,   // a small recursive method is unrolled once

    // Limits on the caller, since LLVM's time grows faster than a function's size.
    MOST_HOT_SIZE = 1400,
    MODEST_GROWTH = 400, // beyond twice its size, for a function with no loop and no profile
    MOST_SIZE = 6000,    // even for tiny callees and those that ask for inlining
    MOST_DEPTH = 40,     // of nested inlining; this ends recursion through ever new generic instantiations

    // As multiples of the frequency at which code counts as frequent.
    SURE_FACTOR = 8,      // from here on an estimate is trusted enough to inline the class library freely
    DOMINANT_FACTOR = 200 // from here on a call that a profile counted is treated as one in a loop
};

typedef struct {
    IrValue call;
    Unit *callee;
    int32_t growth;
    float worth;
    bool has_locals, is_only_call;
} Site;

typedef struct {
    const Optimized *program;
    const Unit *unit;
    const IrFunction *function;
    bool is_hot;
    float *weights; // by block; found when first needed
    VEC(Site) sites;
    Unit **chosen; // by value
} Inliner;

static int32_t at_least(int32_t least, int32_t value) {
    return value > least ? value : least;
}

static bool asks_for_inlining(const Unit *unit) {
    return unit->method->implementation & IMPL_AGGRESSIVE_INLINING;
}

bool may_inline_lightly(const Unit *unit) {
    return unit->imported.can_inline && (unit->imported.size <= LIGHT_CANDIDATE_SIZE || asks_for_inlining(unit));
}

// How many of the frames at this position belong to the method. In a chain that is too deep all of them count,
// which stops further inlining.
static uint32_t times_entered(const IrFunction *function, IrPositionId position, const Method *method) {
    uint32_t count = 0, depth = 0;
    for (; position; position = function->positions.items[position].inlined_at, depth++)
        count += function->positions.items[position].method == method;
    return depth > MOST_DEPTH ? depth : count;
}

// Arguments that a callee can fold, or that may then stay in registers.
typedef struct {
    int32_t constants, locals;
    int32_t objects; // whose class is known, as a lambda's target is
} Arguments;

static bool is_made_here(const IrFunction *function, const IrInstr *instr) {
    for (uint32_t i = 0; instr->op == IR_PHI && instr->value_count == 2 && i < 2; i++)
        if (ir_instr(function, ir_operand(function, instr, i))->op == IR_NEW)
            return true;
    return instr->op == IR_NEW;
}

static Arguments survey_arguments(const IrFunction *function, const IrInstr *call) {
    Arguments found = {0};
    for (uint32_t i = 1; i < call->value_count; i++) {
        const IrInstr *root = ir_instr(function, ir_root_of(function, ir_operand(function, call, i)));
        IrOp op = root->op;
        found.objects += is_made_here(function, root);
        found.constants += op == IR_CONST || op == IR_SYMBOL;
        found.locals += op == IR_SLOT || op == IR_NEW || op == IR_NEW_ARRAY;
    }
    return found;
}

static float weight_of(Inliner *inliner, IrBlockId block) {
    if (!inliner->weights)
        inliner->weights = block_weights(inliner->program, inliner->function);
    return inliner->weights[block];
}

static int32_t light_allowance(const Inliner *inliner, const Unit *callee, Arguments arguments) {
    if (inliner->program->setup.prefer_size)
        return arguments.locals ? LIGHT_ARGUMENT_BONUS : 0;
    int32_t allowance =
        LIGHT_GROWTH + (arguments.constants ? LIGHT_GROWTH : 0) + (arguments.locals ? LIGHT_ARGUMENT_BONUS : 0);
    if (asks_for_inlining(callee))
        allowance += is_library(callee) ? LIBRARY_REQUEST_GROWTH : REQUEST_GROWTH;
    return allowance;
}

// Whether the code still counts as frequent if it runs `factor` times less often.
static bool is_frequent_by(const Inliner *inliner, float weight, float factor) {
    return weight * inliner->unit->frequency >= inliner->program->frequent * factor;
}

// A callee that is called from here alone, on the caller's locals, was split off only for its reader.
static bool is_only_user(const Unit *callee, Arguments arguments) {
    return callee->direct_calls == 1 && arguments.locals > 0 && !callee->light.has_loops;
}

// A callee that loops spends little of its time on being called.
static int32_t hot_allowance(const Inliner *inliner, const Unit *callee, const Body *body, Arguments arguments,
                             float weight) {
    bool is_counted = inliner->program->setup.profile || inliner->program->running;
    if (asks_for_inlining(callee) &&
        (!is_library(callee) || is_counted || is_frequent_by(inliner, weight, SURE_FACTOR)))
        return REQUEST_GROWTH;
    if (is_only_user(callee, arguments) && !inliner->program->makes_warm)
        return ONLY_CALL_GROWTH;
    if (is_counted && is_frequent_by(inliner, weight, DOMINANT_FACTOR))
        weight = IR_LOOP_WEIGHT;
    int32_t allowance = weight > 1 ? LOOP_GROWTH : HOT_GROWTH;
    if (is_library(callee) && !is_counted &&
        (callee->built_in.calls == 0 || !is_frequent_by(inliner, weight, SURE_FACTOR)))
        allowance = HOT_GROWTH / 2;
    if (body->has_loops || weight < 1.5F * LEAST_PROBABILITY)
        allowance /= 2;
    if (body->has_loops && !is_library(callee) && callee->method != inliner->unit->method)
        return arguments.locals ? allowance : allowance / 2; // its loop gets more registers in a function of its own
    if (arguments.locals || arguments.objects || body->gives_fresh)
        allowance += HOT_ARGUMENT_BONUS;
    return allowance + (arguments.constants ? HOT_ARGUMENT_BONUS / 4 : 0);
}

// The built-in profile corrects weights only at tier 2. It never gives zero, which would mean a path that throws.
static float corrected_weight(const Inliner *inliner, const IrInstr *call, const Unit *callee, float weight) {
    const Unit *caller = unit_at_position(inliner->program, inliner->function, call->position);
    return inliner->is_hot && weight > 0 ? fmaxf(built_in_weight(caller, callee, weight), FLT_MIN) : weight;
}

// Where a guess at frequency may be wrong, the program's own code still gets what the JIT would inline.
static bool is_own_small_call(const Inliner *inliner, Site site, float weight) {
    return site.growth <= SMALL_GROWTH && !is_library(inliner->unit) && !inliner->program->setup.prefer_size &&
           (inliner->is_hot || weight > 1);
}

// A loop is compiled better where it is than in a warm caller, or than in a region, where each access through a pointer
// needs a test.
static bool keeps_its_loops(const Inliner *inliner, IrBlockId block, Site site) {
    return inliner->function->blocks.items[block].region ? site.growth > HOT_GROWTH
                                                         : inliner->program->makes_warm && site.growth > SMALL_GROWTH;
}

static void consider(Inliner *inliner, IrBlockId block, IrValue value) {
    const IrFunction *function = inliner->function;
    const IrInstr *call = ir_instr(function, value);
    Unit *callee = call->op == IR_CALL ? callee_of(inliner->program, function, call) : NULL;
    const Body *body = callee ? best_body(inliner->program, callee) : NULL;
    if (!body || !body->can_inline || (call->flags & (IR_NO_RETURN | IR_TAIL)) ||
        !call_matches(function, call, body->function))
        return;
    Arguments arguments = survey_arguments(function, call);
    Site site = {value,
                 callee,
                 (int32_t)body->size - (int32_t)call->value_count - 1,
                 1,
                 arguments.locals > 0,
                 is_only_user(callee, arguments)};
    int32_t allowance = light_allowance(inliner, callee, arguments);
    if (site.growth > allowance && !inliner->is_hot && !is_own_small_call(inliner, site, IR_LOOP_WEIGHT))
        return;
    uint32_t entered = times_entered(function, call->position, callee->method) +
                       (!call->position && callee->method == inliner->unit->method);
    if (entered > inliner->is_hot || (entered && site.growth > RECURSION_GROWTH))
        return;
    if (body->has_loops && keeps_its_loops(inliner, block, site))
        return;
    if (site.growth > 0) {
        float weight =
            corrected_weight(inliner, call, callee, call->flags & IR_UNLIKELY ? 0 : weight_of(inliner, block));
        if (weight == 0)
            allowance = arguments.locals ? LIGHT_GROWTH + LIGHT_ARGUMENT_BONUS : 0;
        else if (inliner->is_hot && is_frequent(inliner->program, inliner->unit, weight))
            allowance = at_least(allowance, hot_allowance(inliner, callee, body, arguments, weight) /
                                                (inliner->program->makes_warm ? 2 : 1));
        else if (is_own_small_call(inliner, site, weight))
            allowance = site.growth;
        site.worth = weight / (float)site.growth;
    }
    if (site.growth <= allowance)
        vec_push(&inliner->sites, site);
}

static int by_worth(const void *first, const void *second) {
    const Site *a = first, *b = second;
    if (a->worth != b->worth)
        return a->worth > b->worth ? -1 : 1;
    return (a->call > b->call) - (a->call < b->call);
}

// Without loops or counts, there is no telling which of a function's calls matter, so it grows less.
static int64_t most_hot_size(const Inliner *inliner) {
    const Body *light = &inliner->unit->light;
    int64_t modest = 2 * (int64_t)light->size + MODEST_GROWTH;
    return light->has_loops || inliner->program->setup.profile || modest > MOST_HOT_SIZE ? MOST_HOT_SIZE : modest;
}

static bool is_cheap(const Site *site) {
    if (site->is_only_call)
        return true;
    if (asks_for_inlining(site->callee))
        return !is_library(site->callee) || site->growth <= LOOP_GROWTH;
    return site->growth <= (site->has_locals ? HOT_GROWTH / 2 : LIBRARY_REQUEST_GROWTH);
}

static bool choose(Inliner *inliner) {
    bool any = false;
    int64_t size = ir_size(inliner->function);
    inliner->chosen = allocate(inliner->function->instrs.count, sizeof *inliner->chosen);
    vec_sort(&inliner->sites, by_worth);
    vec_each (site, &inliner->sites) {
        if (site->growth > 0 && size + site->growth > (is_cheap(site) ? MOST_SIZE : most_hot_size(inliner)))
            continue;
        size += site->growth;
        inliner->chosen[site->call] = site->callee;
        any = true;
    }
    return any;
}

static bool inline_chosen(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    (void)shape;
    const Inliner *inliner = rewrite->context;
    Unit *callee = inliner->chosen[rewrite->value];
    if (!callee)
        return false;
    callee->was_inlined = true;
    inline_and_lend(inliner->program, rewrite, callee, values + 1, results);
    return true;
}

IrFunction *inline_calls(const Optimized *program, const Unit *unit, const IrFunction *function, bool is_hot) {
    Inliner inliner = {.program = program, .unit = unit, .function = function, .is_hot = is_hot};
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
        ir_each_instr (value, function, block)
            consider(&inliner, block, value);
    IrFunction *result = NULL;
    if (inliner.sites.count && choose(&inliner))
        result = ir_rewrite(function, &(IrHooks){.replace = inline_chosen, .context = &inliner});
    free(inliner.weights);
    free(inliner.chosen);
    vec_free(&inliner.sites);
    return result;
}
