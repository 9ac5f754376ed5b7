// Single instructions that C has no portable way to ask for.
#ifndef RUNTIME_X64_INSTRUCTIONS_H
#define RUNTIME_X64_INSTRUCTIONS_H

#include <emmintrin.h>
#include <stddef.h>
#include <stdint.h>

// Two words that one instruction loads or stores, at any alignment. It never splits a word that is aligned.
typedef __m128i_u IlcWordPair;

// Tells the processor that the thread is spinning.
static inline void ilc_pause(void) {
    _mm_pause();
}

// Makes the atomic operation before it a full barrier, which a locked instruction is already.
static inline void ilc_fence_after_atomic(void) {}

static inline uint64_t ilc_cycle_count(void) {
    return __builtin_ia32_rdtsc();
}

// Bit n is set if number n of the sixteen is zero.
static inline uint32_t ilc_find_zeros(const uint16_t numbers[16]) {
    const __m128i_u *halves = (const __m128i_u *)numbers;
    __m128i zero = _mm_setzero_si128();
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm_cmpeq_epi16(halves[0], zero), _mm_cmpeq_epi16(halves[1], zero)));
}

static inline size_t ilc_page_size(void) {
    return 4096;
}

// The processor sees by itself that code has changed.
static inline void ilc_flush_code(const void *code, size_t size) {
    (void)code, (void)size;
}

#endif
