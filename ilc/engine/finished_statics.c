// Once a static constructor has finished, its check can go, and its type's read-only statics keep their values. As on
// the JIT, numbers then become constants. An object stays a load, but its class and its length are known.
#include <stdatomic.h>

#include "codegen/ir/builder.h"
#include "codegen/ir/edit.h"
#include "ilc/engine/directory.h"
#include "ilc/engine/engine.h"
#include "ilc/engine/observe.h"

static bool has_finished(Symbol *state) {
    const _Atomic intptr_t *pending = state->address ? state->address : directory_address(state);
    return pending && !atomic_load_explicit(pending, memory_order_acquire);
}

// NULL if it may still change.
static const uint8_t *final_value(Field *field) {
    if ((field->attributes & (FIELD_STATIC | FIELD_READ_ONLY | FIELD_HAS_RVA)) != (FIELD_STATIC | FIELD_READ_ONLY) ||
        field_is_thread_static(field) || !type_static_constructor(field->owner) ||
        !has_finished(symbol_for_type(SYMBOL_INIT_STATE, field->owner)))
        return NULL;
    return engine_address(symbol_for_field(field));
}

// The static keeps the object alive and in its place, so the engine may look at it.
static const IlcObject *final_object(Field *field) {
    const uint8_t *value = type_is_reference(field_type(field)) ? final_value(field) : NULL;
    return value ? *(const IlcObject *const *)value : NULL;
}

Type *class_in_static(Field *field) {
    const IlcObject *object = final_object(field);
    return object ? engine_type(object->type) : NULL;
}

static Field *loaded_static(const IrFunction *function, const IrInstr *load, int64_t *offset) {
    if (load->op != IR_LOAD || load->flags & IR_VOLATILE)
        return NULL;
    const Symbol *symbol =
        symbol_of_kind(function, ir_base_of(function, ir_operand(function, load, 0), offset), SYMBOL_STATIC);
    return symbol ? symbol->field : NULL;
}

static bool find_number(const IrFunction *function, const IrInstr *instr, int64_t *bits) {
    int64_t offset = 0, size = ir_type_size(instr->type);
    if (instr->op == IR_LENGTH) {
        Field *field = loaded_static(function, ir_instr(function, ir_operand(function, instr, 0)), &offset);
        const IlcObject *object = field && !offset ? final_object(field) : NULL;
        Type *type = object ? engine_type(object->type) : NULL;
        // In code that cannot run, the object may have no length.
        if (!type || !(type_is_array(type) || type_is(type, KNOWN_STRING)))
            return false;
        memcpy(bits, (const uint8_t *)object + ILC_LENGTH_OFFSET, sizeof(int32_t));
        return true;
    }
    Field *field = loaded_static(function, instr, &offset);
    if (!field || instr->type == IR_PTR || ir_is_vector(instr->type) || !type_is_value(field_type(field)) ||
        type_holds_references(field_type(field)) || offset < 0 || offset + size > type_layout(field_type(field))->size)
        return false;
    const uint8_t *value = final_value(field);
    if (value)
        memcpy(bits, value + offset, (size_t)size);
    return value != NULL;
}

static bool fold_instr(IrBuilder *builder, IrValue value) {
    IrFunction *function = builder->function;
    IrInstr *instr = ir_instr(function, value);
    if (instr->op == IR_INITIALIZE) {
        Symbol *state = symbol_of_kind(function, ir_operand(function, instr, 0), SYMBOL_INIT_STATE);
        if (!state || !has_finished(state))
            return false;
        ir_remove(instr);
        return true;
    }
    int64_t bits = 0, offset = 0;
    if (find_number(function, instr, &bits)) {
        IrValue constant = ir_const(builder, instr->type, bits);
        ir_replace(function, ir_instr(function, value), constant);
        return true;
    }
    Field *field =
        instr->type == IR_PTR && !(instr->flags & IR_NOT_NULL) ? loaded_static(function, instr, &offset) : NULL;
    if (!field || offset || !final_object(field))
        return false;
    instr->flags |= IR_NOT_NULL;
    return true;
}

bool fold_finished_statics(IrFunction *function) {
    IrBuilder builder = {.function = function};
    bool changed = false;
    for (IrValue value = 1, count = function->instrs.count; value < count; value++)
        changed |= fold_instr(&builder, value);
    ir_builder_free(&builder);
    return changed;
}
