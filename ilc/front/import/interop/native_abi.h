// Calls by C's convention, and the transition to and from native code.
//
// A native value is an IrValue of its scalar type, or for a struct the address of a native_temporary.
#ifndef ILC_FRONT_IMPORT_INTEROP_NATIVE_ABI_H
#define ILC_FRONT_IMPORT_INTEROP_NATIVE_ABI_H

#include "ilc/front/import/internal.h"

enum { MIXED_MEMBERS = IR_I8 };

// Zeroed, it is void.
typedef struct {
    uint32_t size, alignment;
    IrType scalar; // IR_VOID for a struct
    bool is_signed;
    bool is_misaligned;                  // some field is
    uint32_t widest;                     // the alignment that its fields would have without packing
    uint16_t integer_bytes, float_bytes; // bit n tells what byte n holds
    IrType member; // the float or vector that all of its fields are, each at a multiple of its size; or MIXED_MEMBERS
    bool holds_int128;
} NativeType;

typedef struct {
    NativeType result, *params;
    uint32_t count;
    bool suppresses_transition;
} NativeSignature;

NativeType native_scalar(IrType scalar, bool is_signed);
NativeType native_type_of(Type *type); // with the bytes that it has in managed code
// Records `count` fields in a row. The caller sets the struct's size and alignment, and then finishes it.
void add_native_fields(NativeType *whole, uint64_t offset, NativeType field, uint32_t count);
void finish_native_struct(NativeType *whole);

IrValue native_temporary(Importer *im, NativeType type); // zeroed, and a whole number of words
IrValue to_native_bits(Importer *im, Operand operand, Type *type);
Operand from_native_bits(Importer *im, IrValue value, Type *type);

IrValue call_foreign(Importer *im, IrValue code, const NativeSignature *signature, const IrValue *args);

// For a function that native code calls: its signature in words, and its parameters and result as native values.
const Signature *entry_signature(Importer *im, const NativeSignature *signature);
IrValue *receive_foreign(Importer *im, const NativeSignature *signature);
void return_foreign(Importer *im, const NativeSignature *signature, IrValue result);

IrValue new_transition(Importer *im); // a slot for an IlcTransition
// Calls one of the runtime's functions that take it, and switch the thread between managed and native mode.
void switch_mode(Importer *im, const char *function, IrValue transition);

#endif
