// Two kinds of fact are kept: relations between two values, and bounds on one.
#include "codegen/ir/facts.h"

// Bounds on searches that remember nothing. They reach the counter of a nested loop that starts from the outer one's,
// and the parts of a condition such as `a & b & c`.
enum { INDUCTION_DEPTH = 4, MOST_PHI_INPUTS = 4, CONDITION_DEPTH = 3 };

// A comparison of integers or pointers. Any other condition is {IR_NOP, condition, its truth}.
typedef struct {
    IrOp op;
    IrValue left, right;
} Relation;

IrFacts ir_facts_new(const IrFunction *function, const IrFlow *flow, uint32_t value_count) {
    IrFacts facts = {.function = function, .flow = flow, .last_bound = allocate(value_count, sizeof(uint32_t))};
    vec_push(&facts.bounds, (IrBound){0});
    return facts;
}

void ir_facts_free(IrFacts *facts) {
    map_free(&facts->relations);
    vec_free(&facts->bounds);
    free(facts->last_bound);
}

static IrValue operand_of(const IrFunction *function, const IrInstr *instr, uint32_t index) {
    return ir_original(function, ir_operand(function, instr, index));
}

typedef struct Assumed {
    IrValue phi;
    const struct Assumed *outer;
} Assumed;

// By induction: a phi is assumed not to be negative while its inputs are examined. Bounds from branches cannot help,
// since they speak of a later iteration than the inputs.
static bool is_never_negative(const IrFunction *function, IrValue value, const Assumed *assumed, int depth) {
    const IrInstr *instr = ir_instr(function, value);
    for (const Assumed *each = assumed; each; each = each->outer)
        if (each->phi == value)
            return true;
    if (ir_range_of(function, value).low >= 0)
        return true;
    bool is_sum = instr->op == IR_ADD && (instr->flags & IR_NO_WRAP);
    if (depth == 0 || (!is_sum && (instr->op != IR_PHI || instr->value_count > MOST_PHI_INPUTS)))
        return false;
    Assumed inner = {value, assumed};
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (!is_never_negative(function, operand_of(function, instr, i), is_sum ? assumed : &inner, depth - 1))
            return false;
    return true;
}

static IrRange current_range(IrFacts *facts, IrValue value) {
    uint32_t *last = &facts->last_bound[value];
    while (*last && !ir_dominates(facts->flow, facts->bounds.items[*last].block, facts->block))
        *last = facts->bounds.items[*last].previous;
    if (*last)
        return facts->bounds.items[*last].range;
    IrRange range = ir_range_of(facts->function, value);
    if (range.low < 0 && is_never_negative(facts->function, value, NULL, INDUCTION_DEPTH))
        range.low = 0;
    return range;
}

static void narrow(IrFacts *facts, IrValue value, int64_t low, int64_t high) {
    IrRange old = current_range(facts, value);
    IrRange range = {low > old.low ? low : old.low, high < old.high ? high : old.high};
    if (range.low > range.high || (range.low == old.low && range.high == old.high))
        return;
    vec_push(&facts->bounds, (IrBound){range, facts->block, facts->last_bound[value]});
    facts->last_bound[value] = facts->bounds.count - 1;
}

bool ir_facts_bound_sum(IrFacts *facts, IrValue sum) {
    const IrInstr *instr = ir_instr(facts->function, sum);
    IrRange a = current_range(facts, operand_of(facts->function, instr, 0));
    IrRange b = current_range(facts, operand_of(facts->function, instr, 1));
    IrRange whole = ir_whole_range(instr->type), range;
    if (__builtin_add_overflow(a.low, b.low, &range.low) || __builtin_add_overflow(a.high, b.high, &range.high) ||
        range.low < whole.low || range.high > whole.high)
        return false;
    narrow(facts, sum, range.low, range.high);
    return true;
}

static void exclude(IrFacts *facts, IrValue value, IrRange range, IrRange excluded) {
    if (excluded.low != excluded.high || range.low == range.high)
        return;
    if (range.low == excluded.low)
        narrow(facts, value, range.low + 1, range.high);
    else if (range.high == excluded.low)
        narrow(facts, value, range.low, range.high - 1);
}

static void learn_bounds(IrFacts *facts, Relation relation) {
    IrRange a = current_range(facts, relation.left), b = current_range(facts, relation.right);
    if (relation.op == IR_EQ) {
        narrow(facts, relation.left, b.low, b.high);
        narrow(facts, relation.right, a.low, a.high);
        return;
    }
    if (relation.op == IR_NE) {
        exclude(facts, relation.left, a, b);
        exclude(facts, relation.right, b, a);
        return;
    }
    if (relation.op == IR_ULT || relation.op == IR_ULE) {
        if (b.low < 0)
            return;
        a.low = a.low < 0 ? 0 : a.low;
    }
    int gap = relation.op == IR_LT || relation.op == IR_ULT;
    if (b.high == INT64_MIN || a.low == INT64_MAX)
        return;
    narrow(facts, relation.left, a.low, b.high - gap);
    narrow(facts, relation.right, a.low + gap, b.high);
}

