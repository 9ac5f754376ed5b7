#include "ilc/explain/dispatch_facts.h"

typedef struct {
    const World *world;
    Method *method;
    DispatchFacts facts;
} Inquiry;

static bool has_supertype(Type *type, const Type *definition) {
    for (Type *base = type; base; base = type_base(base))
        if (base->definition == definition)
            return true;
    TypeList interfaces = definition->kind == TYPE_INTERFACE ? type_interfaces(type) : (TypeList){0};
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (interfaces.items[i]->definition == definition)
            return true;
    return false;
}

Type *constructed_subtype(const World *world, const Type *definition) {
    vec_each (type, &world->constructed)
        if (has_supertype(*type, definition))
            return *type;
    return NULL;
}

static bool resolves_to(Method *selector, Type *type, const Method *definition) {
    Method *target = NULL;
    return method_resolve(selector, type, &target) == RESOLVED && target->definition == definition;
}

// An explicit implementation's name ends with that of the method that it implements.
static void add_slots_of(Inquiry *inquiry, Type *supertype) {
    const char *dot = strrchr(inquiry->method->name, '.');
    MethodList methods = type_methods(supertype);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *slot = methods.items[i];
        bool is_alike = same_text(slot->name, inquiry->method->name) || (dot && same_text(slot->name, dot + 1));
        if (is_alike && slot->attributes & METHOD_VIRTUAL && resolves_to(slot, inquiry->method->owner, inquiry->method))
            vec_push(&inquiry->facts.slots, slot);
    }
}

static void add_class_slots(Inquiry *inquiry, Type *type) {
    if (type_base(type))
        add_class_slots(inquiry, type_base(type));
    if (type != inquiry->method->owner)
        add_slots_of(inquiry, type);
}

static void find_slots(void *context) {
    Inquiry *inquiry = context;
    add_class_slots(inquiry, inquiry->method->owner);
    TypeList interfaces = type_interfaces(inquiry->method->owner);
    for (uint32_t i = 0; i < interfaces.count; i++)
        add_slots_of(inquiry, interfaces.items[i]);
}

static bool leads_here(const Inquiry *inquiry, Method *selector) {
    vec_each (slot, &inquiry->facts.slots)
        if ((*slot)->definition == selector->definition &&
            ((*slot)->owner->is_open || type_is_assignable((*slot)->owner, selector->owner)))
            return true;
    return false;
}

static void find_uses(void *context) {
    Inquiry *inquiry = context;
    DispatchFacts *facts = &inquiry->facts;
    facts->constructed = constructed_subtype(inquiry->world, inquiry->method->owner);
    vec_each (selector, &inquiry->world->selectors) {
        if (facts->is_target || !leads_here(inquiry, *selector))
            continue;
        TypeList types = world_instances(inquiry->world, (*selector)->owner);
        for (uint32_t i = 0; i < types.count && !facts->is_target; i++)
            if (resolves_to(*selector, types.items[i], inquiry->method)) {
                facts->is_target = true;
                facts->constructed = types.items[i];
            }
        if (!facts->called || facts->is_target)
            facts->called = *selector;
    }
}

DispatchFacts dispatch_facts(const World *world, Method *definition) {
    Inquiry inquiry = {.world = world, .method = definition};
    if (!(definition->attributes & (METHOD_VIRTUAL | METHOD_STATIC)))
        return inquiry.facts;
    failure_try(find_slots, &inquiry, NULL);
    if (definition->attributes & METHOD_VIRTUAL)
        vec_push(&inquiry.facts.slots, definition);
    if (inquiry.facts.slots.count)
        failure_try(find_uses, &inquiry, NULL);
    return inquiry.facts;
}
