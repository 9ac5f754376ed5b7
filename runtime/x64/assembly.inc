// Macros for the runtime's assembly files.
#include "runtime/assembly.inc"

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
