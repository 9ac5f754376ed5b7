// Joins the virtual methods that are called with the types that are constructed, without trying every pair.
//
// Each type has a File, which lists the constructed types that derive from it or implement it. A type that declares a
// called method, or that someone asks about, also has an Audience: the constructed types that pass a cast to it. An
// audience is fed by its type's own file and, if the type is variant, by those of the other instantiations that convert
// to it. Arrays follow rules of their own, so they are tested one by one.
#include "ilc/analysis/mark/internal.h"

typedef VEC(Type *) Types;

// A selector has this target from one place in its audience on, up to the next run.
typedef struct {
    uint32_t first;
    Method *target; // NULL for dormant types, or if inference has shown that it is never called
} Run;

// Most types inherit most of their methods, so runs take far less room than a target for each type would.
typedef struct {
    Method *selector;
    const Map *places; // its audience's
    VEC(Run) runs;
} Slot;

typedef struct {
    Type *type;
    Types instances;
    Map places;        // by instance: its place in the order of arrival, counted from one
    VEC(Slot *) slots; // of its type's methods that are called
    bool is_sorted;
} Audience;
typedef VEC(Audience *) Audiences;

typedef struct {
    Types holders;       // the constructed types that derive from this one or implement it, or are it
    Audiences feeds;     // where they go
    Audience *audience;  // its own, once someone has asked
    Types variants;      // on a variant definition: its instantiations that have holders
    Audiences listeners; // on a variant definition: those of its instantiations
} File;

typedef struct Overrides {
    pthread_mutex_t lock; // for questions after the world is built
    Map files;            // by type
    Map slots;            // by selector
    Types arrays;
    Audiences array_listeners;
} Overrides;

void overrides_start(World *world) {
    world->state->overrides = arena_new(&world->state->arena, Overrides, 1);
    pthread_mutex_init(&world->state->overrides->lock, NULL);
}

static File *file_of(const World *world, Type *type) {
    MapValue *file = map_at(&world->state->overrides->files, key_of(type, 0));
    if (!file->pointer)
        file->pointer = arena_new(&world->state->arena, File, 1);
    return file->pointer;
}

// An edge for each pair would take too much memory. Explanations get those of a run's first types and of ever fewer
// later ones, which is enough to show that the target does not hang on one of them.
static void note_repeat(World *world, Method *selector, Type *type, Method *target, uint32_t step) {
    enum { FIRST_TYPES = 4 };
    if (!world->state->setup.is_final && (step <= FIRST_TYPES || !(step & (step - 1))))
        vec_push(&world->repeats,
                 (DepEdge){world_node(world, symbol_for_type(SYMBOL_CONSTRUCTED, type)),
                           world_node(world, symbol_for_method(SYMBOL_VIRTUAL_USE, selector)),
                           world_node(world, symbol_for_method(SYMBOL_CODE, target)), .reason = "override"});
}

// Marks the target for one pair, and gives it. It is marked already if it is that of the `step` pairs before.
static Method *join(World *world, Method *selector, Type *type, const Method *previous, uint32_t step) {
    const WorldSetup *setup = &world->state->setup;
    if (world_is_dormant(world, type))
        return NULL;
    Method *target = setup->earlier ? world_target(setup->earlier, selector, type) : NULL;
    target = target ? target : virtual_target(selector, type);
    if (target == previous) {
        note_repeat(world, selector, type, target, step);
        return target;
    }
    if (setup->is_called && !setup->is_called(setup->context, target))
        return NULL;
    require_visibly(world, symbol_for_type(SYMBOL_CONSTRUCTED, type), symbol_for_method(SYMBOL_VIRTUAL_USE, selector),
                    symbol_for_method(SYMBOL_CODE, target), "override");
    return target;
}

static Method *last_target(const Slot *slot) {
    return slot->runs.count ? vec_last(&slot->runs).target : NULL;
}

// Places must come in rising order.
static void set_target(Slot *slot, uint32_t place, Method *target) {
    if (target != last_target(slot))
        vec_push(&slot->runs, (Run){place, target});
}

// Zero if the type is not in the slot's audience.
static uint32_t place_of(const Slot *slot, const Type *type) {
    return (uint32_t)map_get(slot->places, key_of(type, 0)).number;
}

static bool is_variant_instance(Type *type) {
    return type->arguments.count && type_is_variant(type);
}

// Through variance, a type may arrive twice.
static void admit(World *world, Audience *audience, Type *type) {
    MapValue *place = map_at(&audience->places, key_of(type, 0));
    if (place->number)
        return;
    vec_push(&audience->instances, type);
    place->number = audience->instances.count;
    audience->is_sorted = false;
    vec_each (slot, &audience->slots) {
        uint32_t last = audience->instances.count,
                 step = (*slot)->runs.count ? last - vec_last(&(*slot)->runs).first : 0;
        set_target(*slot, last, join(world, (*slot)->selector, type, last_target(*slot), step));
    }
}

// Most pairs fail this cheap test, which spares the full one from remembering them.
static bool may_convert(const Type *from, const Type *to) {
    for (uint32_t i = 0; i < from->arguments.count; i++) {
        Type *first = from->arguments.items[i], *second = to->arguments.items[i];
        if (first != second && !(type_is_reference(first) && type_is_reference(second) &&
                                 (type_is_assignable(first, second) || type_is_assignable(second, first))))
            return false;
    }
    return true;
}

