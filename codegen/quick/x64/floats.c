// Arithmetic on one float, and conversions to and from it.
#include "codegen/ir/fold.h"
#include "codegen/quick/x64/internal.h"

enum { UCOMIS = 0x2E, CVTSI2S = 0x2A, CVTTS2SI = 0x2C, ADDS = 0x58, SUBS = 0x5C, MINS = 0x5D, MAXS = 0x5F };

static Opcode scalar(IrType type, Opcode opcode) {
    return (type == IR_F32 ? SS : SD) | opcode;
}

static Place float_place(IrType type, double number) {
    return number_place(ir_float_bits(type, number));
}

static void apply(Quick *q, Opcode opcode, Register reg, Register first, Operand second) {
    x64_simd(q, opcode, SSE_SIZE, reg, first, second, NO_IMMEDIATE);
}

// Sets the flags as for unsigned integers, and as for both below and equal if the two are unordered.
static void order(Quick *q, IrType type, Place left, Place right) {
    Register reg = x64_in_vector(q, left, type, XMM15);
    apply(q, (type == IR_F32 ? PS : PD) | UCOMIS, reg, NO_REGISTER, x64_vector_operand(q, right, type, XMM14));
}

Condition x64_compare_floats(Quick *q, const Step *step) {
    IrType type = step->types[0];
    if (step->operation == IR_EQ || step->operation == IR_NE) { // no single condition tells equal from unordered
        x64_combine(q, scalar(type, 0xC2), type, in_register(XMM15), step->inputs[0], step->inputs[1], 0);
        x64_load(q, RAX, in_register(XMM15));
        x64_op(q, TEST, 4, RAX, direct(RAX));
        return step->operation == IR_EQ ? IF_NOT_EQUAL : IF_EQUAL;
    }
    bool swaps = step->operation == IR_LT || step->operation == IR_LE;
    order(q, type, step->inputs[swaps], step->inputs[!swaps]);
    static const uint8_t conditions[] = {
        [IR_LT] = IF_ABOVE, [IR_LE] = IF_NOT_BELOW, [IR_ULT] = IF_BELOW, [IR_ULE] = IF_NOT_ABOVE};
    return conditions[step->operation];
}

// ---- Conversions

static void convert_register(Quick *q, IrType type, Register reg, Register integer) {
    apply(q, REX_W | scalar(type, CVTSI2S), reg, reg, direct(integer));
}

// A number of 2^63 or more is halved, keeping its lowest bit so that it rounds the same, and doubled afterwards.
static void from_integer(Quick *q, const Step *step) {
    Register reg = result_register(step->to, XMM15);
    bool is_signed = step->operation == IR_INT_TO_FLOAT;
    x64_extend(q, RAX, step->inputs[0], step->types[0], is_signed);
    if (is_signed && step->types[0] == IR_BOOL)
        x64_op(q, UNARY_GROUP, WORD, UNARY_NEG, direct(RAX));
    apply(q, XORPS, reg, reg, direct(reg)); // or the conversion would wait for the register's old value
    convert_register(q, step->type, reg, RAX);
    if (!is_signed && ir_type_size(step->types[0]) == WORD) {
        x64_op(q, TEST, WORD, RAX, direct(RAX));
        uint32_t if_small = x64_skip(q, IF_NO_SIGN);
        x64_load(q, RCX, in_register(RAX));
        x64_shift(q, SHIFT_RIGHT, WORD, RAX, 1);
        x64_alu_immediate(q, ALU_AND, 4, direct(RCX), 1);
        x64_alu(q, ALU_OR, WORD, RAX, direct(RCX));
        convert_register(q, step->type, reg, RAX);
        apply(q, scalar(step->type, ADDS), reg, reg, direct(reg));
        x64_land(q, if_small);
    }
    x64_move(q, step->to, in_register(reg), step->type);
}

// It gives INT64_MIN for whatever does not fit.
static void truncate_into(Quick *q, IrType type, Register integer, Register reg) {
    apply(q, REX_W | scalar(type, CVTTS2SI), integer, NO_REGISTER, direct(reg));
}

static void replace_if(Quick *q, Condition condition, int64_t number) {
    x64_op(q, CMOV + condition, WORD, RAX, x64_operand(q, number_place(number), RCX));
}

static void to_signed_word(Quick *q, IrType type, Register reg) {
    truncate_into(q, type, RAX, reg);
    x64_alu_immediate(q, ALU_CMP, WORD, direct(RAX), 1);
    uint32_t if_fits = x64_skip(q, IF_NO_OVERFLOW);
    order(q, type, in_register(reg), number_place(0));
    replace_if(q, IF_ABOVE, INT64_MAX);
    replace_if(q, IF_UNORDERED, 0);
    x64_land(q, if_fits);
}

