// Arithmetic on one integer. The bits above a narrow value are undefined, so an operation that would let them in
// extends its operands first.
#include "codegen/quick/arm64/internal.h"

enum {
    COMPARE = SUBTRACT | SETS_FLAGS,
    AND_SETTING_FLAGS = 0x6A000000,
    EXCLUSIVE_OR = 0x4A000000,
    MULTIPLY = 0x1B007C00,
    SIGNED_HIGH = 0x1B407C00, // these two are always WIDE
    UNSIGNED_HIGH = 0x1BC07C00,
    SHIFT_LEFT = 0x1AC02000,
    SHIFT_RIGHT = 0x1AC02400,
    SHIFT_SIGNED = 0x1AC02800,
    ROTATE_RIGHT = 0x1AC02C00,
    LEADING_ZEROS = 0x5AC01000
};

// Fit for an instruction of the type's width, which is never less than 32 bits.
static Register whole_input(Quick *q, const Step *step, uint32_t index, bool is_signed, Register scratch) {
    if (bits_of(step->types[index]) >= 32)
        return arm64_input(q, step, index, scratch);
    return arm64_extended(q, step->inputs[index], step->types[index], is_signed, scratch);
}

// ---- Conditions

// The result is made in 64 bits, and fits if extending its own bits gives it again.
static Condition test_narrow_overflow(Quick *q, const Step *step, Opcode opcode, bool is_signed) {
    IrType type = step->types[0];
    Register left = arm64_extended(q, step->inputs[0], type, is_signed, XA);
    arm64_op(q, WIDE | opcode, XA, left, arm64_extended(q, step->inputs[1], type, is_signed, XB));
    arm64_extract(q, XB, XA, 0, bits_of(type), is_signed);
    arm64_op(q, WIDE | COMPARE, ZR, XA, XB);
    return IF_EQUAL;
}

static Condition test_overflow(Quick *q, const Step *step) {
    static const struct {
        Opcode opcode;
        bool is_signed;
        Condition fits;
    } ways[] = {[IR_ADD_FITS] = {ADD, true, IF_NO_OVERFLOW},      [IR_UADD_FITS] = {ADD, false, IF_BELOW},
                [IR_SUB_FITS] = {SUBTRACT, true, IF_NO_OVERFLOW}, [IR_USUB_FITS] = {SUBTRACT, false, IF_NOT_BELOW},
                [IR_MUL_FITS] = {MULTIPLY, true, IF_EQUAL},       [IR_UMUL_FITS] = {MULTIPLY, false, IF_EQUAL}};
    Opcode opcode = ways[step->operation].opcode;
    bool is_signed = ways[step->operation].is_signed;
    if (bits_of(step->types[0]) < (opcode == MULTIPLY ? 64 : 32))
        return test_narrow_overflow(q, step, opcode, is_signed);
    Register left = arm64_input(q, step, 0, XA), right = arm64_input(q, step, 1, XB);
    if (opcode != MULTIPLY) {
        arm64_op(q, width_of(step->types[0]) | opcode | SETS_FLAGS, ZR, left, right);
        return ways[step->operation].fits;
    }
    arm64_op(q, WIDE | (is_signed ? SIGNED_HIGH : UNSIGNED_HIGH), X_MOVER, left, right);
    if (is_signed) {
        arm64_op(q, WIDE | MULTIPLY, XA, left, right);
        arm64_extract(q, XA, XA, 63, 64, true);
    }
    arm64_op(q, WIDE | COMPARE, ZR, X_MOVER, is_signed ? XA : ZR);
    return IF_EQUAL;
}

Condition arm64_compare_integers(Quick *q, const Step *step) {
    // Each has a second condition, for swapped operands.
    static const uint8_t conditions[][2] = {[IR_EQ] = {IF_EQUAL, IF_EQUAL},  [IR_NE] = {IF_NOT_EQUAL, IF_NOT_EQUAL},
                                            [IR_LT] = {IF_LESS, IF_GREATER}, [IR_LE] = {IF_NOT_GREATER, IF_NOT_LESS},
                                            [IR_ULT] = {IF_BELOW, IF_ABOVE}, [IR_ULE] = {IF_NOT_ABOVE, IF_NOT_BELOW}};
    if (step->operation > IR_ULE)
        return test_overflow(q, step);
    IrType type = step->types[0];
    uint32_t swaps = is_constant(step->inputs[0]);
    Place right = step->inputs[!swaps];
    Opcode opcode = width_of(type) | COMPARE;
    if (step->operation <= IR_NE && bits_of(type) < 32 && same_place(right, number_place(0))) {
        arm64_try_logic(q, AND_SETTING_FLAGS, ZR, arm64_input(q, step, swaps, XA), BIT(bits_of(type)) - 1);
    } else { // extending by the sign keeps the unsigned order too, and is how a constant is written
        Register left = whole_input(q, step, swaps, true, XA);
        if (right.kind != PLACE_NUMBER || type == IR_BOOL || !arm64_try_arithmetic(q, opcode, ZR, left, right.number))
            arm64_op(q, opcode, ZR, left, whole_input(q, step, 1 - swaps, true, XB));
    }
    return conditions[step->operation][swaps];
}

