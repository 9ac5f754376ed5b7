#include "codegen/ir/builder.h"

#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"

enum { MOST_FOLDED_OPERANDS = 3 }; // those of a SELECT, the most that ir_fold has a rule for

void ir_builder_free(IrBuilder *builder) {
    map_free(&builder->floating);
}

void ir_begin(IrBuilder *builder, IrBlockId block) {
    IrBlock *begun = &builder->function->blocks.items[block];
    if (builder->block || begun->first)
        internal_error("block %u was begun twice, or while block %u was open", block, builder->block);
    begun->first = begun->end = builder->function->instrs.count;
    builder->block = block;
}

// `items` may lie in the function's own operands.
static inline void add_operands(IrFunction *function, const uint32_t *items, uint32_t count) {
    if (count == 0)
        return;
    if (!items)
        internal_error("an instruction lacks its operands");
    uintptr_t place = ((uintptr_t)items - (uintptr_t)function->operands.items) / sizeof *items;
    vec_reserve(&function->operands, count);
    const uint32_t *from = place < function->operands.count ? function->operands.items + place : items;
    for (uint32_t i = 0; i < count; i++) // they are too few for a call of memcpy
        function->operands.items[function->operands.count++] = from[i];
}

static IrValue append(IrBuilder *builder, IrInstr shape, const IrValue *values, const IrBlockId *blocks) {
    IrFunction *function = builder->function;
    if (!builder->block)
        internal_error("%s was emitted with no block open", ir_op_names[shape.op]);
    shape.position = builder->position;
    shape.operands = function->operands.count;
    add_operands(function, values, shape.value_count);
    add_operands(function, blocks, shape.block_count);
    vec_push(&function->instrs, shape);
    function->blocks.items[builder->block].end = function->instrs.count;
    if (ir_has_trait(&shape, IR_ENDS))
        builder->block = 0;
    return function->instrs.count - 1;
}

static IrValue floating(IrBuilder *builder, IrInstr shape) {
    MapValue *known = map_at(&builder->floating, (Key){(uint64_t)shape.number, (uint64_t)shape.op << 8 | shape.type});
    if (!known->number) {
        known->number = builder->function->instrs.count;
        vec_push(&builder->function->instrs,
                 (IrInstr){.op = shape.op, .type = shape.type, .flags = shape.flags, .number = shape.number});
    }
    return (IrValue)known->number;
}

static bool is_zero(const IrFunction *function, IrValue value) {
    int64_t number = 0;
    return ir_is_const(function, value, &number) && number == 0;
}

static bool does_nothing(const IrFunction *function, const IrInstr *shape, const IrValue *values) {
    switch (shape->op) {
    case IR_NOP: return true;
    case IR_CHECK: return ir_is_const(function, values[0], NULL) && !is_zero(function, values[0]);
    case IR_COPY:
    case IR_FILL: return shape->value_count == 3 && is_zero(function, values[2]);
    case IR_STORE_CHECK: return shape->value_count == 3 && is_zero(function, values[1]);
    default: return false;
    }
}

static bool cannot_fault(const IrFunction *function, IrValue address) {
    return ir_is_not_null(function, address) && !ir_is_const(function, address, NULL);
}

static uint16_t needed_flags(const IrFunction *function, const IrInstr *shape, const IrValue *values) {
    uint16_t flags = shape->flags;
    int64_t offset = 0;
    if ((flags & IR_MAY_FAULT) && cannot_fault(function, values[0]) &&
        (shape->op != IR_COPY || cannot_fault(function, values[1])))
        flags &= ~(IR_MAY_FAULT | IR_NULL_TESTED);
    if ((flags & IR_BARRIER) && (ir_instr(function, ir_base_of(function, values[0], &offset))->op == IR_SLOT ||
                                 (shape->op == IR_STORE && is_zero(function, values[1]))))
        flags &= ~IR_BARRIER;
    return flags;
}

