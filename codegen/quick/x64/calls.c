// Prologues, calls and returns.
#include "codegen/quick/x64/internal.h"

enum { CALL = 0xE8, JUMP = 0xE9, RETURN = 0xC3, LEAVE = 0xC9, PUSH = 0x50, POP = 0x58 };
enum { INDIRECT_GROUP = 0xFF, INDIRECT_CALL = 2, INDIRECT_JUMP = 4, X87_LOAD = 0, X87_STORE = 3 };
enum { PAGE_SIZE = 4096 };

// ---- Entering and leaving

// A frame of many pages could otherwise step over the guard below the stack.
void x64_grow_stack(Quick *q) {
    Label next_page = quick_new_label(q);
    quick_bind(q, next_page);
    x64_alu_immediate(q, ALU_CMP, WORD, direct(R11), PAGE_SIZE / 2);
    uint32_t if_small = x64_skip(q, IF_BELOW);
    x64_alu_immediate(q, ALU_SUB, WORD, direct(RSP), PAGE_SIZE / 2);
    x64_op(q, TEST, 4, RAX, memory_at(RSP, 0));
    x64_alu_immediate(q, ALU_SUB, WORD, direct(R11), PAGE_SIZE / 2);
    x64_go_to(q, next_page);
    x64_land(q, if_small);
    x64_alu(q, ALU_SUB, WORD, RSP, direct(R11));
}

static int32_t saved_size(const Quick *q) {
    return WORD * __builtin_popcountll(q->frame.saved);
}

static void make_frame(Quick *q) {
    int32_t size = (int32_t)q->frame.size - saved_size(q);
    x64_op_in_opcode(q, PUSH, 4, RBP);
    quick_change_frame(q, QUICK_LINK_STORED);
    x64_op(q, MOV_STORE, WORD, RSP, direct(RBP));
    quick_change_frame(q, QUICK_POINTER_SET);
    each_register (reg, q->frame.saved)
        x64_op_in_opcode(q, PUSH, 4, (Register)reg);
    quick_change_frame(q, QUICK_FRAME_IS_WHOLE);
    if (size > PAGE_SIZE - 4 * AVX_SIZE) {
        x64_load(q, R11, number_place(size));
        x64_grow_stack(q);
    } else if (size) {
        x64_alu_immediate(q, ALU_SUB, WORD, direct(RSP), size);
    }
    if (q->frame.outgoing_alignment > STACK_ALIGNMENT)
        x64_alu_immediate(q, ALU_AND, WORD, direct(RSP), -(int32_t)q->frame.outgoing_alignment);
}

static void drop_frame(Quick *q) {
    if (!q->frame.is_needed)
        return;
    if (q->frame.saved)
        x64_op(q, LEA, WORD, RSP, memory_at(RBP, -saved_size(q)));
    for (Register reg = R15; reg > RAX; reg--)
        if (q->frame.saved >> reg & 1)
            x64_op_in_opcode(q, POP, 4, reg);
    x64_bytes(q, q->frame.saved ? POP | RBP : LEAVE, 1);
    quick_change_frame(q, QUICK_NO_FRAME);
}

void x64_enter(Quick *q) {
    if (q->frame.is_needed)
        make_frame(q);
    if (q->frame.keeps_result_address)
        x64_put(q, in_frame(q->frame.result_address), RAX);
    quick_receive_params(q);
}

// Code that uses SSE is slow while the upper halves of the registers hold anything.
static void clear_upper_halves(Quick *q) {
    if (has(q, AVX) && q->widest_vector >= AVX_SIZE)
        x64_bytes(q, 0x77F8C5, 3); // vzeroupper
}

static void access_x87(Quick *q, Register member, IrType type) {
    x64_op(q, type == IR_F32 ? 0xD9 : 0xDD, 4, member, x64_operand_at(scratch_part(q, 0)));
}

void x64_return(Quick *q, const IrInstr *instr) {
    Returning returning = x64_pass_results(q, q->function->results);
    if (returning.is_in_memory)
        x64_load(q, RCX, in_frame(q->frame.result_address));
    for (const Passed *part = returning.parts + returning.count; part-- > returning.parts;) {
        Place from = part_of(input_place(q, instr, part->index), part);
        if (returning.is_in_memory) {
            x64_write(q, memory_at(RCX, part->place.offset), from, part->type);
        } else if (part->place.kind == PLACE_NONE) {
            x64_move(q, scratch_part(q, 0), from, part->type);
            access_x87(q, X87_LOAD, part->type);
        } else {
            quick_add_move(q, part->place, from, part->type);
        }
    }
    quick_flush_moves(q);
    if (!returning.has_wide)
        clear_upper_halves(q);
    drop_frame(q);
    x64_bytes(q, RETURN, 1);
    quick_change_frame(q, QUICK_FRAME_IS_WHOLE);
}

