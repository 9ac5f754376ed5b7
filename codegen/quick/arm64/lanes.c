// The operations on vectors that move between lanes.
#include "codegen/quick/arm64/internal.h"

// Each takes a lane's size and index in bits 16 to 20.
enum {
    LANE_TO_INTEGER = 0x0E003C00,
    LANE_TO_FLOAT = 0x5E000400,
    INTEGER_TO_LANE = 0x4E001C00,
    FLOAT_TO_LANE = 0x6E000400
};

// Zero unless the vector fits a register and the index is a constant.
static Opcode lane_field(const Quick *q, IrType type, Place index) {
    if (index.kind != PLACE_NUMBER || bank_of(q, type) == BANK_FRAME)
        return 0;
    return (2 * (index.number & (ir_lane_count(type) - 1)) + 1) * lane_size_of(type) << 16;
}

// The memory of one lane of the scratch area's first part, into which the vector is copied.
static Memory lane_in_copy(Quick *q, const Step *step, uint32_t index_input) {
    IrType type = step->types[0];
    Memory copy = arm64_memory_at(q, scratch_part(q, 0));
    arm64_move(q, scratch_part(q, 0), step->inputs[0], type);
    arm64_try_logic(q, AND, XA, arm64_input(q, step, index_input, XA), ir_lane_count(type) - 1);
    arm64_op(q, WIDE | ADD | EXTENDED | WHOLE_WORD | __builtin_ctz(lane_size_of(type)) << 10, XA, copy.base, XA);
    return (Memory){XA, copy.offset};
}

static void extract(Quick *q, const Step *step) {
    Opcode lane = lane_field(q, step->types[0], step->inputs[1]);
    Opcode opcode = ir_is_float(step->type) ? LANE_TO_FLOAT : LANE_TO_INTEGER | (width_of(step->type) ? WHOLE : 0);
    Register reg = result_register(step->to, ir_is_float(step->type) ? VA : XA);
    if (lane)
        arm64_op(q, opcode | lane, reg, arm64_input(q, step, 0, VA), 0);
    else
        arm64_read(q, reg, lane_in_copy(q, step, 1), ir_type_size(step->type));
    arm64_put(q, step->to, reg, step->type);
}

static void insert(Quick *q, const Step *step) {
    Opcode lane = lane_field(q, step->type, step->inputs[2]);
    if (!lane) {
        arm64_store(q, lane_in_copy(q, step, 2), step->inputs[1], lane_size_of(step->type));
        arm64_move(q, step->to, scratch_part(q, 0), step->type);
        return;
    }
    Register value = arm64_input(q, step, 1, is_vector_register(step->inputs[1]) ? VB : XA);
    Register reg = is_register(step->to, value) ? VA : result_register(step->to, VA);
    arm64_move(q, in_register(reg), step->inputs[0], step->type);
    arm64_op(q, (value >= V0 ? FLOAT_TO_LANE : INTEGER_TO_LANE) | lane, reg, value, 0);
    arm64_put(q, step->to, reg, step->type);
}

// ---- Reductions. A vector that is wider than a register is taken in blocks.

static IrType block_of(IrType type) {
    return ir_type_size(type) > BLOCK_SIZE ? with_lane_count(type, BLOCK_SIZE / lane_size_of(type)) : type;
}

void arm64_fold_neighbours(Quick *q, Opcode opcode, IrType type, uint32_t count) {
    for (; count > 1; count /= 2)
        arm64_op(q, WHOLE | opcode | lanes_of(as_integers(type)), VA, VA, VA);
}

// Each lane is masked to its own bit, and those are added up. Sixteen bytes give two sums, which lie side by side.
static void sign_bits(Quick *q, const Step *step) {
    enum { VECTOR_AND = SAME(0, 3), BITS_OF_BYTE = 8 };
    IrType block = block_of(step->types[0]);
    uint32_t count = ir_lane_count(block);
    uint8_t weights[BLOCK_SIZE] = {0};
    for (uint32_t i = 0; i < count; i++)
        weights[i * lane_size_of(block)] = 1 << i % BITS_OF_BYTE;
    arm64_read_constant(q, VB, weights, BLOCK_SIZE);
    for (uint32_t first = 0; first < ir_lane_count(step->types[0]); first += count) {
        arm64_sign_masks(q, quick_lanes_at(step->inputs[0], step->types[0], first, count), block, VA);
        arm64_op(q, WHOLE | VECTOR_AND, VA, VA, VB);
        arm64_fold_neighbours(q, ADD_PAIRS, block, count < BITS_OF_BYTE ? count : BITS_OF_BYTE);
        arm64_op(q, LANE_TO_INTEGER | (count > BITS_OF_BYTE ? 2 : 1) << 16, first ? XB : XA, VA, 0);
        if (first)
            arm64_op(q, WIDE | OR | first << 10, XA, XA, XB);
    }
    arm64_put(q, step->to, XA, step->type);
}

static void sum(Quick *q, const Step *step) {
    enum { VECTOR_ADD = SAME(0, 0x10) };
    IrType block = block_of(step->types[0]);
    arm64_move(q, in_register(VA), step->inputs[0], block);
    for (uint32_t done = BLOCK_SIZE; done < ir_type_size(step->types[0]); done += BLOCK_SIZE)
        arm64_op(q, WHOLE | VECTOR_ADD | lanes_of(block), VA, VA,
                 arm64_in_register(q, quick_part(step->inputs[0], done, block), block, VB));
    arm64_fold_neighbours(q, ADD_PAIRS, block, ir_lane_count(block));
    arm64_put(q, step->to, VA, step->type);
}

void arm64_vector_step(Quick *q, const Step *step) {
    switch (step->operation) {
    case IR_EXTRACT: extract(q, step); break;
    case IR_INSERT: insert(q, step); break;
    case IR_SIGN_BITS: sign_bits(q, step); break;
    case OP_SUM: sum(q, step); break;
    default:
        if (!arm64_packed_step(q, step))
            quick_step_in_parts(q, step);
    }
}

// ---- Shuffles. Each block of the result is gathered in VC from the blocks that the sources have.

static void gather_block(Quick *q, const Shuffle *shuffle, uint32_t start) {
    IrType type = block_of(bytes_type(shuffle->source_size));
    Opcode opcode = LOOK_UP;
    for (uint32_t block = 0; block < 2 * MOST_BLOCKS; block++) {
        Share share = quick_share_of(shuffle, start, block);
        if (!share.is_used)
            continue;
        Place source = quick_part(shuffle->sources[block / MOST_BLOCKS], block % MOST_BLOCKS * BLOCK_SIZE, type);
        if (share.is_whole) {
            arm64_move(q, in_register(VC), source, type);
            continue;
        }
        arm64_read_constant(q, VB, share.indices, BLOCK_SIZE);
        arm64_op(q, WHOLE | opcode, VC, arm64_in_register(q, source, type, VA), VB);
        opcode = LOOK_UP | KEEPS_OTHERS;
    }
}

void arm64_shuffle(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Shuffle shuffle;
    if (!quick_read_shuffle(q, instr, &shuffle))
        return;
    for (uint32_t start = 0; start < shuffle.size; start += BLOCK_SIZE) {
        gather_block(q, &shuffle, start);
        arm64_put(q, quick_part(q->values[value].place, start, instr->type), VC, block_of(instr->type));
    }
}
