// Arithmetic on one integer. The bits above a narrow value are undefined, so an operation that would let them in
// extends its operands first.
#include "codegen/quick/x64/internal.h"

enum { IMUL = MAP_0F | 0xAF, IMUL_IMMEDIATE = 0x69, SHIFT_BY_CL = 0xD3 };

// Where the upper bits do no harm, 32 bits have the shortest instructions.
static uint32_t working_size(IrType type) {
    return ir_type_size(type) == WORD ? WORD : 4;
}

static uint32_t bits_of(IrType type) {
    return 8 * ir_type_size(type);
}

static bool is_power_of_two(int64_t number) {
    return number > 0 && (number & (number - 1)) == 0;
}

static void alu_with(Quick *q, Alu alu, uint32_t size, Register reg, Place operand) {
    if (is_immediate(operand))
        x64_alu_immediate(q, alu, size, direct(reg), (int32_t)operand.number);
    else
        x64_alu(q, alu, size, reg, x64_operand(q, operand, RCX));
}

static void unary(Quick *q, Register member, uint32_t size, Operand operand) {
    x64_op(q, UNARY_GROUP, size, member, operand);
}

// ---- Conditions

static Condition test_overflow(Quick *q, const Step *step) {
    uint32_t size = ir_type_size(step->types[0]);
    Operation operation = step->operation;
    x64_load(q, RAX, step->inputs[0]);
    if (operation == IR_MUL_FITS || operation == IR_UMUL_FITS)
        unary(q, operation == IR_MUL_FITS ? UNARY_IMUL : UNARY_MUL, size, x64_operand(q, step->inputs[1], RCX));
    else
        alu_with(q, operation == IR_ADD_FITS || operation == IR_UADD_FITS ? ALU_ADD : ALU_SUB, size, RAX,
                 step->inputs[1]);
    return operation == IR_UADD_FITS || operation == IR_USUB_FITS ? IF_NOT_BELOW : IF_NO_OVERFLOW;
}

Condition x64_compare_integers(Quick *q, const Step *step) {
    // Each has a second condition, for swapped operands.
    static const uint8_t conditions[][2] = {[IR_EQ] = {IF_EQUAL, IF_EQUAL},  [IR_NE] = {IF_NOT_EQUAL, IF_NOT_EQUAL},
                                            [IR_LT] = {IF_LESS, IF_GREATER}, [IR_LE] = {IF_NOT_GREATER, IF_NOT_LESS},
                                            [IR_ULT] = {IF_BELOW, IF_ABOVE}, [IR_ULE] = {IF_NOT_ABOVE, IF_NOT_BELOW}};
    if (step->operation > IR_ULE)
        return test_overflow(q, step);
    uint32_t size = ir_type_size(step->types[0]);
    bool swaps = is_constant(step->inputs[0]) ||
                 (step->inputs[0].kind != PLACE_REGISTER && step->inputs[1].kind == PLACE_REGISTER);
    Place left = step->inputs[swaps], right = step->inputs[!swaps];
    if (left.kind == PLACE_REGISTER && same_place(right, number_place(0)))
        x64_op(q, TEST, size, left.reg, direct(left.reg));
    else if (is_immediate(right))
        x64_alu_immediate(q, ALU_CMP, size, x64_operand(q, left, RAX), (int32_t)right.number);
    else
        alu_with(q, ALU_CMP, size, x64_in_register(q, left, RAX), right);
    bool true_is_less = step->types[0] == IR_BOOL && (step->operation == IR_LT || step->operation == IR_LE);
    return conditions[step->operation][swaps != true_is_less];
}

void x64_set_if(Quick *q, Place to, Condition condition) {
    Register reg = result_register(to, RAX);
    x64_op(q, BYTE_OPERAND | MAP_0F | (0x90 + condition), 4, 0, direct(RAX));
    x64_extend(q, reg, in_register(RAX), IR_I8, false);
    x64_put(q, to, reg);
}

// ---- Operations. Each gives the register that holds its result.

static Register multiply_by_number(Quick *q, Register reg, uint32_t size, Place left, int64_t number) {
    if (is_power_of_two(number)) {
        x64_load(q, reg, left);
        x64_shift(q, SHIFT_LEFT, size, reg, (uint32_t)__builtin_ctzll(number));
    } else {
        x64_op_immediate(q, IMUL_IMMEDIATE, size, reg, x64_operand(q, left, RAX), (int32_t)number, 4);
    }
    return reg;
}