IrValue ir_emit(IrBuilder *builder, IrInstr shape, const IrValue *values) {
    shape.block_count = 0;
    if (shape.op == IR_CONST)
        return ir_const(builder, shape.type, shape.number);
    if (ir_has_trait(&shape, IR_FLOATS))
        return floating(builder, shape);
    if (ir_has_trait(&shape, IR_PURE) && shape.value_count && shape.value_count <= MOST_FOLDED_OPERANDS) {
        IrValue operands[MOST_FOLDED_OPERANDS];
        for (uint32_t i = 0; i < MOST_FOLDED_OPERANDS; i++)
            operands[i] = i < shape.value_count ? values[i] : 0;
        IrValue folded = ir_fold(builder, &shape, operands);
        return folded ? folded : append(builder, shape, operands, NULL);
    }
    if (shape.op == IR_CALL)
        shape.type = ir_result_count(shape.results) == 1 ? shape.results.types[0] : IR_VOID;
    if (shape.value_count) {
        if (does_nothing(builder->function, &shape, values))
            return 0;
        shape.flags = needed_flags(builder->function, &shape, values);
    }
    return append(builder, shape, values, NULL);
}

IrValue ir_const(IrBuilder *builder, IrType type, int64_t number) {
    return floating(builder, (IrInstr){.op = IR_CONST, .type = type, .number = ir_normalize(type, number)});
}

IrValue ir_float(IrBuilder *builder, IrType type, double number) {
    return ir_const(builder, type, ir_float_bits(type, number));
}

IrValue ir_symbol(IrBuilder *builder, IrSymbol *symbol) {
    return floating(builder, (IrInstr){.op = IR_SYMBOL, .type = IR_PTR, .symbol = symbol});
}

IrValue ir_slot(IrBuilder *builder, uint32_t slot) {
    return floating(builder, (IrInstr){.op = IR_SLOT, .type = IR_PTR, .number = slot});
}

IrValue ir_add_param(IrBuilder *builder, IrType type, uint16_t flags) {
    uint32_t index = builder->function->params.count;
    vec_push(&builder->function->params, type);
    return floating(builder, (IrInstr){.op = IR_PARAM, .type = type, .flags = flags, .number = index});
}

static IrType comparison_type(IrType type) {
    if (!ir_is_vector(type))
        return IR_BOOL;
    if (ir_is_integer(type))
        return type;
    return ir_vector_type(ir_lane_type(type) == IR_F32 ? IR_I32 : IR_I64, ir_lane_count(type));
}

IrValue ir_binary(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    IrType type = ir_type_of(builder->function, left);
    if (op >= IR_EQ && op <= IR_UMUL_FITS)
        type = comparison_type(type);
    return IR_EMIT(builder, ((IrInstr){.op = op, .type = type}), left, right);
}

IrValue ir_unary(IrBuilder *builder, IrOp op, IrType type, IrValue value) {
    return IR_EMIT(builder, ((IrInstr){.op = op, .type = type}), value);
}

IrValue ir_not(IrBuilder *builder, IrValue condition) {
    return ir_binary(builder, IR_XOR, condition, ir_const(builder, ir_type_of(builder->function, condition), -1));
}

IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false) {
    IrInstr shape = {.op = IR_SELECT, .type = ir_type_of(builder->function, if_true)};
    return IR_EMIT(builder, shape, condition, if_true, if_false);
}

IrValue ir_offset(IrBuilder *builder, IrValue pointer, int64_t bytes) {
    return bytes ? ir_binary(builder, IR_OFFSET, pointer, ir_const(builder, IR_I64, bytes)) : pointer;
}

IrValue ir_load(IrBuilder *builder, IrType type, IrValue address, uint32_t alias, uint16_t flags) {
    return IR_EMIT(builder, ((IrInstr){.op = IR_LOAD, .type = type, .flags = flags, .alias = alias}), address);
}

void ir_store(IrBuilder *builder, IrValue address, IrValue value, uint32_t alias, uint16_t flags) {
    IR_EMIT(builder, ((IrInstr){.op = IR_STORE, .flags = flags, .alias = alias}), address, value);
}

IrValue ir_call(IrBuilder *builder, IrValue code, const IrValue *arguments, uint32_t count, IrResults results,
                uint16_t flags) {
    // The arguments take the place of blocks, which follow the values, and are then counted as values.
    IrInstr shape = {.op = IR_CALL, .flags = flags, .value_count = 1, .block_count = count, .results = results};
    shape.type = ir_result_count(results) == 1 ? results.types[0] : IR_VOID;
    IrValue call = append(builder, shape, &code, arguments);
    ir_instr(builder->function, call)->value_count += count;
    ir_instr(builder->function, call)->block_count = 0;
    return call;
}

