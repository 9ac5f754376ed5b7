// What is kept for code that reflects on types which cannot be known.
//
// The *data types* are the program's own types, the collections and library types that their members mention, and
// those that its code names or hands to a library. They are what a serializer or a script engine meets. A *demanded*
// type is one that something may be asked to produce: a data type, a constructor's parameter, or a closed generic type
// that `typeof` names.
#include "ilc/metadata/tables.h"
#include "ilc/reflection/state.h"

// A package's type is followed to the types of its properties only if the program mentions it itself.
enum { OWN = 1, MENTIONED = 2, FARTHEST = 3 };

void demand_type(Reflection *reflection, Type *type) {
    if (!type->arguments.count || type->is_open || type->depth > MAX_KEPT_DEPTH ||
        facts_of(reflection, type)->is_demanded)
        return;
    facts_of(reflection, type)->is_demanded = true;
    vec_push(&reflection->demands, type);
}

static void add_data(Reflection *reflection, Type *type, uint8_t distance) {
    if (type->kind == TYPE_BYREF)
        type = type->element;
    if (type->is_open || type->depth > MAX_KEPT_DEPTH || type->kind == TYPE_VOID || type->kind > TYPE_ARRAY ||
        (type->kind == TYPE_STRUCT && type_is_byref_like(type)) || is_generated(type))
        return;
    TypeFacts *facts = facts_of(reflection, type);
    if (facts->distance)
        return;
    facts->distance = is_own(reflection, type->module) ? OWN : distance;
    vec_push(&reflection->data, type);
    demand_type(reflection, type);
}

// A sequence that the program returns to a framework is often a query, whose type only the running program knows.
static void note_result(Reflection *reflection, Type *type) {
    if (type->arguments.count != 1)
        return;
    if (!type_is_named(type, "System.Collections.Generic", "IEnumerable`1"))
        note_result(reflection, type->arguments.items[0]);
    else if (is_own(reflection, type->arguments.items[0]->module) && !type->is_open)
        add_to_list(reflection, LIST_SEQUENCES, type);
}

static void add_iterators(Reflection *reflection, Type *sequence) {
    TypeList instances = world_instances(reflection->world, sequence);
    for (uint32_t i = 0; i < instances.count; i++) {
        Type *type = instances.items[i];
        TypeFacts *facts = facts_of(reflection, type);
        if (facts->distance || !type->module || is_public_type(type) || type->depth >= MAX_KEPT_DEPTH)
            continue;
        facts->distance = FARTHEST;
        facts->is_iterator = true;
        vec_push(&reflection->data, type);
    }
}

static void add_signature(Reflection *reflection, Method *method, uint8_t distance) {
    const Signature *signature = method_signature(method);
    add_data(reflection, signature->result, distance);
    if (is_own(reflection, method->owner->module) && !starts_with(method->name, "get_"))
        note_result(reflection, signature->result);
    for (uint32_t i = 0; i < signature->params.count; i++)
        add_data(reflection, signature->params.items[i], distance);
}

static void follow_members(Reflection *reflection, Type *type, uint8_t distance) {
    bool is_own_type = distance == OWN;
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        bool is_public = (method->attributes & METHOD_ACCESS_MASK) == METHOD_PUBLIC;
        bool is_getter = starts_with(method->name, "get_") && !(method->attributes & METHOD_STATIC);
        if (is_own_type ? is_public || is_getter : is_public && is_getter)
            add_signature(reflection, method, distance + 1);
    }
    FieldList fields = is_own_type ? type_fields(type) : (FieldList){0};
    for (uint32_t i = 0; i < fields.count; i++)
        if (!(fields.items[i]->attributes & FIELD_STATIC))
            add_data(reflection, field_type(fields.items[i]), distance + 1);
}

static void follow_data(Reflection *reflection, Type *type) {
    if (facts_of(reflection, type)->is_iterator)
        return;
    uint8_t distance = facts_of(reflection, type)->distance;
    uint8_t parts = distance == OWN ? MENTIONED : distance;
    if (type->element)
        add_data(reflection, type->element, parts);
    for (uint32_t i = 0; i < type->arguments.count; i++)
        add_data(reflection, type->arguments.items[i], parts);
    if (is_collection(type)) {
        TypeList interfaces = type_interfaces(type);
        for (uint32_t i = 0; i < interfaces.count; i++) {
            demand_type(reflection, interfaces.items[i]);
            if (type_is_named(interfaces.items[i], "System.Collections.Generic", "IEnumerable`1"))
                add_data(reflection, interfaces.items[i]->arguments.items[0], parts);
        }
    }
    if (type->module && type_is_delegate(type))
        add_to_list(reflection, LIST_DELEGATES, type);
    else if (type->module && !type->module->is_framework && distance < FARTHEST)
        follow_members(reflection, type, distance);
}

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