static Register binary(Quick *q, const Step *step) {
    static const Alu alus[] = {
        [IR_ADD] = ALU_ADD, [IR_SUB] = ALU_SUB, [IR_AND] = ALU_AND, [IR_OR] = ALU_OR, [IR_XOR] = ALU_XOR};
    bool swaps = step->operation != IR_SUB && (same_place(step->to, step->inputs[1]) || is_constant(step->inputs[0]));
    Place left = step->inputs[swaps], right = step->inputs[!swaps];
    uint32_t size = working_size(step->type);
    Register reg = same_place(step->to, right) && !same_place(left, right) ? RAX : result_register(step->to, RAX);
    if (step->operation == IR_MUL && is_immediate(right))
        return multiply_by_number(q, reg, size, left, right.number);
    if (step->operation == IR_ADD && left.kind == PLACE_REGISTER && left.reg != reg &&
        (is_immediate(right) || right.kind == PLACE_REGISTER)) {
        Operand sum = memory_at(left.reg, is_immediate(right) ? (int32_t)right.number : 0);
        sum.index = is_immediate(right) ? NO_REGISTER : right.reg;
        x64_op(q, LEA, size, reg, sum);
        return reg;
    }
    x64_load(q, reg, left);
    if (step->operation == IR_MUL)
        x64_op(q, IMUL, size, reg, x64_operand(q, right, RCX));
    else
        alu_with(q, alus[step->operation], size, reg, right);
    return reg;
}

static Register shift(Quick *q, const Step *step, Shift kind, Place count) {
    Register reg = result_register(step->to, RAX);
    bool rotates = kind == SHIFT_ROL || kind == SHIFT_ROR;
    uint32_t size = rotates ? ir_type_size(step->type) : working_size(step->type);
    if (count.kind != PLACE_NUMBER)
        x64_load(q, RCX, count);
    if (kind != SHIFT_LEFT && size > ir_type_size(step->type))
        x64_extend(q, reg, step->inputs[0], step->type, kind == SHIFT_SIGNED);
    else
        x64_load(q, reg, step->inputs[0]);
    if (count.kind == PLACE_NUMBER)
        x64_shift(q, kind, size, reg, count.number & (bits_of(step->type) - 1));
    else
        x64_op(q, SHIFT_BY_CL, size, (Register)kind, direct(reg));
    return reg;
}

// Multiplies by the reciprocal, after Granlund and Montgomery. With at most 32 bits, one 64-bit product is exact.
static Register divide_by_number(Quick *q, const Step *step, bool is_signed, bool wants_rest) {
    uint64_t divisor = (uint64_t)step->inputs[1].number;
    x64_extend(q, RCX, step->inputs[0], step->type, is_signed);
    if (is_signed) {
        uint32_t precision = 31 + 64 - (uint32_t)__builtin_clzll(divisor - 1);
        x64_load(q, RDX, number_place((int64_t)((1ULL << precision) / divisor + 1)));
        x64_op(q, IMUL, WORD, RDX, direct(RCX));
        x64_shift(q, SHIFT_SIGNED, WORD, RDX, precision);
        x64_load(q, RAX, in_register(RCX));
        x64_shift(q, SHIFT_RIGHT, WORD, RAX, 63);
        x64_alu(q, ALU_ADD, 4, RDX, direct(RAX));
    } else {
        x64_load(q, RAX, number_place((int64_t)(UINT64_MAX / divisor + 1)));
        unary(q, UNARY_MUL, WORD, direct(RCX));
    }
    if (!wants_rest)
        return RDX;
    x64_alu(q, ALU_SUB, 4, RCX, direct(multiply_by_number(q, RDX, 4, in_register(RDX), (int64_t)divisor)));
    return RCX;
}