IrValue ir_result(IrBuilder *builder, IrValue call, uint32_t index) {
    IrType type = ir_instr(builder->function, call)->results.types[index];
    return IR_EMIT(builder, ((IrInstr){.op = IR_RESULT, .type = type, .number = index}), call);
}

void ir_check(IrBuilder *builder, IrValue condition, IrSymbol *thrower) {
    IrValue code = ir_symbol(builder, thrower);
    IR_EMIT(builder, ((IrInstr){.op = IR_CHECK}), condition, code);
}

IrValue ir_phi(IrBuilder *builder, IrType type, const IrValue *values, const IrBlockId *blocks, uint32_t count) {
    bool all_same = count > 0, not_null = count > 0 && type == IR_PTR;
    for (uint32_t i = 0; i < count; i++) {
        all_same = all_same && values[i] == values[0];
        not_null = not_null && ir_is_not_null(builder->function, values[i]);
    }
    if (all_same)
        return values[0];
    IrValue phi = ir_add_phi(builder->function, builder->block, type);
    ir_set_phi(builder->function, phi, values, blocks, count);
    ir_instr(builder->function, phi)->flags = not_null ? IR_NOT_NULL : 0;
    return phi;
}

void ir_jump(IrBuilder *builder, IrBlockId target) {
    append(builder, (IrInstr){.op = IR_JUMP, .block_count = 1}, NULL, &target);
}

static uint16_t opposite_odds(uint16_t flags) {
    uint16_t hint = flags & (IR_LIKELY | IR_UNLIKELY), odds = flags >> IR_ODDS_SHIFT;
    hint = hint ? hint ^ (IR_LIKELY | IR_UNLIKELY) : 0;
    odds = odds ? 2 * IR_EVEN_ODDS - odds : 0;
    return (uint16_t)(hint | odds << IR_ODDS_SHIFT);
}

void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false, uint16_t flags) {
    const IrFunction *function = builder->function;
    const IrInstr *instr = ir_instr(function, condition);
    if (instr->op == IR_CONST || if_true == if_false) {
        ir_jump(builder, is_zero(function, condition) ? if_false : if_true);
    } else if (instr->op == IR_XOR && ir_is_const(function, ir_operand(function, instr, 1), NULL)) {
        IrBlockId targets[] = {if_false, if_true};
        ir_branch(builder, ir_operand(function, instr, 0), targets[0], targets[1], opposite_odds(flags));
    } else {
        IrInstr shape = {.op = IR_BRANCH, .flags = flags, .value_count = 1, .block_count = 2};
        append(builder, shape, &condition, (IrBlockId[]){if_true, if_false});
    }
}

void ir_switch(IrBuilder *builder, IrValue index, const IrBlockId *targets, uint32_t count) {
    IrBlockId otherwise = targets[count - 1];
    while (count > 1 && targets[count - 2] == otherwise)
        count--;
    int64_t number = 0;
    if (count == 1 || ir_is_const(builder->function, index, &number))
        ir_jump(builder, (uint32_t)number < count ? targets[(uint32_t)number] : otherwise);
    else if (count == 2)
        ir_branch(builder, ir_binary(builder, IR_EQ, index, ir_const(builder, IR_I32, 0)), targets[0], otherwise, 0);
    else
        append(builder, (IrInstr){.op = IR_SWITCH, .value_count = 1, .block_count = count}, &index, targets);
}

void ir_try(IrBuilder *builder, IrRegionId region, IrBlockId body) {
    IrBlockId targets[] = {body, builder->function->regions.items[region].handler};
    append(builder, (IrInstr){.op = IR_TRY, .block_count = 2, .number = region}, NULL, targets);
}

void ir_return(IrBuilder *builder, const IrValue *values, uint32_t count) {
    append(builder, (IrInstr){.op = IR_RETURN, .value_count = count}, values, NULL);
}

void ir_resume(IrBuilder *builder, IrValue record) {
    append(builder, (IrInstr){.op = IR_RESUME, .value_count = 1}, &record, NULL);
}

void ir_unreachable(IrBuilder *builder) {
    append(builder, (IrInstr){.op = IR_UNREACHABLE}, NULL, NULL);
}
