#include "tests/engine/registers.h"

#include <arm_neon.h>

#include "tests/unit.h"

void spoil_registers(void) {
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7; mov x\\n, #-1; movi v\\n\\().16b, #255; .endr;"
                     "mov x8, #-1; mov x15, #-1" ::
                         : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x15");
}

// Too large for registers, so x8 says where it goes.
typedef struct {
    int64_t first, second, third;
} Lanes;

static Lanes some_lanes(int64x2_t first, int64x2_t second) {
    return (Lanes){first[0], first[1], second[1]};
}

void check_vector_arguments(void *(*new_stub)(const void *code)) {
    __typeof__(&some_lanes) stub = new_stub(some_lanes);
    Lanes lanes = stub((int64x2_t){1, 2}, (int64x2_t){3, 4});
    assert_int_equal(lanes.first * 100 + lanes.second * 10 + lanes.third, 124);
}
