// What the runtime knows of the memory in which the engine keeps code and statics. It is all zeros until the engine
// fills it in, and so for good in a program that has none.
#ifndef RUNTIME_FORMAT_AREA_H
#define RUNTIME_FORMAT_AREA_H

#include "runtime/format/abi.h"

struct IlcSite;

typedef struct {
    _Atomic uintptr_t roots_start, roots_end; // scanned like statics. Read the end first, since it is set last
    uintptr_t code_start;
    _Atomic uintptr_t code_size; // set last
    // For addresses in that code, these stand in for the functions of the same names.
    bool (*find_site)(uintptr_t return_address, struct IlcSite *site);
    uint32_t (*frame_count)(uintptr_t return_address);
    bool (*describe_frame)(uintptr_t frame, IlcFrameInfo *info);
    // The object that a word which points into that code keeps alive, or NULL. It is set once any code has an owner.
    IlcObject *(*_Atomic owner_of)(uintptr_t word);
} IlcArea;

extern IlcArea ilc_area;

static inline bool ilc_is_in_area(uintptr_t code) {
    uintptr_t size = ilc_area.code_size;
    return code - ilc_area.code_start < size;
}

static inline uintptr_t ilc_frame_address(uintptr_t frame) {
    return frame & (((uintptr_t)1 << ILC_FRAME_DEPTH_SHIFT) - 1);
}

#endif
