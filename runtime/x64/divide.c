// Division of 128 bits by 64, for X86Base.DivRem.
#include <stdint.h>

// The quotient must fit in 64 bits.
uint64_t ilc_divide_wide(uint64_t lower, uint64_t upper, uint64_t divisor) {
    __asm__("divq %2" : "+a"(lower), "+d"(upper) : "r"(divisor) : "cc");
    return lower;
}
