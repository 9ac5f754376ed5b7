// The registers that unwinding restores, and those that a signal handler reads and writes.
#ifndef RUNTIME_X64_REGISTERS_H
#define RUNTIME_X64_REGISTERS_H

#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#include "runtime/format/abi.h"

// The integer registers that a callee saves, in the order in which context.S stores them.
enum { ILC_RBX, ILC_FRAME_POINTER, ILC_R12, ILC_R13, ILC_R14, ILC_R15, ILC_SAVED_REGISTERS };

enum { ILC_ENTRY_FRAME_SIZE = 8 }; // what a call pushes

struct IlcTransition {
    uintptr_t words[ILC_X64_TRANSITION_SIZE / WORD];
};

// Which of those has this number in DWARF, or ILC_SAVED_REGISTERS if none has.
static inline uint32_t ilc_saved_register(uint32_t dwarf_number) {
    enum { RBX = 3, RBP = 6, R12 = 12, R15 = 15 };
    if (dwarf_number == RBX || dwarf_number == RBP)
        return dwarf_number == RBX ? ILC_RBX : ILC_FRAME_POINTER;
    return dwarf_number >= R12 && dwarf_number <= R15 ? ILC_R12 + dwarf_number - R12 : ILC_SAVED_REGISTERS;
}

static inline uintptr_t ilc_plain_address(uintptr_t return_address) {
    return return_address;
}

// Where the function that stands at `address` will return to, given its caller's stack pointer and registers.
static inline uintptr_t ilc_return_address(uintptr_t address, const uintptr_t *caller_stack,
                                           const uintptr_t *registers) {
    (void)address, (void)registers;
    return caller_stack[-1];
}

// Comes before a second thread attaches, since only another thread can make ilc_poll save the registers.
void ilc_prepare_polls(void);

// dl_iterate_phdr gives the calling thread's block of the runtime's thread-locals as soon as C has used one.
static inline void ilc_reveal_thread_block(void) {}

// Where a signal interrupted its thread.
typedef struct {
    uintptr_t code, stack, frame_pointer;
} IlcInterruption;

static inline IlcInterruption ilc_interruption(const ucontext_t *context) {
    const greg_t *registers = context->uc_mcontext.gregs;
    return (IlcInterruption){registers[REG_RIP], registers[REG_RSP], registers[REG_RBP]};
}

static inline bool ilc_is_misaligned(const siginfo_t *fault) {
    (void)fault;
    return false;
}

// Once the signal handler returns, the interrupted instruction seems to call the function. That frame is never resumed,
// so what it kept below the stack pointer may be lost.
static inline void ilc_call_on_return(ucontext_t *context, void (*function)(int32_t), int32_t argument) {
    greg_t *registers = context->uc_mcontext.gregs;
    registers[REG_RSP] -= sizeof(greg_t);
    *(greg_t *)registers[REG_RSP] = registers[REG_RIP] + 1; // return addresses are looked up one byte earlier
    registers[REG_RDI] = argument;
    registers[REG_RIP] = (greg_t)function;
}

#endif
