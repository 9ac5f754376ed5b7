#include "tests/engine/registers.h"

#include <immintrin.h>

#include "tests/unit.h"

extern uint8_t x64_vector_width;

void spoil_registers(void) {
    if (x64_vector_width > 16)
        __asm__ volatile("vzeroall");
    __asm__ volatile(".irp r, di, si, dx, cx, 8, 9, 10; mov $-1, %%r\\r; .endr;"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; pcmpeqb %%xmm\\n, %%xmm\\n; .endr" ::
                         : "rdi", "rsi", "rdx", "rcx", "r8", "r9", "r10");
}

__attribute__((target("avx"))) static double last_lanes(__m256d first, __m256d second) {
    return first[3] * 10 + second[3] + first[0] * 100;
}

__attribute__((target("avx"))) static double call_with_vectors(__typeof__(&last_lanes) stub, double upper) {
    return stub((__m256d){7, 0, 0, 0}, (__m256d){0, 0, 0, upper});
}

void check_vector_arguments(void *(*new_stub)(const void *code)) {
    if (!__builtin_cpu_supports("avx"))
        skip();
    for (x64_vector_width = __builtin_cpu_supports("avx512f") ? 64 : 32; x64_vector_width > 16; x64_vector_width /= 2) {
        assert_int_equal(call_with_vectors(new_stub(last_lanes), 2), 702);
        assert_int_equal(call_with_vectors(new_stub(last_lanes), 0), 700);
    }
}
