// Instructions that the runtime writes.
#include <string.h>

#include "runtime/processor.h"

// The caches of data and of instructions are not coherent, unless CTR_EL0 says so. The kernel makes that register give
// the smallest lines of any core.
void ilc_flush_code(const void *code, size_t size) {
    enum { DATA_LINE_SHIFT = 16, LINE_MASK = 15, NEEDS_NO_CLEANING = 1 << 28, NEEDS_NO_INVALIDATING = 1 << 29 };
    uint64_t caches = __builtin_arm_rsr64("ctr_el0");
    uintptr_t data_line = 4U << (caches >> DATA_LINE_SHIFT & LINE_MASK), code_line = 4U << (caches & LINE_MASK);
    uintptr_t start = (uintptr_t)code, end = start + size;
    for (uintptr_t line = start & -data_line; line < end && !(caches & NEEDS_NO_CLEANING); line += data_line)
        __asm__ volatile("dc cvau, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    for (uintptr_t line = start & -code_line; line < end && !(caches & NEEDS_NO_INVALIDATING); line += code_line)
        __asm__ volatile("ic ivau, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish; isb" : : : "memory");
}

void ilc_write_thunk(uint8_t *code, const void *data, const void *stub_cell) {
    // Both distances are positive multiples of four, and less than the 1 MiB that these instructions reach.
    uint32_t to_data = (uint32_t)((const uint8_t *)data - code);
    uint32_t to_cell = (uint32_t)((const uint8_t *)stub_cell - (code + 4));
    const uint32_t instructions[ILC_THUNK_SIZE / 4] = {0x10000010 | to_data / 4 << 5, // adr x16, data
                                                       0x58000011 | to_cell / 4 << 5, // ldr x17, stub_cell
                                                       0xD61F0220};                   // br x17
    memcpy(code, instructions, sizeof instructions);
}
