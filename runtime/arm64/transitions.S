// The ways out of managed mode and back. Each leaves the registers that may hold references on the stack, and then
// publishes the stack pointer in ilc_stack_top (embedder.h). That store is a release, so the collector sees all that
// the thread wrote before it.
#include "runtime/arm64/assembly.inc"

function ilc_enter_native
    on_callee_saved stp, x0
    find_thread_local ilc_stack_top
    mov x1, sp
    stlr x1, [x0]
    ret
end ilc_enter_native

// An acquiring load never overtakes a releasing store: either the collector sees managed mode and waits, or this thread
// sees its request. Only this thread writes the variable.
function ilc_leave_native
    find_thread_local ilc_stack_top
    ldr x2, [x0]
    stlr xzr, [x0]
    adrp x1, ilc_stop_requested
    add x1, x1, :lo12:ilc_stop_requested
    ldarb w1, [x1]
    cbnz w1, 1f
    ret
1:  mov x0, x2
    b gc_wait_to_return
end ilc_leave_native

// It writes every word of its frame, so no stale pointer lies between the caller and the published top.
function gc_call_outside
    enter_frame CALLEE_SAVED_SIZE
    mov x9, x0
    mov x10, x1
    mov x0, sp
    bl ilc_enter_native
    mov x0, x10
    blr x9
    bl ilc_leave_native
    leave_frame
    ret
end gc_call_outside

.set CLEARED_SIZE, 2048

function ilc_clear_dead_stack
    enter_frame CLEARED_SIZE
    mov x0, sp
1:  stp xzr, xzr, [x0], #16
    cmp x0, x29
    b.ne 1b
    leave_frame
    ret
end ilc_clear_dead_stack

.macro on_caller_saved operation
    on_pairs \operation, sp, 0, 8, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15
    on_pairs \operation, sp, 128, 16, q0, q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12, q13, q14, q15
    on_pairs \operation, sp, 384, 16, q16, q17, q18, q19, q20, q21, q22, q23, q24, q25, q26, q27, q28, q29, q30, q31
.endm

function ilc_poll
    enter_frame 640
    on_caller_saved stp
    bl gc_stop_here
    on_caller_saved ldp
    leave_frame
    ret
end ilc_poll

// Where every thunk (runtime/thunks.c) leads, with its data in x16.
function ilc_common_stub
    ldp x9, x10, [x16]
    mov x11, x0
    mov x12, x1
    find_thread_local ilc_thunk_context
    str x9, [x0]
    mov x0, x11
    mov x1, x12
    br x10
end ilc_common_stub
