#include "runtime/format/packed_data.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/processor.h"
#include "support/leb128.h"

static uintptr_t target_of(const int32_t *distance) {
    return (uintptr_t)distance + (intptr_t)*distance;
}

static uint8_t *write_address(uint8_t *out, const int32_t *target) {
    uintptr_t address = target_of(target);
    memcpy(out, &address, sizeof address);
    return out + sizeof address;
}

static uint8_t *write_distance(uint8_t *out, const int32_t *target) {
    int32_t distance = (int32_t)(target_of(target) - (uintptr_t)out);
    memcpy(out, &distance, sizeof distance);
    return out + sizeof distance;
}

// Runs are short, so vector code would only be larger.
static uint8_t *write_bytes(uint8_t *out, const uint8_t *bytes, uint64_t count, uint64_t stride) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (uint64_t i = 0; i < count; i++, out += stride)
        *out = bytes[i];
    return out;
}

static void follow_steps(const IlcPackedData *packed, uint8_t *out) {
    const int32_t *next_target = packed->targets + packed->common_count;
    const uint8_t *cursor = (const uint8_t *)(packed->targets + packed->target_count);
    for (;;) {
        uint64_t step = read_number(&cursor), n = step >> ILC_STEP_KIND_BITS;
        IlcStepKind kind = step & ((1 << ILC_STEP_KIND_BITS) - 1);
        switch (kind) {
        case ILC_STEP_SKIP: out += n; break;
        case ILC_STEP_COPY:
        case ILC_STEP_WIDEN:
            out = write_bytes(out, cursor, n, kind == ILC_STEP_WIDEN ? sizeof(uint16_t) : 1);
            cursor += n;
            if (!n) // the bytes that are read overlap those that are written
                out = write_bytes(out, out - sizeof(uint64_t), read_number(&cursor) * sizeof(uint64_t), 1);
            break;
        case ILC_STEP_ADDRESS: out = write_address(out, &packed->targets[n]); break;
        case ILC_STEP_DISTANCE: out = write_distance(out, &packed->targets[n]); break;
        case ILC_STEP_NEW_ADDRESSES:
        case ILC_STEP_NEW_DISTANCES:
            for (; n; n--, next_target++)
                out = (kind == ILC_STEP_NEW_ADDRESSES ? write_address : write_distance)(out, next_target);
            break;
        case ILC_STEP_MOVE:
            if (!n)
                return;
            out = (uint8_t *)target_of(&packed->targets[n - 1]);
        }
    }
}

// The system's pages may be larger than the format's. Gives the size of those that lie wholly in the range.
static size_t whole_pages(const uint8_t *start, size_t size) {
    ptrdiff_t whole = __builtin_align_down(start + size, ilc_page_size()) - __builtin_align_up(start, ilc_page_size());
    return whole > 0 ? (size_t)whole : 0;
}

// Neither system call is needed for the result: one saves a fault for each page, and the other is a precaution.
__attribute__((constructor(ILC_FIRST_PRIORITY))) void ilc_unpack_data(void) {
    const IlcPackedData *packed = &ilc_packed_data;
    uint8_t *start = (uint8_t *)target_of(&packed->start);
    uint8_t *first_page = __builtin_align_up(start, ilc_page_size());
    madvise(first_page, whole_pages(start, packed->dense_size), MADV_POPULATE_WRITE);
    follow_steps(packed, start);
    mprotect(first_page, whole_pages(start, packed->constant_size), PROT_READ);
}
