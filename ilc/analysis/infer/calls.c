// The parameters and results of methods, and of virtual calls on objects whose type is not known.
#include "ilc/analysis/infer/internal.h"

static Callable *new_callable(Inference *inference, Method *method, uint32_t param_count, uint32_t result_count) {
    Callable *callable = arena_new(&inference->arena, Callable, 1);
    *callable = (Callable){.method = method, .param_count = param_count, .result_count = result_count};
    callable->params = arena_new(&inference->arena, Cell, param_count + result_count);
    callable->results = callable->params + param_count;
    return callable;
}

Callable *callable_of(Inference *inference, Method *method) {
    Callable *callable = map_get(&inference->methods, key_of(method, 0)).pointer;
    if (callable || !world_has(inference->world, symbol_for_method(SYMBOL_CODE, method)))
        return callable;
    const IrFunction *body = world_body(inference->world, method);
    callable = new_callable(inference, method, body->params.count, ir_result_count(body->results));
    callable->body = body;
    map_at(&inference->methods, key_of(method, 0))->pointer = callable;
    vec_push(&inference->callables, callable);
    return callable;
}

void enter_callable(Inference *inference, Callable *callable) {
    if (!callable->is_entered)
        queue_callable(inference, callable);
    callable->is_entered = true;
}

// An inert parameter is given an object without its type. Otherwise a base class's constructor, which sees every
// derived type, would overflow its fact and make them all escape.
void pass_argument(Inference *inference, Callable *callee, uint32_t index, const Fact *argument) {
    Fact passed = *argument;
    for (uint32_t i = 0; i < passed.count; i++)
        if (callee->body && passed.atoms[i].kind != ATOM_DELEGATE && class_of_atom(inference, passed.atoms[i]) &&
            is_inert(inference, callee, index))
            passed.atoms[i] = (Atom){.kind = ATOM_OBJECT};
    write_cell(inference, &callee->params[index], &passed);
}

void escape_method(Inference *inference, Method *method) {
    Callable *callable = method ? callable_of(inference, method) : NULL;
    if (!callable || callable->is_opaque)
        return;
    callable->is_opaque = true;
    for (uint32_t i = 0; i < callable->param_count; i++)
        write_cell(inference, &callable->params[i], &ANY_VALUE);
    for (uint32_t i = 0; i < callable->result_count; i++) {
        callable->results[i].escapes = true;
        escape_fact(inference, &callable->results[i].fact);
    }
    enter_callable(inference, callable);
}

// Gives up on a call whose two sides do not match.
static void escape_selector(Inference *inference, Callable *selector) {
    for (uint32_t i = 0; i < selector->param_count; i++) {
        selector->params[i].escapes = true;
        escape_fact(inference, &selector->params[i].fact);
    }
    for (uint32_t i = 0; i < selector->result_count; i++)
        write_cell(inference, &selector->results[i], &ANY_VALUE);
}

void add_override(Inference *inference, Callable *selector, Type *type) {
    Method *method = world_target(inference->world, selector->method, type);
    Callable *target = method ? callable_of(inference, method) : NULL;
    if (!target || !selector->param_count || target->param_count != selector->param_count) {
        escape_method(inference, method);
        escape_selector(inference, selector);
        return;
    }
    pass_argument(inference, target, selector->receiver, &(Fact){.count = 1, .atoms = {{ATOM_OBJECT, .type = type}}});
    enter_callable(inference, target);
    if (map_at(&inference->selectors, key_of_pair(selector, target))->number++)
        return;
    for (uint32_t i = 0; i < target->param_count; i++)
        if (i != selector->receiver)
            feed_cell(inference, &selector->params[i], &target->params[i]);
    for (uint32_t i = 0; i < target->result_count; i++)
        feed_cell(inference, &target->results[i], &selector->results[i]);
}

Callable *callable_of_selector(Inference *inference, Method *selector, uint32_t param_count, uint32_t receiver) {
    MapValue *known = map_at(&inference->selectors, key_of(selector, param_count));
    if (known->pointer)
        return known->pointer;
    Callable *callable = known->pointer = new_callable(inference, selector, param_count, IR_MAX_RESULTS);
    callable->receiver = receiver;
    TypeList instances = world_instances(inference->world, selector->owner);
    for (uint32_t i = 0; i < instances.count; i++) {
        TypeFacts *facts = facts_of_type(inference, instances.items[i]);
        if (facts->has_escaped)
            add_override(inference, callable, instances.items[i]);
        else
            vec_push(&facts->selectors, callable);
    }
    return callable;
}
