// The format of packed data. Code generation writes it, and packed_data.c unpacks it before anything else runs.
//
// MethodTables and frozen objects are mostly zeros, addresses and ASCII in UTF-16, and the loader would have to write
// to nearly every page of them. So they start as zeros, and a list of steps fills them in from first byte to last.
// Roots and mortal objects lie in the file, in sections of their own, and the last steps write only their addresses.
// A step is an unsigned LEB128 number: its kind in the low bits, and n in the rest.
#ifndef RUNTIME_FORMAT_PACKED_DATA_H
#define RUNTIME_FORMAT_PACKED_DATA_H

#include <stdint.h>

typedef enum {
    ILC_STEP_SKIP,          // n bytes stay as they are
    ILC_STEP_COPY,          // n bytes follow. If n is zero, a number follows: how often the last 64 bits repeat
    ILC_STEP_WIDEN,         // n bytes follow, each for 16 bits
    ILC_STEP_ADDRESS,       // the 64-bit address of target n
    ILC_STEP_DISTANCE,      // the 32-bit distance to target n
    ILC_STEP_NEW_ADDRESSES, // the same for each of the next n targets that only one step uses
    ILC_STEP_NEW_DISTANCES,
    ILC_STEP_MOVE // go on at target n - 1, or end if n is zero
} IlcStepKind;

enum { ILC_STEP_KIND_BITS = 3, ILC_PAGE_SIZE = 4096 };

typedef struct {
    int32_t start;          // the distance from this field to the data, which starts a page
    uint32_t constant_size; // whole pages, which become read-only
    uint32_t dense_size;    // of the part in which every page is written
    uint32_t common_count, target_count;
    int32_t targets[]; // distances from themselves: those that several steps use, then the rest. The steps follow
} IlcPackedData;

#define ILC_PACKED_DATA "ilc_packed_data"
extern const IlcPackedData ilc_packed_data;

// Runs by itself in any program that mentions it.
#define ILC_UNPACK_DATA "ilc_unpack_data"
void ilc_unpack_data(void);

#endif
