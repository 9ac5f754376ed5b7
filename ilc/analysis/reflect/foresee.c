// Foresees the instantiations that MakeGenericType and MakeGenericMethod will be asked for.
//
// A generic class that code names is instantiated wherever that satisfies a demand for one of its bases or interfaces,
// and a generic method that reflection finds wherever its result is awaited. One that is *made*, which is to say named
// by code that instantiates things, is also tried on each data type: alone, or followed by what that type consists of.
// Constraints fill in what they can.
#include "ilc/analysis/reflect/binding.h"
#include "ilc/analysis/reflect/internal.h"
#include "ilc/front/types/names.h"

// The budget. Trying data types goes in rounds, so that marking can show what each has cost in methods.
enum { MAX_FOR_ONE = 512, ROUND_SIZE = 256, MAX_GROWTH = 150000, MAX_COMBINATIONS = 400, MAX_NAME_LENGTH = 256 };

typedef struct {
    Reflection *reflection;
    Generic *generic;
    Parameters parameters;
    Type *subject;
} Trial;

static Generic *generic_for(Reflection *reflection, Type *type, Method *method) {
    MapValue *entry = map_at(&reflection->generic_of, key_of_pair(type, method));
    if (!entry->pointer) {
        entry->pointer = arena_copy(&reflection->arena, &(Generic){.type = type, .method = method}, sizeof(Generic));
        vec_push(&reflection->generics, entry->pointer);
    }
    return entry->pointer;
}

void note_generic_type(Reflection *reflection, Type *type, ModuleFacts *namer, bool is_made) {
    Generic *generic = generic_for(reflection, type, NULL);
    generic->is_made |= is_made;
    generic->is_made_by_program |= is_made && namer && is_own(reflection, namer->module);
    add_to_list(reflection, LIST_MENTIONED, type);
    if (namer && !namer->module->is_framework && !(generic->namer && generic->namer->uses & USES_MAKE_TYPE))
        generic->namer = namer;
}

void note_generic_method(Reflection *reflection, Method *method) {
    generic_for(reflection, NULL, method);
}

void await_result(Reflection *reflection, Type *type) {
    if (!type->arguments.count || type->is_open || facts_of(reflection, type)->is_awaited)
        return;
    facts_of(reflection, type)->is_awaited = true;
    vec_push(&reflection->awaited, type);
}

bool is_foreseen_code(Reflection *reflection, Method *method) {
    // Closures and state machines take their arguments from the code that they are part of.
    if (method->owner->arguments.count && is_generated(method->owner))
        return reflection->foreseen_count > 0;
    return facts_of(reflection, method->owner)->is_foreseen || has_seen(reflection, method, SEEN_FORESEEN);
}

// ---- Instantiating

static bool spend(Reflection *reflection, Generic *generic) {
    if (generic->count < MAX_FOR_ONE) {
        generic->count++;
        reflection->foreseen_count++;
        return true;
    }
    if (!reflection->setup.has_engine && is_first(reflection, generic, SEEN_WARNING)) {
        Text name = {0};
        if (generic->type)
            name_type(&name, generic->type);
        else
            name_method(&name, generic->method);
        warn(reflection, "reflection may instantiate %s in more ways than ilc foresees; name the others with --keep",
             name.items);
        vec_free(&name);
    }
    return false;
}

static void keep_type_instance(Reflection *reflection, Generic *generic, Type *type) {
    TypeFacts *facts = facts_of(reflection, type);
    if (facts->is_foreseen || type->depth > MAX_KEPT_DEPTH || !spend(reflection, generic))
        return;
    facts->is_foreseen = true;
    // Code that makes a library's collection calls one of its public constructors.
    bool is_library = type->module->is_framework && is_collection(type);
    keep_members(reflection, type, is_library ? DEFAULT_CONSTRUCTOR | PUBLIC_CONSTRUCTORS : ALL_CONSTRUCTORS);
    if (type_is_delegate(type))
        add_to_list(reflection, LIST_DELEGATES, type);
    else if (is_own(reflection, type->module))
        add_to_list(reflection, LIST_NAMED, type);
    demand_type(reflection, type);
}

