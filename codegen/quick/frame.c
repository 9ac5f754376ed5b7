// Lays out the frame. From the frame pointer downwards it holds the caller's registers, the values that got no
// register, the registers that are kept across calls, the scratch area, the IR's slots, and outgoing arguments.
#include "codegen/quick/isa.h"

enum { LARGEST_FRAME = 1 << 30 };

static int32_t reserve(Quick *q, uint64_t size, uint32_t alignment) {
    uint64_t end = align_up(q->frame.size + size, alignment < STACK_ALIGNMENT ? alignment : STACK_ALIGNMENT);
    if (end > LARGEST_FRAME)
        quick_fail(q, "needs a frame of over %d bytes", LARGEST_FRAME);
    else
        q->frame.size = (uint32_t)end;
    return -(int32_t)q->frame.size;
}

// ---- Spills. A value takes over the room of one of its size that has ended.

enum { SIZE_CLASSES = 4 }; // a word, and each double of that up to LARGEST_VALUE

static uint32_t size_class(IrType type) {
    return ir_type_size(type) <= WORD ? 0 : (uint32_t)__builtin_ctz(ir_type_size(type) / WORD);
}

static void place_spills(Quick *q) {
    // Lists of values, linked through `next`: those that end at each point, and those whose room is free.
    IrValue *next = NULL, *ending = NULL, vacated[SIZE_CLASSES] = {0};
    Point point = 0;
    vec_each (id, &q->defined) {
        Value *value = &q->values[*id];
        if (value->place.kind == PLACE_NONE && value->wish.kind == PLACE_FRAME)
            value->place = value->wish;
        if (value->place.kind != PLACE_NONE)
            continue;
        if (!next) {
            next = arena_new(&q->arena, IrValue, q->value_count);
            ending = arena_new(&q->arena, IrValue, q->point_count);
        }
        for (; point < value->start; point++) {
            for (IrValue ended = ending[point], following = 0; ended; ended = following) {
                IrValue *list = &vacated[size_class(q->values[ended].type)];
                following = next[ended];
                next[ended] = *list;
                *list = ended;
            }
        }
        uint32_t class = size_class(value->type);
        value->place =
            vacated[class] ? q->values[vacated[class]].place : in_frame(reserve(q, WORD << class, WORD << class));
        vacated[class] = next[vacated[class]];
        next[*id] = ending[value->end];
        ending[value->end] = *id;
    }
}

// ---- Registers that calls would spoil

static void shelter(Quick *q, Point point, Register reg) {
    q->points[point].saves |= 1ULL << reg;
    uint32_t size = q->isa->registers.of_bank[BANK_VECTOR] >> reg & 1 && q->widest_vector ? q->register_size : WORD;
    if (!q->frame.shelters[reg])
        q->frame.shelters[reg] = reserve(q, size, size);
}

// Many intervals reach over an exit, such as a block that throws. There only what the block itself uses is kept.
static void place_shelters(Quick *q) {
    IrValue holders[MOST_REGISTERS] = {0};
    Point *needed_until = arena_new(&q->arena, Point, q->value_count);
    RegisterSet held = 0;
    uint32_t next_defined = 0, next_use = 0;
    for (Point point = 0; point < q->point_count; point++) {
        if (!q->points[point].calls)
            continue;
        for (; next_defined < q->defined.count && q->values[q->defined.items[next_defined]].start < point;
             next_defined++) {
            Place place = q->values[q->defined.items[next_defined]].place;
            if (place.kind == PLACE_REGISTER) {
                holders[place.reg] = q->defined.items[next_defined];
                held |= 1ULL << place.reg;
            }
        }
        IrBlockId block = q->points[point].block;
        for (; next_use < q->last_uses.count && q->last_uses.items[next_use].point < q->blocks[block].end; next_use++)
            needed_until[q->last_uses.items[next_use].value] = q->last_uses.items[next_use].point;
        each_register (reg, held & ~q->isa->registers.preserved) {
            const Value *value = &q->values[holders[reg]];
            if (value->end <= point)
                held &= ~(1ULL << reg);
            else if (!is_exit(q, block) || value->is_base || needed_until[holders[reg]] > point)
                shelter(q, point, (Register)reg);
        }
    }
}

// ---- The rest

static void place_slot(Quick *q, uint32_t number) {
    IrSlot slot = q->function->slots.items[number];
    if (!q->frame.slots[number])
        q->frame.slots[number] = reserve(q, slot.size ? slot.size : 1, slot.alignment ? slot.alignment : 1);
}

static void place_slots(Quick *q) {
    q->frame.slots = arena_new(&q->arena, int32_t, q->function->slots.count);
    for (IrValue id = 1; q->function->slots.count > 1 && id < q->value_count; id++)
        if (q->values[id].place.kind == PLACE_SLOT && q->values[id].uses)
            place_slot(q, (uint32_t)q->values[id].place.number);
    if (q->function->shared_slot)
        place_slot(q, q->function->shared_slot);
}

static void describe_frame(Quick *q) {
    QuickFrame *description = &q->code->frame;
    description->has_frame_pointer = q->frame.is_needed;
    description->shared_slot = q->function->shared_slot ? q->frame.slots[q->function->shared_slot] : 0;
    each_register (reg, q->frame.saved)
        description->saved[description->saved_count++] = q->isa->registers.dwarf_numbers[reg];
}

void quick_lay_out_frame(Quick *q) {
    FrameLayout *frame = &q->frame;
    frame->size = WORD * (uint32_t)__builtin_popcountll(frame->saved);
    place_spills(q);
    frame->spills_size = frame->size;
    place_shelters(q);
    if (frame->keeps_thread_block)
        frame->thread_block = reserve(q, WORD, WORD);
    if (frame->keeps_result_address)
        frame->result_address = reserve(q, WORD, WORD);
    if (q->widest_vector)
        frame->scratch = reserve(q, SCRATCH_PARTS * SCRATCH_PART, STACK_ALIGNMENT);
    place_slots(q);
    frame->outgoing_size = (uint32_t)align_up(frame->outgoing_size, STACK_ALIGNMENT);
    reserve(q, frame->outgoing_size, STACK_ALIGNMENT);
    frame->is_needed |= frame->size || q->points[q->point_count - 1].safepoints;
    describe_frame(q);
}
