// Algebraic identities. Each function gives a simpler value, or zero. Instructions are copied before anything is
// emitted, since emitting moves them.
#include "codegen/ir/fold.h"
#include "codegen/ir/edit.h"

// No address is this close to the top of memory, so adding less to one cannot give null.
enum { SMALL_OFFSET = 1 << 30 };

static bool is_commutative(IrOp op) {
    switch (op) {
    case IR_ADD:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_EQ:
    case IR_NE:
    case IR_ADD_FITS:
    case IR_UADD_FITS:
    case IR_MUL_FITS:
    case IR_UMUL_FITS:
    case IR_UMUL_HIGH: return true;
    default: return false;
    }
}

static IrValue with_constant(IrBuilder *builder, IrOp op, IrValue left, int64_t right) {
    return ir_binary(builder, op, left, ir_const(builder, ir_type_of(builder->function, left), right));
}

static IrValue invert_comparison(IrBuilder *builder, IrValue comparison) {
    IrInstr instr = *ir_instr(builder->function, comparison);
    if (!ir_is_comparison(instr.op))
        return 0;
    IrValue a = ir_operand(builder->function, &instr, 0), b = ir_operand(builder->function, &instr, 1);
    bool floats = ir_is_float(ir_type_of(builder->function, a));
    switch (instr.op) {
    case IR_EQ: return ir_binary(builder, IR_NE, a, b);
    case IR_NE: return ir_binary(builder, IR_EQ, a, b);
    case IR_LT: return ir_binary(builder, floats ? IR_ULE : IR_LE, b, a);
    case IR_LE: return ir_binary(builder, floats ? IR_ULT : IR_LT, b, a);
    case IR_ULT: return ir_binary(builder, floats ? IR_LE : IR_ULE, b, a);
    default: return ir_binary(builder, floats ? IR_LT : IR_ULT, b, a);
    }
}

// (x op c) op number becomes x op (c op number).
static IrValue reassociate(IrBuilder *builder, IrOp op, IrValue left, int64_t number) {
    IrInstr inner = *ir_instr(builder->function, left);
    int64_t first = 0, both = 0;
    if (inner.op != op || !ir_is_const(builder->function, ir_operand(builder->function, &inner, 1), &first) ||
        !ir_evaluate_binary(op, inner.type, first, number, &both))
        return 0;
    return with_constant(builder, op, ir_operand(builder->function, &inner, 0), both);
}

static IrValue fold_division(IrBuilder *builder, IrOp op, IrValue left, int64_t number) {
    IrType type = ir_type_of(builder->function, left);
    uint64_t divisor = ir_as_unsigned(type, number);
    bool is_quotient = op == IR_DIV || op == IR_UDIV;
    if (number == 1)
        return is_quotient ? left : ir_const(builder, type, 0);
    if (__builtin_popcountll(divisor) != 1)
        return 0;
    if ((op == IR_DIV || op == IR_REM) && (number < 0 || ir_range_of(builder->function, left).low < 0))
        return 0;
    return is_quotient ? with_constant(builder, IR_USHR, left, __builtin_ctzll(divisor))
                       : with_constant(builder, IR_AND, left, (int64_t)(divisor - 1));
}

static IrValue fold_mask(IrBuilder *builder, IrValue left, int64_t mask) {
    if (mask == -1)
        return left;
    if (mask > 0 && ((uint64_t)mask & ((uint64_t)mask + 1)) == 0) {
        IrRange range = ir_range_of(builder->function, left);
        if (range.low >= 0 && range.high <= mask)
            return left;
    }
    return reassociate(builder, IR_AND, left, mask);
}

