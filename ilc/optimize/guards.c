// A virtual call becomes `if (type == A) A.M() else if (type == B) B.M() else C.M()`. The direct calls may then be
// inlined, with the receiver's class known. A call through a delegate compares the code instead.
//
// Where many types inherit a method, the call compares what the slot holds, which a VIRTUAL with IR_GUARDED gives. That
// is the method's code for every type that the world lists.
#include <math.h>

#include "codegen/ir/rewrite.h"
#include "ilc/optimize/classes.h"

// Each guard is a branch that the later targets pay for, so a call gets few. It gets up to MOST_GUARDS only if all its
// targets are the program's own and tiny, so that no call is left. A guard pays only through inlining, so some target
// must be no larger than MOST_GUARDED_SIZE, which is about the most that inline.c allows a call in a loop. In warm
// code it must be tiny.
enum { FEW_GUARDS = 3, MOST_GUARDS = 7, MOST_GUARDED_SIZE = 200, TINY_SIZE = 24 };

// Of the calls that a profile counted. A target with a smaller share would slow the others by more than it gains.
#define LEAST_GUARDED_SHARE 0.12F
// Of the calls that reach one method.
#define LEAST_SHARE_OF_TYPE 0.85F
// If the guards miss no more than this, the remaining call is laid out as cold code.
#define RARE_SHARE 0.002F
// The built-in profile counts calls from everywhere and not from this place, so only a clear majority is believed.
#define LEAST_BUILT_IN_SHARE 0.6F
#define LEAST_FORECAST_SHARE 0.7F

typedef struct {
    uint32_t count;
    struct {
        Symbol *type; // or NULL to compare the code
        Method *method;
        uint16_t odds; // as the flags of its branch
    } guards[MOST_GUARDS];
    Method *otherwise; // or NULL to make the call as it was
    bool reads_slot;   // some guard of a virtual call compares the code
    bool may_miss;     // the guards fail often enough that the remaining call is not cold
} Plan;

typedef struct {
    Classes classes;
    Map plans; // by call
    Arena arena;
} Guarder;

static bool is_worth_calling(const Optimized *program, const IrFunction *function, const IrInstr *call,
                             Method *method) {
    const Unit *unit = unit_of(program, method);
    return unit && unit->light.can_inline &&
           unit->light.size <= (program->makes_warm ? TINY_SIZE : MOST_GUARDED_SIZE) &&
           call_matches(function, call, unit->light.function);
}

// If every target is known, the one that the most types lead to is called when the other guards fail, and needs none.
// In an open world it needs one too, and the call gets that one more.
static bool plan_virtual_call(const Optimized *program, const IrFunction *function, const IrInstr *call,
                              const Targets *targets, Plan *plan) {
    if (targets->methods.count == 0 || targets->methods.count > MOST_GUARDS + 1)
        return false;
    const Target *widest = NULL;
    bool is_worthwhile = false, is_open = program->world->is_open, are_tiny = targets->is_complete || is_open;
    vec_each (target, &targets->methods) {
        const Unit *unit = unit_of(program, target->method);
        are_tiny &= unit && unit->light.can_inline && unit->light.size <= TINY_SIZE && !is_library(unit);
        if (targets->is_complete && (!widest || target->type_count >= widest->type_count))
            widest = target;
        is_worthwhile |= is_worth_calling(program, function, call, target->method);
    }
    plan->otherwise = widest ? widest->method : NULL;
    vec_each (target, &targets->methods) {
        for (uint32_t i = 0; target != widest && i < target->type_count; i++) {
            if (plan->count == (are_tiny ? MOST_GUARDS : FEW_GUARDS + is_open) || i == COUNT_OF(target->types))
                return false;
            plan->guards[plan->count].type = symbol_for_type(SYMBOL_TYPE, target->types[i]);
            plan->guards[plan->count++].method = target->method;
        }
    }
    return is_worthwhile;
}

static bool plan_by_slot(const Optimized *program, const IrFunction *function, const IrInstr *call,
                         const Targets *targets, Plan *plan) {
    if (targets->methods.count > FEW_GUARDS)
        return false;
    Plan by_slot = {.reads_slot = true};
    bool is_worthwhile = false;
    vec_each (target, &targets->methods) {
        by_slot.guards[by_slot.count++].method = target->method;
        is_worthwhile |= is_worth_calling(program, function, call, target->method);
    }
    if (is_worthwhile)
        *plan = by_slot;
    return is_worthwhile;
}

