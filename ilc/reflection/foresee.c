// Foresees the instantiations that MakeGenericType and MakeGenericMethod will be asked for.
//
// A generic class that reachable code names is instantiated wherever that satisfies a demand for one of its bases or
// interfaces. One that is named next to a call of MakeGenericType, and a generic method that is found by name, is also
// tried on each data type: alone, or followed by what that type consists of. Constraints fill in what they can.
#include "ilc/metadata/tables.h"
#include "ilc/reflection/state.h"

enum { MAX_PARAMETERS = 8, MAX_FOR_ONE = 512, MAX_IN_ALL = 8192, MAX_COMBINATIONS = 400 };
enum { NEEDS_CLASS = 4, NEEDS_STRUCT = 8, NEEDS_NEW = 0x10 }; // ECMA-335 II.23.1.7

typedef struct {
    Type *items[MAX_PARAMETERS]; // NULL where unbound
} Arguments;

typedef struct {
    Reflection *reflection;
    Generic *generic;
    Module *module;
    Rows parameters; // of GenericParam
    uint32_t count;
    Type *subject;
} Trial;

void note_generic(Reflection *reflection, Type *type, Method *method, bool is_made) {
    MapValue *entry = map_at(&reflection->generic_of, key_of_pair(type, method));
    if (!entry->pointer) {
        entry->pointer = arena_copy(&reflection->arena, &(Generic){.type = type, .method = method}, sizeof(Generic));
        vec_push(&reflection->generics, entry->pointer);
    }
    ((Generic *)entry->pointer)->is_made |= is_made;
}

// ---- Binding parameters

static bool unify(const Trial *trial, Type *pattern, Type *type, Arguments *arguments) {
    if (pattern->kind == (trial->generic->type ? TYPE_PARAMETER : TYPE_METHOD_PARAMETER)) {
        if (pattern->rank >= trial->count)
            return false;
        if (!arguments->items[pattern->rank])
            arguments->items[pattern->rank] = type;
        return arguments->items[pattern->rank] == type;
    }
    if (!pattern->is_open || pattern->kind != type->kind)
        return pattern == type;
    if (pattern->element)
        return unify(trial, pattern->element, type->element, arguments);
    bool agrees = pattern->definition && pattern->definition == type->definition;
    for (uint32_t i = 0; agrees && i < pattern->arguments.count; i++)
        agrees = unify(trial, pattern->arguments.items[i], type->arguments.items[i], arguments);
    return agrees;
}

// The type itself, or the base or interface of it that instantiates `definition`.
static Type *ancestor_of(Type *type, Type *definition) {
    for (Type *base = type; base; base = type_base(base))
        if (base->definition == definition)
            return base;
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (interfaces.items[i]->definition == definition)
            return interfaces.items[i];
    return NULL;
}

static Rows constraints_of(const Trial *trial, uint32_t index) {
    return metadata_search(trial->module->metadata, COL_CONSTRAINT_OWNER,
                           make_token(TABLE_GENERIC_PARAM, trial->parameters.first + index));
}

static Type *constraint_at(const Trial *trial, uint32_t row, GenericContext context) {
    return module_type(trial->module, metadata_token(trial->module->metadata, COL_CONSTRAINT_TYPE, row), context);
}

static void bind_by_constraints(const Trial *trial, Arguments *arguments) {
    for (uint32_t i = 0; i < trial->count; i++) {
        Rows rows = arguments->items[i] ? constraints_of(trial, i) : (Rows){0};
        for (uint32_t row = rows.first; row < rows.end; row++) {
            Type *pattern = constraint_at(trial, row, (GenericContext){0});
            Type *ancestor = pattern->arguments.count ? ancestor_of(arguments->items[i], pattern->definition) : NULL;
            if (ancestor)
                unify(trial, pattern, ancestor, arguments);
        }
    }
}

static bool has_default_constructor(Type *type) {
    Method *constructor = type->kind == TYPE_CLASS ? type_find_method(type, ".ctor", 0) : NULL;
    return type_is_value(type) || (constructor && !(type->attributes & TYPE_ABSTRACT) &&
                                   (constructor->attributes & METHOD_ACCESS_MASK) == METHOD_PUBLIC);
}

