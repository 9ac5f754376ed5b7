#include "tests/quick/processor.h"

#include <ucontext.h>

const TestedProcessor tested = {
    &quick_x64,     .frame_pointer = 6,      .stack_pointer = 7,
    .jump_size = 2, .stub = {0xFF, 0x25, 2}, .lacking_intrinsic = "llvm.x86.ssse3.pshuf.b.128"};

#define LEVEL_2 "ssse3,sse4.1,sse4.2,popcnt"

const char *features_of_level(uint32_t level) {
    static const char *const lists[] = {"", LEVEL_2, LEVEL_2 ",avx", LEVEL_2 ",avx,avx2,fma,bmi,lzcnt"};
    uint32_t count = __builtin_cpu_supports("x86-64-v3") ? 4 : __builtin_cpu_supports("avx") ? 3 : 2;
    return level < count ? lists[level] : NULL;
}

uintptr_t faulting_instruction(const void *context) {
    return (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

__attribute__((naked)) void throw_to_handler(void) {
    __asm__("lea 8(%rsp), %rax; pushq (%rsp); push %r15; push %r14; push %r13; push %r12; sub $32, %rsp;"
            "push %rax; push %rbp; sub $16, %rsp; push %rbx; sub $24, %rsp;"
            "mov %rsp, %rdi; lea 128(%rsp), %rsi; call unwind;"
            "mov 24(%rsp), %rbx; mov 48(%rsp), %rbp; mov 96(%rsp), %r12; mov 104(%rsp), %r13;"
            "mov 112(%rsp), %r14; mov 120(%rsp), %r15; mov 128(%rsp), %rcx; mov 56(%rsp), %rsp;"
            "mov $-1, %rsi; mov $-1, %rdi; mov $-1, %r8; mov $-1, %r9; mov $-1, %r10; jmp *%rcx");
}

// It keeps `results` in rbx.
__attribute__((naked)) bool call_catching(const void *code, int64_t first, int64_t second, int64_t third,
                                          int64_t results[2]) {
    __asm__("push %rbx; push %r12; push %r13; push %r14; push %r15;"
            "mov %r8, %rbx; mov $12, %r12; mov $13, %r13; mov $14, %r14; mov $15, %r15;"
            "mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx; call *%rax;"
            "jmp 1f; xor %eax, %eax; jmp 2f;"
            "1: mov %rax, (%rbx); mov %rdx, 8(%rbx); mov $1, %eax;"
            "2: sub $12, %r12; sub $13, %r13; sub $14, %r14; sub $15, %r15;"
            "or %r13, %r12; or %r14, %r12; or %r15, %r12; jz 3f; ud2;"
            "3: pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; ret");
}

__attribute__((naked)) void call_on_stack(int64_t size, const void *code, void *top) {
    __asm__("push %rbp; mov %rsp, %rbp; mov %rdx, %rsp; call *%rsi; leave; ret");
}

__attribute__((naked)) void spoil_registers(void) {
    __asm__(".irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov $-1, %\\reg\n .endr\n"
            ".irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n pcmpeqb %xmm\\number, %xmm\\number\n "
            ".endr\n"
            "ret");
}

__attribute__((naked)) void count_poll(void) {
    __asm__("incq poll_count(%rip); mov $-1, %r11; ret");
}

__attribute__((naked)) void answer_or_throw(void) {
    __asm__("push %rax; call *answerer(%rip); push %rax; call spoil_registers; pop %rax; pop %rcx;"
            "test %eax, %eax; js throw_to_handler; ret");
}

__attribute__((naked)) void answer_and_throw(void) {
    __asm__("push %rax; call *answerer(%rip); pop %rcx; jmp throw_to_handler");
}

__attribute__((naked)) void inspect_caller(void) {
    __asm__("mov (%rsp), %rcx; push %rbx; push %r12; push %r13; push %r14; push %r15; mov %rsp, %rsi; mov %rbp, %rdx;"
            "call *inspector(%rip); add $40, %rsp; ret");
}
