#include "tests/runtime/registers.h"

// The upper half of v9 is one that a callee need not keep.
bool poll_keeps_registers(uintptr_t *object) {
    uintptr_t sum = 0;
    __asm__ volatile("ld1 {v9.d}[1], [%[object]]; str xzr, [%[object]]\n"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; mov x\\n, #3; .endr\n"
                     "bl ilc_poll\n"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; add %[sum], %[sum], x\\n; .endr\n"
                     "st1 {v9.d}[1], [%[object]]"
                     : [sum] "+&r"(sum)
                     : [object] "r"(object)
                     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
                       "x15", "x16", "x17", "x18", "x30", "v9", "memory", "cc");
    return sum == 16 * 3;
}
