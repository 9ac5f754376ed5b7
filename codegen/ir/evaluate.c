// Operations on constants.
#include <math.h>
#include <string.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"

typedef __int128 Wide;
typedef unsigned __int128 UnsignedWide;

static double float_value(IrType type, int64_t bits) {
    if (ir_lane_type(type) == IR_F32) {
        uint32_t low = (uint32_t)bits;
        float single;
        memcpy(&single, &low, sizeof single);
        return single;
    }
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

int64_t ir_float_bits(IrType type, double number) {
    if (ir_lane_type(type) == IR_F32) {
        float single = (float)number;
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        return bits;
    }
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

// False for an invalid operation, whose NaN depends on the processor.
static bool give_float(IrType type, double a, double b, double number, int64_t *result) {
    *result = ir_float_bits(type, number);
    return !isnan(number) || isnan(a) || isnan(b);
}

// A double is wide enough that rounding these results again to a float changes nothing.
static bool evaluate_floats(IrOp op, IrType type, double a, double b, int64_t *result) {
    switch (op) {
    case IR_ADD: return give_float(type, a, b, a + b, result);
    case IR_SUB: return give_float(type, a, b, a - b, result);
    case IR_MUL: return give_float(type, a, b, a * b, result);
    case IR_DIV: return give_float(type, a, b, a / b, result);
    case IR_REM: return give_float(type, a, b, fmod(a, b), result);
    case IR_EQ: *result = -(a == b); return true;
    case IR_NE: *result = -(a != b); return true;
    case IR_LT: *result = -(a < b); return true;
    case IR_LE: *result = -(a <= b); return true;
    case IR_ULT: *result = -!(a >= b); return true;
    case IR_ULE: *result = -!(a > b); return true;
    default: return false;
    }
}

static int64_t fits_signed(IrType type, Wide number) {
    return -(number == ir_as_signed(type, (int64_t)number));
}

static int64_t fits_unsigned(IrType type, UnsignedWide number) {
    return -(number == ir_as_unsigned(type, (int64_t)number));
}

static bool evaluate_division(IrOp op, IrType type, int64_t a, int64_t b, int64_t *result) {
    if (b == 0)
        return false;
    uint64_t ua = ir_as_unsigned(type, a), ub = ir_as_unsigned(type, b);
    if (op == IR_UDIV || op == IR_UREM) {
        *result = (int64_t)(op == IR_UDIV ? ua / ub : ua % ub);
        return true;
    }
    if (b == -1 && !fits_signed(type, -(Wide)a))
        return false;
    *result = op == IR_DIV ? a / b : a % b;
    return true;
}

static bool evaluate_integers(IrOp op, IrType type, int64_t a, int64_t b, int64_t *result) {
    uint64_t ua = ir_as_unsigned(type, a), ub = ir_as_unsigned(type, b);
    uint32_t bits = ir_lane_bits(type);
    switch (op) {
    case IR_ADD: *result = (int64_t)(ua + ub); return true;
    case IR_SUB: *result = (int64_t)(ua - ub); return true;
    case IR_MUL: *result = (int64_t)(ua * ub); return true;
    case IR_DIV:
    case IR_UDIV:
    case IR_REM:
    case IR_UREM: return evaluate_division(op, type, a, b, result);
    case IR_AND: *result = a & b; return true;
    case IR_OR: *result = a | b; return true;
    case IR_XOR: *result = a ^ b; return true;
    case IR_SHL: *result = (int64_t)(ua << (ub & 63)); return ub < bits;
    case IR_SHR: *result = a >> (ub & 63); return ub < bits;
    case IR_USHR: *result = (int64_t)(ua >> (ub & 63)); return ub < bits;
    case IR_EQ: *result = -(a == b); return true;
    case IR_NE: *result = -(a != b); return true;
    case IR_LT: *result = -(a < b); return true;
    case IR_LE: *result = -(a <= b); return true;
    case IR_ULT: *result = -(ua < ub); return true;
    case IR_ULE: *result = -(ua <= ub); return true;
    case IR_ADD_FITS: *result = fits_signed(type, (Wide)a + b); return true;
    case IR_SUB_FITS: *result = fits_signed(type, (Wide)a - b); return true;
    case IR_MUL_FITS: *result = fits_signed(type, (Wide)a * b); return true;
    case IR_UADD_FITS: *result = fits_unsigned(type, (UnsignedWide)ua + ub); return true;
    case IR_USUB_FITS: *result = -(ua >= ub); return true;
    case IR_UMUL_FITS: *result = fits_unsigned(type, (UnsignedWide)ua * ub); return true;
    case IR_UMUL_HIGH: *result = (int64_t)((UnsignedWide)ua * ub >> bits); return true;
    default: return false;
    }
}

bool ir_evaluate_binary(IrOp op, IrType type, int64_t left, int64_t right, int64_t *result) {
    if (op == IR_OFFSET)
        op = IR_ADD;
    bool is_bitwise = op == IR_AND || op == IR_OR || op == IR_XOR;
    if (ir_is_float(type) && !is_bitwise)
        return evaluate_floats(op, type, float_value(type, left), float_value(type, right), result);
    return evaluate_integers(op, type, ir_as_signed(type, left), ir_as_signed(type, right), result);
}

bool ir_evaluate_in(const IrFunction *function, IrOp op, IrType type, int64_t left, int64_t right, int64_t *result) {
    if (ir_evaluate_binary(op, type, left, right, result))
        return true;
    *result = ir_float_bits(type, function->has_positive_nan ? NAN : -NAN);
    return ir_is_float(type) && (op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_DIV || op == IR_REM);
}

static int64_t saturate_signed(IrType type, double number) {
    int64_t largest = (int64_t)(ir_as_unsigned(type, -1) >> 1);
    double limit = ldexp(1, (int)ir_lane_bits(type) - 1);
    if (isnan(number))
        return 0;
    if (number >= limit)
        return largest;
    return number <= -limit ? -largest - 1 : (int64_t)number;
}

static int64_t saturate_unsigned(IrType type, double number) {
    if (number >= ldexp(1, (int)ir_lane_bits(type)))
        return -1;
    return number > 0 ? (int64_t)(uint64_t)number : 0;
}

bool ir_evaluate_unary(IrOp op, IrType type, IrType result_type, int64_t operand, int64_t *result) {
    int64_t a = ir_as_signed(type, operand);
    uint64_t ua = ir_as_unsigned(type, operand);
    bool to_single = ir_lane_type(result_type) == IR_F32;
    if (op == IR_SPLAT || op == IR_BITCAST) {
        *result = a;
        return op == IR_SPLAT || a == 0 || a == -1 || ir_lane_bits(type) == ir_lane_bits(result_type);
    }
    if (ir_lane_count(type) != ir_lane_count(result_type))
        return false;
    switch (op) {
    case IR_NEG: *result = (int64_t)(ir_is_float(type) ? ua ^ ((ir_as_unsigned(type, -1) >> 1) + 1) : -ua); return true;
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND: *result = a; return true;
    case IR_ZERO_EXTEND: *result = (int64_t)ua; return true;
    case IR_INT_TO_FLOAT: *result = ir_float_bits(result_type, to_single ? (float)a : (double)a); return true;
    case IR_UINT_TO_FLOAT: *result = ir_float_bits(result_type, to_single ? (float)ua : (double)ua); return true;
    case IR_FLOAT_TO_INT: *result = saturate_signed(result_type, float_value(type, operand)); return true;
    case IR_FLOAT_TO_UINT: *result = saturate_unsigned(result_type, float_value(type, operand)); return true;
    case IR_FLOAT_RESIZE: *result = ir_float_bits(result_type, float_value(type, operand)); return true;
    default: return false;
    }
}
