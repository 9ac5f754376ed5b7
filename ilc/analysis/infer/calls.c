// The parameters and results of methods, and of virtual calls on objects whose type is not known.
#include "ilc/analysis/infer/internal.h"

static Unit *new_unit(Context *context, Method *method, uint32_t param_count, uint32_t result_count) {
    Unit *unit = arena_new(&context->arena, Unit, 1);
    *unit = (Unit){.method = method, .param_count = param_count, .result_count = result_count};
    unit->params = arena_new(&context->arena, Cell, param_count + result_count);
    unit->results = unit->params + param_count;
    return unit;
}

Unit *unit_of(Context *context, Method *method) {
    Unit *unit = map_get(&context->methods, key_of(method, 0)).pointer;
    if (unit || !world_has(context->world, symbol_for_method(SYMBOL_CODE, method)))
        return unit;
    const IrFunction *body = world_body(context->world, method);
    unit = new_unit(context, method, body->params.count, ir_result_count(body->results));
    unit->body = body;
    map_at(&context->methods, key_of(method, 0))->pointer = unit;
    vec_push(&context->units, unit);
    return unit;
}

void enter_unit(Context *context, Unit *unit) {
    if (!unit->is_entered)
        queue_unit(context, unit);
    unit->is_entered = true;
}

// A base class's constructor sees every type that derives from it, which must not crowd them out of its fact.
void pass_argument(Context *context, Unit *callee, uint32_t index, const Fact *argument) {
    Fact passed = *argument;
    for (uint32_t i = 0; i < passed.count; i++)
        if (callee->body && passed.atoms[i].kind != ATOM_DELEGATE && class_of_atom(context, passed.atoms[i]) &&
            is_inert(context, callee, index))
            passed.atoms[i] = (Atom){.kind = ATOM_OBJECT};
    write_cell(context, &callee->params[index], &passed);
}

void escape_method(Context *context, Method *method) {
    Unit *unit = method ? unit_of(context, method) : NULL;
    if (!unit || unit->is_opaque)
        return;
    unit->is_opaque = true;
    for (uint32_t i = 0; i < unit->param_count; i++)
        write_cell(context, &unit->params[i], &ANY_VALUE);
    for (uint32_t i = 0; i < unit->result_count; i++) {
        unit->results[i].escapes = true;
        escape_fact(context, &unit->results[i].fact);
    }
    enter_unit(context, unit);
}

// Gives up on a call whose two sides do not match.
static void escape_selector(Context *context, Unit *selector) {
    for (uint32_t i = 0; i < selector->param_count; i++) {
        selector->params[i].escapes = true;
        escape_fact(context, &selector->params[i].fact);
    }
    for (uint32_t i = 0; i < selector->result_count; i++)
        write_cell(context, &selector->results[i], &ANY_VALUE);
}

void add_override(Context *context, Unit *selector, Type *type) {
    Method *method = world_target(context->world, selector->method, type);
    Unit *target = method ? unit_of(context, method) : NULL;
    if (!target || !selector->param_count || target->param_count != selector->param_count) {
        escape_method(context, method);
        escape_selector(context, selector);
        return;
    }
    pass_argument(context, target, selector->receiver, &(Fact){.count = 1, .atoms = {{ATOM_OBJECT, .type = type}}});
    enter_unit(context, target);
    if (map_at(&context->selectors, key_of_pair(selector, target))->number++)
        return;
    for (uint32_t i = 0; i < target->param_count; i++)
        if (i != selector->receiver)
            feed_cell(context, &selector->params[i], &target->params[i]);
    for (uint32_t i = 0; i < target->result_count; i++)
        feed_cell(context, &target->results[i], &selector->results[i]);
}

Unit *selector_unit(Context *context, Method *selector, uint32_t param_count, uint32_t receiver) {
    MapValue *known = map_at(&context->selectors, key_of(selector, param_count));
    if (known->pointer)
        return known->pointer;
    Unit *unit = known->pointer = new_unit(context, selector, param_count, IR_MAX_RESULTS);
    unit->receiver = receiver;
    TypeList instances = world_instances(context->world, selector->owner);
    for (uint32_t i = 0; i < instances.count; i++) {
        TypeFacts *facts = facts_of_type(context, instances.items[i]);
        if (facts->has_escaped)
            add_override(context, unit, instances.items[i]);
        else
            vec_push(&facts->selectors, unit);
    }
    return unit;
}
