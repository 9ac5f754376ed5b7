// A virtual call loads its code from a slot of the object's MethodTable.
//
// In a program with an engine that slot may hold ilc_resolve_slot, or a test of the selector, and neither is a method's
// address. So a call passes its selector along, and any other use of the code asks the engine.
#include "codegen/ir/edit.h"
#include "ilc/emit/lower/internal.h"
#include "runtime/format/engine.h"

// The resolver expects the object where a method takes `this`.
static bool is_called_on_its_object(const IrFunction *function, const IrInstr *user, const IrInstr *lookup) {
    if (user->op != IR_CALL)
        return false;
    uint32_t position = 1 + scalar_position(lookup->handle, 0);
    return position < user->value_count && ir_original(function, ir_operand(function, user, position)) ==
                                               ir_original(function, ir_operand(function, lookup, 0));
}

bool *find_addressed_lookups(const IrFunction *function) {
    bool *is_addressed = allocate(function->instrs.count, sizeof(bool));
    vec_each (user, &function->instrs) {
        for (uint32_t i = 0; i < user->value_count; i++) {
            IrValue value = ir_operand(function, user, i);
            const IrInstr *lookup = ir_instr(function, value);
            // A guard only asks whether the slot holds some code of the image, and may be told no.
            bool is_guard = (lookup->flags & IR_GUARDED) && ir_is_comparison(user->op);
            if (lookup->op == IR_VIRTUAL && !is_guard && !(i == 0 && is_called_on_its_object(function, user, lookup)))
                is_addressed[value] = true;
        }
    }
    return is_addressed;
}

static IrValue selector_address(IrBuilder *builder, Method *selector) {
    return ir_symbol(builder, &symbol_for_method(SYMBOL_VIRTUAL_USE, selector)->ir);
}

static IrValue ask_engine(Lowering *lowering, const char *question, Method *selector, IrValue object) {
    IrValue arguments[] = {selector_address(lowering->builder, selector), object};
    return ir_call(lowering->builder, runtime_symbol(lowering, question, NATIVE_FUNCTION), arguments,
                   COUNT_OF(arguments), (IrResults){{IR_PTR}}, IR_NO_THROW | IR_NOT_NULL);
}

IrValue lower_virtual(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    const LoweringPlan *plan = lowering->plan;
    IrBuilder *builder = lowering->builder;
    if (plan->is_open && lowering->is_addressed[lowering->rewrite->value])
        return ask_engine(lowering, "ilc_virtual_address", shape->handle, values[0]);
    uint32_t slot = plan->slot(plan->context, shape->handle);
    if (slot == ILC_NO_SLOT)
        return ask_engine(lowering, "ilc_virtual_code", shape->handle, values[0]);
    // Though the engine writes slots, whatever one has held stays right, so it may count as part of the header.
    IrValue type = ir_load(builder, IR_PTR, values[0], IR_ALIAS_HEADER, IR_NOT_NULL);
    size_t offset = offsetof(IlcMethodTable, slots) + slot * sizeof(void *);
    return ir_load(builder, IR_PTR, ir_offset(builder, type, (int64_t)offset), IR_ALIAS_HEADER, IR_NOT_NULL);
}

IrValue lower_selecting_call(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    const LoweringPlan *plan = lowering->plan;
    const IrFunction *source = lowering->rewrite->source;
    IrValue code = ir_operand(source, ir_instr(source, lowering->rewrite->value), 0);
    const IrInstr *lookup = ir_instr(source, code);
    if (!plan->is_open || lookup->op != IR_VIRTUAL || lowering->is_addressed[code] ||
        plan->slot(plan->context, lookup->handle) == ILC_NO_SLOT)
        return 0;
    IrInstr call = *shape;
    call.flags |= IR_SELECTS;
    IrValue *all = allocate(++call.value_count, sizeof(IrValue));
    memcpy(all, values, shape->value_count * sizeof(IrValue));
    all[shape->value_count] = selector_address(lowering->builder, lookup->handle);
    IrValue result = ir_emit(lowering->builder, call, all);
    free(all);
    return result;
}