void arm64_set_if(Quick *q, Place to, Condition condition) {
    enum { CHOOSE_OR_INCREMENT = CHOOSE | 1 << 10 };
    Register reg = result_register(to, XA);
    arm64_op(q, CHOOSE_OR_INCREMENT | (condition ^ 1) << 12, reg, ZR, ZR);
    arm64_put(q, to, reg, IR_BOOL);
}

// ---- Operations. Each leaves its result in `reg`, which is XA or the result's own.

static void shift_left(Quick *q, Register to, Register from, uint32_t count) {
    arm64_extract(q, to, from, -count & 63, 64 - count, false); // bits that wrap around the top land higher up
}

static bool try_with_number(Quick *q, const Step *step, Opcode opcode, Register reg, Register left, int64_t number) {
    if (opcode == ADD || opcode == SUBTRACT)
        return arm64_try_arithmetic(q, WIDE | opcode, reg, left, number);
    if (opcode != MULTIPLY)
        return arm64_try_logic(q, opcode, reg, left,
                               width_of(step->type) ? (uint64_t)number : (uint32_t)number * 0x100000001U);
    if (number <= 0 || number & (number - 1))
        return false;
    shift_left(q, reg, left, (uint32_t)__builtin_ctzll(number));
    return true;
}

static void binary(Quick *q, const Step *step, Register reg) {
    static const Opcode opcodes[] = {[IR_ADD] = ADD, [IR_SUB] = SUBTRACT, [IR_MUL] = MULTIPLY,
                                     [IR_AND] = AND, [IR_OR] = OR,        [IR_XOR] = EXCLUSIVE_OR};
    Opcode opcode = opcodes[step->operation];
    bool swaps = opcode != SUBTRACT && is_constant(step->inputs[0]);
    Register left = arm64_input(q, step, swaps, XA);
    Place right = step->inputs[!swaps];
    if (right.kind != PLACE_NUMBER || !try_with_number(q, step, opcode, reg, left, right.number))
        arm64_op(q, width_of(step->type) | opcode, reg, left, arm64_input(q, step, !swaps, XB));
}

static void shift(Quick *q, const Step *step, Register reg, Opcode opcode) {
    uint32_t bits = bits_of(step->type), count = step->inputs[1].number & (bits - 1);
    if (step->inputs[1].kind != PLACE_NUMBER) {
        Register value = whole_input(q, step, 0, opcode == SHIFT_SIGNED, XA);
        arm64_op(q, width_of(step->type) | opcode, reg, value, arm64_input(q, step, 1, XB));
    } else if (opcode == SHIFT_LEFT) {
        shift_left(q, reg, arm64_input(q, step, 0, XA), count);
    } else {
        arm64_extract(q, reg, arm64_input(q, step, 0, XA), count, bits, opcode == SHIFT_SIGNED);
    }
}

static void divide(Quick *q, const Step *step, Register reg) {
    enum { DIVIDE = 0x1AC00800, SIGNED = 1 << 10, MULTIPLY_AND_SUBTRACT = 0x1B008000 };
    bool is_signed = step->operation == IR_DIV || step->operation == IR_REM;
    bool wants_rest = step->operation == IR_REM || step->operation == IR_UREM;
    Register left = whole_input(q, step, 0, is_signed, XA), right = whole_input(q, step, 1, is_signed, XB);
    arm64_op(q, width_of(step->type) | DIVIDE | (is_signed ? SIGNED : 0), wants_rest ? XC : reg, left, right);
    if (wants_rest)
        arm64_op(q, width_of(step->type) | MULTIPLY_AND_SUBTRACT | left << 10, reg, XC, right);
}

static void high_product(Quick *q, const Step *step, Register reg) {
    Register left = arm64_extended(q, step->inputs[0], step->type, false, XA);
    Register right = arm64_extended(q, step->inputs[1], step->type, false, XB);
    arm64_op(q, WIDE | (width_of(step->type) ? UNSIGNED_HIGH : MULTIPLY), reg, left, right);
    if (!width_of(step->type))
        arm64_extract(q, reg, reg, bits_of(step->type), 64, false);
}

// Chooses between two operands by comparing two others.
static void choose(Quick *q, const Step *step, Register reg, const Step *comparison, uint32_t first) {
    Register chosen = arm64_input(q, step, first, XC), other = arm64_input(q, step, first + 1, XD);
    arm64_op(q, WIDE | CHOOSE | arm64_compare_integers(q, comparison) << 12, reg, chosen, other);
}

