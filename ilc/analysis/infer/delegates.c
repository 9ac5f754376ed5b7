// The methods that a delegate holds escape only once it may be invoked: as itself, or, after it has escaped, by any
// call through its type.
#include "ilc/analysis/infer/internal.h"

Fact new_delegate(Context *context, const Unit *maker, IrValue allocation, Type *type) {
    MapValue *known = map_at(&context->delegates, key_of(maker, allocation));
    Delegate *delegate = known->pointer;
    if (!delegate) {
        delegate = known->pointer = arena_new(&context->arena, Delegate, 1);
        delegate->type = type;
    }
    if (context->setup.reflects)
        escape_delegate(context, delegate);
    return fact_of((Atom){ATOM_DELEGATE, .delegate = delegate});
}

static void bind_to_type(Context *context, Type *type, Method *target) {
    TypeFacts *facts = facts_of_type(context, type);
    if (facts->is_invoked)
        escape_method(context, target);
    else
        vec_push(&facts->targets, target);
}

static void bind_target(Context *context, Delegate *delegate, Method *target) {
    if (map_at(&context->delegates, key_of_pair(delegate, target))->number++)
        return;
    vec_push(&delegate->targets, target);
    if (delegate->is_invoked)
        escape_method(context, target);
    if (delegate->has_escaped)
        bind_to_type(context, delegate->type, target);
}

void bind_delegate(Context *context, Type *type, Delegate *delegate, const Fact *stored) {
    each_atom (atom, stored) {
        Fact one = fact_of(*atom);
        if (code_of_atom(*atom) && delegate)
            bind_target(context, delegate, code_of_atom(*atom));
        else if (code_of_atom(*atom))
            bind_to_type(context, type, code_of_atom(*atom));
        else
            escape_fact(context, &one);
    }
}

void escape_delegate(Context *context, Delegate *delegate) {
    if (delegate->has_escaped)
        return;
    delegate->has_escaped = true;
    vec_each (target, &delegate->targets)
        bind_to_type(context, delegate->type, *target);
}

void invoke_delegate_type(Context *context, Type *type) {
    if (imports_is_forged(context->setup.imports, type))
        type = universe_known(context->world->universe, KNOWN_DELEGATE);
    TypeFacts *called = facts_of_type(context, type);
    if (called->invokes)
        return;
    called->invokes = true;
    TypeList instances = world_instances(context->world, type);
    for (uint32_t i = 0; i < instances.count; i++) {
        TypeFacts *facts = facts_of_type(context, instances.items[i]);
        facts->is_invoked = true;
        vec_each (target, &facts->targets)
            escape_method(context, *target);
        vec_free(&facts->targets);
    }
}

void invoke_delegates(Context *context, Type *type, const Fact *delegates) {
    if (delegates->is_any)
        invoke_delegate_type(context, type);
    each_atom (atom, delegates) {
        if (atom->kind == ATOM_DELEGATE) {
            atom->delegate->is_invoked = true;
            vec_each (target, &atom->delegate->targets)
                escape_method(context, *target);
        } else if (atom->kind != ATOM_NUMBER) {
            invoke_delegate_type(context, type);
        }
    }
}
