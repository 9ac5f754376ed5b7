// Any operation on any vector, by way of the frame's scratch area: in halves if those fit an instruction, and else lane
// by lane. Results are written in rising order, so it does no harm that each lane is stored as a whole word.
#include "codegen/quick/isa.h"

Place quick_stage(Quick *q, Place place, IrType type, uint32_t part) {
    if (place.kind != PLACE_REGISTER)
        return place;
    q->isa->move(q, scratch_part(q, part), place, type);
    return scratch_part(q, part);
}

Place quick_lanes_at(Place vector, IrType type, uint32_t first, uint32_t count) {
    return quick_part(vector, first * lane_size_of(type), with_lane_count(type, count));
}

// ---- Operations that treat all lanes alike

static void one_lane(Quick *q, Step *step) {
    if (step->operation == IR_SPLAT) {
        q->isa->move(q, step->to, step->inputs[0], step->type);
    } else if (ir_is_comparison(step->operation)) {
        Step widening = {
            IR_SIGN_EXTEND, IR_I64, step->to, {IR_BOOL}, {in_register(q->isa->registers.spare[BANK_INTEGER])}};
        step->to = widening.inputs[0];
        q->isa->step(q, step);
        q->isa->step(q, &widening);
    } else {
        if (step->operation == IR_SELECT) { // which goes by the sign of its first operand
            step->type = as_integers(step->type);
            step->types[0] = as_integers(step->types[0]);
        }
        q->isa->step(q, step);
    }
}

// The vectors of the step all lie in memory.
static void split(Quick *q, const Step *step) {
    uint32_t lanes = ir_lane_count(step->type);
    bool is_wide = ir_type_size(step->type) > BLOCK_SIZE || ir_type_size(step->types[0]) > BLOCK_SIZE;
    uint32_t count = is_wide ? lanes / 2 : 1;
    for (uint32_t first = 0; first < lanes; first += count) {
        Step part = *step;
        part.type = with_lane_count(step->type, count);
        part.to = quick_lanes_at(step->to, step->type, first, count);
        for (uint32_t i = 0; i < COUNT_OF(step->inputs); i++) {
            if (ir_is_vector(step->types[i])) {
                part.types[i] = with_lane_count(step->types[i], count);
                part.inputs[i] = quick_lanes_at(step->inputs[i], step->types[i], first, count);
            }
        }
        if (count == 1)
            one_lane(q, &part);
        else if (!q->isa->packed_step(q, &part))
            split(q, &part);
    }
}

void quick_step_in_parts(Quick *q, const Step *step) {
    if (step->operation != IR_SPLAT && ir_lane_count(step->type) != ir_lane_count(step->types[0])) {
        quick_fail(q, "has an operation whose result and operand differ in their number of lanes");
        return;
    }
    Step staged = *step;
    staged.to = scratch_part(q, RESULT_PART);
    for (uint32_t i = 0; i < COUNT_OF(step->inputs); i++)
        staged.inputs[i] = quick_stage(q, step->inputs[i], step->types[i], i);
    split(q, &staged);
    q->isa->move(q, step->to, staged.to, step->type);
}

// ---- Shuffles

bool quick_read_shuffle(Quick *q, const IrInstr *instr, Shuffle *shuffle) {
    IrType from = input_type(q, instr, 0);
    uint32_t lane_size = lane_size_of(from), lanes = ir_lane_count(from);
    *shuffle = (Shuffle){
        {input_place(q, instr, 0), input_place(q, instr, 1)}, ir_type_size(from), .size = ir_type_size(instr->type)};
    bool has_one_source = same_place(shuffle->sources[0], shuffle->sources[1]);
    for (uint32_t i = 0; i < shuffle->size; i++) {
        Place index = input_place(q, instr, 2 + i / lane_size);
        if (index.kind != PLACE_NUMBER || (uint64_t)index.number >= 2 * lanes) {
            quick_fail(q, "has a shuffle whose lanes are not constants in range");
            return false;
        }
        bool is_second = index.number >= lanes && !has_one_source;
        shuffle->bytes[i] = (uint8_t)(is_second * LARGEST_VALUE + index.number % lanes * lane_size + i % lane_size);
    }
    return true;
}

Share quick_share_of(const Shuffle *shuffle, uint32_t start, uint32_t block) {
    enum { NO_BYTE = 0x80 };
    Share share = {.is_whole = true};
    for (uint32_t i = 0; i < BLOCK_SIZE && i < shuffle->size; i++) {
        uint8_t from = shuffle->bytes[start + i];
        share.indices[i] = from / BLOCK_SIZE == block ? from % BLOCK_SIZE : NO_BYTE;
        share.is_used |= share.indices[i] != NO_BYTE;
        share.is_whole &= share.indices[i] == i;
    }
    return share;
}