static bool meets_constraints(const Trial *trial, uint32_t index, Type *type, GenericContext context) {
    uint32_t flags = metadata_cell(trial->module->metadata, COL_GENERIC_PARAM_FLAGS, trial->parameters.first + index);
    if (type->kind == TYPE_VOID || type->kind > TYPE_ARRAY || (type->kind == TYPE_STRUCT && type_is_byref_like(type)) ||
        (flags & NEEDS_CLASS && type_is_value(type)) ||
        (flags & NEEDS_STRUCT && (!type_is_value(type) || type_is(type, KNOWN_NULLABLE))) ||
        (flags & NEEDS_NEW && !has_default_constructor(type)))
        return false;
    Rows rows = constraints_of(trial, index);
    for (uint32_t row = rows.first; row < rows.end; row++)
        if (!type_is_assignable(type, constraint_at(trial, row, context)))
            return false;
    return true;
}

// ---- Instantiating

static bool spend(Reflection *reflection, Generic *generic) {
    if (generic->count < MAX_FOR_ONE && reflection->foreseen_count < MAX_IN_ALL) {
        generic->count++;
        reflection->foreseen_count++;
        return true;
    }
    if (is_first(reflection, reflection, SEEN_WARNING))
        warn(reflection, "reflection may make more instantiations than ilc foresees; name the others with --keep");
    return false;
}

static void keep_instance(Reflection *reflection, Generic *generic, Type *type) {
    TypeFacts *facts = facts_of(reflection, type);
    if (facts->is_foreseen || type->depth > MAX_KEPT_DEPTH || !spend(reflection, generic))
        return;
    facts->is_foreseen = true;
    // Code that makes a library's collection calls one of its public constructors.
    bool is_library = type->module->is_framework && is_collection(type);
    keep_members(reflection, type, is_library ? DEFAULT_CONSTRUCTOR | PUBLIC_CONSTRUCTORS : ALL_CONSTRUCTORS);
    if (is_own(reflection, type->module))
        keep_members(reflection, type, reflection->unknown);
    if (type_is_delegate(type))
        add_to_list(reflection, LIST_DELEGATES, type);
    demand_type(reflection, type);
}

// False if some parameter stays unbound.
static bool instantiate(const Trial *trial, Arguments arguments) {
    Generic *generic = trial->generic;
    bind_by_constraints(trial, &arguments);
    for (uint32_t i = 0; i < trial->count; i++)
        if (!arguments.items[i])
            return false;
    TypeList list = {arguments.items, trial->count};
    GenericContext context = {list, {0}};
    if (generic->method)
        context = (GenericContext){generic->method->owner->arguments, list};
    for (uint32_t i = 0; i < trial->count; i++)
        if (!meets_constraints(trial, i, arguments.items[i], context))
            return true;
    if (generic->type) {
        keep_instance(trial->reflection, generic, type_instantiate(generic->type, list));
        return true;
    }
    Method *method = method_instantiate(generic->method, list);
    if (!has_seen(trial->reflection, method, SEEN_MEMBER) && spend(trial->reflection, generic))
        keep_method(trial->reflection, method);
    return true;
}

// Tries `first`, if given, followed by `rest`. Parameters beyond those take `filler`, if given.
static void instantiate_over(const Trial *trial, Type *first, TypeList rest, Type *filler) {
    Arguments arguments = {{first}};
    uint32_t start = first != NULL;
    if (!rest.count || start + rest.count > trial->count)
        return;
    for (uint32_t i = start; i < trial->count; i++)
        arguments.items[i] = i - start < rest.count ? rest.items[i - start] : filler;
    instantiate(trial, arguments);
}

