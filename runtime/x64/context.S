// The parts of throwing that C cannot say: taking the caller's registers, and going on in another frame.
#include "runtime/x64/assembly.inc"

// Defines name(argument) as body(argument, the caller's IlcContext).
.macro with_context name, body
function \name
    enter_frame
    push 8(%rbp)
    lea 16(%rbp), %rax
    push %rax
    push %r15
    push %r14
    push %r13
    push %r12
    push (%rbp)
    push %rbx
    mov %rsp, %rsi
    call \body
    leave
    .cfi_def_cfa %rsp, 8
    ret
end \name
.endm

with_context ilc_throw, ilc_throw_from
with_context ilc_rethrow, ilc_rethrow_from
with_context ilc_catch, ilc_catch_from
with_context ilc_resume, ilc_resume_from

// The context lies below the new stack pointer, where a signal could overwrite it, so that is loaded last.
function ilc_enter_context
    mov %rsi, %rax
    mov (%rdi), %rbx
    mov 8(%rdi), %rbp
    mov 16(%rdi), %r12
    mov 24(%rdi), %r13
    mov 32(%rdi), %r14
    mov 40(%rdi), %r15
    mov 56(%rdi), %rcx
    mov 48(%rdi), %rsp
    jmp *%rcx
end ilc_enter_context

// int32_t ilc_call_filter(void *shared, IlcObject *exception, filter)
function ilc_call_filter
    enter_frame
    call *%rdx
landmark ilc_after_filter
    pop %rbp
    .cfi_def_cfa %rsp, 8
    ret
end ilc_call_filter

// The signal handler makes a faulting instruction seem to have called this, with a stack of any alignment.
function ilc_throw_at_fault
    enter_frame
    and $-16, %rsp
    call ilc_managed_throw_fault
landmark ilc_after_fault
    ud2
end ilc_throw_at_fault