static bool plan_delegate_call(const Optimized *program, const IrFunction *function, const IrInstr *call, Plan *plan) {
    Methods methods = {0};
    delegate_targets_of(&program->delegates, program->receivers, function, call, FEW_GUARDS + 1, &methods);
    bool is_worthwhile = false;
    for (uint32_t i = 0; methods.count <= FEW_GUARDS && i < methods.count; i++) {
        const Unit *unit = unit_of(program, methods.items[i]);
        if (unit && call_matches(function, call, unit->light.function))
            plan->guards[plan->count++].method = unit->method;
        is_worthwhile |= is_worth_calling(program, function, call, methods.items[i]);
    }
    vec_free(&methods);
    return is_worthwhile;
}

// What a call that was seen to reach this type or code would run here, or NULL if it cannot.
static Method *method_for(const Optimized *program, const IrInstr *lookup, KnownClass object, const Symbol *seen) {
    if (!seen || seen->kind != (lookup->op == IR_VIRTUAL ? SYMBOL_TYPE : SYMBOL_CODE))
        return NULL;
    if (seen->kind == SYMBOL_CODE)
        return seen->method;
    const Targets *targets = receivers_targets(program->receivers, (KnownClass){seen->type, true}, lookup->handle);
    bool is_possible = targets->methods.count && (!object.type || type_is_assignable(seen->type, object.type));
    return is_possible ? targets->methods.items[0].method : NULL;
}

// A guard that a profile suggests.
typedef struct {
    Method *method;
    Symbol *type; // or NULL to compare the code
    float share;
} Candidate;
typedef VEC(Candidate) Candidates;

static bool is_target(const Targets *targets, const Method *method) {
    vec_each (target, &targets->methods)
        if (target->method == method)
            return true;
    return false;
}

static int by_share(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    return (a->share < b->share) - (a->share > b->share);
}

// A test for a type also tells the class to the inlined code. So it stays if it catches nearly all the method's calls,
// and else one test of the slot takes the place of those for types. `counted_share` may stem from a wider context, so
// it adds only calls that the listed types do not explain.
static void widen(Candidates *candidates, Method *method, float counted_share) {
    float sum = 0, most = 0, unexplained = 1;
    vec_each (candidate, candidates) {
        sum += candidate->method == method ? candidate->share : 0;
        unexplained -= candidate->share;
        most = candidate->method == method ? fmaxf(most, candidate->share) : most;
    }
    float share = fmaxf(sum, fminf(counted_share, sum + unexplained));
    if (share < LEAST_GUARDED_SHARE || most >= share * LEAST_SHARE_OF_TYPE)
        return;
    vec_each (candidate, candidates)
        candidate->share = candidate->method == method ? 0 : candidate->share;
    vec_push(candidates, (Candidate){method, NULL, share});
}

// A site counts only a few types, but the contexts of its callees tell how often it reached each method.
static void widen_to_slots(const Optimized *program, const IrFunction *function, const IrInstr *call,
                           const Targets *targets, Candidates *candidates) {
    const SeenTargets *callees = profile_callees(program->setup.profile, function, call->position);
    for (uint32_t i = 0; callees && i < callees->count && callees->items[i].share >= LEAST_GUARDED_SHARE; i++)
        if (is_target(targets, callees->items[i].symbol->method))
            widen(candidates, callees->items[i].symbol->method, callees->items[i].share);
    for (uint32_t i = 0, count = candidates->count; !callees && i < count; i++)
        widen(candidates, candidates->items[i].method, 0);
    vec_sort(candidates, by_share);
}

static bool plan_by_profile(const Optimized *program, const IrFunction *function, const IrInstr *call,
                            KnownClass object, Plan *plan) {
    const IrInstr *lookup = ir_instr(function, ir_operand(function, call, 0));
    const SeenTargets *seen = seen_targets(program, function, call->position);
    Candidates candidates = {0};
    for (uint32_t i = 0; seen && lookup->op != IR_SYMBOL && i < seen->count; i++) {
        Symbol *symbol = seen->items[i].symbol;
        Method *method = method_for(program, lookup, object, symbol);
        if (method)
            vec_push(&candidates, (Candidate){method, lookup->op == IR_VIRTUAL ? symbol : NULL, seen->items[i].share});
    }
    if (seen && lookup->op == IR_VIRTUAL && !program->running)
        widen_to_slots(program, function, call, receivers_targets(program->receivers, object, lookup->handle),
                       &candidates);
    float left = 1;
    bool is_worthwhile = false;
    vec_each (candidate, &candidates) {
        const Unit *unit = unit_of(program, candidate->method);
        if (plan->count == FEW_GUARDS || !unit || candidate->share < LEAST_GUARDED_SHARE ||
            !call_matches(function, call, unit->light.function))
            continue;
        float share = fminf(candidate->share, left);
        is_worthwhile |= is_worth_calling(program, function, call, unit->method);
        plan->reads_slot |= lookup->op == IR_VIRTUAL && !candidate->type;
        plan->guards[plan->count].type = candidate->type;
        plan->guards[plan->count].method = unit->method;
        plan->guards[plan->count++].odds = ir_odds_flags(fmaxf(share, RARE_SHARE / 2) / (left + RARE_SHARE));
        left -= share;
    }
    plan->may_miss = left > RARE_SHARE;
    vec_free(&candidates);
    return is_worthwhile;
}

