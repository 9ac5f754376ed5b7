// Describes the processor to the common code, folds values into their users, and hands each instruction to the file
// that emits its kind.
#include "codegen/quick/x64/internal.h"

// ---- Folding. Instructions are visited last first, so that each knows what all its users can absorb.

typedef struct {
    uint32_t as_address; // how many of its uses take an addressing mode
    uint8_t depth;       // how many offsets such a mode already holds, at most
    bool has_index;      // one already holds an index
} Demand;

static void fold(Value *value) {
    value->is_folded = true;
    value->is_emitted = false;
}

static void fold_scale(Quick *q, IrValue index) {
    const IrInstr *instr = instr_of(q, index);
    Value *value = &q->values[index];
    if ((value->operation != IR_MUL && value->operation != IR_SHL) || value->type != IR_I64 || value->uses != 1)
        return;
    Place factor = input_place(q, instr, 1);
    uint64_t number = factor.kind == PLACE_NUMBER ? (uint64_t)factor.number : UINT64_MAX;
    if (value->operation == IR_SHL ? number <= 3 : number == 2 || number == 4 || number == 8)
        fold(value);
}

static void select_offset(Quick *q, IrValue id, Demand *demands) {
    const IrInstr *instr = instr_of(q, id);
    Demand own = demands[id], *base = &demands[input_of(q, instr, 0)];
    bool is_index = !is_small_offset(input_place(q, instr, 1));
    if (own.as_address == q->values[id].uses && own.depth < MOST_FOLDED_OFFSETS && !(is_index && own.has_index))
        fold(&q->values[id]);
    else
        own = (Demand){0};
    base->as_address++;
    base->depth = own.depth >= base->depth ? own.depth + 1 : base->depth;
    base->has_index |= own.has_index || is_index;
    if (is_index && input_of(q, instr, 1) < q->function->instrs.count)
        fold_scale(q, input_of(q, instr, 1));
}

static bool sets_flags(Operation operation) {
    return operation >= IR_EQ && operation <= IR_UMUL_FITS;
}

// A comparison is made where it is tested, if that is its only use and lies in its own block.
static void fold_condition(Quick *q, IrValue condition, const IrBlock *block) {
    while (condition >= block->first && condition < block->end && q->values[condition].uses == 1 &&
           q->values[condition].type == IR_BOOL) {
        Value *value = &q->values[condition];
        const IrInstr *instr = instr_of(q, condition);
        bool is_negation = instr->op == IR_XOR && same_place(input_place(q, instr, 1), number_place(1));
        if (is_negation || sets_flags(instr->op))
            fold(value);
        condition = is_negation ? input_of(q, instr, 0) : 0;
    }
}

static void select_instr(Quick *q, IrValue id, const IrBlock *block, Demand *demands, const Passing *params) {
    const IrInstr *instr = instr_of(q, id);
    Value *value = &q->values[id];
    q->frame.is_needed |= (instr->flags & IR_MAY_FAULT) || instr->op == IR_STACK_ALLOCATE;
    switch (instr->op) {
    case IR_OFFSET: select_offset(q, id, demands); break;
    case IR_COPY:
    case IR_FILL:
        value->calls = !x64_is_inline_bulk(q, instr);
        for (uint32_t i = 0; !value->calls && i < (instr->op == IR_COPY ? 2 : 1); i++)
            demands[input_of(q, instr, i)].as_address++;
        break;
    case IR_LOAD:
    case IR_STORE: demands[input_of(q, instr, 0)].as_address++; break;
    case IR_CHECK: x64_plan_call(q, id, params); __attribute__((fallthrough));
    case IR_BRANCH:
    case IR_SELECT: fold_condition(q, input_of(q, instr, 0), block); break;
    case IR_CALL:
    case IR_CATCH:
    case IR_RESUME: x64_plan_call(q, id, params); break;
    case IR_INTRINSIC: q->frame.is_needed |= (instr->flags & IR_VOLATILE) != 0; __attribute__((fallthrough));
    case IR_REM: value->calls = x64_math_function(q, value->operation, ir_lane_type(value->type)) != NULL; break;
    default: break;
    }
}

static void select_all(Quick *q) {
    Passing params = {0};
    x64_plan_entry(q, &params);
    Demand *demands = arena_new(&q->arena, Demand, q->value_count);
    for (uint32_t i = q->flow.count; i-- > 0;) {
        const IrBlock *block = &q->function->blocks.items[q->order[i]];
        for (IrValue value = block->end; value-- > block->first;)
            if (q->values[value].is_emitted)
                select_instr(q, value, block, demands, &params);
    }
}

// ---- Emitting

Step x64_step_of(const Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Step step = {q->values[value].operation, instr->type, .to = q->values[value].place};
    for (uint32_t i = 0; i < instr->value_count && i < COUNT_OF(step.inputs); i++) {
        step.types[i] = input_type(q, instr, i);
        step.inputs[i] = input_place(q, instr, i);
    }
    return step;
}