// False if some parameter stays unbound.
static bool instantiate(const Trial *trial, Binding binding) {
    Reflection *reflection = trial->reflection;
    Generic *generic = trial->generic;
    if (!complete_binding(&trial->parameters, &binding))
        return false;
    if (!meets_constraints(&trial->parameters, &binding))
        return true;
    TypeList list = {binding.items, trial->parameters.count};
    if (generic->type) {
        keep_type_instance(reflection, generic, type_instantiate(generic->type, list));
        return true;
    }
    Method *method = method_instantiate(generic->method, list);
    if (!has_seen(reflection, method, SEEN_MEMBER) && spend(reflection, generic)) {
        is_first(reflection, method, SEEN_FORESEEN);
        keep_method(reflection, method);
    }
    return true;
}

// Tries `first`, if given, followed by `rest`. Parameters beyond those take `filler`, if given.
static void instantiate_over(const Trial *trial, Type *first, TypeList rest, Type *filler) {
    Binding binding = {{first}};
    uint32_t start = first != NULL;
    if (!rest.count || start + rest.count > trial->parameters.count)
        return;
    for (uint32_t i = start; i < trial->parameters.count; i++)
        binding.items[i] = i - start < rest.count ? rest.items[i - start] : filler;
    instantiate(trial, binding);
}

// ---- By what is demanded

static void try_demand(void *context) {
    const Trial *trial = context;
    Type *definition = trial->generic->type;
    Type *demanded = trial->subject;
    Type *pattern = definition->kind == TYPE_INTERFACE ? NULL : ancestor_of(definition, demanded->definition);
    // A collection is made to hold data, and not to stand in for every list of services.
    if (!pattern || (is_collection(definition) && !facts_of(trial->reflection, demanded)->distance))
        return;
    Binding binding = {0};
    if (pattern == definition)
        instantiate_over(trial, NULL, demanded->arguments, NULL);
    else if (unify(&trial->parameters, pattern, demanded, &binding))
        instantiate(trial, binding);
}

// What the method takes is awaited in turn, so that a chain of factories is foreseen link by link.
static void try_result(void *context) {
    const Trial *trial = context;
    Method *method = trial->generic->method;
    const Signature *signature = method_signature(method);
    Binding binding = {0};
    if (signature->result->definition != trial->subject->definition || signature->result->kind == TYPE_INTERFACE ||
        !unify(&trial->parameters, signature->result, trial->subject, &binding) ||
        !complete_binding(&trial->parameters, &binding))
        return;
    instantiate(trial, binding);
    for (uint32_t i = 0; i < signature->params.count; i++) {
        GenericContext arguments = {method->owner->arguments, {binding.items, trial->parameters.count}};
        Type *taken = type_substitute(signature->params.items[i], arguments);
        if (taken->depth <= trial->subject->depth)
            await_result(trial->reflection, taken);
    }
}

// A query provider runs a method of the same name, and with the same arguments, as the one that the query names.
static void try_namesakes(void *context) {
    const Trial *trial = context;
    const Methods *namesakes = &trial->reflection->namesakes;
    while (trial->generic->namesakes_seen < namesakes->count) {
        const Method *namesake = namesakes->items[trial->generic->namesakes_seen++];
        if (namesake->arguments.count == trial->parameters.count &&
            same_text(namesake->name, trial->generic->method->name))
            instantiate_over(trial, NULL, namesake->arguments, NULL);
    }
}

// ---- By the arguments that code spells out

void note_spelled(Reflection *reflection, Spelled spelled) {
    Key key = key_of_bytes((const void *)spelled.arguments.items, spelled.arguments.count * sizeof(Type *),
                           (uintptr_t)(spelled.definition ? (void *)spelled.definition : spelled.module));
    if (!spelled.arguments.count || map_at(&reflection->seen, key)->number++)
        return;
    spelled.arguments.items =
        arena_copy(&reflection->arena, (const void *)spelled.arguments.items, spelled.arguments.count * sizeof(Type *));
    vec_push(&reflection->spelled, spelled);
}

