// What a table of intrinsics needs: its rows, the arguments of a call, and ways to give its result.
#ifndef ILC_FRONT_IMPORT_INTRINSICS_EXPANSION_H
#define ILC_FRONT_IMPORT_INTRINSICS_EXPANSION_H

#include "ilc/front/import/values.h"

// Expands a call in place, or answers false before it has emitted anything that matters.
typedef bool Expand(Importer *im, Call *call);

typedef struct {
    const char *type, *method; // every overload
    Expand *expand;
    int detail;
} Intrinsic;

// Fails if a row matches no method.
void add_intrinsics(Imports *imports, const Intrinsic *rows, size_t count);
void load_memory_intrinsics(Imports *imports);
void load_number_intrinsics(Imports *imports);
void load_type_intrinsics(Imports *imports);
void load_object_intrinsics(Imports *imports);
void load_reflection_intrinsics(Imports *imports);

// Arguments count `this`. Generic arguments are the method's own, or else its type's.
Type *call_parameter_type(const Call *call, uint32_t index);
Type *call_result_type(const Call *call);
Type *call_generic_argument(const Call *call, uint32_t index);
IrValue call_argument(Importer *im, const Call *call, uint32_t index); // a scalar, as wide as its parameter

// These set the call's result, and answer true.
bool give_value(Importer *im, Call *call, IrValue value); // a scalar, which is cut to the result's width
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
    return is_signed_kind(type->kind);
}

#endif