// Among the class library's overrides, one may be called much more than the rest.
static bool plan_by_built_in_profile(const Optimized *program, const IrFunction *function, const IrInstr *call,
                                     const Targets *targets, Plan *plan) {
    const Target *best = NULL;
    float most = 0, all = 0;
    vec_each (target, &targets->methods) {
        const Unit *unit = unit_of(program, target->method);
        if (!unit || !is_library(unit))
            return false;
        all += unit->built_in.calls;
        best = unit->built_in.calls > most ? target : best;
        most = fmaxf(most, unit->built_in.calls);
    }
    if (!best || most < all * LEAST_BUILT_IN_SHARE || best->type_count > 1 ||
        !is_worth_calling(program, function, call, best->method))
        return false;
    *plan = (Plan){1, {{symbol_for_type(SYMBOL_TYPE, best->types[0]), best->method, 0}}, .may_miss = true};
    return true;
}

// A target lists only its first types, so they stand for the others. The root allows for how rough the forecast is.
static float likelihood_of(const Optimized *program, const Target *target) {
    float made = 1;
    uint32_t listed = 0;
    for (; listed < target->type_count && listed < COUNT_OF(target->types); listed++)
        made += (float)map_get(&program->allocations, key_of(target->types[listed], 0)).number;
    return sqrtf(made * (float)target->type_count / (float)listed);
}

// The receiver is probably of the type that the program is thought to make most often.
static bool plan_by_forecast(const Optimized *program, const IrFunction *function, const IrInstr *call,
                             const Targets *targets, Plan *plan) {
    const Target *best = NULL;
    float most = 0, all = 0;
    vec_each (target, &targets->methods) {
        float likelihood = likelihood_of(program, target);
        all += likelihood;
        best = likelihood > most ? target : best;
        most = fmaxf(most, likelihood);
    }
    if (!best || !program->allocations.count || targets->methods.count < 2 || most < all * LEAST_FORECAST_SHARE ||
        !is_worth_calling(program, function, call, best->method))
        return false;
    Symbol *type = best->type_count == 1 ? symbol_for_type(SYMBOL_TYPE, best->types[0]) : NULL;
    *plan =
        (Plan){1, {{type, best->method, ir_odds_flags(LEAST_FORECAST_SHARE)}}, .reads_slot = !type, .may_miss = true};
    return true;
}

// Guards that leave no indirect call are best, unless the profile shows that a single target will do.
static bool make_plan(Guarder *guarder, IrBlockId block, const IrInstr *call, Plan *plan) {
    const Optimized *program = guarder->classes.program;
    const IrFunction *function = guarder->classes.function;
    IrValue code = ir_operand(function, call, 0);
    bool is_virtual = ir_instr(function, code)->op == IR_VIRTUAL;
    KnownClass object = is_virtual ? class_of_operand(&guarder->classes, block, code, 0) : (KnownClass){0};
    Plan counted = {0};
    bool is_counted = (program->setup.profile || program->running) && !delegate_target_in_sight(function, call) &&
                      plan_by_profile(program, function, call, object, &counted);
    if (program->running && is_virtual) { // no list of types is there to guess from
        *plan = counted;
        return is_counted;
    }
    const Targets *targets =
        is_virtual ? receivers_targets(program->receivers, object, ir_instr(function, code)->handle) : NULL;
    bool is_guessed = targets ? plan_virtual_call(program, function, call, targets, plan) ||
                                    plan_by_built_in_profile(program, function, call, targets, plan) ||
                                    plan_by_forecast(program, function, call, targets, plan) ||
                                    plan_by_slot(program, function, call, targets, plan)
                              : plan_delegate_call(program, function, call, plan);
    if (is_counted && (!is_guessed || !plan->otherwise || counted.count <= plan->count))
        *plan = counted;
    return is_counted || is_guessed;
}

