// The operations on vectors that treat all lanes alike, and take one instruction or a few. They work on the whole
// register, whatever the size of the value.
#include "codegen/quick/arm64/internal.h"

enum { NOT = UNARY(1, 5), NEGATE = UNARY(1, 0xB), BLEND = SAME(1, 3) | 1 << 22 };

typedef struct {
    uint8_t operand_count;
    bool lacks_words; // there is none for integer lanes of 64 bits
    Opcode for_integers, for_floats;
} Row;

static const Row rows[OP_FIRST_OF_PROCESSOR] = {[IR_ADD] = {2, false, SAME(0, 0x10), SAME(0, 0x1A)},
                                                [IR_SUB] = {2, false, SAME(1, 0x10), SAME(0, 0x1A) | SECOND},
                                                [IR_MUL] = {2, true, SAME(0, 0x13), SAME(1, 0x1B)},
                                                [IR_DIV] = {2, false, 0, SAME(1, 0x1F)},
                                                [IR_NEG] = {1, false, NEGATE, UNARY(1, 0xF) | SECOND},
                                                [IR_INT_TO_FLOAT] = {1, false, 0, UNARY(0, 0x1D)},
                                                [IR_UINT_TO_FLOAT] = {1, false, 0, UNARY(1, 0x1D)},
                                                [IR_FLOAT_TO_INT] = {1, false, 0, UNARY(0, 0x1B) | SECOND},
                                                [IR_FLOAT_TO_UINT] = {1, false, 0, UNARY(1, 0x1B) | SECOND},
                                                [OP_SQRT] = {1, false, 0, UNARY(1, 0x1F) | SECOND},
                                                [OP_FABS] = {1, false, 0, UNARY(0, 0xF) | SECOND},
                                                [OP_MAXIMUM] = {2, false, 0, SAME(0, 0x1E)},
                                                [OP_MINIMUM] = {2, false, 0, SAME(0, 0x1E) | SECOND},
                                                [OP_ROUND] = {1, false, 0, UNARY(0, 0x18)},
                                                [OP_CEIL] = {1, false, 0, UNARY(0, 0x18) | SECOND},
                                                [OP_FLOOR] = {1, false, 0, UNARY(0, 0x19)},
                                                [OP_TRUNC] = {1, false, 0, UNARY(0, 0x19) | SECOND},
                                                [OP_LEADING_ZEROS] = {1, true, UNARY(1, 4), 0},
                                                [OP_ABS] = {1, false, UNARY(0, 0xB), 0},
                                                [OP_MAX] = {2, true, SAME(0, 0xC), 0},
                                                [OP_UMAX] = {2, true, SAME(1, 0xC), 0},
                                                [OP_MIN] = {2, true, SAME(0, 0xD), 0},
                                                [OP_UMIN] = {2, true, SAME(1, 0xD), 0},
                                                [OP_ADD_SATURATED] = {2, false, SAME(0, 1), 0},
                                                [OP_UADD_SATURATED] = {2, false, SAME(1, 1), 0},
                                                [OP_SUB_SATURATED] = {2, false, SAME(0, 5), 0},
                                                [OP_USUB_SATURATED] = {2, false, SAME(1, 5), 0}};

void arm64_apply(Quick *q, const Step *step, Opcode opcode, uint32_t operand_count) {
    Register first = arm64_input(q, step, 0, VA), reg = result_register(step->to, VA);
    arm64_op(q, opcode, reg, first, operand_count > 1 ? arm64_input(q, step, 1, VB) : 0);
    arm64_put(q, step->to, reg, step->type);
}

static bool apply_row(Quick *q, const Step *step) {
    const Row *row = &rows[step->operation];
    IrType type = ir_is_float(step->type) ? step->type : step->types[0];
    Opcode opcode = ir_is_float(type)                                ? row->for_floats
                    : row->lacks_words && lane_size_of(type) == WORD ? 0
                                                                     : row->for_integers;
    if (!opcode || lane_size_of(step->type) != lane_size_of(step->types[0]))
        return false;
    arm64_apply(q, step, WHOLE | opcode | lanes_of(type), row->operand_count);
    return true;
}

static void compare(Quick *q, const Step *step) {
    // The instructions test for equal, greater, and greater or equal.
    static const struct {
        Opcode opcode;
        bool swaps, inverts;
    } ways[][2] = {[IR_EQ] = {{SAME(1, 0x11), false, false}, {SAME(0, 0x1C), false, false}},
                   [IR_NE] = {{SAME(1, 0x11), false, true}, {SAME(0, 0x1C), false, true}},
                   [IR_LT] = {{SAME(0, 6), true, false}, {SAME(1, 0x1C) | SECOND, true, false}},
                   [IR_LE] = {{SAME(0, 7), true, false}, {SAME(1, 0x1C), true, false}},
                   [IR_ULT] = {{SAME(1, 6), true, false}, {SAME(1, 0x1C), false, true}},
                   [IR_ULE] = {{SAME(1, 7), true, false}, {SAME(1, 0x1C) | SECOND, false, true}}};
    const __auto_type way = ways[step->operation][ir_is_float(step->types[0])];
    Register first = arm64_input(q, step, way.swaps, VA), second = arm64_input(q, step, !way.swaps, VB);
    Register reg = result_register(step->to, VA);
    arm64_op(q, WHOLE | way.opcode | lanes_of(step->types[0]), reg, first, second);
    if (way.inverts)
        arm64_op(q, WHOLE | NOT, reg, reg, 0);
    arm64_put(q, step->to, reg, step->type);
}

