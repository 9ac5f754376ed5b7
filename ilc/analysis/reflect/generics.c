// Keeps the instantiations that MakeGenericType and MakeGenericMethod are known to be asked for: those whose arguments
// are constants, and a generic class that code names, wherever one of its bases or interfaces is *demanded*. A demanded
// type is one that something may be asked to produce: a constructor's parameter, or an instantiation in `typeof`. So
// ILogger<Cart> brings Logger<Cart>. Any other instantiation is the engine's to make.
#include <strings.h>

#include "ilc/analysis/reflect/binding.h"
#include "ilc/analysis/reflect/internal.h"

// Each class that meets a demand makes demands of its own, so they need a limit.
enum { MAX_DEMANDS_MET = 512 };

typedef struct {
    Reflection *reflection;
    Generic *generic;
    Parameters parameters;
} Trial;

static void note_generic(Reflection *reflection, Generic generic) {
    if (!map_at(&reflection->seen, key_of(generic.type ? (void *)generic.type : generic.method, SEEN_GENERIC))
             ->number++)
        vec_push(&reflection->generics, arena_copy(&reflection->arena, &generic, sizeof generic));
}

void note_generic_type(Reflection *reflection, Type *type) {
    note_generic(reflection, (Generic){.type = type});
}

void note_generic_method(Reflection *reflection, Method *method) {
    note_generic(reflection, (Generic){.method = method});
}

void note_spelled(Reflection *reflection, Spelled spelled) {
    uintptr_t subject = spelled.name ? key_of_text(spelled.name, 0).first : (uintptr_t)spelled.definition;
    size_t size = spelled.arguments.count * sizeof(Type *);
    if (map_at(&reflection->seen, key_of_bytes((const void *)spelled.arguments.items, size, subject))->number++)
        return;
    spelled.arguments.items = arena_copy(&reflection->arena, (const void *)spelled.arguments.items, size);
    spelled.origin = reflection->origin;
    vec_push(&reflection->spelled, spelled);
}

void demand_type(Reflection *reflection, Type *type) {
    if (type->arguments.count && !type->is_open)
        add_to_list(reflection, LIST_DEMANDED, type);
}

// ---- Instantiating

static void keep_type_instance(const Trial *trial, Type *type) {
    Reflection *reflection = trial->reflection;
    if (type->depth > MAX_KEPT_DEPTH || !is_first(reflection, type, SEEN_INSTANCE))
        return;
    trial->generic->count++;
    // Code that makes a library's collection calls one of its public constructors.
    bool is_library = type->module->is_framework && is_collection(type);
    keep_members(reflection, type, is_library ? DEFAULT_CONSTRUCTOR | PUBLIC_CONSTRUCTORS : ALL_CONSTRUCTORS);
    if (is_own(reflection, type->module))
        add_to_list(reflection, LIST_NAMED, type);
    demand_type(reflection, type);
}

static void instantiate(const Trial *trial, Binding binding) {
    if (!complete_binding(&trial->parameters, &binding) || !meets_constraints(&trial->parameters, &binding))
        return;
    TypeList list = {binding.items, trial->parameters.count};
    if (trial->generic->type)
        keep_type_instance(trial, type_instantiate(trial->generic->type, list));
    else
        keep_method(trial->reflection, method_instantiate(trial->generic->method, list));
}

// A collection is made to hold data, and not to stand in for every list of services.
static void try_demands(void *context) {
    const Trial *trial = context;
    Generic *generic = trial->generic;
    const Types *demands = &trial->reflection->lists[LIST_DEMANDED];
    while (generic->demands_seen < demands->count && generic->count < MAX_DEMANDS_MET) {
        Type *demanded = demands->items[generic->demands_seen++];
        Type *pattern = ancestor_of(generic->type, demanded->definition);
        Binding binding = {0};
        if (!pattern || is_collection(generic->type))
            continue;
        blame(trial->reflection, facts_of(trial->reflection, demanded)->origin, "may ask reflection for");
        if (pattern == generic->type)
            keep_type_instance(trial, demanded);
        else if (unify(&trial->parameters, pattern, demanded, &binding))
            instantiate(trial, binding);
    }
}

// Where the method is not known, any of the program's own may be meant.
static bool is_meant(const Trial *trial, const Spelled *spelled) {
    const Generic *generic = trial->generic;
    if (spelled->definition != generic->type || spelled->arguments.count != trial->parameters.count)
        return false;
    if (generic->type)
        return true;
    return spelled->name ? strcasecmp(spelled->name, generic->method->name) == 0
                         : is_own(trial->reflection, trial->parameters.module);
}

static void try_spelled(void *context) {
    const Trial *trial = context;
    while (trial->generic->spelled_seen < trial->reflection->spelled.count) {
        Spelled spelled = trial->reflection->spelled.items[trial->generic->spelled_seen++];
        if (!is_meant(trial, &spelled))
            continue;
        blame(trial->reflection, spelled.origin, "instantiates by reflection");
        Binding binding = {0};
        memcpy((void *)binding.items, (const void *)spelled.arguments.items, spelled.arguments.count * sizeof(Type *));
        instantiate(trial, binding);
    }
}

void keep_known_instances(Reflection *reflection) {
    for (uint32_t i = 0; reflection->uses & USES_MAKE_GENERIC && i < reflection->generics.count; i++) {
        Generic *generic = reflection->generics.items[i];
        Trial trial = {reflection, generic, parameters_of(generic->type, generic->method)};
        if (trial.parameters.count > MAX_PARAMETERS)
            continue;
        // An instantiation that needs an absent assembly is passed over.
        while (!failure_try(try_spelled, &trial, NULL)) {
        }
        bool meets_demands = reflection->makes_unknown_types && generic->type && generic->type->kind != TYPE_INTERFACE;
        while (meets_demands && !failure_try(try_demands, &trial, NULL)) {
        }
    }
}
