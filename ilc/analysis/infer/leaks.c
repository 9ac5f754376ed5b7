// What a method does with the objects that it is given, as far as its IR alone shows.
#include "codegen/ir/edit.h"
#include "ilc/analysis/infer/internal.h"

enum {
    MOST_PARAMS = 64, // the bits of Callable.inert_params
    MOST_DEPTH = 12   // of calls followed by recursion; a deeper callee is assumed to keep its arguments
};

static Method *direct_callee(const IrFunction *function, const IrInstr *instr) {
    const Symbol *code =
        instr->op == IR_CALL ? symbol_of_kind(function, ir_operand(function, instr, 0), SYMBOL_CODE) : NULL;
    return code ? code->method : NULL;
}

static uint64_t inert_params(Inference *inference, Callable *callable, uint32_t depth);

// Whether the instruction neither keeps that operand nor asks for its type.
static bool is_inert_use(Inference *inference, const IrFunction *function, const IrInstr *instr, uint32_t index,
                         uint32_t depth) {
    if (instr->op == IR_OFFSET || instr->op == IR_LENGTH || instr->op == IR_KEEP_ALIVE || ir_is_comparison(instr->op))
        return true;
    Method *method = direct_callee(function, instr);
    Callable *callee = method && depth < MOST_DEPTH ? callable_of(inference, method) : NULL;
    return callee && callee->param_count == instr->value_count - 1 && index - 1 < MOST_PARAMS &&
           inert_params(inference, callee, depth + 1) >> (index - 1) & 1;
}

// A recursive call finds the bits still zero, which is the safe answer.
static uint64_t inert_params(Inference *inference, Callable *callable, uint32_t depth) {
    if (callable->knows_inert_params)
        return callable->inert_params;
    callable->knows_inert_params = true;
    const IrFunction *function = callable->body;
    uint64_t inert = UINT64_MAX;
    vec_each (instr, &function->instrs) {
        for (uint32_t i = 0; i < instr->value_count; i++) {
            const IrInstr *operand = ir_instr(function, ir_operand(function, instr, i));
            uint64_t bit =
                operand->op == IR_PARAM && operand->number < MOST_PARAMS ? UINT64_C(1) << operand->number : 0;
            if (inert & bit && (operand->type != IR_PTR || !is_inert_use(inference, function, instr, i, depth)))
                inert &= ~bit;
        }
    }
    return callable->inert_params = inert;
}

bool is_inert(Inference *inference, Callable *callable, uint32_t param) {
    return param < MOST_PARAMS && inert_params(inference, callable, 0) >> param & 1;
}

// ---- Constructors

static bool is_this(const IrFunction *function, IrValue value) {
    return ir_instr(function, value)->op == IR_PARAM && ir_instr(function, value)->number == 0;
}

static bool mentions_this(const IrFunction *function, const IrInstr *instr) {
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (is_this(function, ir_operand(function, instr, i)))
            return true;
    return false;
}

// Whether its first block stores to the field, or leaves that to another constructor of the class, before anything
// could load it.
static bool assigns_first(const IrFunction *function, const Field *field) {
    ir_each_instr (value, function, IR_ENTRY) {
        const IrInstr *instr = ir_instr(function, value);
        if ((instr->op == IR_STORE || instr->op == IR_LOAD) && instr->handle == field)
            return instr->op == IR_STORE && is_this(function, ir_root_of(function, ir_operand(function, instr, 0)));
        if (instr->op == IR_OFFSET || ir_is_comparison(instr->op) || !mentions_this(function, instr))
            continue;
        const Method *callee = direct_callee(function, instr);
        if (!callee || !same_text(callee->name, ".ctor") || !is_this(function, ir_operand(function, instr, 1)))
            return false;
        if (!type_is(callee->owner, KNOWN_OBJECT))
            return callee->owner == field->owner;
    }
    return false;
}

// The compiler and reflection make objects without a constructor, and a finalizer sees one whose constructor threw.
bool is_always_assigned(Inference *inference, Field *field) {
    const World *world = inference->world;
    if (field->owner->module->is_framework || inference->setup.reflects)
        return false;
    TypeList instances = world_instances(world, field->owner);
    for (uint32_t i = 0; i < instances.count; i++)
        if (type_finalizer(instances.items[i]))
            return false;
    uint32_t constructors = 0;
    MethodList methods = type_methods(field->owner);
    for (uint32_t i = 0; i < methods.count; i++) {
        const Callable *callable =
            same_text(methods.items[i]->name, ".ctor") ? callable_of(inference, methods.items[i]) : NULL;
        if (callable && !assigns_first(callable->body, field))
            return false;
        constructors += callable != NULL;
    }
    return constructors > 0;
}
