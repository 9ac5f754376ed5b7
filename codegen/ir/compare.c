// Folds comparisons of scalar integers and pointers.
#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"

// How far operands are followed. The builder asks at each comparison and remembers nothing, so this stays small.
enum { RANGE_DEPTH = 3 };

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

IrRange ir_whole_range(IrType type) {
    int64_t largest = (int64_t)(ir_as_unsigned(type, -1) >> 1);
    return (IrRange){-largest - 1, largest};
}

static IrRange binary_range(IrOp op, IrType type, IrRange a, IrRange b) {
    IrRange whole = ir_whole_range(type), sum;
    switch (op) {
    case IR_AND:
        if (a.low < 0 && b.low < 0)
            return whole;
        return (IrRange){0, smaller(a.low < 0 ? whole.high : a.high, b.low < 0 ? whole.high : b.high)};
    case IR_UREM: return b.low >= 0 && b.high > 0 ? (IrRange){0, b.high - 1} : whole;
    case IR_UDIV: return a.low >= 0 ? (IrRange){0, a.high} : whole;
    case IR_SHR:
    case IR_USHR:
        if (b.low < 0 || b.low >= ir_lane_bits(type))
            return whole;
        if (a.low >= 0)
            return (IrRange){0, a.high >> b.low};
        return op == IR_USHR && b.low > 0 ? (IrRange){0, (int64_t)(ir_as_unsigned(type, -1) >> b.low)} : whole;
    default:
        if (__builtin_add_overflow(a.low, b.low, &sum.low) || __builtin_add_overflow(a.high, b.high, &sum.high))
            return whole;
        return sum.low >= whole.low && sum.high <= whole.high ? sum : whole;
    }
}

static IrRange range_of(const IrFunction *function, IrValue value, int depth) {
    const IrInstr *instr = ir_instr(function, value);
    const IrValue *values = ir_values(function, instr);
    IrRange whole = ir_whole_range(instr->type);
    if (instr->op == IR_CONST)
        return (IrRange){ir_as_signed(instr->type, instr->number), ir_as_signed(instr->type, instr->number)};
    if (instr->flags & IR_NOT_NEGATIVE)
        return (IrRange){0, whole.high};
    if (depth == 0)
        return whole;
    switch (instr->op) {
    case IR_SAME:
    case IR_SIGN_EXTEND: return range_of(function, values[0], depth - 1);
    case IR_ZERO_EXTEND: {
        IrRange inner = range_of(function, values[0], depth - 1);
        return inner.low >= 0 ? inner : (IrRange){0, (int64_t)ir_as_unsigned(ir_type_of(function, values[0]), -1)};
    }
    case IR_TRUNCATE: {
        IrRange inner = range_of(function, values[0], depth - 1);
        return inner.low >= whole.low && inner.high <= whole.high ? inner : whole;
    }
    case IR_SELECT: {
        IrRange a = range_of(function, values[1], depth - 1), b = range_of(function, values[2], depth - 1);
        return (IrRange){smaller(a.low, b.low), larger(a.high, b.high)};
    }
    case IR_ADD:
    case IR_AND:
    case IR_UREM:
    case IR_UDIV:
    case IR_SHR:
    case IR_USHR:
        return binary_range(instr->op, instr->type, range_of(function, values[0], depth - 1),
                            range_of(function, values[1], depth - 1));
    default: return whole;
    }
}

IrRange ir_range_of(const IrFunction *function, IrValue value) {
    return range_of(function, value, RANGE_DEPTH);
}

static IrValue truth(IrBuilder *builder, bool holds) {
    return ir_const(builder, IR_BOOL, holds);
}

static IrAnswer answer(bool is_true, bool is_false) {
    if (is_true)
        return IR_TRUE;
    return is_false ? IR_FALSE : IR_UNKNOWN;
}

IrAnswer ir_compare_ranges(IrOp op, IrRange a, IrRange b) {
    bool apart = a.high < b.low || b.high < a.low, same = a.low == b.high && a.high == b.low;
    if (op == IR_EQ || op == IR_NE)
        return op == IR_EQ ? answer(same, apart) : answer(apart, same);
    if ((op == IR_ULT || op == IR_ULE) && (a.low < 0 || b.low < 0))
        return answer(a.low >= 0 && b.high < 0, b.low >= 0 && a.high < 0);
    if (op == IR_LT || op == IR_ULT)
        return answer(a.high < b.low, a.low >= b.high);
    return answer(a.high <= b.low, b.high < a.low);
}

static IrValue fold_by_range(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    IrAnswer known = ir_compare_ranges(op, ir_range_of(builder->function, left), ir_range_of(builder->function, right));
    return known == IR_UNKNOWN ? 0 : truth(builder, known == IR_TRUE);
}

static bool implies_not_null(const IrFunction *function, IrValue condition, IrValue pointer) {
    const IrInstr *test = ir_instr(function, condition);
    return ir_is_not_null(function, pointer) ||
           (test->op == IR_IS_INSTANCE && ir_operand(function, test, 0) == pointer);
}

