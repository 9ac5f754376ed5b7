// Follows the facts into a call's targets. Each target adds to the visit's `results`.
#include "ilc/analysis/infer/visit.h"

// Guards the compiler's own stack. A callee that lies deeper waits in the queue.
enum { MOST_NESTED_VISITS = 100 };

static void call_unknown(Visit *visit, const Fact *arguments, uint32_t count) {
    escape_all(visit, arguments, count);
    for (uint32_t i = 0; i < IR_MAX_RESULTS; i++)
        add_any(&visit->results[i]);
}

// Visiting a new callee at once usually spares its caller a second visit.
static void pass_through_call(Visit *visit, Callable *callee, const Fact *arguments) {
    Inference *inference = visit->inference;
    for (uint32_t i = 0; i < callee->param_count; i++)
        if (callee->body || i != callee->receiver)
            pass_argument(inference, callee, i, &arguments[i]);
    if (callee->body && !callee->is_entered && inference->depth < MOST_NESTED_VISITS)
        visit_callable(inference, callee);
    else if (callee->body)
        enter_callable(inference, callee);
    for (uint32_t i = 0; i < callee->result_count; i++)
        add_fact(inference, &visit->results[i], read_cell(&callee->results[i], visit->callable));
}

static void call_target(Visit *visit, Method *method, const Fact *arguments, uint32_t count, IrResults results) {
    Callable *callee = callable_of(visit->inference, method);
    if (callee && callee->param_count == count && callee->result_count >= ir_result_count(results)) {
        pass_through_call(visit, callee, arguments);
    } else {
        escape_method(visit->inference, method);
        call_unknown(visit, arguments, count);
    }
}

void call_each_target(Visit *visit, const Fact *operands, uint32_t count, IrResults results) {
    bool is_known = !operands[0].is_any;
    each_atom (code, &operands[0]) {
        if (code_of_atom(*code))
            call_target(visit, code_of_atom(*code), operands + 1, count - 1, results);
        else
            is_known = false;
    }
    if (!is_known)
        call_unknown(visit, operands + 1, count - 1);
}

static Method *target_for(const Visit *visit, Method *selector, Atom object) {
    Type *type = class_of_atom(visit->inference, object);
    return type ? world_target(visit->inference->world, selector, type) : NULL;
}

// Each override is given only the objects that select it.
static void call_virtual(Visit *visit, const IrInstr *call, Method *selector, Fact *arguments, uint32_t receiver) {
    uint32_t count = call->value_count - 1;
    Fact objects = arguments[receiver];
    each_atom (object, &objects) {
        Method *target = target_for(visit, selector, *object);
        arguments[receiver] = fact_of(*object);
        if (target)
            call_target(visit, target, arguments, count, call->results);
    }
    if (objects.is_any)
        pass_through_call(visit, callable_of_selector(visit->inference, selector, count, receiver), arguments);
}

// A buffer for the result may come first.
int receiver_of(const Visit *visit, const IrInstr *call) {
    const IrInstr *code = ir_instr(visit->function, operand_of(visit, call, 0));
    for (uint32_t i = 1; call->op == IR_CALL && code->op == IR_VIRTUAL && i < call->value_count && i <= 2; i++)
        if (operand_of(visit, call, i) == operand_of(visit, code, 0))
            return (int)i - 1;
    return -1;
}

// A call through a delegate takes its code from a field.
static void visit_invocation(Visit *visit, const IrInstr *call) {
    const IrInstr *code = ir_instr(visit->function, operand_of(visit, call, 0));
    if (code->op == IR_BITCAST)
        code = ir_instr(visit->function, operand_of(visit, code, 0));
    Fact delegates = code->op == IR_LOAD
                         ? fact_of_value(visit, ir_root_of(visit->function, operand_of(visit, code, 0)), IR_LOAD)
                         : ANY_VALUE;
    invoke_delegates(visit->inference, call->handle, &delegates);
}

Fact visit_call(Visit *visit, IrValue value, Fact *operands) {
    const IrInstr *call = ir_instr(visit->function, value);
    int receiver = receiver_of(visit, call);
    memset(visit->results, 0, sizeof visit->results);
    // A thunk only goes on with a call that was made through the delegate's own type.
    if (call->handle && visit->callable->method->kind != METHOD_DELEGATE_THUNK)
        visit_invocation(visit, call);
    if (receiver >= 0)
        call_virtual(visit, call, ir_instr(visit->function, operand_of(visit, call, 0))->handle, operands + 1,
                     (uint32_t)receiver);
    else
        call_each_target(visit, operands, call->value_count, call->results);
    if (operands[0].count == 1 && !operands[0].is_any && code_of_atom(operands[0].atoms[0]) && call->value_count == 3)
        compare_literals(visit->inference, code_of_atom(operands[0].atoms[0]), operands + 1, &visit->results[0]);
    if (ir_result_count(call->results) <= 1)
        return visit->results[0];
    map_at(&visit->earlier_results, (Key){value, 0})->number = visit->kept.count;
    for (uint32_t i = 0; i < IR_MAX_RESULTS; i++)
        vec_push(&visit->kept, visit->results[i]);
    return ANY_VALUE;
}

Fact take_virtual(Visit *visit, IrValue value) {
    const IrInstr *instr = ir_instr(visit->function, value);
    Fact objects = fact_of_value(visit, operand_of(visit, instr, 0), IR_VIRTUAL);
    if (objects.is_any)
        callable_of_selector(visit->inference, instr->handle, 0, 0);
    return visit->facts[value];
}

Fact targets_on(const Visit *visit, Method *selector, const Fact *objects) {
    Fact code = {.is_any = objects->is_any};
    each_atom (object, objects) {
        Method *target = target_for(visit, selector, *object);
        if (target)
            add_atom(visit->inference, &code, (Atom){ATOM_SYMBOL, .symbol = symbol_for_method(SYMBOL_CODE, target)});
    }
    return code;
}
