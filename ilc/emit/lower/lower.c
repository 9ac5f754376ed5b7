#include "codegen/ir/halves.h"
#include "ilc/emit/lower/internal.h"
#include "ilc/emit/lower/safepoints.h"

static IrValue lower_initialize(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    (void)shape;
    IrBuilder *builder = lowering->builder;
    IrValue state = values[0];
    IrValue pending = ir_load(builder, IR_I64, state, IR_ALIAS_ANY, IR_VOLATILE);
    Join join = {.type = IR_VOID};
    join_leave_if(builder, &join, ir_binary(builder, IR_EQ, pending, ir_const(builder, IR_I64, 0)), 0, IR_LIKELY);
    ir_call(builder, values[1], &state, 1, (IrResults){0}, IR_UNLIKELY);
    join_leave(builder, &join, 0);
    return join_finish(builder, &join);
}

static Lowerer *const lowerers[IR_OP_COUNT] = {
    [IR_NEW] = lower_new,
    [IR_NEW_ARRAY] = lower_new_array,
    [IR_LENGTH] = lower_length,
    [IR_TYPE_OF] = lower_type_of,
    [IR_IS_INSTANCE] = lower_is_instance,
    [IR_VIRTUAL] = lower_virtual,
    [IR_INITIALIZE] = lower_initialize,
    [IR_STORE_CHECK] = lower_store_check,
};

static void poll_if_placed(IrRewrite *rewrite, uint8_t place) {
    const Lowering *lowering = rewrite->context;
    if (lowering->polls[rewrite->block] & place)
        ir_emit(rewrite->builder, (IrInstr){.op = IR_POLL}, NULL);
}

static void enter_block(IrRewrite *rewrite) {
    poll_if_placed(rewrite, POLL_AT_START);
}

static void clear_stack_if_collecting(Lowering *lowering, IrValue callee) {
    IrSymbol *symbol = ir_symbol_of(lowering->builder->function, callee);
    if (symbol && lowering->plan->collects(lowering->plan->context, symbol))
        ir_call(lowering->builder, runtime_symbol(lowering, "ilc_clear_dead_stack", NATIVE_FUNCTION), NULL, 0,
                (IrResults){0}, IR_NO_THROW);
}

static bool replace_instr(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    Lowering *lowering = rewrite->context;
    lowering->rewrite = rewrite;
    lowering->builder = rewrite->builder;
    if (shape->op == IR_JUMP)
        poll_if_placed(rewrite, POLL_AT_END);
    if (shape->op == IR_CHECK)
        mark_null_check(lowering, shape, values);
    if (shape->op == IR_CALL) {
        clear_stack_if_collecting(lowering, values[0]);
        results[0] = lower_selecting_call(lowering, shape, values);
        return results[0];
    }
    Lowerer *lowerer = lowerers[shape->op];
    if (!lowerer && (shape->flags & (IR_BARRIER | IR_MAY_FAULT)))
        lowerer = lower_access;
    if (lowerer)
        results[0] = lowerer(lowering, shape, values);
    return lowerer || shape->op == IR_NEED;
}

// The widest vectors always travel in halves, since the quick generator keeps none in a register. So does a wide one on
// the stack, which LLVM would take to be aligned to its size, though most frames are not.
static IrFunction *settle_wide_vectors(const LoweringPlan *plan, IrFunction *function) {
    enum { VECTORS_IN_REGISTERS = 8 };
    if (!plan->has_two_levels)
        function = ir_pass_in_halves(function, (IrHalving){.size = IR_WIDEST_SIZE});
    return ir_pass_in_halves(function, (IrHalving){IR_HALVED_SIZE, plan->has_two_levels ? 0 : VECTORS_IN_REGISTERS});
}

IrFunction *lower_function(const LoweringPlan *plan, const IrFunction *function, uint8_t tier) {
    Lowering lowering = {.plan = plan, .wants_speed = tier >= 2, .loops = loops_find(function)};
    lowering.polls = place_polls(&lowering.loops, plan->must_poll(plan->context, function->symbol));
    lowering.is_addressed = plan->is_open ? find_addressed_lookups(function) : NULL;
    IrFunction *lowered = ir_rewrite(function, &(IrHooks){replace_instr, enter_block, &lowering});
    if (tier > 0 && lowering.is_unsettled)
        lowered = ir_compact(lowered);
    free(lowering.polls);
    free(lowering.is_addressed);
    map_free(&lowering.null_checks);
    loops_free(&lowering.loops);
    return settle_wide_vectors(plan, lowered);
}
