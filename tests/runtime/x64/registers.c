#include "tests/runtime/registers.h"

bool poll_keeps_registers(uintptr_t *object) {
    uintptr_t sum = 0;
    __asm__ volatile("movq (%[object]), %%xmm9; movq $0, (%[object]); sub $128, %%rsp\n"
                     ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10; mov $3, %%\\name; .endr\n"
                     "call ilc_poll\n"
                     ".irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10; add %%\\name, %[sum]; .endr\n"
                     "add $128, %%rsp; movq %%xmm9, (%[object])"
                     : [sum] "+&r"(sum)
                     : [object] "b"(object)
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm9", "memory", "cc");
    return sum == 8 * 3;
}