// `number` is the signed value of `right`.
static IrValue fold_with_constant(IrBuilder *builder, IrInstr shape, IrValue left, IrValue right, int64_t number) {
    IrOp op = shape.op;
    switch (op) {
    case IR_ADD: return number == 0 ? left : reassociate(builder, op, left, number);
    case IR_SUB: {
        int64_t negated = ir_as_signed(shape.type, (int64_t)-(uint64_t)number);
        IrInstr sum = {.op = IR_ADD, .type = shape.type, .flags = negated == number ? 0 : shape.flags};
        IrValue addend = ir_const(builder, shape.type, negated);
        return IR_EMIT(builder, sum, left, addend);
    }
    case IR_MUL:
        if (number == 0 || number == 1)
            return number ? left : right;
        return reassociate(builder, op, left, number);
    case IR_DIV:
    case IR_UDIV:
    case IR_REM:
    case IR_UREM: return fold_division(builder, op, left, number);
    case IR_AND: return number == 0 ? right : fold_mask(builder, left, number);
    case IR_OR:
        if (number == 0 || number == -1)
            return number ? right : left;
        return reassociate(builder, op, left, number);
    case IR_XOR: {
        IrValue inverse = shape.type == IR_BOOL && number ? invert_comparison(builder, left) : 0;
        if (inverse)
            return inverse;
        return number == 0 ? left : reassociate(builder, op, left, number);
    }
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return number == 0 ? left : 0;
    case IR_ADD_FITS:
    case IR_UADD_FITS:
    case IR_SUB_FITS:
    case IR_USUB_FITS: return number == 0 ? ir_const(builder, shape.type, -1) : 0;
    case IR_MUL_FITS:
    case IR_UMUL_FITS: return number == 0 || number == 1 ? ir_const(builder, shape.type, -1) : 0;
    default: return 0;
    }
}

static IrValue fold_offset(IrBuilder *builder, IrInstr *shape, IrValue pointer, IrValue bytes) {
    const IrFunction *function = builder->function;
    IrInstr inner = *ir_instr(function, pointer);
    int64_t number = 0, first = 0;
    if (!ir_is_const(function, bytes, &number))
        return 0;
    if (number == 0)
        return pointer;
    if (number > 0 && number < SMALL_OFFSET && ir_is_not_null(function, pointer))
        shape->flags |= IR_NOT_NULL;
    if (inner.op != IR_OFFSET || !ir_is_const(function, ir_operand(function, &inner, 1), &first))
        return 0;
    IrInstr joined = {.op = IR_OFFSET, .type = IR_PTR, .flags = shape->flags & (inner.flags | IR_NOT_NULL)};
    IrValue sum = ir_const(builder, IR_I64, (int64_t)((uint64_t)first + (uint64_t)number));
    return IR_EMIT(builder, joined, ir_operand(function, &inner, 0), sum);
}

static IrValue fold_binary(IrBuilder *builder, IrInstr *shape, IrValue *values) {
    const IrFunction *function = builder->function;
    IrOp op = shape->op;
    IrValue left = values[0], right = values[1];
    IrType type = ir_type_of(function, left);
    int64_t a = 0, b = 0, result = 0;
    if (ir_is_const(function, left, &a) && ir_is_const(function, right, &b))
        return ir_evaluate_in(builder->function, op, type, a, b, &result) ? ir_const(builder, shape->type, result) : 0;
    if (op == IR_OFFSET)
        return fold_offset(builder, shape, left, right);
    if (ir_is_float(type))
        return 0;
    if (is_commutative(op) && ir_is_const(function, left, NULL)) {
        values[1] = left;
        left = values[0] = right;
        right = values[1];
    }
    if (ir_is_comparison(op))
        return ir_is_vector(type) ? 0 : ir_fold_comparison(builder, op, left, right);
    if (ir_is_const(function, right, &b))
        return fold_with_constant(builder, *shape, left, right, ir_as_signed(type, b));
    if (left == right && (op == IR_AND || op == IR_OR))
        return left;
    return left == right && (op == IR_SUB || op == IR_XOR) ? ir_const(builder, type, 0) : 0;
}

static IrValue fold_truncate(IrBuilder *builder, IrType type, IrOp inner_op, IrValue inner) {
    if (inner_op != IR_TRUNCATE && inner_op != IR_ZERO_EXTEND && inner_op != IR_SIGN_EXTEND)
        return 0;
    bool still_wider = ir_lane_bits(type) > ir_lane_bits(ir_type_of(builder->function, inner));
    return ir_unary(builder, still_wider ? inner_op : IR_TRUNCATE, type, inner);
}

static IrValue fold_extend(IrBuilder *builder, IrOp op, IrType type, IrValue value, IrValue inner) {
    const IrFunction *function = builder->function;
    IrOp inner_op = ir_instr(function, value)->op;
    if (inner_op == op || inner_op == IR_ZERO_EXTEND)
        return ir_unary(builder, inner_op, type, inner);
    if (inner_op == IR_TRUNCATE && ir_type_of(function, inner) == type) {
        IrRange range = ir_range_of(function, inner);
        uint64_t mask = ir_as_unsigned(ir_type_of(function, value), -1);
        if (range.low >= 0 && (uint64_t)range.high <= (op == IR_ZERO_EXTEND ? mask : mask >> 1))
            return inner;
    }
    if (op == IR_SIGN_EXTEND && ir_range_of(function, value).low >= 0)
        return ir_unary(builder, IR_ZERO_EXTEND, type, value);
    return 0;
}

