// What the tables of intrinsics share.
#ifndef ILC_FRONT_IMPORT_INTRINSICS_INTRINSICS_H
#define ILC_FRONT_IMPORT_INTRINSICS_INTRINSICS_H

#include "ilc/front/import/internal.h"

void load_type_intrinsics(Imports *imports);
void load_object_intrinsics(Imports *imports);
void load_reflection_intrinsics(Imports *imports);
void load_vector_intrinsics(Imports *imports);

bool cpu_has(Importer *im, const char *feature); // one that an X86 class stands for

// Arguments count `this`. Generic arguments are the method's own, or else its type's.
Type *parameter_type(const Call *call, uint32_t index);
Type *result_type(const Call *call);
Type *generic_argument(const Call *call, uint32_t index);
IrValue argument(Importer *im, const Call *call, uint32_t index); // a scalar, as wide as its parameter

// These set the call's result, and answer true.
bool give(Importer *im, Call *call, IrValue value); // a scalar, which is cut to the result's width
bool give_truth(Importer *im, Call *call, bool truth);
bool give_operand(Call *call, Operand result);

// Calls an LLVM intrinsic. The name is copied.
IrValue emit_intrinsic(Importer *im, const char *name, IrType result, const IrValue *values, uint32_t count);
// "llvm.NAME.TYPE", as LLVM names an intrinsic that works on many types.
const char *overloaded_name(Importer *im, const char *name, IrType type);
// Calls such an intrinsic, whose result has the type of its first operand.
IrValue emit_overloaded(Importer *im, const char *name, const IrValue *values, uint32_t count);

#define VALUES(...) (const IrValue[]){__VA_ARGS__}, COUNT_OF(((const IrValue[]){__VA_ARGS__}))

static inline bool is_float_type(const Type *type) {
    return type->kind == TYPE_F32 || type->kind == TYPE_F64;
}

static inline bool is_integer_type(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_NUINT;
}

static inline bool is_signed_type(const Type *type) {
    TypeKind kind = type->kind;
    return kind == TYPE_I8 || kind == TYPE_I16 || kind == TYPE_I32 || kind == TYPE_I64 || kind == TYPE_NINT;
}

#endif