// One lane of a selection, which the sign of the first operand decides.
static void choose_by_sign(Quick *q, const Step *step, Register reg) {
    Step comparison = {IR_LT, .types = {step->types[0], step->types[0]}, .inputs = {step->inputs[0], number_place(0)}};
    choose(q, step, reg, &comparison, 1);
}

// ---- Intrinsics

static void extreme(Quick *q, const Step *step, Register reg, Operation less, bool wants_most) {
    Step comparison = {less, .types = {step->type, step->type},
                       .inputs = {step->inputs[wants_most], step->inputs[!wants_most]}};
    choose(q, step, reg, &comparison, 0);
}

static void swap_bytes(Quick *q, const Step *step, Register reg) {
    Opcode opcode = width_of(step->type) | REVERSE_BITS | __builtin_ctz(ir_type_size(step->type)) << 10;
    arm64_op(q, opcode, reg, arm64_input(q, step, 0, XA), 0);
}

static void count_zeros(Quick *q, const Step *step, Register reg) {
    uint32_t bits = bits_of(step->type);
    Register value = whole_input(q, step, 0, false, XA);
    if (step->operation == OP_TRAILING_ZEROS) {
        if (bits < 32)
            arm64_try_logic(q, OR, value, value, BIT(bits));
        arm64_op(q, width_of(step->type) | REVERSE_BITS, XA, value, 0);
        value = XA;
    }
    arm64_op(q, width_of(step->type) | LEADING_ZEROS, reg, value, 0);
    if (step->operation == OP_LEADING_ZEROS && bits < 32)
        arm64_add_number(q, reg, reg, (int64_t)bits - 32);
}

// A narrow value is first repeated through 32 bits.
static void rotate(Quick *q, const Step *step, Register reg) {
    Register value = whole_input(q, step, 0, false, XA), count = arm64_input(q, step, 2, XB);
    for (uint32_t bits = bits_of(step->type); bits < 32; bits *= 2)
        arm64_op(q, OR | bits << 10, value, value, value);
    if (step->operation == OP_ROTATE_LEFT) {
        arm64_op(q, SUBTRACT, XB, ZR, count);
        count = XB;
    }
    arm64_op(q, width_of(step->type) | ROTATE_RIGHT, reg, value, count);
}

static void absolute(Quick *q, const Step *step, Register reg) {
    enum { CHOOSE_OR_NEGATE = 0x5A800400 };
    Register value = whole_input(q, step, 0, true, XA);
    arm64_op(q, width_of(step->type) | COMPARE, ZR, value, ZR);
    arm64_op(q, width_of(step->type) | CHOOSE_OR_NEGATE | IF_NOT_LESS << 12, reg, value, value);
}

// Gives false for any other operation.
static bool compute(Quick *q, const Step *step, Register reg) {
    switch (step->operation) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: binary(q, step, reg); break;
    case IR_DIV:
    case IR_UDIV:
    case IR_REM:
    case IR_UREM: divide(q, step, reg); break;
    case IR_SHL: shift(q, step, reg, SHIFT_LEFT); break;
    case IR_SHR: shift(q, step, reg, SHIFT_SIGNED); break;
    case IR_USHR: shift(q, step, reg, SHIFT_RIGHT); break;
    case IR_NEG: arm64_op(q, WIDE | SUBTRACT, reg, ZR, arm64_input(q, step, 0, XA)); break;
    case IR_UMUL_HIGH: high_product(q, step, reg); break;
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND:
        arm64_put(q, in_register(reg),
                  arm64_extended(q, step->inputs[0], step->types[0], step->operation == IR_SIGN_EXTEND, reg), IR_I64);
        break;
    case IR_SELECT: choose_by_sign(q, step, reg); break;
    case OP_SWAP_BYTES: swap_bytes(q, step, reg); break;
    case OP_LEADING_ZEROS:
    case OP_TRAILING_ZEROS: count_zeros(q, step, reg); break;
    case OP_ROTATE_LEFT:
    case OP_ROTATE_RIGHT: rotate(q, step, reg); break;
    case OP_ABS: absolute(q, step, reg); break;
    case OP_MIN:
    case OP_MAX: extreme(q, step, reg, IR_LT, step->operation == OP_MAX); break;
    case OP_UMIN:
    case OP_UMAX: extreme(q, step, reg, IR_ULT, step->operation == OP_UMAX); break;
    default: return false;
    }
    return true;
}

// Only the vector registers count ones and saturate.
void arm64_integer_step(Quick *q, const Step *step) {
    Register reg = result_register(step->to, XA);
    if (!compute(q, step, reg)) {
        if (!arm64_packed_step(q, step))
            quick_fail(q, "applies an operation for floats or vectors to an integer");
        return;
    }
    if (step->type == IR_BOOL && (step->operation < IR_AND || step->operation > IR_XOR))
        arm64_extract(q, reg, reg, 0, 1, false);
    arm64_put(q, step->to, reg, step->type);
}
