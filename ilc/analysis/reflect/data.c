// The *data types* are the program's own types, the collections and library types that their members mention, and
// those that its code names or hands to a library. They are what a serializer or a script engine meets. A *demanded*
// type is one that something may be asked to produce: a data type, a constructor's parameter, or a closed generic type
// that `typeof` names.
#include "ilc/analysis/reflect/internal.h"
#include "ilc/front/metadata/tables.h"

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

void add_data_of(Reflection *reflection, Method *method) {
    add_signature(reflection, method, MENTIONED);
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

// A library's type that says how to serialize it is followed however far it lies.
static void follow_serialized(Reflection *reflection, Type *type) {
    for (; type; type = type_base(type))
        follow_members(reflection, type, MENTIONED);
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
    else if (type->module && distance != OWN && is_serialized(reflection, type))
        follow_serialized(reflection, type);
    else if (type->module && !type->module->is_framework && distance < FARTHEST)
        follow_members(reflection, type, distance);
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

static void add_if_serialized(Reflection *reflection, Type *type) {
    if (type->kind == TYPE_CLASS && is_public_type(type) && !type->arguments.count && is_serialized(reflection, type))
        add_data(reflection, type, MENTIONED);
}

void collect_data(Reflection *reflection) {
    // A project that no code mentions may still be loaded by its name.
    for (uint32_t i = 0; reflection->uses & (USES_ANY_TYPE | USES_REFERENCES) && i < reflection->setup.project_count;
         i++)
        module_facts(reflection, universe_open(reflection->setup.universe, reflection->setup.projects[i], false));
    for (uint32_t i = 0; i < reflection->modules.count; i++) {
        Module *module = reflection->modules.items[i]->module;
        if (is_own(reflection, module) && is_first(reflection, module, SEEN_MEMBER))
            add_own_types(reflection, module);
    }
    const World *world = reflection->world;
    while (reflection->uses & USES_MAKE_TYPE && reflection->constructed_seen < world->constructed.count)
        try_on_type(reflection, add_if_serialized, world->constructed.items[reflection->constructed_seen++]);
    const Types *seeds = &reflection->lists[LIST_SEEDS];
    while (reflection->seeds_seen < seeds->count)
        try_on_type(reflection, add_seed, seeds->items[reflection->seeds_seen++]);
    // Frameworks that call the program's methods by reflection look at delegates too.
    if (reflection->uses & USES_DELEGATE_METHOD)
        for_each(reflection, &reflection->lists[LIST_SEQUENCES], add_iterators);
    for_each(reflection, &reflection->lists[LIST_QUERIES], add_iterators);
    while (reflection->data_seen < reflection->data.count)
        try_on_type(reflection, follow_data, reflection->data.items[reflection->data_seen++]);
}