// The class library instantiates only its own methods in this way.
static void try_spelled(void *context) {
    const Trial *trial = context;
    Generic *generic = trial->generic;
    while (generic->spelled_seen < trial->reflection->spelled.count) {
        Spelled spelled = trial->reflection->spelled.items[generic->spelled_seen++];
        if (spelled.definition == generic->type && spelled.arguments.count == trial->parameters.count &&
            (generic->type || spelled.module == trial->parameters.module || !spelled.module->is_framework))
            instantiate_over(trial, NULL, spelled.arguments, NULL);
    }
}

// ---- Over the data types

// Accessors take a type and one member's type; factories take a type and its constructor's parameters.
static void try_members(const Trial *trial, Type *type) {
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        if (method->attributes & METHOD_STATIC || (method->attributes & METHOD_ACCESS_MASK) != METHOD_PUBLIC)
            continue;
        const Signature *signature = method_signature(method);
        if (trial->parameters.count == 2 && starts_with(method->name, "get_"))
            instantiate_over(trial, type, (TypeList){&signature->result, 1}, NULL);
        else if (trial->parameters.count > 2 && is_constructor(method))
            instantiate_over(trial, type, signature->params, universe_known(type->universe, KNOWN_OBJECT));
    }
}

// The element or the arguments of a collection.
static TypeList contents_of(Type *const *collection) {
    return (*collection)->element ? (TypeList){&(*collection)->element, 1} : (*collection)->arguments;
}

// A library's class that derives from Converter<T[]> or Converter<T?> handles that kind of container, which this gives.
static Type *handled_pattern(const Trial *trial) {
    Type *definition = trial->generic->type;
    Type *base = definition && !is_own(trial->reflection, definition->module) ? type_base(definition) : NULL;
    Type *first = base && base->arguments.count ? base->arguments.items[0] : NULL;
    return first && first->is_open && (first->kind == TYPE_ARRAY || first->kind == TYPE_STRUCT) ? first : NULL;
}

static void try_handled(const Trial *trial, Type *pattern) {
    Binding binding = {0};
    if (!unify(&trial->parameters, pattern, trial->subject, &binding) || instantiate(trial, binding))
        return;
    binding.items[0] = binding.items[0] ? binding.items[0] : trial->subject;
    instantiate(trial, binding);
}

// The collection that a library's generic type is, or that its generic method gives or first takes; or NULL.
static Type *collection_pattern(const Trial *trial) {
    const Generic *generic = trial->generic;
    if (is_own(trial->reflection, trial->parameters.module))
        return NULL;
    if (generic->type)
        return is_collection(generic->type) ? generic->type : NULL;
    const Signature *signature = method_signature(generic->method);
    Type *candidates[] = {signature->result, signature->params.count ? signature->params.items[0] : signature->result};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i]->is_open && is_collection(candidates[i]))
            return candidates[i];
    return NULL;
}

// A library makes collections only for what collections of data hold, and calls the factories of special ones only for
// data that has those types.
static void try_collection(const Trial *trial, Type *pattern) {
    Type *type = trial->subject;
    Binding binding = {0};
    if (trial->generic->type || pattern->element || pattern->module == universe_corelib(type->universe)) {
        if (is_collection(type) && (trial->generic->type || contents_of(&pattern).count == trial->parameters.count))
            instantiate_over(trial, NULL, contents_of(&type), NULL);
        return;
    }
    Type *ancestor = type->module == pattern->module ? ancestor_of(pattern, type->definition) : NULL;
    if (ancestor && unify(&trial->parameters, ancestor, type, &binding))
        instantiate(trial, binding);
}