static IrValue fold_unary(IrBuilder *builder, IrOp op, IrType type, IrValue value) {
    const IrFunction *function = builder->function;
    IrInstr instr = *ir_instr(function, value);
    int64_t result = 0;
    bool is_conversion = (op >= IR_TRUNCATE && op <= IR_BITCAST) || op == IR_FLOAT_RESIZE;
    if (op == IR_SAME || (is_conversion && type == instr.type))
        return value;
    if (instr.op == IR_CONST && op == IR_IS_INSTANCE)
        return instr.number == 0 ? ir_const(builder, type, 0) : 0;
    if (instr.op == IR_CONST)
        return ir_evaluate_unary(op, instr.type, type, instr.number, &result) ? ir_const(builder, type, result) : 0;
    IrValue inner = instr.value_count ? ir_operand(function, &instr, 0) : 0;
    switch (op) {
    case IR_NEG: return instr.op == IR_NEG ? inner : 0;
    case IR_TRUNCATE: return fold_truncate(builder, type, instr.op, inner);
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: return fold_extend(builder, op, type, value, inner);
    case IR_BITCAST: return instr.op == IR_BITCAST ? ir_unary(builder, op, type, inner) : 0;
    case IR_FLOAT_RESIZE:
        return instr.op == op && ir_lane_type(type) == IR_F32 ? ir_unary(builder, op, type, inner) : 0;
    case IR_TYPE_OF: return instr.op == IR_NEW || instr.op == IR_NEW_ARRAY ? inner : 0;
    case IR_LENGTH:
        return instr.op == IR_NEW_ARRAY ? ir_unary(builder, IR_TRUNCATE, type, ir_operand(function, &instr, 1)) : 0;
    case IR_RESULT: return instr.op == IR_CALL && ir_result_count(instr.results) == 1 ? value : 0;
    default: return 0;
    }
}

static IrValue fold_select(IrBuilder *builder, IrInstr *shape, const IrValue *values) {
    const IrFunction *function = builder->function;
    IrType condition_type = ir_type_of(function, values[0]);
    int64_t a = 0, b = 0;
    if (ir_is_const(function, values[0], &a))
        return ir_as_signed(condition_type, a) < 0 ? values[1] : values[2];
    if (values[1] == values[2])
        return values[1];
    if (shape->type == IR_PTR && ir_is_not_null(function, values[1]) && ir_is_not_null(function, values[2]))
        shape->flags |= IR_NOT_NULL;
    if (condition_type != IR_BOOL || !ir_is_integer(shape->type) || ir_is_vector(shape->type) ||
        !ir_is_const(function, values[1], &a) || !ir_is_const(function, values[2], &b))
        return 0;
    if (a == 1 && b == 0)
        return ir_unary(builder, IR_ZERO_EXTEND, shape->type, values[0]);
    return a == 0 && b == 1 ? ir_unary(builder, IR_ZERO_EXTEND, shape->type, ir_not(builder, values[0])) : 0;
}

static IrValue fold_extract(IrBuilder *builder, IrType type, IrValue vector, IrValue index) {
    const IrFunction *function = builder->function;
    IrInstr instr = *ir_instr(function, vector);
    if (instr.op == IR_CONST)
        return ir_const(builder, type, instr.number);
    if (instr.op == IR_SPLAT)
        return ir_operand(function, &instr, 0);
    return instr.op == IR_INSERT && ir_operand(function, &instr, 2) == index ? ir_operand(function, &instr, 1) : 0;
}

IrValue ir_fold(IrBuilder *builder, IrInstr *shape, IrValue *values) {
    switch (shape->op) {
    case IR_INTRINSIC:
    case IR_SHUFFLE:
    case IR_INSERT: return 0;
    case IR_SELECT: return fold_select(builder, shape, values);
    case IR_EXTRACT: return fold_extract(builder, shape->type, values[0], values[1]);
    default:
        return shape->value_count == 1 ? fold_unary(builder, shape->op, shape->type, values[0])
                                       : fold_binary(builder, shape, values);
    }
}