static void connect_if_convertible(World *world, Type *from, Audience *audience) {
    if (from != audience->type && !(may_convert(from, audience->type) && type_is_assignable(from, audience->type)))
        return;
    File *file = file_of(world, from);
    vec_push(&file->feeds, audience);
    vec_each (holder, &file->holders)
        admit(world, audience, *holder);
}

static bool may_hold_arrays(Type *type) {
    Type *model = type_array(type->arguments.count == 1 ? type->arguments.items[0]
                                                        : universe_known(type->universe, KNOWN_OBJECT));
    return type_is_array(type) || ((!type->arguments.count || type->module == universe_corelib(type->universe)) &&
                                   type_is_assignable(model, type));
}

// Every array is tried with every interface of arrays. Most pairs differ in a way that shows at once.
static bool array_passes(Type *array, Type *type) {
    const Type *element = array->element, *wanted = type->arguments.count ? type->arguments.items[0] : element;
    bool may_pass = element == wanted || (element->kind < TYPE_STRUCT && wanted->kind < TYPE_STRUCT) ||
                    (type_is_reference(element) && type_is_reference(wanted) &&
                     !(wanted->kind == TYPE_CLASS && wanted->attributes & TYPE_SEALED && !wanted->arguments.count));
    return may_pass && type_is_assignable(array, type);
}

static Audience *audience_of(World *world, Type *type) {
    Overrides *overrides = world->state->overrides;
    File *file = file_of(world, type);
    if (file->audience)
        return file->audience;
    Audience *audience = file->audience = arena_new(&world->state->arena, Audience, 1);
    audience->type = type;
    if (is_variant_instance(type)) {
        File *family = file_of(world, type->definition);
        vec_push(&family->listeners, audience);
        vec_each (variant, &family->variants)
            connect_if_convertible(world, *variant, audience);
    } else {
        connect_if_convertible(world, type, audience);
    }
    if ((type->kind == TYPE_INTERFACE || !type->arguments.count) && may_hold_arrays(type)) {
        vec_push(&overrides->array_listeners, audience);
        vec_each (array, &overrides->arrays)
            if (array_passes(*array, type))
                admit(world, audience, *array);
    }
    return audience;
}

static void file_under(World *world, Type *supertype, Type *type) {
    File *file = file_of(world, supertype);
    if (!file->holders.count && is_variant_instance(supertype)) {
        File *family = file_of(world, supertype->definition);
        vec_push(&family->variants, supertype);
        vec_each (listener, &family->listeners)
            connect_if_convertible(world, supertype, *listener);
    }
    vec_push(&file->holders, type);
    vec_each (audience, &file->feeds)
        admit(world, *audience, type);
}

void overrides_add_type(World *world, Type *type) {
    Overrides *overrides = world->state->overrides;
    if (type_is_array(type)) {
        vec_push(&overrides->arrays, type);
        vec_each (listener, &overrides->array_listeners)
            if (array_passes(type, (*listener)->type))
                admit(world, *listener, type);
        return;
    }
    for (Type *base = type; base; base = type_base(base))
        file_under(world, base, type);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        file_under(world, interfaces.items[i], type);
}

void overrides_add_selector(World *world, Method *selector) {
    Audience *audience = audience_of(world, selector->owner);
    Slot *slot = arena_new(&world->state->arena, Slot, 1);
    *slot = (Slot){.selector = selector, .places = &audience->places};
    vec_push(&audience->slots, slot);
    map_at(&world->state->overrides->slots, key_of(selector, 0))->pointer = slot;
    // A question may have sorted the instances out of their order of arrival.
    Method **by_place = allocate(audience->instances.count + 1, sizeof *by_place), *previous = NULL;
    uint32_t step = 0;
    vec_each (instance, &audience->instances) {
        Method *target = by_place[place_of(slot, *instance)] = join(world, selector, *instance, previous, step);
        step = target == previous ? step + 1 : 1;
        previous = target;
    }
    for (uint32_t place = 1; place <= audience->instances.count; place++)
        set_target(slot, place, by_place[place]);
    free((void *)by_place);
}

static uint32_t rank_of(const World *world, Type *type) {
    return facts_of(world, world_node(world, symbol_for_type(SYMBOL_CONSTRUCTED, type)))->rank;
}

static int by_rank(const void *first, const void *second, void *world) {
    return (int)rank_of(world, *(Type *const *)first) - (int)rank_of(world, *(Type *const *)second);
}

TypeList world_instances(const World *world, Type *type) {
    Overrides *overrides = world->state->overrides;
    failure_lock(&overrides->lock);
    // A new audience has no selectors, so making one leaves the graph as it is.
    Audience *audience = audience_of((World *)world, type);
    Types *instances = &audience->instances;
    if (!audience->is_sorted && instances->count)
        qsort_r((void *)instances->items, instances->count, sizeof(Type *), by_rank, (void *)world);
    audience->is_sorted = true;
    failure_unlock(&overrides->lock);
    return (TypeList){instances->items, instances->count};
}

Method *world_target(const World *world, Method *selector, Type *type) {
    const Slot *slot = map_get(&world->state->overrides->slots, key_of(selector, 0)).pointer;
    if (!slot)
        return NULL;
    // Counts the runs that start at the type's place or before it.
    uint32_t place = place_of(slot, type), count = 0;
    for (uint32_t high = slot->runs.count; count < high;) {
        uint32_t middle = count + (high - count) / 2;
        if (slot->runs.items[middle].first <= place)
            count = middle + 1;
        else
            high = middle;
    }
    return count ? slot->runs.items[count - 1].target : NULL;
}
