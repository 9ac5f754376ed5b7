// What the files of this folder share.
#ifndef ILC_FRONT_IMPORT_X64_INTERNAL_H
#define ILC_FRONT_IMPORT_X64_INTERNAL_H

#include "ilc/front/import/interop/seating.h"
#include "ilc/front/import/vectors/operations.h"

enum { SSE_SIZE = 16, AVX_SIZE = 32, AVX512_SIZE = 64 }; // the bytes of a register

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
    SHUFFLE_BLOCKS,
    EXTRACT_PART,
    INSERT_PART,
    ALIGN_LANES,
    // These move bytes:
    ALIGN_RIGHT,
    BYTES_LEFT,
    BYTES_RIGHT
} LanePattern;
VectorExpand vector_rearrange;
VectorExpand shuffle_x86; // Vector128.Shuffle and its kin, or ShuffleNative if the detail is true

// ---- instructions.c

extern const VectorTable avx2_table;
bool expand_x86_method(Importer *im, Call *call, const VectorTable *table);
enum { IF_UNORDERED = 3, IF_ORDERED = 7 }; // modes of a comparison
enum { NEGATES_PRODUCT = 1, SUBTRACTS_IN_EVEN = 2, SUBTRACTS_IN_ODD = 4, SUBTRACTS = 6 };
VectorExpand expand_fused;      // the detail is made of those
VectorExpand convert_low_lanes; // as many as the result has, from a vector or from memory

// ---- avx512.c

extern const VectorTable avx512_table;
// The other factor is the call's second argument. It rounds as the call says.
IrValue multiply_and_add(VectorCall *v, IrValue left, IrValue addend);
IrValue floats_to_integers(VectorCall *v, bool truncates);
VectorExpand shuffle_512_bits; // by indices, with any result for those out of range

// ---- system_v.c

void seat_for_system_v(Seating *seating, const NativeSignature *signature);

#endif
