// The ways into the engine that C cannot say: in place of any managed method, and onto another stack.
#include "ilc/engine/area_memory.inc"
#include "runtime/x64/assembly.inc"

reserve_area 4096

// Below the frame pointer lie the integer registers, and then these.
.set WIDTH, -72
.set ERRNO, -80
.set ERRNO_ADDRESS, -88
.set VECTORS_SIZE, 8 * 64

.macro move_vectors operation, register, is_saving
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    .if \is_saving
    \operation %\register\number, 64 * \number(%rsp)
    .else
    \operation 64 * \number(%rsp), %\register\number
    .endif
    .endr
.endm

.macro move_vectors_by_width is_saving
    cmpb $32, WIDTH(%rbp)
    jae 1f
    move_vectors movaps, xmm, \is_saving
    jmp 4f
1:  ja 2f
    move_vectors vmovaps, ymm, \is_saving
    jmp 3f
2:  move_vectors vmovaps, zmm, \is_saving
3:  .if \is_saving
    vzeroupper
    .endif
4:
.endm

// The exception for a method that cannot be compiled passes through x64_detour. The engine's prelinking drops unwind rules
// unless something refers to them.
.section .eh_frame, "a", @unwind
.Lunwind_rules:

// Calls r11(r10, first argument, second argument), and jumps to what that gives with the arguments as they were. The
// collector finds them in this frame. rax may hold the address for results.
function x64_detour
    .reloc ., R_X86_64_NONE, .Lunwind_rules
    enter_frame
    .irp register, rdi, rsi, r10, r11, rdx, rcx, r8, r9
    push %\register
    .endr
    sub $32, %rsp
    mov %rax, (%rsp)
    sub $VECTORS_SIZE, %rsp
    and $-64, %rsp

    // Loading whole registers would slow SSE code down from then on, so that is done only if an upper half is in use.
    movzbl x64_vector_width(%rip), %eax
    cmp $32, %eax
    jne 5f
    vmovaps %ymm0, %ymm8
    .irp number, 1, 2, 3, 4, 5, 6, 7
    vorps %ymm\number, %ymm8, %ymm8
    .endr
    vextractf128 $1, %ymm8, %xmm8
    vptest %xmm8, %xmm8
    jnz 5f
    vzeroupper
    mov $16, %eax
5:  mov %rax, WIDTH(%rbp)
    move_vectors_by_width 1

    // The caller may be about to read the error of a native call.
    call *__errno_location@GOTPCREL(%rip)
    mov %rax, ERRNO_ADDRESS(%rbp)
    mov (%rax), %eax
    mov %rax, ERRNO(%rbp)

    mov -24(%rbp), %rdi
    mov -8(%rbp), %rsi
    mov -16(%rbp), %rdx
    call *-32(%rbp)
    mov %rax, -32(%rbp)

    mov ERRNO_ADDRESS(%rbp), %rax
    mov ERRNO(%rbp), %ecx
    mov %ecx, (%rax)
    move_vectors_by_width 0

    // Registers that hold no argument may point at garbage. The method's frames will lie here, and must not find that.
    lea -96(%rbp), %rsp
    call ilc_clear_dead_stack
    mov (%rsp), %rax
    movq $0, (%rsp)
    lea -64(%rbp), %rsp
    .irp register, r9, r8, rcx, rdx, r11, r10, rsi, rdi
    pop %\register
    movq $0, -8(%rsp)
    .endr
    leave
    .cfi_def_cfa %rsp, 8
    jmp *%r11
end x64_detour

function ilc_first_call
    lea ilc_managed_first_call(%rip), %r11
    jmp x64_detour
end ilc_first_call

function ilc_resolve_slot
    lea ilc_managed_resolve_slot(%rip), %r11
    jmp x64_detour
end ilc_resolve_slot

function isa_call_on_stack
    enter_frame
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsp
    call *%rax
    leave
    .cfi_def_cfa %rsp, 8
    ret
end isa_call_on_stack