static Register divide(Quick *q, const Step *step) {
    bool is_signed = step->operation == IR_DIV || step->operation == IR_REM;
    bool wants_rest = step->operation == IR_REM || step->operation == IR_UREM;
    uint32_t size = working_size(step->type);
    Place divisor = step->inputs[1];
    if (!is_signed && divisor.kind == PLACE_NUMBER && is_power_of_two(divisor.number)) {
        Step mask = {IR_AND, step->type, step->to, .inputs = {step->inputs[0], number_place(divisor.number - 1)}};
        return wants_rest ? binary(q, &mask)
                          : shift(q, step, SHIFT_RIGHT, number_place(__builtin_ctzll(divisor.number)));
    }
    if (size < WORD && is_immediate(divisor) && divisor.number > 1)
        return divide_by_number(q, step, is_signed, wants_rest);
    x64_extend(q, RAX, step->inputs[0], step->type, is_signed);
    x64_extend(q, RCX, divisor, step->type, is_signed);
    if (is_signed)
        x64_op_in_opcode(q, 0x99, size, RAX); // cdq or cqo
    else
        x64_alu(q, ALU_XOR, 4, RDX, direct(RDX));
    unary(q, is_signed ? UNARY_IDIV : UNARY_DIV, size, direct(RCX));
    return wants_rest ? RDX : RAX;
}

static void extend_both(Quick *q, const Step *step, bool is_signed) {
    x64_extend(q, RAX, step->inputs[0], step->type, is_signed);
    x64_extend(q, RCX, step->inputs[1], step->type, is_signed);
}

static Register high_product(Quick *q, const Step *step) {
    extend_both(q, step, false);
    unary(q, UNARY_MUL, WORD, direct(RCX));
    if (ir_type_size(step->type) == WORD)
        return RDX;
    x64_shift(q, SHIFT_RIGHT, WORD, RAX, bits_of(step->type));
    return RAX;
}

static Register resize(Quick *q, const Step *step) {
    Register reg = result_register(step->to, RAX);
    bool is_signed = step->operation == IR_SIGN_EXTEND;
    x64_extend(q, reg, step->inputs[0], step->types[0], is_signed);
    if (is_signed && step->types[0] == IR_BOOL)
        unary(q, UNARY_NEG, WORD, direct(reg));
    return reg;
}

static Register negate(Quick *q, const Step *step) {
    Register reg = result_register(step->to, RAX);
    x64_load(q, reg, step->inputs[0]);
    unary(q, UNARY_NEG, working_size(step->type), direct(reg));
    return reg;
}

// One lane of a selection, which the sign of the first operand decides.
static Register choose_by_sign(Quick *q, const Step *step) {
    x64_alu_immediate(q, ALU_CMP, ir_type_size(step->types[0]), x64_operand(q, step->inputs[0], RAX), 0);
    x64_load(q, RAX, step->inputs[2]);
    x64_op(q, CMOV + IF_LESS, WORD, RAX, x64_operand(q, step->inputs[1], RCX));
    return RAX;
}

// ---- Intrinsics

static Register swap_bytes(Quick *q, const Step *step) {
    Register reg = result_register(step->to, RAX);
    x64_load(q, reg, step->inputs[0]);
    if (step->type == IR_I16)
        x64_shift(q, SHIFT_ROL, 2, reg, 8);
    else
        x64_op_in_opcode(q, MAP_0F | 0xC8, ir_type_size(step->type), reg);
    return reg;
}

static Register count_ones(Quick *q, const Step *step) {
    x64_extend(q, RAX, step->inputs[0], step->type, false);
    if (has(q, POPCNT)) {
        x64_op(q, SS | 0xB8, WORD, RAX, direct(RAX));
        return RAX;
    }
    // Each round clears the lowest bit.
    Label round = quick_new_label(q);
    x64_load(q, RDX, number_place(-1));
    quick_bind(q, round);
    x64_alu_immediate(q, ALU_ADD, WORD, direct(RDX), 1);
    x64_load(q, RCX, in_register(RAX));
    x64_alu_immediate(q, ALU_SUB, WORD, direct(RCX), 1);
    uint32_t if_empty = x64_skip(q, IF_BELOW);
    x64_alu(q, ALU_AND, WORD, RAX, direct(RCX));
    x64_go_to(q, round);
    x64_land(q, if_empty);
    return RDX;
}

