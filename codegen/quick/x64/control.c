// Jumps, switches, polls and traps.
#include "codegen/quick/x64/internal.h"

void x64_go_to(Quick *q, Label target) {
    x64_jump(q, ALWAYS, target);
}

void x64_jump_if(Quick *q, IrValue condition, bool truth, Label target) {
    x64_jump(q, x64_test(q, condition) ^ !truth, target);
}

void x64_jump_by_index(Quick *q, Place index, const Label *targets, uint32_t count) {
    enum { MOST_COMPARISONS = 3, MOVSXD = 0x63, JUMP_GROUP = 0xFF, JUMP = 4 };
    uint32_t cases = count - 1;
    x64_extend(q, RAX, index, IR_I32, false);
    if (cases <= MOST_COMPARISONS) {
        for (uint32_t i = 0; i < cases; i++) {
            x64_alu_immediate(q, ALU_CMP, 4, direct(RAX), (int32_t)i);
            x64_jump(q, IF_EQUAL, targets[i]);
        }
        x64_go_to(q, targets[cases]);
        return;
    }
    x64_alu_immediate(q, ALU_CMP, 4, direct(RAX), (int32_t)cases);
    x64_jump(q, IF_NOT_BELOW, targets[cases]);
    x64_op(q, LEA, WORD, RCX, memory_at_label(quick_add_jump_table(q, targets, cases)));
    x64_op(q, MOVSXD, WORD, RAX, (Operand){true, RCX, RAX, .scale_shift = 2});
    x64_alu(q, ALU_ADD, WORD, RAX, direct(RCX));
    x64_op(q, JUMP_GROUP, 4, JUMP, direct(RAX));
}

void x64_jump_if_stopping(Quick *q, Label target) {
    static const IrSymbol request = {.name = "ilc_stop_requested", .is_native = true};
    x64_alu_immediate(q, ALU_CMP, 1, memory_at_symbol(&request, QUICK_DISTANCE, 0), 0);
    x64_jump(q, IF_NOT_EQUAL, target);
}

void x64_trap(Quick *q) {
    x64_bytes(q, 0x0B0F, 2); // ud2
}
