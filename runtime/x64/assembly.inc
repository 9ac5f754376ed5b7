// Macros for the runtime's assembly files.

.section .note.GNU-stack, "", @progbits

.macro function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
    .balign 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

// Does `operation register, variable` on a thread-local variable. In a shared library this changes rax.
.macro on_thread_local operation, register, variable
#ifdef ILC_SHARED
    lea \variable@tlsdesc(%rip), %rax
    call *\variable@tlscall(%rax)
    \operation \register, %fs:(%rax)
#else
    \operation \register, %fs:\variable@tpoff
#endif
.endm

.macro enter_frame
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm
