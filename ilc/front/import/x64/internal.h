// What the files of this folder share.
#ifndef ILC_FRONT_IMPORT_X64_INTERNAL_H
#define ILC_FRONT_IMPORT_X64_INTERNAL_H

#include "ilc/front/import/vectors/operations.h"

enum { SSE_SIZE = 16, AVX_SIZE = 32 }; // the bytes of a register

// Calls LLVM's intrinsic "llvm.x86.NAME".
IrValue call_x86(VectorCall *v, const char *name, IrType result, const IrValue *values, uint32_t count);
// The same for an instruction of 128 bits and up to two operands. It does wider vectors half by half.
IrValue call_sse(VectorCall *v, const char *name, IrType result, const IrValue *values, uint32_t count);

// How an instruction moves lanes: the detail of a row that vector_rearrange expands.
typedef enum {
    UNPACK_LOW,
    UNPACK_HIGH,
    HIGH_TO_LOW,
    LOW_TO_HIGH,
    MOVE_LOWEST,
    EVEN_LANES,
    ODD_LANES,
    SHUFFLE_LANES,
    SHUFFLE_LOW,
    SHUFFLE_HIGH,
    BLEND_LANES,
    PERMUTE_WORDS,
    PERMUTE_HALVES,
    EXTRACT_HALF,
    INSERT_HALF,
    // These move bytes:
    ALIGN_RIGHT,
    BYTES_LEFT,
    BYTES_RIGHT
} LanePattern;
VectorExpand vector_rearrange;

#endif
