// The passes inline only callees that have a Unit. So before each round, units are made for the callees that look worth
// it by the size of their IL, each with its light body. They are kept for later callers, up to a limit.
#include "ilc/optimize/on_demand.h"

#include "ilc/optimize/internal.h"

// Bytes of IL. A callee that asks for inlining often folds to a fraction of its size.
enum { LIGHT_IL_SIZE = 32, LIGHT_REQUEST_IL_SIZE = 128, HOT_IL_SIZE = 256, HOT_REQUEST_IL_SIZE = 2048 };
// The program waits while these run, so they are fewer than the compiler's.
enum { LIGHT_ROUNDS = 2, HOT_ROUNDS = 6, STACK_ROUNDS = 2 };
enum { MOST_NESTED_UNITS = 12 };         // that are being made at once. This ends recursion through new instantiations
enum { MOST_KEPT_INSTRUCTIONS = 16384 }; // about a megabyte

// In runs. A hot method is so far above the first that inline.c trusts the estimate for all its calls.
#define FREQUENT 4.0F
#define HOT_FREQUENCY 256.0F

struct OnDemand {
    Optimized program;
    World world;
    VEC(Unit *) units;
    uint32_t kept_instructions, nesting;
    Map tried;  // the methods that have a unit, are getting one, or can have none
    Map wanted; // those that have been inlined before they ran, and so may run without the engine's knowing
    OnDemandEffort effort;
};

// ---- A world that has everything. It answers as an open one does in which each class has objects.

static TypeList instances(const World *world, Type *type) {
    (void)world;
    return (TypeList){&symbol_for_type(SYMBOL_TYPE, type)->type, 1};
}

static Method *target(const World *world, Method *selector, Type *type) {
    (void)world;
    bool is_concrete = type->kind != TYPE_INTERFACE && !(type->attributes & TYPE_ABSTRACT);
    return is_concrete && type_is_assignable(type, selector->owner) ? virtual_target(selector, type) : NULL;
}

static bool has(const World *world, const Symbol *symbol) {
    (void)world, (void)symbol;
    return true;
}

OnDemand *on_demand_new(Universe *universe, const Imports *imports, const RunningProgram *running) {
    OnDemand *optimizer = allocate(1, sizeof *optimizer);
    optimizer->world =
        (World){.universe = universe, .is_open = true, .has_dynamic_casts = imports_census(imports)->has_dynamic_casts};
    optimizer->program =
        (Optimized){.world = &optimizer->world,
                    .running = running,
                    .setup = {.optimize = true, .imports = imports},
                    .receivers = receivers_new(&optimizer->world, (WorldAnswers){instances, target, has}),
                    .level = UINT32_MAX,
                    .frequent = FREQUENT};
    return optimizer;
}

bool may_optimize(Method *method) {
    return requested_tier(&(OptimizeSetup){.optimize = true, .honor_debug_builds = true}, method) > 0;
}

// ---- Units

static void forget_units(OnDemand *optimizer) {
    vec_each (unit, &optimizer->units) {
        ir_free_function((IrFunction *)(*unit)->light.function);
        free(*unit);
    }
    vec_free(&optimizer->units);
    map_free(&optimizer->program.by_method);
    map_free(&optimizer->tried);
    receivers_forget(optimizer->program.receivers);
    optimizer->kept_instructions = 0;
}

static IrFunction *improve(OnDemand *optimizer, const Unit *unit, IrFunction *function, bool is_hot);

static void make_unit(OnDemand *optimizer, Method *method) {
    Optimized *program = &optimizer->program;
    IrFunction *function = may_optimize(method) ? program->running->body(method) : NULL;
    if (!function)
        return;
    Unit unit = {.method = method, .tier = 1, .frequency = 1};
    optimizer->nesting++;
    function = improve(optimizer, &unit, function, false);
    optimizer->nesting--;
    unit.light = summarize(program, &unit, function);
    vec_push(&optimizer->units, memcpy(allocate(1, sizeof unit), &unit, sizeof unit));
    map_at(&program->by_method, key_of(method, 0))->pointer = vec_last(&optimizer->units);
    optimizer->kept_instructions += function->instrs.count;
}

