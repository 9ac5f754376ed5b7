// What calls between managed and native code need on every processor: values as bytes, and the change of mode.
#include "ilc/front/import/interop/native_abi.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

IrValue to_native_bits(Importer *im, Operand operand, Type *type) {
    IrValue value = 0;
    if (type->kind == TYPE_STRUCT)
        store_operand(im, frame_place(value = native_temporary(im, native_type_of(type))), type, operand);
    else if (type->kind != TYPE_VOID)
        operand_to_parts(im, operand, type, &value);
    return value;
}

Operand from_native_bits(Importer *im, IrValue value, Type *type) {
    return type->kind == TYPE_STRUCT ? load_operand(im, frame_place(value), type)
                                     : operand_from_parts(im, type, &value);
}

IrValue new_transition(Importer *im) {
    return ir_slot(im->builder, ir_add_slot(im->function, instruction_set_of(im)->transition_size, WORD));
}

void switch_mode(Importer *im, const char *function, IrValue transition) {
    IrValue code = symbol_address(im, symbol_for_native(im->universe, function, NATIVE_FUNCTION));
    ir_call(im->builder, code, &transition, 1, (IrResults){0}, 0);
}
