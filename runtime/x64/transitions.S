// The ways out of managed mode and back. Each leaves the registers that may hold references on the stack, and then
// publishes the stack pointer in ilc_stack_top (embedder.h).
#include "runtime/x64/assembly.inc"

.macro leave_frame
    leave
    .cfi_def_cfa %rsp, 8
.endm

function ilc_enter_native
    mov %rbx, (%rdi)
    mov %rbp, 8(%rdi)
    mov %r12, 16(%rdi)
    mov %r13, 24(%rdi)
    mov %r14, 32(%rdi)
    mov %r15, 40(%rdi)
    on_thread_local mov, %rsp, ilc_stack_top
    ret
end ilc_enter_native

// The exchange is a fence: either the collector sees managed mode and waits, or this thread sees its request.
function ilc_leave_native
    xor %edi, %edi
    on_thread_local xchg, %rdi, ilc_stack_top
    cmpb $0, ilc_stop_requested(%rip)
    jne gc_wait_to_return
    ret
end ilc_leave_native

// It writes every word of its frame, so no stale pointer lies between the caller and the published top.
function gc_call_outside
    enter_frame
    push %rbx
    push %r12
    push %r13
    push %r14
    push %r15
    push $0
    on_thread_local mov, %rsp, ilc_stack_top
    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
    call ilc_leave_native
    leave_frame
    ret
end gc_call_outside

.set CLEARED_SIZE, 2048

function ilc_clear_dead_stack
    enter_frame
    sub $CLEARED_SIZE, %rsp
    mov %rsp, %rdi
    mov $CLEARED_SIZE / 8, %ecx
    xor %eax, %eax
    rep stosq
    leave_frame
    ret
end ilc_clear_dead_stack

.set VECTOR_STATE, 0xE7 // x87, SSE, AVX and the three parts of AVX-512
.set VECTOR_STATE_SIZE, 2752

function ilc_poll
    enter_frame
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10
    push %\register
    .endr
    sub $VECTOR_STATE_SIZE, %rsp
    and $-64, %rsp
    // xsave needs a zero header, and leaves gaps that the collector would read.
    mov %rsp, %rdi
    mov $VECTOR_STATE_SIZE / 8, %ecx
    xor %eax, %eax
    rep stosq
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    cmpb $0, ilc_has_xsave(%rip)
    je 1f
    xsave64 (%rsp)
    jmp 2f
1:  fxsave64 (%rsp)
2:  call gc_stop_here
    mov $VECTOR_STATE, %eax
    xor %edx, %edx
    cmpb $0, ilc_has_xsave(%rip)
    je 3f
    xrstor64 (%rsp)
    jmp 4f
3:  fxrstor64 (%rsp)
4:  lea -64(%rbp), %rsp
    .irp register, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    leave_frame
    ret
end ilc_poll

// Where every thunk (runtime/thunks.c) leads, with its data in r10.
function ilc_common_stub
    mov (%r10), %r11
#ifdef ILC_SHARED
    // The loader may have to allocate the thread's variables, and before glibc 2.40 that spoils vector registers.
    enter_frame
    sub $128, %rsp
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm\number, 16 * \number(%rsp)
    .endr
#endif
    on_thread_local mov, %r11, ilc_thunk_context
#ifdef ILC_SHARED
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movaps 16 * \number(%rsp), %xmm\number
    .endr
    leave_frame
#endif
    jmp *8(%r10)
end ilc_common_stub
