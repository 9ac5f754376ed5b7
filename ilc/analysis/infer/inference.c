// Starts the inference from what it cannot see into, and runs it to its fixed point.
#include "ilc/analysis/infer/internal.h"

static bool has_method(const World *world, const char *type_name, const char *name) {
    return world_has(world, symbol_for_method(SYMBOL_CODE, library_method(world->universe, type_name, name, -1)));
}

// Arrays, strings and types are made in too many ways to follow.
static bool appears_unseen(const Inference *inference, const Symbol *constructed) {
    Type *type = constructed->type;
    return inference->setup.reflects || type_is_array(type) || type_is(type, KNOWN_STRING) ||
           world_is_opaque(inference->world, constructed);
}

static void start_from(Inference *inference, Symbol *symbol) {
    if (symbol->kind == SYMBOL_CONSTRUCTED) {
        if (appears_unseen(inference, symbol))
            escape_type(inference, symbol->type);
    } else if (!world_is_opaque(inference->world, symbol)) {
        return;
    } else if (symbol->kind == SYMBOL_VIRTUAL_USE) {
        callable_of_selector(inference, symbol->method, 0, 0);
    } else if (symbol->kind != SYMBOL_TYPE && symbol->kind != SYMBOL_TYPE_OBJECT) {
        escape_fact(inference, (Fact[]){fact_of_symbol(inference, symbol)});
    }
}

static void spread(Inference *inference) {
    while (inference->grown.count || inference->escaping.count) {
        if (inference->grown.count)
            spread_cell(inference, vec_pop(&inference->grown));
        else
            spread_escape(inference, vec_pop(&inference->escaping));
    }
}

// Methods are visited in rounds, so that one with many causes to be visited again waits for all of them.
static void settle(Inference *inference) {
    spread(inference);
    while (inference->waiting.count) {
        __typeof__(inference->waiting) round = inference->waiting;
        memset(&inference->waiting, 0, sizeof inference->waiting);
        vec_each (callable, &round) {
            (*callable)->is_queued = false;
            visit_callable(inference, *callable);
            spread(inference);
        }
        vec_free(&round);
    }
}

// In any instantiation.
static bool has_interop_method(const World *world, const char *type_name, const char *name) {
    vec_each (method, &world->methods)
        if (same_text((*method)->name, name) &&
            type_is_named((*method)->owner, "System.Runtime.InteropServices", type_name))
            return true;
    return false;
}

Inference *inference_run(InferenceSetup setup) {
    const World *world = setup.world;
    if (world->has_dynamic_casts)
        return NULL;
    setup.reflects |= has_method(world, "System.Runtime.CompilerServices.RuntimeHelpers", "GetUninitializedObject");
    Inference *inference = allocate(1, sizeof *inference);
    *inference = (Inference){.setup = setup, .world = world};
    inference->tracks_objects = !imports_is_forged(setup.imports, NULL) &&
                                !has_interop_method(world, "PinnedGCHandle`1", "GetAddressOfObjectData");
    inference->pins_objects = has_interop_method(world, "GCHandle", "AddrOfPinnedObject");
    if (setup.reflects)
        invoke_delegate_type(inference, universe_known(world->universe, KNOWN_DELEGATE));
    vec_each (method, &world->methods)
        inference->is_watched |= callable_of(inference, *method)->body->shows_variables;
    vec_each (symbol, &world->symbols)
        start_from(inference, *symbol);
    settle(inference);
    rewrite_callables(inference);
    return inference;
}

bool inference_reaches(const Inference *inference, Method *method) {
    const Callable *callable = map_get(&inference->methods, key_of(method, 0)).pointer;
    return callable && callable->is_entered;
}

const IrFunction *inference_body(const Inference *inference, Method *method) {
    const Callable *callable = map_get(&inference->methods, key_of(method, 0)).pointer;
    if (!callable)
        internal_error("%s is needed after inference, but not before", method->name);
    return callable->rewritten ? callable->rewritten : callable->body;
}
