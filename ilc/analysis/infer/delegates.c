// The methods that a delegate holds escape only once it may be invoked: as itself, or, after it has escaped, by any
// call through its type.
#include "ilc/analysis/infer/internal.h"

Fact new_delegate(Inference *inference, const Callable *maker, IrValue allocation, Type *type) {
    MapValue *known = map_at(&inference->delegates, key_of(maker, allocation));
    Delegate *delegate = known->pointer;
    if (!delegate) {
        delegate = known->pointer = arena_new(&inference->arena, Delegate, 1);
        delegate->type = type;
    }
    if (inference->setup.reflects)
        escape_delegate(inference, delegate);
    return fact_of((Atom){ATOM_DELEGATE, .delegate = delegate});
}

static void bind_to_type(Inference *inference, Type *type, Method *target) {
    TypeFacts *facts = facts_of_type(inference, type);
    if (facts->is_invoked)
        escape_method(inference, target);
    else
        vec_push(&facts->targets, target);
}

static void bind_target(Inference *inference, Delegate *delegate, Method *target) {
    if (map_at(&inference->delegates, key_of_pair(delegate, target))->number++)
        return;
    vec_push(&delegate->targets, target);
    if (delegate->is_invoked)
        escape_method(inference, target);
    if (delegate->has_escaped)
        bind_to_type(inference, delegate->type, target);
}

void bind_delegate(Inference *inference, Type *type, Delegate *delegate, const Fact *stored) {
    each_atom (atom, stored) {
        Fact one = fact_of(*atom);
        if (code_of_atom(*atom) && delegate)
            bind_target(inference, delegate, code_of_atom(*atom));
        else if (code_of_atom(*atom))
            bind_to_type(inference, type, code_of_atom(*atom));
        else
            escape_fact(inference, &one);
    }
}

void escape_delegate(Inference *inference, Delegate *delegate) {
    if (delegate->has_escaped)
        return;
    delegate->has_escaped = true;
    vec_each (target, &delegate->targets)
        bind_to_type(inference, delegate->type, *target);
}

void invoke_delegate_type(Inference *inference, Type *type) {
    if (imports_is_forged(inference->setup.imports, type))
        type = universe_known(inference->world->universe, KNOWN_DELEGATE);
    TypeFacts *called = facts_of_type(inference, type);
    if (called->invokes)
        return;
    called->invokes = true;
    TypeList instances = world_instances(inference->world, type);
    for (uint32_t i = 0; i < instances.count; i++) {
        TypeFacts *facts = facts_of_type(inference, instances.items[i]);
        facts->is_invoked = true;
        vec_each (target, &facts->targets)
            escape_method(inference, *target);
        vec_free(&facts->targets);
    }
}

void invoke_delegates(Inference *inference, Type *type, const Fact *delegates) {
    if (delegates->is_any)
        invoke_delegate_type(inference, type);
    each_atom (atom, delegates) {
        if (atom->kind == ATOM_DELEGATE) {
            atom->delegate->is_invoked = true;
            vec_each (target, &atom->delegate->targets)
                escape_method(inference, *target);
        } else if (atom->kind != ATOM_NUMBER) {
            invoke_delegate_type(inference, type);
        }
    }
}
