// What each processor's folder supplies: its registers, the choice of instructions, and their encoding.
#ifndef CODEGEN_QUICK_ISA_H
#define CODEGEN_QUICK_ISA_H

#include "codegen/quick/internal.h"

typedef struct {
    RegisterSet of_bank[BANK_FRAME]; // those that values may have
    RegisterSet preserved;           // by a callee, which keeps only one word of each
    Register spare[BANK_FRAME];      // a scratch register that `move` leaves alone
    uint8_t dwarf_numbers[MOST_REGISTERS];
} IsaRegisters;

typedef struct {
    const char *name; // LLVM's
    uint32_t bit;
} IsaFeature;

struct QuickIsa {
    IsaRegisters registers;
    const IsaFeature *features; // ends with a NULL name
    uint32_t (*vector_size)(uint32_t features);
    // The operation for an intrinsic of the processor's own, or zero.
    Operation (*find_intrinsic)(const char *name);
    // As quick_fill_field, for the kinds that take a part of an instruction.
    bool (*fill_field)(QuickRelocationKind kind, uint8_t *field, uintptr_t address, uintptr_t target);

    // Decides which values are folded, which instructions call, and which tail calls can be made. Gives values their
    // wishes, and says what the frame must hold for calls.
    void (*select)(Quick *q);

    // Makes the frame, and brings the parameters to their places.
    void (*enter)(Quick *q);
    void (*find_thread_block)(Quick *q);
    // Any instruction but a check, a poll, and a terminator that has successors.
    void (*instruction)(Quick *q, IrValue value);
    // Between any two places. `to` may be PLACE_NONE.
    void (*move)(Quick *q, Place to, Place from, IrType type);

    void (*jump)(Quick *q, Label target);
    void (*jump_if)(Quick *q, IrValue condition, bool truth, Label target);
    // The last of the targets is the default.
    void (*jump_by_index)(Quick *q, Place index, const Label *targets, uint32_t count);
    // Makes the call of a check that has failed.
    void (*fail_check)(Quick *q, const IrInstr *check);
    // The two halves of a poll. Neither changes a value's register.
    void (*jump_if_stopping)(Quick *q, Label target);
    void (*stop)(Quick *q);
    void (*trap)(Quick *q);
    // The function that takes a frame pointer, and gives the address of the shared slot.
    void (*locator)(Quick *q);
};

#endif
