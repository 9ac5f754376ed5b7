// The parts of throwing that C cannot say: taking the caller's registers, and going on in another frame.
#include "runtime/arm64/assembly.inc"

// Of an IlcContext.
.set FRAME_RECORD, CALLEE_SAVED_SIZE
.set STACK_AND_ADDRESS, FRAME_RECORD + 16
.set CONTEXT_SIZE, STACK_AND_ADDRESS + 16

// Defines name(argument) as body(argument, the caller's IlcContext).
.macro with_context name, body
function \name
    mov x9, x29
    mov x10, sp
    enter_frame CONTEXT_SIZE
    on_callee_saved stp, sp
    stp x9, x30, [sp, #FRAME_RECORD]
    stp x10, x30, [sp, #STACK_AND_ADDRESS]
    mov x1, sp
    bl \body
    leave_frame
    ret
end \name
.endm

with_context ilc_throw, ilc_throw_from
with_context ilc_rethrow, ilc_rethrow_from
with_context ilc_catch, ilc_catch_from
with_context ilc_resume, ilc_resume_from

// The context lies below the new stack pointer, where a signal could overwrite it, so that is set last.
function ilc_enter_context
    on_callee_saved ldp, x0
    ldp x29, x30, [x0, #FRAME_RECORD]
    ldp x9, x10, [x0, #STACK_AND_ADDRESS]
    mov x0, x1
    mov sp, x9
    br x10
end ilc_enter_context

// int32_t ilc_call_filter(void *shared, IlcObject *exception, filter)
function ilc_call_filter
    enter_frame
    blr x2
landmark ilc_after_filter
    leave_frame
    ret
end ilc_call_filter

// The signal handler makes a faulting instruction seem to have called this, with the return address in x1. The function
// that faulted may still have its own in x30, so the frame holds both. ilc_return_address knows its layout.
.set DWARF_PC, 32
function ilc_throw_at_fault
    .cfi_return_column DWARF_PC
    stp x29, x1, [sp, #-32]!
    str x30, [sp, #16]
    mov x29, sp
    .cfi_def_cfa x29, 32
    .cfi_offset x29, -32
    .cfi_offset DWARF_PC, -24
    .cfi_offset x30, -16
    bl ilc_managed_throw_fault
landmark ilc_after_fault
    udf #0
end ilc_throw_at_fault