static void to_unsigned_word(Quick *q, IrType type, Register reg) {
    x64_combine(q, scalar(type, SUBS), type, in_register(XMM14), in_register(reg), float_place(type, 0x1p63),
                NO_IMMEDIATE);
    truncate_into(q, type, RDX, XMM14);
    truncate_into(q, type, RAX, reg);
    x64_alu(q, ALU_OR, WORD, RDX, direct(RAX));
    x64_op(q, TEST, WORD, RAX, direct(RAX));
    x64_op(q, CMOV + IF_SIGN, WORD, RAX, direct(RDX));
    order(q, type, in_register(reg), float_place(type, 0x1p64));
    replace_if(q, IF_NOT_BELOW, -1);
    order(q, type, in_register(reg), number_place(0));
    replace_if(q, IF_NOT_ABOVE, 0);
}

static void clamp(Quick *q, Condition is_beyond, int64_t limit) {
    x64_load(q, RCX, number_place(limit));
    x64_alu(q, ALU_CMP, WORD, RAX, direct(RCX));
    x64_op(q, CMOV + is_beyond, WORD, RAX, direct(RCX));
}

static void to_integer(Quick *q, const Step *step) {
    Register reg = x64_in_vector(q, step->inputs[0], step->types[0], XMM13);
    bool is_signed = step->operation == IR_FLOAT_TO_INT, is_word = ir_type_size(step->type) == WORD;
    if (is_word && !is_signed)
        to_unsigned_word(q, step->types[0], reg);
    else
        to_signed_word(q, step->types[0], reg);
    if (!is_word) {
        int64_t least = sign_bit_of(step->type);
        clamp(q, IF_GREATER, is_signed ? ~least : ~(2 * least));
        clamp(q, IF_LESS, is_signed ? least : 0);
    }
    x64_put(q, step->to, RAX);
}

// ---- Functions

bool x64_has_math_instruction(const Quick *q, Operation operation) {
    return operation == OP_FMA ? has(q, FMA) : operation >= OP_ROUND && operation <= OP_TRUNC && has(q, SSE41);
}

static void call_math(Quick *q, const Step *step, const IrSymbol *function) {
    for (uint32_t i = 0; i < COUNT_OF(step->inputs) && step->types[i]; i++)
        quick_add_move(q, in_register(XMM0 + i), step->inputs[i], step->type);
    x64_call_native(q, function);
    x64_move(q, step->to, in_register(XMM0), step->type);
}

// A NaN wins, the first if both are, and -0 is less than +0.
static void extreme(Quick *q, const Step *step) {
    IrType type = step->type;
    bool wants_least = step->operation == OP_MINIMUM;
    Place result = in_register(XMM13), other = in_register(x64_in_vector(q, step->inputs[1], type, XMM12));
    x64_move(q, result, step->inputs[0], type);
    order(q, type, result, result);
    uint32_t if_first_is_nan = x64_skip(q, IF_UNORDERED);
    order(q, type, result, other);
    uint32_t if_second_is_nan = x64_skip(q, IF_UNORDERED), if_different = x64_skip(q, IF_NOT_EQUAL);
    apply(q, wants_least ? ORPS : ANDPS, XMM13, XMM13, direct(other.reg));
    uint32_t if_equal = x64_skip(q, ALWAYS);
    x64_land(q, if_second_is_nan);
    x64_land(q, if_different);
    apply(q, scalar(type, wants_least ? MINS : MAXS), XMM13, XMM13, direct(other.reg)); // the second, if unordered
    x64_land(q, if_equal);
    x64_land(q, if_first_is_nan);
    x64_move(q, step->to, result, type);
}

static void unary(Quick *q, const Step *step, Opcode opcode) {
    Register source = x64_in_vector(q, step->inputs[0], step->types[0], XMM15), reg = result_register(step->to, XMM15);
    apply(q, scalar(step->types[0], opcode), reg, source, direct(source));
    x64_move(q, step->to, in_register(reg), step->type);
}

void x64_float_step(Quick *q, const Step *step) {
    static const Opcode arithmetic[] = {[IR_ADD] = ADDS, [IR_SUB] = SUBS, [IR_MUL] = 0x59, [IR_DIV] = 0x5E};
    const IrSymbol *function = quick_math_function(q, step->operation, step->type);
    if (function) {
        call_math(q, step, function);
        return;
    }
    switch (step->operation) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_DIV:
        x64_combine(q, scalar(step->type, arithmetic[step->operation]), step->type, step->to, step->inputs[0],
                    step->inputs[1], NO_IMMEDIATE);
        break;
    case IR_INT_TO_FLOAT:
    case IR_UINT_TO_FLOAT: from_integer(q, step); break;
    case IR_FLOAT_TO_INT:
    case IR_FLOAT_TO_UINT: to_integer(q, step); break;
    case IR_FLOAT_RESIZE: unary(q, step, 0x5A); break;
    case OP_SQRT: unary(q, step, 0x51); break;
    case OP_MINIMUM:
    case OP_MAXIMUM: extreme(q, step); break;
    default: // the lowest lane of the operation on vectors
        if (!x64_packed_step(q, step))
            quick_fail(q, "applies an operation for integers to a float");
    }
}
