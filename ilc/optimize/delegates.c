#include "ilc/optimize/delegates.h"

#include "codegen/ir/edit.h"

// A delegate keeps code in fields that are integers.
static const IrInstr *without_cast(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    return instr->op == IR_BITCAST ? ir_instr(function, ir_operand(function, instr, 0)) : instr;
}

static void add_once(Methods *methods, Method *method) {
    vec_each (known, methods)
        if (*known == method)
            return;
    vec_push(methods, method);
}

static void note_store(DelegateTargets *targets, const IrFunction *function, const IrInstr *store) {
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
    add_once(&targets->lists.items[*number - 1], symbol_from_ir(code->symbol)->method);
}

void delegate_targets_find(DelegateTargets *targets, const World *world) {
    vec_each (method, &world->methods) {
        const IrFunction *function = world_body(world, *method);
        vec_each (instr, &function->instrs)
            if (instr->op == IR_STORE && instr->handle)
                note_store(targets, function, instr);
    }
}

void delegate_targets_free(DelegateTargets *targets) {
    vec_each (list, &targets->lists)
        vec_free(list);
    vec_free(&targets->lists);
    map_free(&targets->by_field);
}

void delegate_targets_of(const DelegateTargets *targets, const World *world, const IrFunction *function,
                         const IrInstr *call, Methods *methods) {
    const IrInstr *code = without_cast(function, ir_operand(function, call, 0));
    if (!call->handle || code->op != IR_LOAD)
        return;
    TypeList types = world_instances(world, call->handle);
    for (uint32_t i = 0; i < types.count; i++) {
        uint64_t number = map_get(&targets->by_field, key_of_pair(types.items[i], code->handle)).number;
        for (uint32_t j = 0; number && j < targets->lists.items[number - 1].count; j++)
            add_once(methods, targets->lists.items[number - 1].items[j]);
    }
}
