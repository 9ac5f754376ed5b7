// What the files of this folder share.
#ifndef ILC_FRONT_IMPORT_ARM64_INTERNAL_H
#define ILC_FRONT_IMPORT_ARM64_INTERNAL_H

#include "ilc/front/import/interop/seating.h"
#include "ilc/front/import/vectors/operations.h"

enum { D_SIZE = 8, Q_SIZE = 16 }; // the bytes of half a register, and of a whole one

#define FOR(lanes, name, expand, detail) {name, FOR_##lanes, expand, detail, NULL, NULL}
#define ROW(name, expand, detail) FOR(ALL, name, expand, detail)

// ---- aapcs64.c

void seat_for_aapcs64(Seating *seating, const NativeSignature *signature);

// ---- names.c

bool expand_arm_method(Importer *im, Call *call, const VectorTable *table);

// ---- instructions.c

extern const VectorTable arm_table;
// Calls "llvm.aarch64.neon.NAME.RESULT". A name that starts with '?' takes s, u or f there, by the call's lanes.
IrValue call_neon(VectorCall *v, const char *name, IrType result, const IrValue *values, uint32_t count);

// ---- moves.c

extern const VectorTable arm_moves_table;
VectorExpand shuffle_by_table; // Vector128.Shuffle and its kin, or ShuffleNative if the detail is true
IrValue half_at(VectorCall *v, IrValue vector, bool is_upper);
IrValue whole_register(VectorCall *v, IrValue vector); // repeats a vector of 64 bits
IrValue only_lowest(VectorCall *v, IrValue lane);      // the call's result, with zeros above that lane
// An argument that the instruction holds in its encoding, as an IR_I32. Out of range, it throws.
IrValue checked_immediate(VectorCall *v, IrValue immediate, uint32_t least, uint32_t count);
IrValue selected_lane(VectorCall *v, IrValue vector, IrValue immediate);

#endif