static Condition compare(Quick *q, const Step *step) {
    return ir_is_float(step->types[0]) ? x64_compare_floats(q, step) : x64_compare_integers(q, step);
}

Condition x64_test(Quick *q, IrValue condition) {
    bool is_negated = false;
    for (; q->values[condition].is_folded && q->values[condition].operation == IR_XOR; is_negated = !is_negated)
        condition = input_of(q, instr_of(q, condition), 0);
    Step step = {IR_NE, .types = {IR_I8, IR_I8}, .inputs = {q->values[condition].place, number_place(0)}};
    if (q->values[condition].is_folded)
        step = x64_step_of(q, condition);
    return compare(q, &step) ^ is_negated;
}

void x64_step(Quick *q, const Step *step) {
    if (ir_is_vector(step->type) || ir_is_vector(step->types[0]))
        x64_vector_step(q, step);
    else if (sets_flags(step->operation))
        x64_set_if(q, step->to, compare(q, step));
    else if (ir_is_float(step->type) || ir_is_float(step->types[0]))
        x64_float_step(q, step);
    else
        x64_integer_step(q, step);
}

static void emit_selection(Quick *q, const Step *step, Condition condition) {
    Place chosen = step->inputs[1], other = step->inputs[2];
    if (same_place(step->to, chosen)) {
        chosen = other;
        other = step->to;
        condition ^= 1;
    }
    if (is_scalar_integer(step->type)) {
        Register reg = result_register(step->to, RAX);
        x64_load(q, reg, other);
        x64_op(q, CMOV + condition, WORD, reg, x64_operand(q, chosen, RCX));
        x64_put(q, step->to, reg);
        return;
    }
    Label done = quick_new_label(q);
    x64_move(q, step->to, other, step->type); // which changes the flags only for integers
    x64_jump(q, condition ^ 1, done);
    x64_move(q, step->to, chosen, step->type);
    quick_bind(q, done);
}

static void emit_computation(Quick *q, IrValue value, const IrInstr *instr) {
    Step step = x64_step_of(q, value);
    if (instr->op == IR_BITCAST)
        x64_move(q, step.to, step.inputs[0], step.type);
    else if (instr->op == IR_SELECT && step.types[0] == IR_BOOL)
        emit_selection(q, &step, x64_test(q, input_of(q, instr, 0)));
    else if (step.operation >= OP_PREFETCH)
        x64_intrinsic(q, value);
    else
        x64_step(q, &step);
}

static void emit_instruction(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    switch (instr->op) {
    case IR_OFFSET: x64_offset(q, value); break;
    case IR_SHUFFLE: x64_shuffle(q, value); break;
    case IR_CALL:
    case IR_CATCH:
    case IR_RESUME: x64_call(q, value); break;
    case IR_LANDING: x64_put(q, q->values[value].place, RAX); break;
    case IR_RETURN: x64_return(q, instr); break;
    case IR_UNREACHABLE: x64_trap(q); break;
    default:
        if (instr->op >= IR_LOAD && instr->op <= IR_KEEP_ALIVE)
            x64_memory_access(q, value);
        else
            emit_computation(q, value, instr);
    }
}

// ---- The description

#define BIT(reg) (1ULL << (reg))
#define PRESERVED (BIT(RBX) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15))

static const IsaFeature known_features[] = {{"ssse3", SSSE3},
                                            {"sse4.1", SSE41},
                                            {"sse4.2", SSE42},
                                            {"popcnt", POPCNT},
                                            {"lzcnt", LZCNT},
                                            {"bmi", BMI},
                                            {"avx", AVX},
                                            {"avx2", AVX2},
                                            {"fma", FMA},
                                            {"avx512vl", AVX512},
                                            {0}};

static uint32_t vector_size(uint32_t features) {
    return features & AVX ? AVX_SIZE : SSE_SIZE;
}

const QuickIsa quick_x64 = {
    .registers = {.of_bank = {PRESERVED | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) | BIT(R10), BIT(XMM12) - BIT(XMM0)},
                  .preserved = PRESERVED,
                  .spare = {RAX, XMM14},
                  .dwarf_numbers = {[RBX] = 3, [R12] = 12, [R13] = 13, [R14] = 14, [R15] = 15}},
    .features = known_features,
    .vector_size = vector_size,
    .find_intrinsic = x64_find_intrinsic,
    .select = select_all,
    .enter = x64_enter,
    .find_thread_block = x64_find_thread_block,
    .instruction = emit_instruction,
    .move = x64_move,
    .jump = x64_go_to,
    .jump_if = x64_jump_if,
    .jump_by_index = x64_jump_by_index,
    .fail_check = x64_fail_check,
    .jump_if_stopping = x64_jump_if_stopping,
    .stop = x64_stop,
    .trap = x64_trap,
    .locator = x64_locator};
