// Prologues, calls and returns.
#include "codegen/quick/arm64/internal.h"

#define STORE_LINK 0xA9BF7BFDU // stp x29, x30, [sp, #-16]!
#define LOAD_LINK 0xA8C17BFDU  // ldp x29, x30, [sp], #16
#define RETURN 0xD65F03C0U
#define LINKS 0x80000000U // makes a JUMP a call

// A function may leave so much of its frame untouched, as LLVM's do. Two steps together are less than any page.
enum { MOST_UNTOUCHED = 1024, PROBE_STEP = 2048 };

// C's convention and Swift's both have eight registers of each kind for results, which is always enough.
Returning arm64_pass_results(const Quick *q, IrResults results) {
    Returning returning = quick_cut_results(q, results);
    Register next_integer = X0, next_vector = V0;
    for (Passed *part = returning.parts; part < returning.parts + returning.count; part++)
        part->place = in_register(is_scalar_integer(part->type) ? next_integer++ : next_vector++);
    return returning;
}

// ---- Entering and leaving

// A frame of many pages could otherwise step over the guard below the stack.
void arm64_grow_stack(Quick *q) {
    Label next_page = quick_new_label(q), last_page = quick_new_label(q);
    quick_bind(q, next_page);
    arm64_try_arithmetic(q, WIDE | SUBTRACT | SETS_FLAGS, ZR, X_MOVER, PROBE_STEP);
    arm64_branch(q, JUMP_IF | IF_BELOW, last_page);
    arm64_add_number(q, SP, SP, -PROBE_STEP);
    arm64_read(q, ZR, (Memory){SP, 0}, WORD);
    arm64_add_number(q, X_MOVER, X_MOVER, -PROBE_STEP);
    arm64_jump(q, next_page);
    quick_bind(q, last_page);
    arm64_add_number(q, X_MOVER, X_MOVER, STACK_ALIGNMENT - 1);
    arm64_try_logic(q, AND, X_MOVER, X_MOVER, -(uint64_t)STACK_ALIGNMENT);
    arm64_op(q, WIDE | SUBTRACT | EXTENDED | WHOLE_WORD, SP, SP, X_MOVER);
    arm64_read(q, ZR, (Memory){SP, 0}, WORD);
}

// Two neighbours of one kind share an instruction.
static void move_saved(Quick *q, bool is_back) {
    enum { PAIR_OF_INTEGERS = 0x29000000, PAIR_OF_DOUBLES = 0x6D000000, LOADS = 1 << 22 };
    int32_t words = 0;
    for (RegisterSet left = q->frame.saved; left;) {
        Register upper = (Register)__builtin_ctzll(left);
        left &= left - 1;
        Register lower = left ? (Register)__builtin_ctzll(left) : 0;
        if (!left || (lower >= V0) != (upper >= V0)) {
            (is_back ? arm64_read : arm64_write)(q, upper, (Memory){FP, --words * WORD}, WORD);
            continue;
        }
        left &= left - 1;
        words -= 2;
        Opcode opcode = (upper >= V0 ? PAIR_OF_DOUBLES : WIDE | PAIR_OF_INTEGERS) | (is_back ? LOADS : 0);
        arm64_op(q, opcode | (words & 127) << 15 | (upper & 31) << 10, lower, FP, 0);
    }
}

// The frame is whole before a probe can fault.
static void make_frame(Quick *q) {
    uint32_t size = q->frame.size, first = size < MOST_UNTOUCHED ? size : MOST_UNTOUCHED;
    arm64_word(q, STORE_LINK);
    quick_change_frame(q, QUICK_LINK_STORED);
    arm64_add_number(q, FP, SP, 0);
    quick_change_frame(q, QUICK_POINTER_SET);
    arm64_add_number(q, SP, SP, -(int64_t)first);
    move_saved(q, false);
    quick_change_frame(q, QUICK_FRAME_IS_WHOLE);
    if (size > first) {
        arm64_load_number(q, X_MOVER, size - first);
        arm64_grow_stack(q);
    }
}

