#include "ilc/optimize/delegates.h"

#include "codegen/ir/edit.h"

// A delegate keeps code in fields that are integers.
static const IrInstr *without_cast(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    return instr->op == IR_BITCAST ? ir_instr(function, ir_operand(function, instr, 0)) : instr;
}

// `listed` is the set of all that has been added, by the number of its list.
static void add_once(Methods *methods, Map *listed, uint64_t list, Method *method) {
    if (!map_at(listed, key_of(method, list))->number++)
        vec_push(methods, method);
}

static void note_store(DelegateTargets *targets, Map *listed, const IrFunction *function, const IrInstr *store) {
    const IrInstr *code = without_cast(function, ir_operand(function, store, 1));
    const IrInstr *object = ir_instr(function, ir_root_of(function, ir_operand(function, store, 0)));
    if (code->op != IR_SYMBOL || symbol_from_ir(code->symbol)->kind != SYMBOL_CODE || object->op != IR_NEW)
        return;
    const Symbol *type = symbol_from_ir(ir_symbol_of(function, ir_operand(function, object, 0)));
    if (!type)
        return;
    uint64_t *number = &map_at(&targets->by_field, key_of_pair(type->type, store->handle))->number;
    if (!*number) {
        vec_push(&targets->lists, (Methods){0});
        *number = targets->lists.count;
    }
    add_once(&targets->lists.items[*number - 1], listed, *number, symbol_from_ir(code->symbol)->method);
}

void delegate_targets_find(DelegateTargets *targets, const World *world) {
    Map listed = {0};
    vec_each (method, &world->methods) {
        const IrFunction *function = world_body(world, *method);
        vec_each (instr, &function->instrs)
            if (instr->op == IR_STORE && instr->handle)
                note_store(targets, &listed, function, instr);
    }
    map_free(&listed);
}

static Method *method_at(const IrFunction *function, IrValue code) {
    const IrInstr *instr = without_cast(function, code);
    return instr->op == IR_SYMBOL && symbol_from_ir(instr->symbol)->kind == SYMBOL_CODE
               ? symbol_from_ir(instr->symbol)->method
               : NULL;
}

static Method *stored_in(const IrFunction *function, IrValue object, const void *field) {
    if (ir_instr(function, object)->op != IR_NEW)
        return NULL;
    for (IrValue value = object; value < function->instrs.count; value++) {
        const IrInstr *store = ir_instr(function, value);
        if (store->op == IR_STORE && store->handle == field &&
            ir_root_of(function, ir_operand(function, store, 0)) == object)
            return method_at(function, ir_operand(function, store, 1));
    }
    return NULL;
}

static Method *frozen_in(const Symbol *object, int64_t offset) {
    for (uint32_t i = 0; object && object->kind == SYMBOL_FROZEN && i < object->frozen->pointer_count; i++) {
        const FrozenPointer *pointer = &object->frozen->pointers[i];
        if (pointer->offset == offset && pointer->target->kind == SYMBOL_CODE)
            return pointer->target->method;
    }
    return NULL;
}

// C# keeps a lambda that captures nothing in a static, and so gives `cached ?? new Delegate(...)`.
static Method *target_by_origin(const IrFunction *function, const IrInstr *load) {
    int64_t offset = 0;
    IrValue object = ir_base_of(function, ir_operand(function, load, 0), &offset);
    const IrInstr *merge = ir_instr(function, object);
    if (merge->op == IR_PHI && merge->value_count == 2) {
        for (uint32_t i = 0; i < 2; i++)
            if (ir_instr(function, ir_operand(function, merge, 1 - i))->op == IR_LOAD)
                return stored_in(function, ir_operand(function, merge, i), load->handle);
    }
    Method *stored = stored_in(function, object, load->handle);
    return stored ? stored : frozen_in(symbol_from_ir(ir_symbol_of(function, object)), offset);
}

Method *delegate_target_in_sight(const IrFunction *function, const IrInstr *call) {
    const IrInstr *code = without_cast(function, ir_operand(function, call, 0));
    return call->handle && code->op == IR_LOAD ? target_by_origin(function, code) : NULL;
}

const Field *delegate_code_field(const IrFunction *function, const IrInstr *call) {
    const IrInstr *code = without_cast(function, ir_operand(function, call, 0));
    return call->handle && code->op == IR_LOAD ? code->handle : NULL;
}

void delegate_targets_of(const DelegateTargets *targets, const Receivers *receivers, const IrFunction *function,
                         const IrInstr *call, uint32_t most, Methods *methods) {
    Method *seen = delegate_target_in_sight(function, call);
    if (seen) {
        vec_push(methods, seen);
        return;
    }
    const Field *field = delegate_code_field(function, call);
    TypeList types = field ? receivers_instances(receivers, call->handle) : (TypeList){0};
    Map listed = {0};
    for (uint32_t i = 0; i < types.count && methods->count < most; i++) {
        uint64_t number = map_get(&targets->by_field, key_of_pair(types.items[i], field)).number;
        for (uint32_t j = 0; number && j < targets->lists.items[number - 1].count && methods->count < most; j++)
            add_once(methods, &listed, 0, targets->lists.items[number - 1].items[j]);
    }
    map_free(&listed);
}