// Compares with a constant before the value was widened or cast.
static IrValue fold_equality_with_constant(IrBuilder *builder, IrOp op, IrValue left, IrValue right, int64_t number) {
    const IrFunction *function = builder->function;
    IrInstr instr = *ir_instr(function, left);
    if (instr.type == IR_BOOL)
        return (op == IR_EQ) == (number != 0) ? left : ir_not(builder, left);
    if (instr.type == IR_PTR && number == 0 && ir_is_not_null(function, left))
        return truth(builder, op == IR_NE);
    if (instr.op == IR_SELECT) {
        IrValue condition = ir_operand(function, &instr, 0);
        IrValue a = ir_operand(function, &instr, 1), b = ir_operand(function, &instr, 2);
        if (instr.type == IR_PTR && number == 0 && b == right && implies_not_null(function, condition, a))
            return op == IR_NE ? condition : ir_not(builder, condition);
        if (!ir_is_const(function, a, NULL) || !ir_is_const(function, b, NULL))
            return 0;
        a = ir_binary(builder, op, a, right);
        b = ir_binary(builder, op, b, right);
        return ir_select(builder, condition, a, b);
    }
    if (instr.op != IR_ZERO_EXTEND && instr.op != IR_SIGN_EXTEND && instr.op != IR_BITCAST)
        return 0;
    IrValue inner = ir_operand(function, &instr, 0);
    IrType type = ir_type_of(function, inner);
    if (ir_is_float(type) || ir_is_vector(type))
        return 0;
    int64_t widened = instr.op == IR_ZERO_EXTEND ? (int64_t)ir_as_unsigned(type, number) : ir_as_signed(type, number);
    if (widened != number)
        return truth(builder, op == IR_NE);
    return ir_binary(builder, op, inner, ir_const(builder, type, number));
}

static bool is_fresh(const IrInstr *instr) {
    return instr->op == IR_NEW || instr->op == IR_NEW_ARRAY;
}

static IrValue fold_equality(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    const IrInstr *a = ir_instr(builder->function, left), *b = ir_instr(builder->function, right);
    if (b->op == IR_CONST)
        return fold_equality_with_constant(builder, op, left, right, b->number);
    if (a->op == IR_SYMBOL && b->op == IR_SYMBOL)
        return truth(builder, (a->symbol == b->symbol) == (op == IR_EQ));
    if ((is_fresh(a) || a->op == IR_SYMBOL) && (is_fresh(b) || b->op == IR_SYMBOL))
        return truth(builder, op == IR_NE);
    return 0;
}

// An unsigned comparison with zero is a constant or an equality.
static IrValue fold_unsigned(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    int64_t number = 0;
    if (ir_is_const(builder->function, left, &number) && number == 0)
        return op == IR_ULE ? truth(builder, true) : ir_binary(builder, IR_NE, right, left);
    if (ir_is_const(builder->function, right, &number) && number == 0)
        return op == IR_ULT ? truth(builder, false) : ir_binary(builder, IR_EQ, left, right);
    return 0;
}

// The scalar that a value was cast or widened from, or zero.
static IrValue converted_from(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    if (instr->op != IR_BITCAST && instr->op != IR_ZERO_EXTEND && instr->op != IR_SIGN_EXTEND)
        return 0;
    IrType type = ir_type_of(function, ir_operand(function, instr, 0));
    return ir_is_float(type) || ir_is_vector(type) || type == IR_BOOL ? 0 : ir_operand(function, instr, 0);
}

// A value of `type` that the conversion `op` turns into `value`, or zero.
static IrValue undo_conversion(IrBuilder *builder, IrOp op, IrType type, IrValue value) {
    const IrFunction *function = builder->function;
    int64_t number = 0;
    if (op != IR_BITCAST && ir_is_const(function, value, &number)) {
        int64_t widened = op == IR_ZERO_EXTEND ? (int64_t)ir_as_unsigned(type, number) : ir_as_signed(type, number);
        return widened == number ? ir_const(builder, type, number) : 0;
    }
    IrValue inner = converted_from(function, value);
    if (!inner || ir_type_of(function, inner) != type)
        return 0;
    return ir_instr(function, value)->op == op || ir_range_of(function, inner).low >= 0 ? inner : 0;
}

// When both sides are cast or widened alike, compares what they were made from.
static IrValue fold_conversions(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    const IrFunction *function = builder->function;
    IrValue model = converted_from(function, left) ? left : right;
    if (!converted_from(function, model))
        return 0;
    IrOp conversion = ir_instr(function, model)->op;
    IrType type = ir_type_of(function, converted_from(function, model));
    left = undo_conversion(builder, conversion, type, left);
    right = undo_conversion(builder, conversion, type, right);
    if (conversion == IR_ZERO_EXTEND && (op == IR_LT || op == IR_LE))
        op = op == IR_LT ? IR_ULT : IR_ULE;
    return left && right ? ir_binary(builder, op, left, right) : 0;
}

IrValue ir_fold_comparison(IrBuilder *builder, IrOp op, IrValue left, IrValue right) {
    if (left == right)
        return truth(builder, op == IR_EQ || op == IR_LE || op == IR_ULE);
    IrValue folded = 0;
    if (op == IR_EQ || op == IR_NE)
        folded = fold_equality(builder, op, left, right);
    else if (op == IR_ULT || op == IR_ULE)
        folded = fold_unsigned(builder, op, left, right);
    if (!folded && ir_is_integer(ir_type_of(builder->function, left)))
        folded = fold_by_range(builder, op, left, right);
    return folded ? folded : fold_conversions(builder, op, left, right);
}