// A library may stand a pair of its own in for a dictionary's entries, and instantiate its methods over that.
static void try_entries(const Trial *trial, Type *dictionary) {
    Reflection *reflection = trial->reflection;
    Binding binding = {{dictionary->arguments.items[0], dictionary->arguments.items[1]}};
    for (uint32_t i = 0; i < reflection->generics.count; i++) {
        Type *pair = reflection->generics.items[i]->type;
        if (!pair || pair->kind != TYPE_STRUCT || pair->module != trial->parameters.module || is_public_type(pair))
            continue;
        Parameters parameters = parameters_of(pair, NULL);
        if (parameters.count != 2 || !meets_constraints(&parameters, &binding))
            continue;
        Type *entry = type_instantiate(pair, dictionary->arguments);
        keep_members(reflection, entry, ALL_CONSTRUCTORS | ALL_PROPERTIES);
        instantiate(trial, (Binding){{entry}});
    }
}

static void try_data(void *context) {
    const Trial *trial = context;
    Type *type = trial->subject;
    if (is_static_class(type) ||
        (trial->generic->type && !is_public_type(trial->generic->type) && type_is_delegate(trial->generic->type)))
        return;
    if (trial->generic->method && trial->parameters.count == 1 && type->arguments.count == 2 && is_collection(type))
        try_entries(trial, type);
    if (facts_of(trial->reflection, type)->is_iterator) {
        if (trial->generic->type && !handled_pattern(trial) && !collection_pattern(trial))
            instantiate(trial, (Binding){{type}});
    } else if (handled_pattern(trial)) {
        try_handled(trial, handled_pattern(trial));
    } else if (collection_pattern(trial)) {
        try_collection(trial, collection_pattern(trial));
        if (trial->generic->is_made_by_program)
            instantiate(trial, (Binding){{type}});
        if (trial->generic->is_spelled_by_program && is_own(trial->reflection, type->module))
            try_members(trial, type);
    } else if (!instantiate(trial, (Binding){{type}})) {
        instantiate_over(trial, NULL, type->arguments, NULL);
        instantiate_over(trial, type, contents_of(&type), NULL);
        if (is_own(trial->reflection, type->module))
            try_members(trial, type);
    }
}

static void try_pairs(void *context) {
    const Trial *trial = context;
    const Types *data = &trial->reflection->data;
    for (uint32_t i = 0; i < data->count && !is_static_class(trial->subject); i++)
        if (!is_static_class(data->items[i]))
            instantiate_over(trial, trial->subject, (TypeList){&data->items[i], 1}, NULL);
}

// ---- Choosing the rules

// However a generic method is searched for, its name is usually spelled: by any code, if its type is searched or is a
// static class that is named, and otherwise by its own assembly or the program.
static bool is_spelled(Reflection *reflection, Generic *generic) {
    const Method *method = generic->method;
    uint16_t units[MAX_NAME_LENGTH];
    uint32_t length = 0;
    for (; method->name[length] && length < MAX_NAME_LENGTH; length++)
        units[length] = (uint8_t)method->name[length];
    const Symbol *literal = symbol_for_bytes(reflection->setup.universe, SYMBOL_STRING, units, length * sizeof *units);
    if (!has_seen(reflection, literal, SEEN_LITERAL))
        return false;
    const TypeFacts *owner = facts_of(reflection, method->owner);
    generic->is_spelled_by_program = has_seen(reflection, literal, SEEN_OWN_LITERAL);
    if (owner->is_named && is_static_class(method->owner) &&
        map_get(&reflection->names, key_of_text(method->name, 0)).number)
        return true;
    return owner->is_searched || owner->is_spelled || generic->is_spelled_by_program ||
           map_get(&reflection->seen, key_of_pair(literal, method->owner->module)).number;
}

static bool is_made(Reflection *reflection, Generic *generic) {
    if (generic->type)
        return generic->namer && generic->namer->uses & USES_MAKE_TYPE;
    Method *method = generic->method;
    return (reflection->own_uses & USES_MAKE_METHOD && is_own(reflection, method->owner->module)) ||
           has_seen(reflection, method, SEEN_HELD) || is_spelled(reflection, generic);
}

