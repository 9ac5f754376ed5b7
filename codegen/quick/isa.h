// What each processor's folder supplies: its registers, the choice of instructions, and their encoding.
#ifndef CODEGEN_QUICK_ISA_H
#define CODEGEN_QUICK_ISA_H

#include "codegen/quick/internal.h"

typedef struct {
    RegisterSet of_bank[BANK_FRAME]; // those that values may have
    RegisterSet preserved;           // by a callee
    Register spare[BANK_FRAME];      // a scratch register that isa_move leaves alone
    uint8_t dwarf_numbers[MOST_REGISTERS];
} IsaRegisters;

extern const IsaRegisters isa_registers;

uint32_t isa_vector_size(uint32_t features);
// The operation for an intrinsic of the processor's own, or zero.
Operation isa_find_intrinsic(const char *name);

// Decides which values are folded, which instructions call, and which tail calls can be made. Gives values their
// wishes, and says what the frame must hold for calls.
void isa_select(Quick *q);

// Makes the frame, and brings the parameters to their places.
void isa_enter(Quick *q);
void isa_find_thread_block(Quick *q);
// Any instruction but a check, a poll, and a terminator that has successors.
void isa_instruction(Quick *q, IrValue value);
// Between any two places. `to` may be PLACE_NONE.
void isa_move(Quick *q, Place to, Place from, IrType type);

void isa_jump(Quick *q, Label target);
void isa_jump_if(Quick *q, IrValue condition, bool truth, Label target);
// The last of the targets is the default.
void isa_switch(Quick *q, Place index, const Label *targets, uint32_t count);
// Makes the call of a check that has failed.
void isa_fail_check(Quick *q, const IrInstr *check);
// The two halves of a poll. Neither changes a value's register.
void isa_jump_if_stopping(Quick *q, Label target);
void isa_stop(Quick *q);
void isa_trap(Quick *q);
// The function that takes a frame pointer, and gives the address of the shared slot.
void isa_locator(Quick *q);

#endif