static void consider(Guarder *guarder, IrBlockId block, IrValue value) {
    const IrInstr *call = ir_instr(guarder->classes.function, value);
    Plan plan = {0};
    if (call->op == IR_CALL && !(call->flags & (IR_GUARDED | IR_UNLIKELY | IR_NO_RETURN | IR_TAIL)) &&
        make_plan(guarder, block, call, &plan))
        map_at(&guarder->plans, (Key){value, 0})->pointer = arena_copy(&guarder->arena, &plan, sizeof plan);
}

// The calls that stand for one, and the block where they meet again.
typedef struct {
    IrBlockId join;
    uint32_t count;
    IrBlockId blocks[MOST_GUARDS + 1];
    IrValue results[IR_MAX_RESULTS][MOST_GUARDS + 1];
} Ways;

static void add_way(IrBuilder *builder, Ways *ways, IrInstr shape, IrValue *values, IrValue code) {
    values[0] = code;
    IrValue call = ir_emit(builder, shape, values);
    for (uint32_t i = 0; i < ir_result_count(shape.results); i++)
        ways->results[i][ways->count] = ir_result(builder, call, i);
    ways->blocks[ways->count++] = builder->block;
    ir_jump(builder, ways->join);
}

static IrValue code_for(IrBuilder *builder, Method *method) {
    return ir_symbol(builder, &symbol_for_method(SYMBOL_CODE, method)->ir);
}

static bool emit_guards(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    const Guarder *guarder = rewrite->context;
    const Plan *plan = shape->op == IR_CALL ? map_get(&guarder->plans, (Key){rewrite->value, 0}).pointer : NULL;
    if (!plan)
        return false;
    IrBuilder *builder = rewrite->builder;
    IrRegionId region = ir_open_region(builder);
    IrValue code = values[0], object = 0, type = 0, held = code;
    IrInstr lookup = {0};
    if (plan->guards[0].type || plan->otherwise || plan->reads_slot) {
        const IrFunction *source = rewrite->source;
        lookup = *ir_instr(source, ir_operand(source, ir_instr(source, rewrite->value), 0));
        object = ir_copy_of(rewrite, ir_operand(source, &lookup, 0));
        IrInstr slot = lookup, type_of = {.op = IR_TYPE_OF, .type = IR_PTR, .flags = IR_NOT_NULL};
        slot.flags |= IR_GUARDED;
        type = IR_EMIT(builder, type_of, object);
        held = plan->reads_slot ? IR_EMIT(builder, slot, object) : 0;
    }
    Ways ways = {.join = ir_add_block(builder->function, region)};
    for (uint32_t i = 0; i < plan->count; i++) {
        IrBlockId same = ir_add_block(builder->function, region), other = ir_add_block(builder->function, region);
        IrValue target = code_for(builder, plan->guards[i].method);
        IrValue expected = plan->guards[i].type ? ir_symbol(builder, &plan->guards[i].type->ir) : target;
        bool is_last_guess = !plan->otherwise && !plan->may_miss && i + 1 == plan->count;
        ir_branch(builder, ir_binary(builder, IR_EQ, plan->guards[i].type ? type : held, expected), same, other,
                  is_last_guess ? IR_LIKELY : plan->guards[i].odds);
        ir_begin(builder, same);
        add_way(builder, &ways, *shape, values, target);
        ir_begin(builder, other);
    }
    if (plan->otherwise) {
        code = code_for(builder, plan->otherwise);
    } else {
        shape->flags |= plan->may_miss ? IR_GUARDED : IR_UNLIKELY;
        code = object ? IR_EMIT(builder, lookup, object) : code;
    }
    add_way(builder, &ways, *shape, values, code);
    ir_begin(builder, ways.join);
    for (uint32_t i = 0; i < ir_result_count(shape->results); i++)
        results[i] = ir_phi(builder, shape->results.types[i], ways.results[i], ways.blocks, ways.count);
    return true;
}

IrFunction *guard_calls(const Optimized *program, const Unit *unit, const IrFunction *function) {
    Guarder guarder = {.classes = {.program = program, .unit = unit, .function = function}};
    float *weights = block_weights(program, function);
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
        ir_each_instr (value, function, block)
            if (is_frequent(program, unit, weights[block]))
                consider(&guarder, block, value);
    IrFunction *result =
        guarder.plans.count ? ir_rewrite(function, &(IrHooks){.replace = emit_guards, .context = &guarder}) : NULL;
    free(weights);
    classes_free(&guarder.classes);
    map_free(&guarder.plans);
    arena_free(&guarder.arena);
    return result;
}