// A binder that chooses among overloads looks at the types of them all.
static void describe_signatures(Reflection *reflection, Type *type) {
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        if ((methods.items[i]->attributes & METHOD_ACCESS_MASK) != METHOD_PUBLIC)
            continue;
        const Signature *signature = method_signature(methods.items[i]);
        describe_type(reflection, signature->result);
        for (uint32_t k = 0; k < signature->params.count; k++)
            describe_type(reflection, signature->params.items[k]);
    }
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
    if (reflection->uses & USES_LAMBDAS && type->module && is_first(reflection, type, SEEN_SIGNATURES))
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

static void add_own_types(Reflection *reflection, Module *module) {
    for (uint32_t row = 2; row <= metadata_row_count(module->metadata, TABLE_TYPE_DEF); row++) {
        Type *type = try_type(module, make_token(TABLE_TYPE_DEF, row));
        if (!type || is_generated(type))
            continue;
        describe_type(reflection, type);
        if (!type->is_open)
            add_to_list(reflection, LIST_SEEDS, type);
        else if (type->kind == TYPE_CLASS && !(type->attributes & TYPE_ABSTRACT))
            note_generic_type(reflection, type, NULL, false);
    }
}

static void add_seed(Reflection *reflection, Type *type) {
    add_data(reflection, type, MENTIONED);
}

// A delegate to a virtual method holds an override.
static void add_overrides(Reflection *reflection, Method *selector) {
    TypeList instances = world_instances(reflection->world, selector->owner);
    for (uint32_t i = 0; i < instances.count; i++) {
        Method *target = world_target(reflection->world, selector, instances.items[i]);
        target = target && target->kind == METHOD_UNBOXING_STUB ? target->target : target;
        if (target && target->kind == METHOD_DECLARED && is_first(reflection, target, SEEN_ADDRESS))
            vec_push(&reflection->addressed, target);
    }
}

static void keep_addressed(void *context) {
    Reflection *reflection = context;
    while (reflection->own_addressed.count) {
        Method *method = vec_pop(&reflection->own_addressed);
        keep_method(reflection, method);
        add_signature(reflection, method, MENTIONED);
    }
    vec_each (selector, &reflection->addressed_selectors)
        add_overrides(reflection, *selector);
    while (reflection->addressed.count)
        keep_delegate_target(reflection, vec_pop(&reflection->addressed));
}

static void keep_array(Reflection *reflection, Type *array) {
    if (array->kind == TYPE_ARRAY) {
        keep_array_of(reflection, array->element);
        return;
    }
    keep_values(reflection, array->element);
    keep_symbol(reflection, symbol_for_type(SYMBOL_CONSTRUCTED, array), "reflection may create it");
}

static void for_each(Reflection *reflection, const Types *types, void (*step)(Reflection *reflection, Type *type)) {
    for (uint32_t i = 0; i < types->count; i++)
        try_on_type(reflection, step, types->items[i]);
}

static void collect_data(Reflection *reflection) {
    // A project that no code mentions may still be loaded by its name.
    for (uint32_t i = 0; reflection->uses & (USES_ANY_TYPE | USES_REFERENCES) && i < reflection->setup.project_count;
         i++)
        module_facts(reflection, universe_open(reflection->setup.universe, reflection->setup.projects[i], false));
    for (uint32_t i = 0; i < reflection->modules.count; i++) {
        Module *module = reflection->modules.items[i]->module;
        if (is_own(reflection, module) && is_first(reflection, module, SEEN_MEMBER))
            add_own_types(reflection, module);
    }
    const Types *seeds = &reflection->lists[LIST_SEEDS];
    while (reflection->seeds_seen < seeds->count)
        try_on_type(reflection, add_seed, seeds->items[reflection->seeds_seen++]);
    // Frameworks that call the program's methods by reflection look at delegates too.
    if (reflection->uses & USES_DELEGATE_METHOD)
        for_each(reflection, &reflection->lists[LIST_SEQUENCES], add_iterators);
    while (reflection->data_seen < reflection->data.count)
        try_on_type(reflection, follow_data, reflection->data.items[reflection->data_seen++]);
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

void apply_policy(Reflection *reflection) {
    keep_literal_types(reflection);
    while (reflection->uses & USES_DELEGATE_METHOD && !attempt(keep_addressed, reflection, NULL)) {
    }
    bool may_meet_any_type =
        reflection->unknown || reflection->name_count ||
        reflection->uses & (USES_ANY_TYPE | USES_MAKE_TYPE | USES_MAKE_METHOD | USES_MAKE_ARRAY | USES_BOXES);
    if (may_meet_any_type && !reflection->setup.trusts_annotations) {
        collect_data(reflection);
        for_each(reflection, &reflection->data, keep_data);
        for_each(reflection, &reflection->lists[LIST_NAMED], keep_named);
        for_each(reflection, &reflection->lists[LIST_OBJECTS], keep_object);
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
    for_each(reflection, &reflection->lists[LIST_ANNOTATED], keep_descendants);
    keep_satellites(reflection);
    meet_all_demands(reflection);
    foresee_over_data(reflection);
    meet_all_demands(reflection);
}
