// What is kept for code that reflects on types which cannot be known. Each fixed point of the marking applies these
// rules to the lists of types that scanning has made.
#include "ilc/analysis/reflect/internal.h"

// Of the class library's types, only what data consists of is kept: their methods would bring most of the library.
static Members library_members(const Reflection *reflection, Type *type, Members members) {
    Members allowed = PUBLIC_PROPERTIES | PUBLIC_FIELDS | ALL_INTERFACES | DEFAULT_CONSTRUCTOR;
    if (is_collection(type))
        allowed |= PUBLIC_CONSTRUCTORS | PUBLIC_METHODS | PUBLIC_EVENTS;
    else if (type_is_value(type) || type->arguments.count)
        allowed |= PUBLIC_CONSTRUCTORS;
    // Code that builds expressions of any type is an evaluator, and its users call the methods of strings and dates.
    if (reflection->uses & USES_LAMBDAS &&
        (type_is(type, KNOWN_STRING) ||
         (type->kind == TYPE_STRUCT && type->module == universe_corelib(type->universe))))
        allowed |= PUBLIC_METHODS;
    return (members & allowed) | (members & PUBLIC_METHODS ? OPERATORS : 0);
}

static void keep_unknown(Reflection *reflection, Type *type, Members members) {
    members &= reflection->unknown & ~(3 * PUBLIC_NESTED_TYPES);
    if (type_is_array(type))
        members &= PUBLIC_PROPERTIES;
    else if (type->module && type->module->is_framework)
        members = library_members(reflection, type, members);
    else if (!is_own(reflection, type->module))
        members &= ~NON_PUBLIC_METHODS;
    keep_members(reflection, type, members | ALL_INTERFACES);
    keep_requested_names(reflection, type);
}

static void keep_data(Reflection *reflection, Type *type) {
    keep_unknown(reflection, type, ALL_MEMBERS);
    if (type->kind == TYPE_ARRAY)
        keep_array_of(reflection, type->element);
    if (type->is_enum && reflection->uses & USES_MAKE_ARRAY)
        keep_array_of(reflection, type);
    // A collection is often read through the interface that declares its members.
    TypeList interfaces = is_collection(type) ? type_interfaces(type) : (TypeList){0};
    for (uint32_t i = 0; i < interfaces.count; i++)
        keep_unknown(reflection, interfaces.items[i], PUBLIC_PROPERTIES | PUBLIC_METHODS);
}

static void keep_named(Reflection *reflection, Type *type) {
    bool is_library = type->module && type->module->is_framework;
    keep_unknown(reflection, type, is_library ? DEFAULT_CONSTRUCTOR : ALL_MEMBERS);
    // A static class is looked up by name only for its members.
    if (facts_of(reflection, type)->is_spelled && is_static_class(type))
        keep_members(reflection, type, reflection->unknown & (PUBLIC_METHODS | PUBLIC_PROPERTIES | PUBLIC_FIELDS));
    if (type->is_enum && reflection->uses & USES_MAKE_ARRAY)
        keep_array_of(reflection, type);
}

static void keep_object(Reflection *reflection, Type *type) {
    if (is_public_type(type))
        keep_members(reflection, type, reflection->unknown & (PUBLIC_PROPERTIES | PUBLIC_FIELDS | DEFAULT_CONSTRUCTOR));
    describe_type(reflection, type);
    keep_requested_names(reflection, type);
}

// Code that holds a member goes on to look at its types: for conversions, and for members of well-known names.
static void keep_mentioned(Reflection *reflection, Type *type) {
    describe_type(reflection, type);
    if (type->is_open || type->kind > TYPE_ARRAY)
        return;
    keep_requested_names(reflection, type);
    if (world_has(reflection->world, symbol_for_type(SYMBOL_CONSTRUCTED, type)) && type->arguments.count &&
        is_collection(type))
        keep_members(reflection, type, reflection->unknown & DEFAULT_CONSTRUCTOR);
    if (!(reflection->unknown & PUBLIC_METHODS))
        return;
    keep_members(reflection, type, OPERATORS);
    if (reflection->uses & (USES_LAMBDAS | USES_BINDER) && type->module && is_first(reflection, type, SEEN_SIGNATURES))
        describe_signatures(reflection, type);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        describe_type(reflection, interfaces.items[i]);
}

static void keep_descendants(Reflection *reflection, Type *base) {
    TypeList instances = world_instances(reflection->world, base);
    for (uint32_t i = 0; i < instances.count; i++)
        keep_members(reflection, instances.items[i], class_annotation(base));
}

static void keep_lambda(Reflection *reflection, Type *type) {
    if (is_first(reflection, type, SEEN_MEMBER))
        keep_named_members(reflection, type, ALL_METHODS, "Create");
}

