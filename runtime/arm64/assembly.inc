// Macros for the runtime's assembly files.
#include "runtime/assembly.inc"

// Pushes a frame record, and then takes `size` bytes more.
.macro enter_frame size=0
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    .if \size
    sub sp, sp, #\size
    .endif
.endm

.macro leave_frame
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
.endm

// Does `operation`, ldp or stp, on the registers two by two. Each takes `size` bytes, from `offset` past `base` on.
.macro on_pairs operation, base, offset, size, first, second, rest:vararg
    \operation \first, \second, [\base, #\offset]
    .ifnb \rest
    on_pairs \operation, \base, (\offset + 2 * \size), \size, \rest
    .endif
.endm

// The registers that a callee saves, but for the frame record.
.set CALLEE_SAVED_SIZE, 18 * 8
.macro on_callee_saved operation, base
    on_pairs \operation, \base, 0, 8, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, d8, d9, d10, d11, d12, d13, d14, d15
.endm

// Gives the address of a thread-local variable in x0, and changes x1. The loader, which a shared library has to call,
// keeps every other register.
.macro find_thread_local variable
#ifdef ILC_SHARED
    stp x29, x30, [sp, #-16]!
    .cfi_remember_state
    .cfi_adjust_cfa_offset 16
    .cfi_rel_offset x30, 8
    adrp x0, :tlsdesc:\variable
    ldr x1, [x0, :tlsdesc_lo12:\variable]
    add x0, x0, :tlsdesc_lo12:\variable
    .tlsdesccall \variable
    blr x1
    ldp x29, x30, [sp], #16
    .cfi_restore_state
    mrs x1, tpidr_el0
    add x0, x1, x0
#else
    mrs x0, tpidr_el0
    add x0, x0, :tprel_hi12:\variable
    add x0, x0, :tprel_lo12_nc:\variable
#endif
.endm
