// Walks the stack by the Itanium ABI's tables: .eh_frame, and the call sites that LLVM writes beside it.
//
// An exception never leaves the executable, since a call from native code ends the search. So this reads only the
// executable's tables, restores only the registers that a callee saves, and can remember what it has read.
#ifndef RUNTIME_UNWIND_H
#define RUNTIME_UNWIND_H

#include "runtime/format/abi.h"
#include "runtime/processor.h"

// A frame, as it stands once its call returns. context.S knows this layout.
typedef struct {
    uintptr_t registers[ILC_SAVED_REGISTERS];
    uintptr_t stack, address;
} IlcContext;

// What holds at one return address.
typedef struct IlcSite {
    int32_t landing, region;            // distances from the address; no landing pad if `region` is zero
    uint32_t frame_size;                // from the stack pointer, or the frame pointer, to the caller's
    uint16_t argument_size;             // bytes pushed for the call, which a landing pad does not expect
    uint16_t frame_count;               // ilc_frame_count
    int16_t saved[ILC_SAVED_REGISTERS]; // words below the caller's stack pointer, or zero if the register is unchanged
    bool uses_frame_pointer;
} IlcSite;

// False if the address lies outside the executable.
bool ilc_find_site(uintptr_t address, IlcSite *site);

static inline uintptr_t ilc_caller_stack(const IlcContext *context, const IlcSite *site) {
    return (site->uses_frame_pointer ? context->registers[ILC_FRAME_POINTER] : context->stack) + site->frame_size;
}

static inline void ilc_step_out(IlcContext *context, const IlcSite *site) {
    const uintptr_t *stack = (const uintptr_t *)ilc_caller_stack(context, site);
    for (int i = 0; i < ILC_SAVED_REGISTERS; i++)
        if (site->saved[i])
            context->registers[i] = stack[-site->saved[i]];
    context->address = ilc_return_address(context->address, stack, context->registers);
    context->stack = (uintptr_t)stack;
}

// Goes on in that frame, with `value` as the result of its call.
_Noreturn void ilc_enter_context(const IlcContext *context, void *value);

#endif