static void keep_delegate(Reflection *reflection, Type *type) {
    keep_named_members(reflection, type, PUBLIC_METHODS, "Invoke");
    keep_symbol(reflection, symbol_for_type(SYMBOL_CONSTRUCTED, type), "reflection may create it");
}

// An array may be made to answer a demand for one of its interfaces.
static void keep_demanded(Reflection *reflection, Type *type) {
    keep_members(reflection, type, facts_of(reflection, type->definition)->kept_on_instances);
    if (reflection->name_count)
        keep_requested_names(reflection, type);
    Type *element = type->arguments.items[0];
    if (reflection->uses & USES_MAKE_ARRAY && type->kind == TYPE_INTERFACE && type->arguments.count == 1 &&
        type_is_assignable(type_array(element), type)) {
        keep_array_of(reflection, element);
        demand_type(reflection, element);
    }
}

static void keep_as_its_definition(Reflection *reflection, Type *type) {
    const TypeFacts *definition = type->arguments.count ? facts_of(reflection, type->definition) : NULL;
    if (definition && definition->is_in_keep_file && type->depth <= MAX_KEPT_DEPTH)
        keep_members(reflection, type, definition->kept_on_instances);
}

static void keep_listed_instantiations(Reflection *reflection) {
    for (uint32_t i = 0; i < reflection->world->constructed.count; i++)
        try_on_type(reflection, keep_as_its_definition, reflection->world->constructed.items[i]);
    for_each(reflection, &reflection->lists[LIST_NAMED], keep_as_its_definition);
}

static void keep_array(Reflection *reflection, Type *array) {
    if (array->kind == TYPE_ARRAY) {
        keep_array_of(reflection, array->element);
        return;
    }
    keep_values(reflection, array->element);
    keep_symbol(reflection, symbol_for_type(SYMBOL_CONSTRUCTED, array), "reflection may create it");
}

static uint32_t progress_of(const Reflection *reflection) {
    return reflection->foreseen_count + reflection->demands.count + reflection->awaited.count;
}

// Each foreseen type demands its constructor's parameters, which may foresee more.
static void meet_all_demands(Reflection *reflection) {
    for (uint32_t count = UINT32_MAX; count != progress_of(reflection);) {
        count = progress_of(reflection);
        foresee_demanded(reflection);
        for_each(reflection, &reflection->demands, keep_demanded);
    }
}

static void keep_for_unknown_types(Reflection *reflection) {
    if (reflection->uses & USES_DELEGATE_METHOD)
        keep_delegate_targets(reflection);
    bool may_meet_any_type =
        reflection->unknown || reflection->name_count ||
        reflection->uses & (USES_ANY_TYPE | USES_MAKE_TYPE | USES_MAKE_METHOD | USES_MAKE_ARRAY | USES_BOXES);
    if (may_meet_any_type && !reflection->setup.trusts_annotations) {
        collect_data(reflection);
        for_each(reflection, &reflection->data, keep_data);
        for_each(reflection, &reflection->lists[LIST_NAMED], keep_named);
        for_each(reflection, &reflection->lists[LIST_OBJECTS], keep_object);
        keep_components(reflection);
        reflection->is_keeping_mentioned = true;
        for_each(reflection, &reflection->lists[LIST_MENTIONED], keep_mentioned);
        reflection->is_keeping_mentioned = false;
    }
    if (reflection->uses & USES_FRAMES)
        for_each(reflection, &reflection->lists[LIST_OWNERS], describe_type);
    if (reflection->uses & USES_LAMBDAS)
        for_each(reflection, &reflection->lists[LIST_LAMBDAS], keep_lambda);
    if (reflection->uses & USES_MAKE_ARRAY)
        for_each(reflection, &reflection->lists[LIST_ARRAYS], keep_array);
    if (reflection->uses & USES_DELEGATES || map_get(&reflection->names, key_of_text("Invoke", 0)).number)
        for_each(reflection, &reflection->lists[LIST_DELEGATES], keep_delegate);
}

void apply_policy(Reflection *reflection) {
    keep_literal_types(reflection);
    (reflection->setup.has_engine ? hint_unknown_types : keep_for_unknown_types)(reflection);
    for_each(reflection, &reflection->lists[LIST_ANNOTATED], keep_descendants);
    if (reflection->has_generics_in_keep_files)
        keep_listed_instantiations(reflection);
    if (!reflection->setup.has_engine)
        keep_satellites(reflection);
    meet_all_demands(reflection);
    // Where a call that needs guessing leads to an engine, nothing is guessed.
    if (reflection->setup.has_engine || reflection->setup.doors->state == DOORS_CLOSED)
        return;
    foresee_over_data(reflection);
    meet_all_demands(reflection);
}
