// The ways into the engine that C cannot say: in place of any managed method, and onto another stack.
#include "ilc/engine/area_memory.inc"
#include "runtime/arm64/assembly.inc"

reserve_area 65536

// The frame starts with the registers that may hold arguments, the address for results (x8) or the selector (x15).
.macro on_arguments operation
    on_pairs \operation, sp, 0, 8, x0, x1, x2, x3, x4, x5, x6, x7, x8, x15
    on_pairs \operation, sp, 80, 16, q0, q1, q2, q3, q4, q5, q6, q7
.endm
.set SELECTOR, 72
.set TARGET, 208
.set ERRNO, 216 // and then its address
.set FRAME_SIZE, 240

// The exception for a method that cannot be compiled passes through arm64_detour. The engine's prelinking drops unwind
// rules unless something refers to them.
.section .eh_frame, "a", @progbits
.Lunwind_rules:

// Calls x9(x15, first argument, second argument), and jumps to what that gives with the arguments as they were. The
// collector finds them in this frame.
function arm64_detour
    .reloc ., R_AARCH64_NONE, .Lunwind_rules
    enter_frame FRAME_SIZE
    on_arguments stp
    str x9, [sp, #TARGET]

    // The caller may be about to read the error of a native call.
    bl __errno_location
    ldr w1, [x0]
    stp x1, x0, [sp, #ERRNO]

    ldr x0, [sp, #SELECTOR]
    ldp x1, x2, [sp]
    ldr x9, [sp, #TARGET]
    blr x9
    str x0, [sp, #TARGET]

    ldp x1, x0, [sp, #ERRNO]
    str w1, [x0]

    // Registers that hold no argument may point at garbage. The method's frames will lie here, and must not find that.
    bl ilc_clear_dead_stack
    on_arguments ldp
    ldr x16, [sp, #TARGET]
    mov x9, sp
1:  stp xzr, xzr, [x9], #16
    cmp x9, x29
    b.ne 1b
    leave_frame
    br x16
end arm64_detour

.macro detour name, target
function \name
    adrp x9, \target
    add x9, x9, :lo12:\target
    b arm64_detour
end \name
.endm

detour ilc_first_call, ilc_managed_first_call
detour ilc_resolve_slot, ilc_managed_resolve_slot

function isa_call_on_stack
    enter_frame
    mov x9, x0
    mov x0, x1
    mov sp, x2
    blr x9
    leave_frame
    ret
end isa_call_on_stack