static Key key_for(IrOp op, IrValue left, IrValue right) {
    bool swaps = (op == IR_EQ || op == IR_NE) && left < right;
    return (Key){op, swaps ? (uint64_t)right << 32 | left : (uint64_t)left << 32 | right};
}

static bool is_known(const IrFacts *facts, IrOp op, IrValue left, IrValue right) {
    IrBlockId block = (IrBlockId)map_get(&facts->relations, key_for(op, left, right)).number;
    return block && ir_dominates(facts->flow, block, facts->block);
}

static void remember(IrFacts *facts, Relation relation) {
    if (!is_known(facts, relation.op, relation.left, relation.right))
        map_at(&facts->relations, key_for(relation.op, relation.left, relation.right))->number = facts->block;
}

// A null pointer is written as value zero, so that a type test can speak of it without a constant.
static IrValue compared_value(const IrFunction *function, const IrInstr *instr, uint32_t index) {
    IrValue value = operand_of(function, instr, index);
    return ir_is_null(function, value) ? 0 : value;
}

static Relation relation_for(const IrFunction *function, IrValue condition, bool holds) {
    static const IrOp opposites[IR_OP_COUNT] = {[IR_EQ] = IR_NE, [IR_NE] = IR_EQ,   [IR_LT] = IR_LE,
                                                [IR_LE] = IR_LT, [IR_ULT] = IR_ULE, [IR_ULE] = IR_ULT};
    const IrInstr *instr = ir_instr(function, condition);
    if (!ir_is_comparison(instr->op) || ir_is_float(ir_type_of(function, ir_operand(function, instr, 0))))
        return (Relation){IR_NOP, condition, holds};
    IrValue left = compared_value(function, instr, 0), right = compared_value(function, instr, 1);
    return holds ? (Relation){instr->op, left, right} : (Relation){opposites[instr->op], right, left};
}

static bool compares_integers(const IrFacts *facts, Relation relation) {
    return relation.op != IR_NOP && ir_is_integer(ir_type_of(facts->function, relation.left));
}

static void learn(IrFacts *facts, IrValue condition, bool holds, int depth) {
    const IrFunction *function = facts->function;
    const IrInstr *instr = ir_instr(function, condition);
    Relation relation = relation_for(function, condition, holds);
    remember(facts, relation);
    if (compares_integers(facts, relation))
        learn_bounds(facts, relation);
    if (instr->op == IR_IS_INSTANCE && holds)
        remember(facts, (Relation){IR_NE, operand_of(function, instr, 0), 0});
    if (depth > 0 && instr->op == (holds ? IR_AND : IR_OR)) {
        learn(facts, operand_of(function, instr, 0), holds, depth - 1);
        learn(facts, operand_of(function, instr, 1), holds, depth - 1);
    }
}

void ir_facts_learn(IrFacts *facts, IrValue condition, bool holds) {
    learn(facts, ir_original(facts->function, condition), holds, CONDITION_DEPTH);
}

static bool is_ordered(const IrFacts *facts, bool is_signed, bool is_strict, IrValue a, IrValue b) {
    return is_known(facts, is_signed ? IR_LT : IR_ULT, a, b) ||
           (!is_strict && is_known(facts, is_signed ? IR_LE : IR_ULE, a, b));
}

static bool follows(IrFacts *facts, Relation relation) {
    IrOp op = relation.op;
    IrValue a = relation.left, b = relation.right;
    if (is_known(facts, op, a, b))
        return true;
    if (!compares_integers(facts, relation))
        return false;
    IrRange left = current_range(facts, a), right = current_range(facts, b);
    if (ir_compare_ranges(op, left, right) == IR_TRUE)
        return true;
    if (op == IR_EQ || op == IR_NE)
        return op == IR_NE && (is_known(facts, IR_LT, a, b) || is_known(facts, IR_LT, b, a));
    // The signed and unsigned orders agree where the one that is known shows that neither value is negative.
    bool is_signed = op == IR_LT || op == IR_LE, is_strict = op == IR_LT || op == IR_ULT;
    return is_ordered(facts, is_signed, is_strict, a, b) ||
           ((is_signed ? right.low : left.low) >= 0 && is_ordered(facts, !is_signed, is_strict, a, b));
}

IrAnswer ir_facts_decide(IrFacts *facts, IrValue condition) {
    if (follows(facts, relation_for(facts->function, condition, true)))
        return IR_TRUE;
    return follows(facts, relation_for(facts->function, condition, false)) ? IR_FALSE : IR_UNKNOWN;
}
