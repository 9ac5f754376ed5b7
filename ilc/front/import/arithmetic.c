// Arithmetic, comparisons and conversions (ECMA-335 III.1.5 and III.3).
#include "ilc/front/import/arithmetic.h"

#include <math.h>

#include "ilc/front/import/exposure.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/values.h"

static IrValue binary(Importer *im, IrOp op, IrValue left, IrValue right) {
    return ir_binary(im->builder, op, left, right);
}

// Brings two numbers to one type. A pointer becomes an integer.
static IrType unify(Importer *im, IrValue *left, IrValue *right, bool is_unsigned) {
    IrType first = type_of_value(im, *left), second = type_of_value(im, *right);
    IrType type = first > second ? first : second;
    type = type == IR_PTR ? IR_I64 : type;
    if (type == IR_I64 && is_unsigned) {
        *left = convert_number(im, *left, TYPE_U64);
        *right = convert_number(im, *right, TYPE_U64);
    }
    *left = coerce_value(im, *left, type);
    *right = coerce_value(im, *right, type);
    return type;
}

static IrType pop_pair(Importer *im, IrValue *left, IrValue *right, bool is_unsigned) {
    *right = stack_pop_as(im, IR_VOID);
    *left = stack_pop_as(im, IR_VOID);
    return unify(im, left, right, is_unsigned);
}

static void require_integer(Importer *im, IrType type) {
    if (ir_is_float(type))
        invalid_program(im, "a float where an integer belongs");
}

static bool has_byref_on_top(const Importer *im) {
    const Type *type = im->stack.count ? vec_last(&im->stack).type : NULL;
    return type && type->kind == TYPE_BYREF;
}

// A pointer plus a number stays a pointer, so that LLVM knows what it points into.
void op_add(Importer *im, const Instruction *instruction) {
    bool subtracts_byref = instruction->detail == IR_SUB && has_byref_on_top(im);
    IrValue right = stack_pop_as(im, IR_VOID), left = stack_pop_as(im, IR_VOID);
    bool is_left_pointer = type_of_value(im, left) == IR_PTR, is_right_pointer = type_of_value(im, right) == IR_PTR;
    if (is_left_pointer != is_right_pointer && (is_left_pointer || instruction->detail == IR_ADD)) {
        IrValue bytes = coerce_value(im, is_left_pointer ? right : left, IR_I64);
        if (instruction->detail == IR_SUB)
            bytes = ir_unary(im->builder, IR_NEG, IR_I64, bytes);
        stack_push(im, scalar_operand(IR_EMIT(im->builder, ((IrInstr){.op = IR_OFFSET, .type = IR_PTR}),
                                              is_left_pointer ? left : right, bytes)));
        return;
    }
    if (subtracts_byref && is_left_pointer) {
        stack_push(im, scalar_operand(byref_distance(im, right, left)));
        return;
    }
    unify(im, &left, &right, false);
    stack_push(im, scalar_operand(binary(im, (IrOp)instruction->detail, left, right)));
}

void op_binary(Importer *im, const Instruction *instruction) {
    IrValue left = 0, right = 0;
    IrType type = pop_pair(im, &left, &right, false);
    if (instruction->detail != IR_MUL)
        require_integer(im, type);
    stack_push(im, scalar_operand(binary(im, (IrOp)instruction->detail, left, right)));
}

void op_divide(Importer *im, const Instruction *instruction) {
    IrValue left = 0, right = 0;
    bool is_signed = instruction->detail == IR_DIV || instruction->detail == IR_REM;
    IrType type = pop_pair(im, &left, &right, false);
    if (!is_signed)
        require_integer(im, type);
    if (!ir_is_float(type))
        emit_check(im, binary(im, IR_NE, right, ir_const(im->builder, type, 0)), "DivideByZero");
    if (!ir_is_float(type) && is_signed) {
        IrValue lowest = ir_const(im->builder, type, type == IR_I32 ? INT32_MIN : INT64_MIN);
        emit_check(im,
                   binary(im, IR_OR, binary(im, IR_NE, right, ir_const(im->builder, type, -1)),
                          binary(im, IR_NE, left, lowest)),
                   "Overflow");
    }
    stack_push(im, scalar_operand(binary(im, (IrOp)instruction->detail, left, right)));
}