// By a register, the processor shifts only left, and takes a negative count for the other way.
static void shift(Quick *q, const Step *step) {
    IrType type = step->type;
    Place counts = step->inputs[1];
    bool is_left = step->operation == IR_SHL, is_unsigned = step->operation == IR_USHR;
    uint32_t bits = bits_of(type), size = lane_size_of(type);
    bool is_uniform =
        counts.kind == PLACE_BYTES && memcmp(counts.bytes, counts.bytes + size, ir_type_size(type) - size) == 0;
    uint32_t count = is_uniform ? counts.bytes[0] % bits : 0;
    if (count) {
        arm64_apply(
            q, step,
            WHOLE | (is_left ? SHIFT(0, 0xA) | (bits + count) << 16 : SHIFT(is_unsigned, 0) | (2 * bits - count) << 16),
            1);
        return;
    }
    Step leftwards = *step;
    if (!is_left) {
        arm64_op(q, WHOLE | NEGATE | lanes_of(type), VB, arm64_input(q, step, 1, VB), 0);
        leftwards.inputs[1] = in_register(VB);
    }
    arm64_apply(q, &leftwards, WHOLE | SAME(is_unsigned, 8) | lanes_of(type), 2);
}

// Each instruction doubles or halves the size of the lanes.
static void resize(Quick *q, const Step *step) {
    enum { NARROW = UNARY(0, 0x12) };
    Register from = arm64_input(q, step, 0, VA), reg = result_register(step->to, VA);
    for (uint32_t bits = bits_of(step->types[0]); bits != bits_of(step->type); from = reg) {
        if (step->operation == IR_TRUNCATE) {
            bits /= 2;
            arm64_op(q, NARROW | __builtin_ctz(bits / 8) << 22, reg, from, 0);
        } else {
            arm64_op(q, SHIFT(step->operation == IR_ZERO_EXTEND, 0x14) | bits << 16, reg, from, 0);
            bits *= 2;
        }
    }
    arm64_put(q, step->to, from, step->type);
}

// It counts in bytes, and neighbours are then added up.
static void count_ones(Quick *q, const Step *step) {
    enum { COUNT = UNARY(0, 5), ADD_WIDENING_PAIRS = UNARY(1, 2) };
    arm64_op(q, WHOLE | COUNT, VA, arm64_input(q, step, 0, VA), 0);
    for (IrType lane = IR_I8; ir_type_size(lane) < lane_size_of(step->type); lane++)
        arm64_op(q, WHOLE | ADD_WIDENING_PAIRS | lanes_of(lane), VA, VA, 0);
    arm64_put(q, step->to, VA, step->type);
}

Register arm64_sign_masks(Quick *q, Place vector, IrType type, Register reg) {
    enum { BELOW_ZERO = UNARY(0, 0xA) };
    arm64_op(q, WHOLE | BELOW_ZERO | lanes_of(as_integers(type)), reg, arm64_in_register(q, vector, type, reg), 0);
    return reg;
}

// An instruction that overwrites the third operand which it has in VC.
static void accumulate(Quick *q, const Step *step, Opcode opcode, uint32_t first, uint32_t second) {
    Register left = arm64_input(q, step, first, VA);
    arm64_op(q, WHOLE | opcode, VC, left, arm64_input(q, step, second, VB));
    arm64_put(q, step->to, VC, step->type);
}

bool arm64_packed_step(Quick *q, const Step *step) {
    static const Opcode logic[] = {[IR_AND] = SAME(0, 3), [IR_OR] = SAME(0, 3) | SECOND, [IR_XOR] = SAME(1, 3)};
    static const Opcode reversals[] = {[2] = UNARY(0, 1), [4] = UNARY(1, 0), [WORD] = UNARY(0, 0)};
    IrType type = step->type;
    if (bank_of(q, type) == BANK_FRAME || bank_of(q, step->types[0]) == BANK_FRAME)
        return false;
    if (ir_is_comparison(step->operation)) {
        compare(q, step);
        return true;
    }
    switch (step->operation) {
    case IR_AND:
    case IR_OR:
    case IR_XOR: arm64_apply(q, step, WHOLE | logic[step->operation], 2); break;
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: shift(q, step); break;
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: resize(q, step); break;
    case IR_FLOAT_RESIZE:
        arm64_apply(q, step, UNARY(0, lane_size_of(type) == WORD ? 0x17 : 0x16) | lanes_of(IR_F64), 1);
        break;
    case IR_SELECT:
        if (ir_type_size(step->types[0]) != ir_type_size(type))
            return false;
        arm64_sign_masks(q, step->inputs[0], step->types[0], VC);
        accumulate(q, step, BLEND, 1, 2);
        break;
    case IR_SPLAT: arm64_apply(q, step, WHOLE | 0x0E000400 | lane_size_of(type) << 16, 1); break; // dup, of lane 0
    case OP_COPYSIGN:
        arm64_move(q, in_register(VC), quick_constant(q, type, sign_bit_of(type)), type);
        accumulate(q, step, BLEND, 1, 0);
        break;
    case OP_FMA:
        arm64_move(q, in_register(VC), step->inputs[2], type);
        accumulate(q, step, SAME(0, 0x19) | lanes_of(type), 0, 1);
        break;
    case OP_SWAP_BYTES: arm64_apply(q, step, WHOLE | reversals[lane_size_of(type)], 1); break;
    case OP_COUNT_ONES: count_ones(q, step); break;
    default: return apply_row(q, step);
    }
    return true;
}
