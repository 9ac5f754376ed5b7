// The operations on vectors that move between lanes, where vectors.c has no instruction for them.
#include "codegen/quick/x64/internal.h"

// The memory of one lane of the scratch area's first part, into which the vector is copied. It may use rcx.
static Operand lane_in_copy(Quick *q, const Step *step, uint32_t index_input) {
    IrType type = step->types[0];
    Place index = step->inputs[index_input];
    uint32_t last = ir_lane_count(type) - 1;
    Operand lane = x64_operand_at(scratch_part(q, 0));
    x64_move(q, scratch_part(q, 0), step->inputs[0], type);
    if (index.kind == PLACE_NUMBER) {
        lane.offset += (int32_t)((index.number & last) * lane_size_of(type));
        return lane;
    }
    x64_load(q, RCX, index);
    x64_alu_immediate(q, ALU_AND, 4, direct(RCX), (int32_t)last);
    lane.index = RCX;
    lane.scale_shift = (uint8_t)__builtin_ctz(lane_size_of(type));
    return lane;
}

static void extract(Quick *q, const Step *step) {
    if (same_place(step->inputs[1], number_place(0))) {
        x64_move(q, step->to, quick_part(step->inputs[0], 0, step->type), step->type);
        return;
    }
    Register reg = step->to.kind == PLACE_REGISTER ? step->to.reg : RAX;
    x64_read(q, reg, lane_in_copy(q, step, 1), ir_type_size(step->type));
    x64_move(q, step->to, in_register(reg), step->type);
}

static void insert(Quick *q, const Step *step) {
    x64_write(q, lane_in_copy(q, step, 2), step->inputs[1], step->types[1]);
    x64_move(q, step->to, scratch_part(q, 0), step->type);
}

// From the last lanes to the first, each group's bits are shifted into rdx.
static void sign_bits(Quick *q, const Step *step) {
    IrType type = step->types[0];
    Place vector = quick_stage(q, step->inputs[0], type, 0);
    uint32_t count = SSE_SIZE / lane_size_of(type);
    x64_alu(q, ALU_XOR, 4, RDX, direct(RDX));
    for (uint32_t first = ir_lane_count(type); first >= count; first -= count) {
        Step part = {IR_SIGN_BITS,
                     IR_I32,
                     in_register(RAX),
                     {with_lane_count(type, count)},
                     {quick_lanes_at(vector, type, first - count, count)}};
        if (!x64_packed_step(q, &part))
            quick_fail(q, "takes the signs of a vector of pointers");
        x64_shift(q, SHIFT_LEFT, WORD, RDX, count);
        x64_alu(q, ALU_OR, WORD, RDX, direct(RAX));
    }
    x64_put(q, step->to, RDX);
}

static void sum(Quick *q, const Step *step) {
    IrType type = step->types[0];
    Place vector = quick_stage(q, step->inputs[0], type, 0);
    x64_alu(q, ALU_XOR, 4, RDX, direct(RDX));
    for (uint32_t lane = 0; lane < ir_lane_count(type); lane++)
        x64_alu(q, ALU_ADD, lane_size_of(type), RDX, x64_operand(q, quick_lanes_at(vector, type, lane, 1), RAX));
    x64_put(q, step->to, RDX);
}

void x64_vector_step(Quick *q, const Step *step) {
    if (x64_packed_step(q, step))
        return;
    switch (step->operation) {
    case IR_EXTRACT: extract(q, step); break;
    case IR_INSERT: insert(q, step); break;
    case IR_SIGN_BITS: sign_bits(q, step); break;
    case OP_SUM: sum(q, step); break;
    default: quick_step_in_parts(q, step);
    }
}

// ---- Shuffles. Each 16 bytes of the result are gathered from the blocks of 16 bytes that the sources have.

static Place source_block(Quick *q, const Shuffle *shuffle, uint32_t block) {
    enum { VEXTRACTF128 = P3A | 0x19 };
    Place source = shuffle->sources[block / MOST_BLOCKS];
    if (source.kind != PLACE_REGISTER)
        return quick_part(source, block % MOST_BLOCKS * SSE_SIZE, bytes_type(SSE_SIZE));
    if (block % MOST_BLOCKS == 0)
        return source;
    x64_vex(q, VEXTRACTF128, AVX_SIZE, source.reg, NO_REGISTER, direct(XMM15), 1);
    return in_register(XMM15);
}

static void gather_block(Quick *q, const Shuffle *shuffle, uint32_t start, Register reg) {
    IrType type = bytes_type(SSE_SIZE);
    Place to = in_register(reg);
    for (uint32_t block = 0; block < 2 * MOST_BLOCKS; block++) {
        Share share = quick_share_of(shuffle, start, block);
        if (!share.is_used)
            continue;
        Place source = source_block(q, shuffle, block);
        if (share.is_whole)
            x64_move(q, to, source, type);
        else
            x64_combine(q, PSHUFB, type, to, source, (Place){.kind = PLACE_BYTES, .bytes = share.indices},
                        NO_IMMEDIATE);
        if (to.reg != reg)
            x64_combine(q, ORPS, type, in_register(reg), in_register(reg), to, NO_IMMEDIATE);
        to = in_register(XMM15);
    }
}

static void shuffle_in_blocks(Quick *q, const Shuffle *shuffle, Place to, IrType type) {
    enum { VINSERTF128 = P3A | 0x18 };
    if (bank_of(q, type) == BANK_FRAME) {
        for (uint32_t start = 0; start < shuffle->size; start += SSE_SIZE) {
            gather_block(q, shuffle, start, XMM13);
            x64_move(q, quick_part(to, start, type), in_register(XMM13), bytes_type(SSE_SIZE));
        }
        return;
    }
    gather_block(q, shuffle, 0, XMM13);
    if (shuffle->size == AVX_SIZE) {
        gather_block(q, shuffle, SSE_SIZE, XMM12);
        x64_vex(q, VINSERTF128, AVX_SIZE, XMM13, XMM13, direct(XMM12), 1);
    }
    x64_move(q, to, in_register(XMM13), type);
}

static void shuffle_in_lanes(Quick *q, const Shuffle *shuffle, Place to, IrType type) {
    Place sources[2], result = scratch_part(q, RESULT_PART);
    IrType lane = ir_lane_type(type);
    for (uint32_t i = 0; i < 2; i++)
        sources[i] = quick_stage(q, shuffle->sources[i], bytes_type(shuffle->source_size), i);
    for (uint32_t start = 0; start < shuffle->size; start += ir_type_size(lane)) {
        uint8_t from = shuffle->bytes[start];
        x64_move(q, quick_part(result, start, lane),
                 quick_part(sources[from / LARGEST_VALUE], from % LARGEST_VALUE, lane), lane);
    }
    x64_move(q, to, result, type);
}

void x64_shuffle(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Shuffle shuffle;
    if (!quick_read_shuffle(q, instr, &shuffle))
        return;
    bool are_vectors = ir_is_vector(input_type(q, instr, 0)) && ir_is_vector(instr->type);
    (has(q, PSHUFB) && are_vectors ? shuffle_in_blocks : shuffle_in_lanes)(q, &shuffle, q->values[value].place,
                                                                           instr->type);
}