static Register count_zeros(Quick *q, const Step *step) {
    bool is_leading = step->operation == OP_LEADING_ZEROS;
    Opcode scan = is_leading ? 0xBD : 0xBC; // bsr and bsf, or with a prefix lzcnt and tzcnt
    int32_t bits = (int32_t)bits_of(step->type);
    x64_extend(q, RAX, step->inputs[0], step->type, false);
    if (has(q, is_leading ? LZCNT : BMI) && bits >= 32) {
        x64_op(q, SS | scan, ir_type_size(step->type), RAX, direct(RAX));
        return RAX;
    }
    x64_load(q, RCX, number_place(is_leading ? 2 * bits - 1 : bits));
    x64_op(q, MAP_0F | scan, WORD, RAX, direct(RAX));
    x64_op(q, CMOV + IF_EQUAL, WORD, RAX, direct(RCX));
    if (is_leading)
        x64_alu_immediate(q, ALU_XOR, 4, direct(RAX), bits - 1);
    return RAX;
}

static Register absolute(Quick *q, const Step *step) {
    x64_extend(q, RCX, step->inputs[0], step->type, true);
    x64_load(q, RAX, in_register(RCX));
    unary(q, UNARY_NEG, WORD, direct(RAX));
    x64_op(q, CMOV + IF_SIGN, WORD, RAX, direct(RCX));
    return RAX;
}

static Register extreme(Quick *q, const Step *step, Condition takes_second) {
    extend_both(q, step, false);
    x64_alu(q, ALU_CMP, ir_type_size(step->type), RAX, direct(RCX));
    x64_op(q, CMOV + takes_second, WORD, RAX, direct(RCX));
    return RAX;
}

// A signed result overflows towards the side that the first operand is on.
static Register saturate(Quick *q, const Step *step, Alu alu, bool is_signed) {
    extend_both(q, step, true);
    x64_load(q, RDX, is_signed ? in_register(RAX) : number_place(alu == ALU_ADD ? -1 : 0));
    if (is_signed) {
        x64_shift(q, SHIFT_SIGNED, WORD, RDX, 63);
        x64_alu(q, ALU_XOR, WORD, RDX, x64_operand(q, number_place(~sign_bit_of(step->type)), R11));
    }
    x64_alu(q, alu, ir_type_size(step->type), RAX, direct(RCX));
    x64_op(q, CMOV + (is_signed ? IF_OVERFLOW : IF_BELOW), WORD, RAX, direct(RDX));
    return RAX;
}

static Register compute(Quick *q, const Step *step) {
    switch (step->operation) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR: return binary(q, step);
    case IR_DIV:
    case IR_UDIV:
    case IR_REM:
    case IR_UREM: return divide(q, step);
    case IR_SHL: return shift(q, step, SHIFT_LEFT, step->inputs[1]);
    case IR_SHR: return shift(q, step, SHIFT_SIGNED, step->inputs[1]);
    case IR_USHR: return shift(q, step, SHIFT_RIGHT, step->inputs[1]);
    case IR_NEG: return negate(q, step);
    case IR_UMUL_HIGH: return high_product(q, step);
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: return resize(q, step);
    case IR_SELECT: return choose_by_sign(q, step);
    case OP_SWAP_BYTES: return swap_bytes(q, step);
    case OP_COUNT_ONES: return count_ones(q, step);
    case OP_LEADING_ZEROS:
    case OP_TRAILING_ZEROS: return count_zeros(q, step);
    case OP_ROTATE_LEFT: return shift(q, step, SHIFT_ROL, step->inputs[2]);
    case OP_ROTATE_RIGHT: return shift(q, step, SHIFT_ROR, step->inputs[2]);
    case OP_ABS: return absolute(q, step);
    case OP_MIN: return extreme(q, step, IF_GREATER);
    case OP_MAX: return extreme(q, step, IF_LESS);
    case OP_UMIN: return extreme(q, step, IF_ABOVE);
    case OP_UMAX: return extreme(q, step, IF_BELOW);
    case OP_ADD_SATURATED: return saturate(q, step, ALU_ADD, true);
    case OP_SUB_SATURATED: return saturate(q, step, ALU_SUB, true);
    case OP_UADD_SATURATED: return saturate(q, step, ALU_ADD, false);
    case OP_USUB_SATURATED: return saturate(q, step, ALU_SUB, false);
    default: quick_fail(q, "applies an operation for floats or vectors to an integer"); return RAX;
    }
}

void x64_integer_step(Quick *q, const Step *step) {
    Register reg = compute(q, step);
    if (step->type == IR_BOOL && (step->operation < IR_AND || step->operation > IR_XOR))
        x64_alu_immediate(q, ALU_AND, 4, direct(reg), 1);
    x64_put(q, step->to, reg);
}
