// What C's calling conventions need to know of a type.
#include "ilc/front/import/interop/native_abi.h"
#include "ilc/front/import/values.h"

enum { CLASSIFIED_BYTES = 16 }; // as many as NativeType has bits for

NativeType native_scalar(IrType scalar, bool is_signed) {
    uint32_t size = ir_type_size(scalar);
    NativeType type = {.size = size, .alignment = size, .widest = size, .scalar = scalar, .is_signed = is_signed};
    type.member = ir_is_float(scalar) ? scalar : MIXED_MEMBERS;
    *(ir_is_float(scalar) ? &type.float_bytes : &type.integer_bytes) = (uint16_t)((1U << size) - 1);
    return type;
}

void add_native_fields(NativeType *whole, uint64_t offset, NativeType field, uint32_t count) {
    if (field.widest > whole->widest)
        whole->widest = field.widest;
    whole->holds_int128 |= field.holds_int128;
    bool is_alike = field.member && field.member != MIXED_MEMBERS && offset % ir_type_size(field.member) == 0 &&
                    (!whole->member || whole->member == field.member);
    whole->member = is_alike ? field.member : MIXED_MEMBERS;
    for (; count > 0 && offset < CLASSIFIED_BYTES; count--, offset += field.size) {
        whole->is_misaligned |= field.is_misaligned || (field.widest && offset % field.widest);
        whole->integer_bytes |= (uint16_t)(field.integer_bytes << offset);
        whole->float_bytes |= (uint16_t)(field.float_bytes << offset);
    }
}

// As on the JIT, bytes past the last field are more of the same: a declared size may stand for a C array.
void finish_native_struct(NativeType *whole) {
    if (whole->float_bytes <= whole->integer_bytes || whole->size > CLASSIFIED_BYTES)
        return;
    uint32_t end = 32 - (uint32_t)__builtin_clz(whole->float_bytes);
    whole->float_bytes |= (uint16_t)((1U << whole->size) - (1U << end));
}

NativeType native_type_of(Type *type) {
    if (type->kind == TYPE_VOID)
        return (NativeType){0};
    if (type->kind != TYPE_STRUCT)
        return native_scalar(scalar_type(type),
                             type->kind == TYPE_I8 || type->kind == TYPE_I16 || type->kind == TYPE_I32);
    const Layout *layout = type_layout(type);
    NativeType whole = {.size = layout->size, .alignment = layout->alignment, .widest = layout->alignment};
    bool repeats = type_has_attribute(type, "System.Runtime.CompilerServices.InlineArrayAttribute");
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        if (fields.items[i]->attributes & FIELD_STATIC)
            continue;
        NativeType field = native_type_of(field_type(fields.items[i]));
        add_native_fields(&whole, field_offset(fields.items[i]), field,
                          repeats && field.size ? whole.size / field.size : 1);
    }
    finish_native_struct(&whole);
    whole.holds_int128 |= type_is_named(type, "System", "Int128") || type_is_named(type, "System", "UInt128");
    if (register_vector(type))
        whole.member = register_vector(type);
    return whole;
}
