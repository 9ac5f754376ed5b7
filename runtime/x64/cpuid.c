// The questions that only the cpuid instruction answers. It is slow in a virtual machine, so none is asked at start-up.
#include <cpuid.h>
#include <stdbool.h>

#include "runtime/processor.h"

bool ilc_has_xsave; // ilc_poll reads it

void ilc_prepare_polls(void) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __cpuid(1, a, b, c, d);
    ilc_has_xsave = c & bit_OSXSAVE;
}

// The class library's import, for X86Base.CpuId.
void RhCpuIdEx(uint32_t results[4], uint32_t leaf, uint32_t subleaf) {
    __cpuid_count(leaf, subleaf, results[0], results[1], results[2], results[3]);
}
