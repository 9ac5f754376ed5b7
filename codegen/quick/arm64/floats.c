// Arithmetic on one float, and conversions to and from it.
#include "codegen/quick/arm64/internal.h"

#define OF_ONE(code) {0x1E204000 | (code) << 15, 1}
#define OF_TWO(code) {0x1E200800 | (code) << 12, 2}

static const struct {
    Opcode opcode;
    uint32_t operand_count;
} instructions[OP_FIRST_OF_PROCESSOR] = {
    [IR_MUL] = OF_TWO(0),     [IR_DIV] = OF_TWO(1),          [IR_ADD] = OF_TWO(2),   [IR_SUB] = OF_TWO(3),
    [OP_MAXIMUM] = OF_TWO(4), [OP_MINIMUM] = OF_TWO(5),      [OP_FABS] = OF_ONE(1),  [IR_NEG] = OF_ONE(2),
    [OP_SQRT] = OF_ONE(3),    [IR_FLOAT_RESIZE] = OF_ONE(4), [OP_ROUND] = OF_ONE(8), [OP_CEIL] = OF_ONE(9),
    [OP_FLOOR] = OF_ONE(10),  [OP_TRUNC] = OF_ONE(11)};

// Two unordered floats set the flags as for less, and for not below.
Condition arm64_compare_floats(Quick *q, const Step *step) {
    enum { COMPARE = 0x1E202000 };
    static const uint8_t conditions[] = {[IR_EQ] = IF_EQUAL,     [IR_NE] = IF_NOT_EQUAL, [IR_LT] = IF_SIGN,
                                         [IR_LE] = IF_NOT_ABOVE, [IR_ULT] = IF_LESS,     [IR_ULE] = IF_NOT_GREATER};
    Register left = arm64_input(q, step, 0, VA);
    arm64_op(q, COMPARE | lanes_of(step->types[0]), 0, left, arm64_input(q, step, 1, VB));
    return conditions[step->operation];
}

enum { UNSIGNED = 1 << 16 }; // in both conversions

static void from_integer(Quick *q, const Step *step) {
    enum { TO_FLOAT = 0x1E220000 };
    bool is_signed = step->operation == IR_INT_TO_FLOAT;
    Register reg = result_register(step->to, VA),
             integer = arm64_extended(q, step->inputs[0], step->types[0], is_signed, XA);
    arm64_op(q, WIDE | TO_FLOAT | lanes_of(step->type) | (is_signed ? 0 : UNSIGNED), reg, integer, 0);
    arm64_put(q, step->to, reg, step->type);
}

static void clamp(Quick *q, Operation extreme, Register reg, int64_t limit) {
    arm64_integer_step(
        q, &(Step){extreme, IR_I32, in_register(reg), {IR_I32, IR_I32}, {in_register(reg), number_place(limit)}});
}

// The instruction saturates to 32 or 64 bits, and gives zero for NaN.
static void to_integer(Quick *q, const Step *step) {
    enum { TO_INTEGER = 0x1E380000 };
    bool is_signed = step->operation == IR_FLOAT_TO_INT;
    Register reg = result_register(step->to, XC);
    arm64_op(q, width_of(step->type) | TO_INTEGER | lanes_of(step->types[0]) | (is_signed ? 0 : UNSIGNED), reg,
             arm64_input(q, step, 0, VA), 0);
    if (bits_of(step->type) < 32) {
        int64_t least = sign_bit_of(step->type);
        clamp(q, is_signed ? OP_MIN : OP_UMIN, reg, is_signed ? ~least : ~(2 * least));
        if (is_signed)
            clamp(q, OP_MAX, reg, least);
    }
    arm64_put(q, step->to, reg, step->type);
}

static void call_math(Quick *q, const Step *step, const IrSymbol *function) {
    for (uint32_t i = 0; i < COUNT_OF(step->inputs) && step->types[i]; i++)
        quick_add_move(q, in_register(V0 + i), step->inputs[i], step->type);
    arm64_call_native(q, function);
    arm64_put(q, step->to, V0, step->type);
}

void arm64_float_step(Quick *q, const Step *step) {
    enum { TO_DOUBLE = 1 << 15 };
    Operation operation = step->operation;
    const IrSymbol *function = quick_math_function(q, operation, step->type);
    Opcode opcode =
        instructions[operation].opcode | (operation == IR_FLOAT_RESIZE && step->type == IR_F64 ? TO_DOUBLE : 0);
    if (function)
        call_math(q, step, function);
    else if (opcode)
        arm64_apply(q, step, opcode | lanes_of(step->types[0]), instructions[operation].operand_count);
    else if (operation == IR_INT_TO_FLOAT || operation == IR_UINT_TO_FLOAT)
        from_integer(q, step);
    else if (operation == IR_FLOAT_TO_INT || operation == IR_FLOAT_TO_UINT)
        to_integer(q, step);
    else if (!arm64_packed_step(q, step)) // the lowest lane of the operation on vectors
        quick_fail(q, "applies an operation for integers to a float");
}
