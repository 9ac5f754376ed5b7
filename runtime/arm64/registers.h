// The registers that unwinding restores, and those that a signal handler reads and writes.
#ifndef RUNTIME_ARM64_REGISTERS_H
#define RUNTIME_ARM64_REGISTERS_H

#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#include "runtime/format/abi.h"

// The registers that a callee saves, in the order in which context.S stores them: x19 to x28, d8 to d15, x29 and x30.
enum { ILC_X19, ILC_D8 = 10, ILC_FRAME_POINTER = 18, ILC_LINK, ILC_SAVED_REGISTERS };

enum { ILC_ENTRY_FRAME_SIZE = 0 }; // what a call pushes

struct IlcTransition {
    uintptr_t words[ILC_ARM64_TRANSITION_SIZE / WORD];
};

// Which of those has this number in DWARF, or ILC_SAVED_REGISTERS if none has.
static inline uint32_t ilc_saved_register(uint32_t dwarf_number) {
    enum { X19 = 19, X29 = 29, X30 = 30, D8 = 72, D15 = 79 };
    if (dwarf_number >= X19 && dwarf_number <= X30)
        return dwarf_number < X29 ? ILC_X19 + dwarf_number - X19 : ILC_FRAME_POINTER + dwarf_number - X29;
    return dwarf_number >= D8 && dwarf_number <= D15 ? ILC_D8 + dwarf_number - D8 : ILC_SAVED_REGISTERS;
}

// Native code may keep a signature in the high bits of a return address. The instruction that removes it, xpaclri, does
// nothing on a processor without pointer authentication.
static inline uintptr_t ilc_plain_address(uintptr_t return_address) {
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(link));
    return link;
}

// Where the function that stands at `address` will return to, given its caller's stack pointer and registers.
static inline uintptr_t ilc_return_address(uintptr_t address, const uintptr_t *caller_stack,
                                           const uintptr_t *registers) {
    extern const char ilc_after_fault[];
    return address == (uintptr_t)ilc_after_fault ? caller_stack[-3] : ilc_plain_address(registers[ILC_LINK]);
}

// ilc_poll saves the same registers on every processor.
static inline void ilc_prepare_polls(void) {}

// Makes dl_iterate_phdr give the calling thread's block of the runtime's thread-locals.
void ilc_reveal_thread_block(void);

// Where a signal interrupted its thread.
typedef struct {
    uintptr_t code, stack, frame_pointer;
} IlcInterruption;

static inline IlcInterruption ilc_interruption(const ucontext_t *context) {
    return (IlcInterruption){context->uc_mcontext.pc, context->uc_mcontext.sp, context->uc_mcontext.regs[29]};
}

// Atomic, acquiring and releasing instructions need an aligned address.
static inline bool ilc_is_misaligned(const siginfo_t *fault) {
    return fault->si_signo == SIGBUS && fault->si_code == BUS_ADRALN;
}

// Once the signal handler returns, the interrupted instruction seems to call the function, which is ilc_throw_at_fault.
// That frame is never resumed.
static inline void ilc_call_on_return(ucontext_t *context, void (*function)(int32_t), int32_t argument) {
    mcontext_t *state = &context->uc_mcontext;
    state->regs[0] = argument;
    state->regs[1] = state->pc + 1; // return addresses are looked up one byte earlier
    state->pc = (uintptr_t)function;
}

#endif
