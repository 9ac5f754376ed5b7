// Starts the inference from what it cannot see into, and runs it to its fixed point.
#include "ilc/analysis/infer/internal.h"

static bool has_method(const World *world, const char *type_name, const char *name) {
    Type *type = module_find_type(universe_corelib(world->universe), type_name);
    Method *method = type ? type_find_method(type, name, -1) : NULL;
    return method && world_has(world, symbol_for_method(SYMBOL_CODE, method));
}

// Arrays, strings and types are made in too many ways to follow.
static bool appears_unseen(const Context *context, const Symbol *constructed) {
    Type *type = constructed->type;
    return context->setup.reflects || type_is_array(type) || type_is(type, KNOWN_STRING) ||
           world_is_opaque(context->world, constructed);
}

static void start_from(Context *context, Symbol *symbol) {
    if (symbol->kind == SYMBOL_CONSTRUCTED) {
        if (appears_unseen(context, symbol))
            escape_type(context, symbol->type);
    } else if (!world_is_opaque(context->world, symbol)) {
        return;
    } else if (symbol->kind == SYMBOL_VIRTUAL_USE) {
        selector_unit(context, symbol->method, 0, 0);
    } else if (symbol->kind != SYMBOL_TYPE && symbol->kind != SYMBOL_TYPE_OBJECT) {
        escape_fact(context, (Fact[]){fact_of_symbol(context, symbol)});
    }
}

static void spread(Context *context) {
    while (context->grown.count || context->escaping.count) {
        if (context->grown.count)
            spread_cell(context, vec_pop(&context->grown));
        else
            spread_escape(context, vec_pop(&context->escaping));
    }
}

// Methods are visited in rounds, so that one with many causes to be visited again waits for all of them.
static void settle(Context *context) {
    spread(context);
    while (context->waiting.count) {
        __typeof__(context->waiting) round = context->waiting;
        memset(&context->waiting, 0, sizeof context->waiting);
        vec_each (unit, &round) {
            (*unit)->is_queued = false;
            visit_unit(context, *unit);
            spread(context);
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

static bool casts_dynamically(const World *world) {
    vec_each (type, &world->constructed)
        if (type_casts_dynamically(*type))
            return true;
    return false;
}

Context *context_infer(ContextSetup setup) {
    const World *world = setup.world;
    if (casts_dynamically(world))
        return NULL;
    setup.reflects |= has_method(world, "System.Runtime.CompilerServices.RuntimeHelpers", "GetUninitializedObject");
    Context *context = allocate(1, sizeof *context);
    *context = (Context){.setup = setup, .world = world};
    context->tracks_objects = !imports_is_forged(setup.imports, NULL) &&
                              !has_interop_method(world, "PinnedGCHandle`1", "GetAddressOfObjectData");
    context->pins_objects = has_interop_method(world, "GCHandle", "AddrOfPinnedObject");
    if (setup.reflects)
        invoke_delegate_type(context, universe_known(world->universe, KNOWN_DELEGATE));
    vec_each (method, &world->methods)
        context->is_watched |= unit_of(context, *method)->body->shows_variables;
    vec_each (symbol, &world->symbols)
        start_from(context, *symbol);
    settle(context);
    rewrite_units(context);
    return context;
}

bool context_reaches(const Context *context, Method *method) {
    const Unit *unit = map_get(&context->methods, key_of(method, 0)).pointer;
    return unit && unit->is_entered;
}

const IrFunction *context_body(const Context *context, Method *method) {
    const Unit *unit = map_get(&context->methods, key_of(method, 0)).pointer;
    if (!unit)
        internal_error("%s is needed after inference, but not before", method->name);
    return unit->rewritten ? unit->rewritten : unit->body;
}
