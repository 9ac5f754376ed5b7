// Folds values into their users, and finds the instructions that call.
#include "codegen/quick/isa.h"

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
    q->frame.grows |= instr->op == IR_STACK_ALLOCATE;
    q->frame.is_needed |= (instr->flags & IR_MAY_FAULT) || q->frame.grows;
    switch (instr->op) {
    case IR_OFFSET: select_offset(q, id, demands); break;
    case IR_COPY:
    case IR_FILL:
        value->calls = !quick_cut_into_pieces(q, instr, &(Pieces){0});
        for (uint32_t i = 0; !value->calls && i < (instr->op == IR_COPY ? 2 : 1); i++)
            demands[input_of(q, instr, i)].as_address++;
        break;
    case IR_LOAD:
    case IR_STORE: demands[input_of(q, instr, 0)].as_address++; break;
    case IR_CHECK: quick_plan_call(q, id, params); __attribute__((fallthrough));
    case IR_BRANCH:
    case IR_SELECT: fold_condition(q, input_of(q, instr, 0), block); break;
    case IR_CALL:
    case IR_CATCH:
    case IR_RESUME: quick_plan_call(q, id, params); break;
    case IR_INTRINSIC: q->frame.is_needed |= (instr->flags & IR_VOLATILE) != 0; __attribute__((fallthrough));
    case IR_REM: value->calls = quick_math_function(q, value->operation, ir_lane_type(value->type)) != NULL; break;
    default: break;
    }
}

void quick_select(Quick *q) {
    Passing params = {0};
    quick_plan_entry(q, &params);
    Demand *demands = arena_new(&q->arena, Demand, q->value_count);
    for (uint32_t i = q->flow.count; i-- > 0;) {
        const IrBlock *block = &q->function->blocks.items[q->order[i]];
        for (IrValue value = block->end; value-- > block->first;)
            if (q->values[value].is_emitted)
                select_instr(q, value, block, demands, &params);
    }
}

// ---- What is left to emit

Step quick_step_of(const Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Step step = {q->values[value].operation, instr->type, .to = q->values[value].place};
    for (uint32_t i = 0; i < instr->value_count && i < COUNT_OF(step.inputs); i++) {
        step.types[i] = input_type(q, instr, i);
        step.inputs[i] = input_place(q, instr, i);
    }
    return step;
}

Step quick_test_of(const Quick *q, IrValue condition, bool *is_negated) {
    for (; q->values[condition].is_folded && q->values[condition].operation == IR_XOR; *is_negated = !*is_negated)
        condition = input_of(q, instr_of(q, condition), 0);
    if (q->values[condition].is_folded)
        return quick_step_of(q, condition);
    return (Step){IR_NE, .types = {IR_BOOL, IR_BOOL}, .inputs = {q->values[condition].place, number_place(0)}};
}

const IrSymbol *quick_math_function(const Quick *q, Operation operation, IrType lane) {
#define MATH(name)                                       \
    {                                                    \
        NATIVE_FUNCTION(name "f"), NATIVE_FUNCTION(name) \
    }
    static const IrSymbol functions[OP_LOG10 + 1][2] = {
        [IR_REM] = MATH("fmod"),    [OP_FMA] = MATH("fma"),   [OP_ROUND] = MATH("roundeven"),
        [OP_FLOOR] = MATH("floor"), [OP_CEIL] = MATH("ceil"), [OP_TRUNC] = MATH("trunc"),
        [OP_SIN] = MATH("sin"),     [OP_COS] = MATH("cos"),   [OP_TAN] = MATH("tan"),
        [OP_EXP] = MATH("exp"),     [OP_LOG] = MATH("log"),   [OP_LOG2] = MATH("log2"),
        [OP_LOG10] = MATH("log10")};
#undef MATH
    if (!ir_is_float(lane) || operation >= COUNT_OF(functions) || !functions[operation][0].name ||
        q->isa->has_math_instruction(q, operation))
        return NULL;
    return &functions[operation][lane == IR_F64];
}