static void try_each(Trial *trial, void (*step)(void *context), const Types *types, uint32_t *next) {
    while (*next < types->count) {
        trial->subject = types->items[(*next)++];
        failure_try(step, trial, NULL);
    }
}

static bool start_trial(Reflection *reflection, Generic *generic, Trial *trial) {
    *trial = (Trial){reflection, generic, .parameters = parameters_of(generic->type, generic->method)};
    return trial->parameters.count <= MAX_PARAMETERS &&
           reflection->uses & (generic->type ? USES_MAKE_TYPE : USES_MAKE_METHOD);
}

static uint32_t growth_of(const Reflection *reflection) {
    return reflection->foreseen_count ? reflection->world->methods.count - reflection->methods_before : 0;
}

static void meet_demands(Trial *trial) {
    Reflection *reflection = trial->reflection;
    Generic *generic = trial->generic;
    if (generic->type || facts_of(reflection, generic->method->owner)->is_searched)
        try_each(trial, generic->type ? try_demand : try_result, &reflection->awaited, &generic->awaited_seen);
    if (generic->type)
        try_each(trial, try_demand, &reflection->demands, &generic->demands_seen);
    generic->is_made = generic->is_made || is_made(reflection, generic);
    while (generic->is_made && !failure_try(try_spelled, trial, NULL)) {
    }
}

void foresee_demanded(Reflection *reflection) {
    if (!reflection->foreseen_count)
        reflection->methods_before = reflection->world->methods.count;
    Trial trial;
    for (uint32_t i = 0; i < reflection->generics.count && growth_of(reflection) < 2 * MAX_GROWTH; i++)
        if (start_trial(reflection, reflection->generics.items[i], &trial))
            meet_demands(&trial);
}

static void guess(Trial *trial) {
    Reflection *reflection = trial->reflection;
    Generic *generic = trial->generic;
    while (generic->method && !failure_try(try_namesakes, trial, NULL)) {
    }
    if (!generic->is_made || generic->data_seen == reflection->data.count)
        return;
    try_each(trial, try_data, &reflection->data, &generic->data_seen);
    uint64_t pairs = (uint64_t)reflection->data.count * reflection->data.count;
    if (trial->parameters.count == 2 && is_own(reflection, trial->parameters.module) && pairs <= MAX_COMBINATIONS)
        try_each(trial, try_pairs, &reflection->data, &(uint32_t){0});
}

// The likeliest come first: the program's own, then types, then methods of one parameter.
enum { RANK_OWN, RANK_TYPE, RANK_SIMPLE_METHOD, RANK_METHOD, RANK_COUNT };

static uint32_t rank_of(const Reflection *reflection, const Generic *generic) {
    if (is_own(reflection, generic->type ? generic->type->module : generic->method->owner->module))
        return RANK_OWN;
    if (generic->type)
        return RANK_TYPE;
    return generic->method->parameter_count == 1 ? RANK_SIMPLE_METHOD : RANK_METHOD;
}

void foresee_over_data(Reflection *reflection) {
    if (growth_of(reflection) >= MAX_GROWTH) {
        if (is_first(reflection, reflection, SEEN_WARNING))
            warn(reflection, "reflection may make more instantiations than ilc foresees; name the others with --keep");
        return;
    }
    // A round that adds nothing to the graph would be the last.
    uint32_t end = reflection->foreseen_count + ROUND_SIZE;
    uint32_t nodes = dep_node_count(reflection->world->graph);
    Trial trial;
    for (uint32_t rank = 0; rank < RANK_COUNT; rank++) {
        for (uint32_t i = 0; i < reflection->generics.count; i++) {
            Generic *generic = reflection->generics.items[i];
            if (reflection->foreseen_count >= end && dep_node_count(reflection->world->graph) > nodes)
                return;
            if (rank_of(reflection, generic) == rank && start_trial(reflection, generic, &trial))
                guess(&trial);
        }
    }
}