static void consider_callee(OnDemand *optimizer, Method *method, bool is_frequent_call) {
    const RunningProgram *running = optimizer->program.running;
    Key key = key_of(method, 0);
    if (method->implementation & IMPL_NO_INLINING || map_get(&optimizer->tried, key).number ||
        optimizer->nesting > MOST_NESTED_UNITS)
        return;
    if (optimizer->effort == ON_DEMAND_HOT && !map_get(&optimizer->wanted, key).number &&
        !running->may_have_run(method))
        return;
    bool asks = method->implementation & IMPL_AGGRESSIVE_INLINING;
    uint32_t most =
        is_frequent_call ? (asks ? HOT_REQUEST_IL_SIZE : HOT_IL_SIZE) : (asks ? LIGHT_REQUEST_IL_SIZE : LIGHT_IL_SIZE);
    if (running->il_size(method) > most)
        return;
    map_at(&optimizer->tried, key)->number = true;
    if (optimizer->effort != ON_DEMAND_HOT)
        map_at(&optimizer->wanted, key)->number = true;
    make_unit(optimizer, method);
}

// Guards need the units of a call's likely targets.
static void consider_targets(OnDemand *optimizer, const IrFunction *function, const IrInstr *call) {
    const IrInstr *code = ir_instr(function, ir_operand(function, call, 0));
    Methods methods = {0};
    const SeenTargets *seen = seen_targets(&optimizer->program, function, call->position);
    for (uint32_t i = 0; seen && i < seen->count; i++) {
        const Symbol *symbol = seen->items[i].symbol;
        if (symbol->kind == (code->op == IR_VIRTUAL ? SYMBOL_TYPE : SYMBOL_CODE))
            vec_push(&methods, symbol->kind == SYMBOL_CODE ? symbol->method : target(NULL, code->handle, symbol->type));
    }
    vec_push(&methods, delegate_target_in_sight(function, call));
    vec_each (method, &methods)
        if (*method)
            consider_callee(optimizer, *method, true);
    vec_free(&methods);
}

static void consider_callees(OnDemand *optimizer, const Unit *unit, const IrFunction *function, bool is_hot) {
    float *weights = is_hot ? block_weights(&optimizer->program, function) : NULL;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        bool is_frequent_block = is_hot && is_frequent(&optimizer->program, unit, weights[block]);
        if (is_hot && !is_frequent_block && optimizer->effort == ON_DEMAND_LOOPS)
            continue;
        ir_each_instr (value, function, block) {
            const IrInstr *call = ir_instr(function, value);
            if (call->op != IR_CALL || call->flags & (IR_NO_RETURN | IR_UNLIKELY | IR_TAIL))
                continue;
            const Symbol *code = symbol_of_kind(function, ir_operand(function, call, 0), SYMBOL_CODE);
            if (code)
                consider_callee(optimizer, code->method, is_frequent_block);
            else if (is_frequent_block)
                consider_targets(optimizer, function, call);
        }
    }
    free(weights);
}

// ---- One function

static IrFunction *improve(OnDemand *optimizer, const Unit *unit, IrFunction *function, bool is_hot) {
    const Optimized *program = &optimizer->program;
    mark_reference_loads(function);
    if (program->running->fold_statics(function))
        function = ir_clean(function, 1);
    else if (ir_remove_redundancy(function))
        function = ir_simplify(function);
    for (int round = 0; round < (is_hot ? HOT_ROUNDS : LIGHT_ROUNDS); round++) {
        bool changed = fold_types(program, unit, function);
        if (program->running->fold_statics(function) || changed)
            function = ir_simplify(function);
        consider_callees(optimizer, unit, function, is_hot);
        IrFunction *guarded = is_hot ? guard_calls(program, unit, function) : NULL;
        if (guarded) { // it is simplified once the targets have been inlined
            ir_free_function(function);
            function = guarded;
        }
        if (!adopt(&function, inline_calls(program, unit, function, is_hot), 1) && !changed)
            break;
    }
    for (int round = 0; round < STACK_ROUNDS; round++)
        if (!adopt(&function, allocate_on_stack(program, function, is_hot), 1))
            break;
    return function;
}

IrFunction *on_demand_optimize(OnDemand *optimizer, Method *method, const IrFunction *imported, OnDemandEffort effort) {
    const Optimized *program = &optimizer->program;
    if (optimizer->kept_instructions > MOST_KEPT_INSTRUCTIONS)
        forget_units(optimizer);
    optimizer->effort = effort;
    optimizer->nesting = 0;
    Unit unit = {.method = method, .tier = 1, .frequency = effort == ON_DEMAND_HOT ? HOT_FREQUENCY : 1};
    unit.light = (Body){.size = ir_size(imported), .has_loops = function_has_loops(imported)};
    IrFunction *function = improve(optimizer, &unit, ir_clone(imported), true);
    if (function_has_loops(function) && version_loops(program, &unit, function))
        function = ir_clean(function, 1);
    ir_drop_fresh_barriers(function);
    return function;
}
