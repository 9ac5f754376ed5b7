// Single instructions that C has no portable way to ask for.
#ifndef RUNTIME_ARM64_INSTRUCTIONS_H
#define RUNTIME_ARM64_INSTRUCTIONS_H

#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

// Two words that one instruction loads or stores. It never splits a word that is aligned.
typedef uint64_t IlcWordPair __attribute__((vector_size(16), aligned(8), may_alias));

// Lets a spinning thread idle for a moment. `yield` would not: it does nothing on a core that runs one thread.
static inline void ilc_pause(void) {
    __asm__ volatile("isb");
}

// Makes the atomic operation before it a full barrier. A plain load could otherwise overtake its store.
static inline void ilc_fence_after_atomic(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static inline uint64_t ilc_cycle_count(void) {
    return __builtin_arm_rsr64("cntvct_el0");
}

// Bit n is set if number n of the sixteen is zero.
static inline uint32_t ilc_find_zeros(const uint16_t numbers[16]) {
    typedef uint16_t Lanes __attribute__((vector_size(32), aligned(2), may_alias));
    const Lanes bits = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                        0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    return __builtin_reduce_add((Lanes)(*(const Lanes *)numbers == 0) & bits);
}

// The kernel's: 4, 16 or 64 KiB.
static inline size_t ilc_page_size(void) {
    return (size_t)getpagesize();
}

// Makes every core fetch these instructions as they now are. A core that is running keeps what it has already fetched.
void ilc_flush_code(const void *code, size_t size);

#endif
