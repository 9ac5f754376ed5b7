// Operands and places: constants, the evaluation stack, and moving values to and from memory.
#ifndef ILC_FRONT_IMPORT_VALUES_H
#define ILC_FRONT_IMPORT_VALUES_H

#include "ilc/front/import/internal.h"

const ValueForm *value_form(Importer *im, Type *type);

bool needs_result_buffer(const ValueForm *result);

static inline bool is_signed_kind(TypeKind kind) {
    return kind == TYPE_I8 || kind == TYPE_I16 || kind == TYPE_I32 || kind == TYPE_I64 || kind == TYPE_NINT;
}

static inline Type *without_byref(Type *type) {
    return type->kind == TYPE_BYREF ? type->element : type;
}

IrType scalar_type(const Type *type); // of anything but a struct
uint32_t value_size(Type *type);
bool is_vector_type(const Type *type); // Vector<T>, or one of Vector64<T> to Vector512<T>
IrType register_vector(Type *type);    // the one value that holds such a vector; IR_VOID if it is held as its fields
Type *primitive_type(Importer *im, TypeKind kind);
Type *known_type(Importer *im, KnownType which);

IrValue const_i32(Importer *im, int32_t number);
IrValue const_i64(Importer *im, int64_t number);
IrValue null_pointer(Importer *im);
IrValue symbol_address(Importer *im, Symbol *symbol);
IrValue code_address(Importer *im, Method *method);
IrType type_of_value(Importer *im, IrValue value);
// The implicit conversions of IL (III.1.6): integers are cut or sign-extended, and pointers are integers.
IrValue coerce_value(Importer *im, IrValue value, IrType type);
IrValue address_inside(Importer *im, IrValue object, IrValue bytes);  // an address within a checked object
IrValue byref_distance(Importer *im, IrValue origin, IrValue target); // in bytes
IrValue new_temporary(Importer *im, Type *type);
IrBlockId new_block_here(Importer *im);       // in the current region
void emit_need(Importer *im, Symbol *symbol); // keeps it in the program, though no instruction uses it

Operand scalar_operand(IrValue value);
Operand truth_value(Importer *im, IrValue condition);
Operand object_of_type(IrValue value, Type *type);
Operand string_operand(Importer *im, const char *utf8, size_t size);
// Between an operand and the scalars of its form.
Operand operand_from_parts(Importer *im, Type *type, const IrValue *parts);
void operand_to_parts(Importer *im, Operand operand, Type *type, IrValue *parts);

Place place_at_pointer(Importer *im, Operand pointer, Type *type); // takes the volatile prefix
Place frame_place(IrValue address);
void fence_if(Importer *im, bool is_needed); // one that acquires and releases
Operand load_operand(Importer *im, Place place, Type *type);
void store_operand(Importer *im, Place place, Type *type, Operand operand);
void zero_place(Importer *im, Place place, Type *type);
IrValue spill_operand(Importer *im, Operand operand, Type *type); // the address of a private copy

void stack_push(Importer *im, Operand operand);
Operand stack_pop(Importer *im);
Operand stack_pop_unboxed(Importer *im);         // a box that was put off stays put off
IrValue stack_pop_as(Importer *im, IrType type); // IR_VOID for any scalar, as it is
_Noreturn void invalid_program(Importer *im, const char *fault);

#endif
