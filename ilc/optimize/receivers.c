#include "ilc/optimize/receivers.h"

#include <pthread.h>

// A test is settled by trying each possible type only if they are few. Many take long, and seldom agree.
enum { MOST_TESTED_TYPES = 32 };

struct Receivers {
    const World *world;
    WorldAnswers answers;
    pthread_mutex_t lock; // for what follows
    Map targets;
    VEC(Targets *) all_targets;
};

Receivers *receivers_new(const World *world, WorldAnswers answers) {
    Receivers *receivers = allocate(1, sizeof *receivers);
    receivers->world = world;
    receivers->answers = answers;
    pthread_mutex_init(&receivers->lock, NULL);
    return receivers;
}

void receivers_forget(Receivers *receivers) {
    vec_each (targets, &receivers->all_targets) {
        vec_free(&(*targets)->methods);
        free(*targets);
    }
    vec_free(&receivers->all_targets);
    map_free(&receivers->targets);
}

TypeList receivers_instances(const Receivers *receivers, Type *type) {
    return receivers->answers.instances(receivers->world, type);
}

bool receivers_may_mention(const Receivers *receivers, const Symbol *symbol) {
    return receivers->answers.has(receivers->world, symbol);
}

static bool fits_some_array(Type *type) {
    if (type_is_array(type) || type_is(type, KNOWN_OBJECT) || type_is(type, KNOWN_ARRAY))
        return true;
    if (type->kind != TYPE_INTERFACE)
        return false;
    TypeList interfaces = type_interfaces(type_array(universe_known(type->universe, KNOWN_OBJECT)));
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (interfaces.items[i]->definition == type->definition)
            return true;
    return false;
}

// Whether the world lists the type of each object that passes a cast to `type`. The engine may derive from any class
// that is not sealed, and make objects of a type that has none yet.
static bool is_closed(const Receivers *receivers, Type *type) {
    if (receivers->world->is_open)
        return type_is_exact(type) && receivers_instances(receivers, type).count;
    if (receivers->world->has_dynamic_casts && type->kind == TYPE_INTERFACE)
        return false;
    return !receivers->world->makes_array_types || !fits_some_array(type);
}

// A class with no instances says nothing about an object: the class library passes other objects off as such classes,
// as it does arrays as Array<T>.
KnownClass receivers_bound(Receivers *receivers, Type *type) {
    if (type->is_open || type_is(type, KNOWN_OBJECT) || type_is(type, KNOWN_GENERIC_ARRAY))
        return (KnownClass){0};
    TypeList instances = receivers_instances(receivers, type);
    if (instances.count == 1 && is_closed(receivers, type))
        return (KnownClass){instances.items[0], true};
    return (KnownClass){instances.count ? type : NULL, false};
}

KnownClass receivers_narrower(Receivers *receivers, KnownClass a, KnownClass b) {
    if (a.is_exact || !b.type)
        return a;
    if (b.is_exact || !a.type)
        return b;
    if (receivers->world->is_open && type_is_assignable(b.type, a.type))
        return b;
    return receivers_instances(receivers, b.type).count < receivers_instances(receivers, a.type).count ? b : a;
}

static IrAnswer test_each(TypeList types, Type *tested) {
    uint32_t passing = 0;
    for (uint32_t i = 0; i < types.count; i++)
        passing += type_is_assignable(types.items[i], tested);
    if (passing == 0)
        return IR_FALSE;
    return passing == types.count ? IR_TRUE : IR_UNKNOWN;
}

IrAnswer receivers_test(Receivers *receivers, KnownClass object, Type *tested) {
    if (object.type && type_is_assignable(object.type, tested))
        return IR_TRUE;
    if (object.is_exact || (is_closed(receivers, tested) && !receivers_instances(receivers, tested).count))
        return IR_FALSE;
    if (receivers->world->has_dynamic_casts && tested->kind == TYPE_INTERFACE)
        return IR_UNKNOWN;
    if (!object.type || !is_closed(receivers, object.type))
        return IR_UNKNOWN;
    TypeList instances = receivers_instances(receivers, object.type);
    return instances.count <= MOST_TESTED_TYPES ? test_each(instances, tested) : IR_UNKNOWN;
}

static void add_target(Targets *targets, Map *places, Method *method, Type *type) {
    uint64_t *place = &map_at(places, key_of(method, 0))->number;
    if (!*place) {
        vec_push(&targets->methods, (Target){.method = method});
        *place = targets->methods.count;
    }
    Target *target = &targets->methods.items[*place - 1];
    if (target->type_count < COUNT_OF(target->types))
        target->types[target->type_count] = type;
    target->type_count++;
}

static Targets *find_targets(const Receivers *receivers, KnownClass object, Method *selector) {
    const World *world = receivers->world;
    Targets *targets = allocate(1, sizeof *targets);
    targets->is_complete = object.is_exact || is_closed(receivers, selector->owner);
    TypeList types = object.is_exact ? (TypeList){&object.type, 1} : receivers_instances(receivers, selector->owner);
    Map places = {0};
    for (uint32_t i = 0; i < types.count; i++) {
        Type *type = types.items[i];
        if (object.type && !type_is_assignable(type, object.type))
            continue;
        Method *method = receivers->answers.target(world, selector, type);
        if (method)
            add_target(targets, &places, method, type);
    }
    map_free(&places);
    return targets;
}

const Targets *receivers_targets(Receivers *receivers, KnownClass object, Method *selector) {
    if (!object.is_exact && object.type && receivers->world->has_dynamic_casts && object.type->kind == TYPE_INTERFACE)
        object.type = NULL;
    Key key = key_of(selector, (uintptr_t)object.type + object.is_exact);
    pthread_mutex_lock(&receivers->lock);
    Targets *targets = map_get(&receivers->targets, key).pointer;
    pthread_mutex_unlock(&receivers->lock);
    if (targets)
        return targets;
    targets = find_targets(receivers, object, selector);
    pthread_mutex_lock(&receivers->lock);
    map_at(&receivers->targets, key)->pointer = targets;
    vec_push(&receivers->all_targets, targets);
    pthread_mutex_unlock(&receivers->lock);
    return targets;
}