static void drop_frame(Quick *q) {
    if (!q->frame.is_needed)
        return;
    move_saved(q, true);
    if (q->frame.size || q->frame.grows) {
        arm64_add_number(q, SP, FP, 0);
        quick_change_frame(q, QUICK_POINTER_SET);
    }
    arm64_word(q, LOAD_LINK);
    quick_change_frame(q, QUICK_NO_FRAME);
}

void arm64_enter(Quick *q) {
    if (q->frame.is_needed)
        make_frame(q);
    quick_receive_params(q);
}

void arm64_return(Quick *q, const IrInstr *instr) {
    Returning returning = arm64_pass_results(q, q->function->results);
    for (const Passed *part = returning.parts; part < returning.parts + returning.count; part++)
        quick_add_move(q, part->place, part_of(input_place(q, instr, part->index), part), part->type);
    quick_flush_moves(q);
    drop_frame(q);
    arm64_word(q, RETURN);
    quick_change_frame(q, QUICK_FRAME_IS_WHOLE);
}

void arm64_locator(Quick *q) {
    quick_change_frame(q, QUICK_NO_FRAME);
    if (q->function->shared_slot)
        arm64_add_number(q, X0, X0, q->frame.slots[q->function->shared_slot]);
    else
        arm64_load_number(q, X0, 0);
    arm64_word(q, RETURN);
}

// ---- Calls

static void transfer(Quick *q, Opcode opcode, const IrSymbol *function) {
    quick_relocate(q, q->options.is_unlinked ? QUICK_FAR_CALL : QUICK_BRANCH, function, 0);
    for (int i = 0; q->options.is_unlinked && i < 2; i++)
        arm64_word(q, NOTHING);
    arm64_word(q, opcode);
}

void arm64_call_native(Quick *q, const IrSymbol *function) {
    quick_flush_moves(q);
    transfer(q, LINKS | JUMP, function);
}

void arm64_stop(Quick *q) {
    static const IrSymbol poll = NATIVE_FUNCTION("ilc_poll");
    arm64_call_native(q, &poll);
}

// See QuickOptions.is_unlinked.
void arm64_find_thread_block(Quick *q) {
    static const IrSymbol find = NATIVE_FUNCTION("__tls_get_addr");
    arm64_call_native(q, &find);
    arm64_put(q, in_frame(q->frame.thread_block), X0, IR_PTR);
}

// A tail call's arguments are gathered like any others, since they may come from where they must go.
static void make_call(Quick *q, const IrInstr *instr, bool is_tail) {
    Passing passing = {0};
    const IrSymbol *callee = quick_pass_arguments(q, instr, &passing);
    for (int32_t offset = 0; is_tail && offset < (int32_t)passing.stack_size; offset += WORD)
        arm64_move(q, in_frame(INCOMING + offset), (Place){.kind = PLACE_OUTGOING, .offset = offset}, IR_I64);
    if (is_tail)
        drop_frame(q);
    if (callee)
        transfer(q, is_tail ? JUMP : LINKS | JUMP, callee);
    else
        arm64_op(q, is_tail ? JUMP_TO_REGISTER : CALL_REGISTER, 0, q->isa->convention.callee, 0);
    if (is_tail)
        quick_change_frame(q, QUICK_FRAME_IS_WHOLE);
}

static void take_results(Quick *q, const Value *results, IrResults types) {
    Returning returning = arm64_pass_results(q, types);
    for (const Passed *part = returning.parts; part < returning.parts + returning.count; part++)
        quick_add_move(q, part_of(results[part->index].place, part), part->place, part->type);
    quick_flush_moves(q);
    for (uint32_t i = 0; i < ir_result_count(types); i++)
        quick_clean_truth(q, &results[i]);
}

void arm64_call(Quick *q, IrValue id) {
    const IrInstr *instr = instr_of(q, id);
    const Value *value = &q->values[id];
    make_call(q, instr, value->is_tail_call);
    if (instr->op == IR_RESUME)
        arm64_trap(q);
    else if (!value->is_tail_call)
        take_results(q, instr->op == IR_CALL ? &q->values[value->results] : value, results_of(instr));
}

void arm64_fail_check(Quick *q, const IrInstr *check) {
    make_call(q, check, false);
}
