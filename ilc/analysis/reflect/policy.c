// What each fixed point of the marking keeps, from the lists of types that scanning has made.
#include "ilc/analysis/reflect/internal.h"

static void keep_descendants(Reflection *reflection, Type *base) {
    TypeList instances = world_instances(reflection->world, base);
    for (uint32_t i = 0; i < instances.count; i++)
        keep_members(reflection, instances.items[i], class_annotation(base));
}

static void keep_delegate(Reflection *reflection, Type *type) {
    keep_named_members(reflection, type, PUBLIC_METHODS, "Invoke");
    keep_symbol(reflection, symbol_for_type(SYMBOL_CONSTRUCTED, type), "may create by reflection");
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
    if (!definition || !definition->is_in_keep_file || type->depth > MAX_KEPT_DEPTH)
        return;
    reflection->origin = definition->origin;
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
    keep_symbol(reflection, symbol_for_type(SYMBOL_CONSTRUCTED, array), "may create by reflection");
}

// Each instantiation demands its constructor's parameters, which may bring more.
static void meet_all_demands(Reflection *reflection) {
    const Types *demands = &reflection->lists[LIST_DEMANDED];
    for (uint32_t count = UINT32_MAX; count != demands->count + reflection->generics.count;) {
        count = demands->count + reflection->generics.count;
        keep_known_instances(reflection);
        for_each_blamed(reflection, LIST_DEMANDED, keep_demanded, "may ask reflection for");
    }
}

// An engine does all this when it is asked.
static void keep_for_closed_world(Reflection *reflection) {
    if (blame_use(reflection, USES_DELEGATE_METHOD, "reads any delegate's Method"))
        keep_delegate_targets(reflection);
    if (blame_use(reflection, USES_FRAMES, "reads the methods on the stack"))
        for_each(reflection, &reflection->lists[LIST_OWNERS], describe_type);
    if (blame_use(reflection, USES_MAKE_ARRAY, "makes arrays by reflection"))
        for_each(reflection, &reflection->lists[LIST_ARRAYS], keep_array);
    // An array type that is made while the program runs has no generic interfaces of its own.
    if (blame_use(reflection, USES_UNKNOWN_ARRAYS, "makes arrays of any type"))
        for_each(reflection, &reflection->lists[LIST_ELEMENTS], keep_array_of);
    if (blame_use(reflection, USES_DELEGATES, "makes or calls any delegate") ||
        blame_request(reflection, UINT32_MAX, "Invoke"))
        for_each(reflection, &reflection->lists[LIST_DELEGATES], keep_delegate);
    blame_use(reflection, USES_RESOURCES, "reads resources");
    keep_satellites(reflection);
}

void apply_policy(Reflection *reflection) {
    keep_literal_types(reflection);
    keep_for_unknown_types(reflection);
    keep_waiting_types(reflection);
    for_each_blamed(reflection, LIST_ANNOTATED, keep_descendants, "reflects on any derived class");
    if (reflection->has_generics_in_keep_files)
        keep_listed_instantiations(reflection);
    meet_all_demands(reflection);
    if (reflection->setup.has_engine)
        keep_converters(reflection);
    else
        keep_for_closed_world(reflection);
}