void x64_locator(Quick *q) {
    quick_change_frame(q, QUICK_NO_FRAME);
    if (q->function->shared_slot)
        x64_op(q, LEA, WORD, RAX, memory_at(RDI, q->frame.slots[q->function->shared_slot]));
    else
        x64_load(q, RAX, number_place(0));
    x64_bytes(q, RETURN, 1);
}

// ---- Calls

static void transfer(Quick *q, uint8_t opcode, const IrSymbol *function) {
    x64_bytes(q, opcode, 1);
    quick_relocate(q, QUICK_CALL, function, -4);
    x64_bytes(q, 0, 4);
}

void x64_call_native(Quick *q, const IrSymbol *function) {
    quick_flush_moves(q);
    clear_upper_halves(q);
    transfer(q, CALL, function);
}

void x64_stop(Quick *q) {
    static const IrSymbol poll = NATIVE_FUNCTION("ilc_poll");
    transfer(q, CALL, &poll);
}

// The linker knows this pair of instructions, and wants nothing between them.
void x64_find_thread_block(Quick *q) {
    static const IrSymbol find = NATIVE_FUNCTION("__tls_get_addr");
    x64_op(q, LEA, WORD, RDI, memory_at_symbol(quick_find_thread_local(q), QUICK_THREAD_BLOCK, 0));
    transfer(q, CALL, &find);
    x64_put(q, in_frame(q->frame.thread_block), RAX);
}

// A tail call's arguments are gathered like any others, since they may come from where they must go.
static void make_call(Quick *q, const IrInstr *instr, bool is_tail, bool passes_result_address) {
    Passing passing = {0};
    const IrSymbol *callee = quick_pass_arguments(q, instr, &passing);
    if (passes_result_address)
        x64_op(q, LEA, WORD, RAX, x64_operand_at(scratch_part(q, 0)));
    if (!passing.has_wide)
        clear_upper_halves(q);
    for (int32_t offset = 0; is_tail && offset < (int32_t)passing.stack_size; offset += WORD) {
        x64_op(q, MOV_LOAD, WORD, RAX, memory_at(RSP, offset));
        x64_put(q, in_frame(INCOMING + offset), RAX);
    }
    if (is_tail)
        drop_frame(q);
    if (callee)
        transfer(q, is_tail ? JUMP : CALL, callee);
    else
        x64_op(q, INDIRECT_GROUP, 4, is_tail ? INDIRECT_JUMP : INDIRECT_CALL, direct(R11));
    if (is_tail)
        quick_change_frame(q, QUICK_FRAME_IS_WHOLE);
}

// The x87's stack is emptied last, since a result from there may go to a register that holds another.
static void take_results(Quick *q, const Value *results, const Returning *returning) {
    const Passed *end = returning->parts + returning->count;
    for (const Passed *part = returning->parts; part < end; part++) {
        Place from = returning->is_in_memory ? in_frame(q->frame.scratch + part->place.offset) : part->place;
        if (from.kind != PLACE_NONE)
            quick_add_move(q, part_of(results[part->index].place, part), from, part->type);
    }
    quick_flush_moves(q);
    for (const Passed *part = returning->parts; part < end; part++) {
        if (returning->uses_x87 && part->place.kind == PLACE_NONE) {
            access_x87(q, X87_STORE, part->type);
            x64_move(q, results[part->index].place, scratch_part(q, 0), part->type);
        }
        quick_clean_truth(q, &results[part->index]);
    }
}

void x64_call(Quick *q, IrValue id) {
    const IrInstr *instr = instr_of(q, id);
    const Value *value = &q->values[id];
    Returning returning = x64_pass_results(q, results_of(instr));
    make_call(q, instr, value->is_tail_call, returning.is_in_memory);
    if (instr->op == IR_RESUME)
        x64_trap(q);
    else if (!value->is_tail_call)
        take_results(q, instr->op == IR_CALL ? &q->values[value->results] : value, &returning);
}

void x64_fail_check(Quick *q, const IrInstr *check) {
    make_call(q, check, false, false);
}