static IrValue pop_number(Importer *im) {
    IrValue value = stack_pop_as(im, IR_VOID);
    return type_of_value(im, value) == IR_PTR ? coerce_value(im, value, IR_I64) : value;
}

void op_shift(Importer *im, const Instruction *instruction) {
    IrValue count = pop_number(im), value = pop_number(im);
    IrType type = type_of_value(im, value);
    require_integer(im, type);
    count = binary(im, IR_AND, coerce_value(im, count, type), ir_const(im->builder, type, ir_type_size(type) * 8 - 1));
    stack_push(im, scalar_operand(binary(im, (IrOp)instruction->detail, value, count)));
}

void op_checked(Importer *im, const Instruction *instruction) {
    static const IrOp operations[] = {[IR_ADD_FITS] = IR_ADD,  [IR_UADD_FITS] = IR_ADD, [IR_SUB_FITS] = IR_SUB,
                                      [IR_USUB_FITS] = IR_SUB, [IR_MUL_FITS] = IR_MUL,  [IR_UMUL_FITS] = IR_MUL};
    IrOp fits = (IrOp)instruction->detail;
    IrValue left = 0, right = 0;
    require_integer(im,
                    pop_pair(im, &left, &right, fits == IR_UADD_FITS || fits == IR_USUB_FITS || fits == IR_UMUL_FITS));
    emit_check(im, binary(im, fits, left, right), "Overflow");
    stack_push(im, scalar_operand(binary(im, operations[fits], left, right)));
}

void op_negate(Importer *im, const Instruction *instruction) {
    (void)instruction;
    IrValue value = pop_number(im);
    stack_push(im, scalar_operand(ir_unary(im->builder, IR_NEG, type_of_value(im, value), value)));
}

void op_not(Importer *im, const Instruction *instruction) {
    (void)instruction;
    IrValue value = pop_number(im);
    require_integer(im, type_of_value(im, value));
    stack_push(im, scalar_operand(binary(im, IR_XOR, value, ir_const(im->builder, type_of_value(im, value), -1))));
}

static bool is_zero(Importer *im, Operand operand) {
    int64_t number = 0;
    return !operand.boxed_as && !operand.is_struct && !ir_is_float(type_of_value(im, operand.value)) &&
           ir_is_const(im->function, operand.value, &number) && number == 0;
}

IrValue stack_pop_comparison(Importer *im, int detail, bool is_branch) {
    IrOp op = (IrOp)(detail & DETAIL_MASK);
    Operand second = stack_pop_unboxed(im), first = stack_pop_unboxed(im);
    Operand left = detail & SWAPPED ? second : first, right = detail & SWAPPED ? first : second;
    // `0 < x`, unsigned, is how IL spells `x != null`.
    bool is_equality = op == IR_EQ || op == IR_NE;
    if ((is_zero(im, left) && (is_equality || op == IR_ULT)) || (is_zero(im, right) && is_equality)) {
        IrValue is_set = is_not_null(im, is_zero(im, left) ? right : left);
        return op == IR_EQ ? ir_not(im->builder, is_set) : is_set;
    }
    stack_push(im, left);
    stack_push(im, right);
    IrValue b = stack_pop_as(im, IR_VOID), a = stack_pop_as(im, IR_VOID);
    // On the JIT, only the unsigned branches extend an int32 with zeros to compare it with a native int.
    if (type_of_value(im, a) != type_of_value(im, b))
        unify(im, &a, &b, is_branch && (op == IR_NE || op == IR_ULT || op == IR_ULE));
    return binary(im, op, a, b);
}

void op_compare(Importer *im, const Instruction *instruction) {
    stack_push(im, truth_value(im, stack_pop_comparison(im, instruction->detail, false)));
}