static void try_demand(void *context) {
    const Trial *trial = context;
    Type *definition = trial->generic->type;
    Type *demanded = trial->subject;
    Type *pattern = definition->kind == TYPE_INTERFACE ? NULL : ancestor_of(definition, demanded->definition);
    // A collection is made to hold data, and not to stand in for every list of services.
    if (!pattern || (is_collection(definition) && !facts_of(trial->reflection, demanded)->distance))
        return;
    Arguments arguments = {0};
    if (pattern == definition)
        instantiate_over(trial, NULL, demanded->arguments, NULL);
    else if (unify(trial, pattern, demanded, &arguments))
        instantiate(trial, arguments);
}

// Accessors take a type and one member's type; factories take a type and its constructor's parameters.
static void try_members(const Trial *trial, Type *type) {
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        if (method->attributes & METHOD_STATIC || (method->attributes & METHOD_ACCESS_MASK) != METHOD_PUBLIC)
            continue;
        const Signature *signature = method_signature(method);
        if (trial->count == 2 && starts_with(method->name, "get_"))
            instantiate_over(trial, type, (TypeList){&signature->result, 1}, NULL);
        else if (trial->count > 2 && is_constructor(method))
            instantiate_over(trial, type, signature->params, universe_known(type->universe, KNOWN_OBJECT));
    }
}

static bool is_candidate(Type *type) {
    bool is_static = (type->attributes & (TYPE_ABSTRACT | TYPE_SEALED)) == (TYPE_ABSTRACT | TYPE_SEALED);
    return !is_static;
}

// The element or the arguments of a collection.
static TypeList contents_of(Type *const *collection) {
    return (*collection)->element ? (TypeList){&(*collection)->element, 1} : (*collection)->arguments;
}

static void try_data(void *context) {
    const Trial *trial = context;
    Type *type = trial->subject;
    Type *definition = trial->generic->type;
    if (!is_candidate(type))
        return;
    // A library's collection is made only for what collections of data hold.
    if (definition && is_collection(definition) && !is_own(trial->reflection, definition->module)) {
        if (is_collection(type))
            instantiate_over(trial, NULL, contents_of(&type), NULL);
        return;
    }
    if (instantiate(trial, (Arguments){{type}}))
        return;
    instantiate_over(trial, NULL, type->arguments, NULL);
    instantiate_over(trial, type, contents_of(&type), NULL);
    if (is_own(trial->reflection, type->module))
        try_members(trial, type);
}

static void try_pairs(void *context) {
    const Trial *trial = context;
    const Types *data = &trial->reflection->data;
    for (uint32_t i = 0; i < data->count && is_candidate(trial->subject); i++)
        if (is_candidate(data->items[i]))
            instantiate_over(trial, trial->subject, (TypeList){&data->items[i], 1}, NULL);
}

static void try_each(Trial *trial, void (*step)(void *context), const Types *types, uint32_t *next) {
    while (*next < types->count) {
        trial->subject = types->items[(*next)++];
        attempt(step, trial, NULL);
    }
}

static void foresee_generic(Reflection *reflection, Generic *generic) {
    Type *type = generic->type;
    Module *module = type ? type->module : generic->method->owner->module;
    uint32_t token = type ? make_token(TABLE_TYPE_DEF, type->row) : make_token(TABLE_METHOD, generic->method->row);
    Trial trial = {reflection, generic, module,
                   .parameters = metadata_search(module->metadata, COL_GENERIC_PARAM_OWNER, token)};
    trial.count = trial.parameters.end - trial.parameters.first;
    if (trial.count > MAX_PARAMETERS || !(reflection->uses & (type ? USES_MAKE_TYPE : USES_MAKE_METHOD)))
        return;
    if (type)
        try_each(&trial, try_demand, &reflection->demands, &generic->demands_seen);
    if (!generic->is_made || generic->data_seen == reflection->data.count)
        return;
    try_each(&trial, try_data, &reflection->data, &generic->data_seen);
    uint64_t pairs = (uint64_t)reflection->data.count * reflection->data.count;
    if (trial.count == 2 && is_own(reflection, module) && pairs <= MAX_COMBINATIONS)
        try_each(&trial, try_pairs, &reflection->data, &(uint32_t){0});
}

void foresee(Reflection *reflection) {
    for (uint32_t i = 0; i < reflection->generics.count; i++)
        foresee_generic(reflection, reflection->generics.items[i]);
}