IrValue convert_number(Importer *im, IrValue value, TypeKind kind) {
    Type *target = primitive_type(im, kind);
    IrType from = type_of_value(im, value), to = scalar_type(target);
    if (from == IR_PTR) {
        if (kind == TYPE_NINT || kind == TYPE_NUINT)
            return value;
        return convert_number(im, coerce_value(im, value, IR_I64), kind);
    }
    if (ir_is_float(to))
        return ir_unary(im->builder, ir_is_float(from) ? IR_FLOAT_RESIZE : IR_INT_TO_FLOAT, to, value);
    if (ir_is_float(from)) {
        // The JIT saturates to int32 on the way to a smaller type, and then cuts.
        bool is_small = ir_type_size(to) < 4;
        value = ir_unary(im->builder, is_small || is_signed_kind(kind) ? IR_FLOAT_TO_INT : IR_FLOAT_TO_UINT,
                         is_small ? IR_I32 : to, value);
    } else if (to == IR_I64 && !is_signed_kind(kind)) {
        value = ir_unary(im->builder, IR_ZERO_EXTEND, IR_I64, value);
    }
    value = coerce_value(im, value, to);
    return operand_from_parts(im, target, &value).value;
}

static IrValue float_fits(Importer *im, IrValue value, int bits, bool is_signed) {
    value = coerce_value(im, value, IR_F64);
    double limit = ldexp(1, bits - is_signed);
    // No double lies between -2^63 and one less, so there the bound is the next double down.
    double below = is_signed ? fmin(-limit - 1, nextafter(-limit, -INFINITY)) : -1;
    return binary(im, IR_AND, binary(im, IR_LT, ir_float(im->builder, IR_F64, below), value),
                  binary(im, IR_LT, value, ir_float(im->builder, IR_F64, limit)));
}

// `value` is an IR_I64.
static IrValue integer_fits(Importer *im, IrValue value, bool was_signed, int bits, bool is_signed) {
    uint64_t highest = UINT64_MAX >> (64 - bits + is_signed);
    if (was_signed && is_signed)
        return bits == 64 ? ir_const(im->builder, IR_BOOL, true)
                          : binary(im, IR_ULE, binary(im, IR_ADD, value, const_i64(im, (int64_t)highest + 1)),
                                   const_i64(im, (int64_t)(2 * highest + 1)));
    return binary(im, IR_ULE, value, const_i64(im, was_signed && bits == 64 ? INT64_MAX : (int64_t)highest));
}

void op_convert(Importer *im, const Instruction *instruction) {
    TypeKind kind = (TypeKind)(instruction->detail & DETAIL_MASK);
    const Type *declared = im->stack.count ? vec_last(&im->stack).type : NULL;
    if (declared && declared->kind == TYPE_BYREF)
        expose_pointee(im, declared->element);
    IrValue value = stack_pop_as(im, IR_VOID);
    if (instruction->detail & CHECKED) {
        int bits = (int)value_size(primitive_type(im, kind)) * 8;
        bool was_signed = !(instruction->detail & UNSIGNED_SOURCE);
        if (ir_is_float(type_of_value(im, value))) {
            emit_check(im, float_fits(im, value, bits, is_signed_kind(kind)), "Overflow");
        } else {
            value = convert_number(im, value, was_signed ? TYPE_I64 : TYPE_U64);
            emit_check(im, integer_fits(im, value, was_signed, bits, is_signed_kind(kind)), "Overflow");
        }
    }
    value = convert_number(im, value, kind);
    stack_push(im, object_of_type(
                       value, type_of_value(im, value) == IR_PTR ? type_pointer(primitive_type(im, TYPE_VOID)) : NULL));
}

// conv.r.un. If conv.r4 follows, it converts straight to a float, so that the value is rounded only once.
void op_convert_unsigned(Importer *im, const Instruction *instruction) {
    IrValue value = pop_number(im);
    Instruction next = decode_instruction(im->body.code, instruction->next);
    IrType type = next.translate == op_convert && next.detail == TYPE_F32 ? IR_F32 : IR_F64;
    stack_push(im, scalar_operand(ir_unary(im->builder,
                                           ir_is_float(type_of_value(im, value)) ? IR_FLOAT_RESIZE : IR_UINT_TO_FLOAT,
                                           type, value)));
}

void op_check_finite(Importer *im, const Instruction *instruction) {
    (void)instruction;
    IrValue value = stack_pop_as(im, IR_VOID);
    IrValue difference = binary(im, IR_SUB, coerce_value(im, value, IR_F64), coerce_value(im, value, IR_F64));
    emit_check(im, binary(im, IR_EQ, difference, ir_float(im->builder, IR_F64, 0)), "Overflow");
    stack_push(im, scalar_operand(value));
}
