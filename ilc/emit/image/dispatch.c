// Plans virtual calls and type tests by colouring.
//
// A selector applies to a set of types, and so does a test. Two of them may share a position in the MethodTable if
// their sets are disjoint. The largest sets choose first, and each takes the lowest position that is free in all its
// types, so that what most types have lies at the start and the tables stay short. Each type keeps a bitmap of its
// taken positions: the time is the total size of the sets, times the few words in a bitmap.
//
// In an open world the engine adds types that this plan has not seen. Such a type takes the number of its nearest base
// that has one, so every test of a class is a range. Its slots tell selectors apart themselves (ilc/engine/dispatch.c).
#include "ilc/emit/image/dispatch.h"

struct Dispatch {
    Arena arena;
    TypeTable *tables; // parallel to the world's constructed types
    uint32_t table_count, number_count, test_byte_count;
    Map table_of, node_of, slot_of, test_of; // slots are stored plus one
};

static TypeTable *table_of(const Dispatch *dispatch, const Type *type) {
    return map_get(&dispatch->table_of, key_of(type, 0)).pointer;
}

// ---- Colouring

typedef VEC(uint64_t) Bitmap;

typedef struct {
    const Dispatch *dispatch;
    Bitmap *taken; // for each table
    Bitmap closed; // positions that nothing more may take
    Bitmap busy;
} Palette;

// A set of types that needs a position.
typedef struct {
    VEC(TypeTable *) tables;
    VEC(Method *) targets; // for a slot, parallel to the tables
    Bitmap *siblings;      // if set, the positions that it should also avoid, and to which it adds its own
    uint32_t order, position;
    uint8_t value; // for a test: at first, the one that it would like
} Claim;
typedef VEC(Claim *) Claims;

static void bitmap_grow(Bitmap *bitmap, uint32_t words) {
    while (bitmap->count < words)
        vec_push(bitmap, 0);
}

static void bitmap_set(Bitmap *bitmap, uint32_t bit) {
    bitmap_grow(bitmap, bit / 64 + 1);
    bitmap->items[bit / 64] |= UINT64_C(1) << bit % 64;
}

static void bitmap_merge(Bitmap *into, const Bitmap *from) {
    bitmap_grow(into, from->count);
    for (uint32_t i = 0; i < from->count; i++)
        into->items[i] |= from->items[i];
}

static uint32_t bitmap_first_clear(const Bitmap *bitmap) {
    for (uint32_t i = 0; i < bitmap->count; i++)
        if (~bitmap->items[i])
            return i * 64 + (uint32_t)__builtin_ctzll(~bitmap->items[i]);
    return bitmap->count * 64;
}

static Palette palette_new(const Dispatch *dispatch) {
    return (Palette){.dispatch = dispatch, .taken = allocate(dispatch->table_count + 1, sizeof(Bitmap))};
}

static void palette_free(Palette *palette) {
    for (uint32_t i = 0; i < palette->dispatch->table_count; i++)
        vec_free(&palette->taken[i]);
    free(palette->taken);
    vec_free(&palette->closed);
    vec_free(&palette->busy);
}

static void take_position(Palette *palette, Claim *claim) {
    const TypeTable *first = palette->dispatch->tables;
    palette->busy.count = 0;
    bitmap_merge(&palette->busy, &palette->closed);
    vec_each (table, &claim->tables)
        bitmap_merge(&palette->busy, &palette->taken[*table - first]);
    if (claim->siblings)
        bitmap_merge(&palette->busy, claim->siblings);
    claim->position = bitmap_first_clear(&palette->busy);
    if (claim->siblings)
        bitmap_set(claim->siblings, claim->position);
    vec_each (table, &claim->tables)
        bitmap_set(&palette->taken[*table - first], claim->position);
}

static int compare_claims(const void *left, const void *right) {
    const Claim *a = *(Claim *const *)left;
    const Claim *b = *(Claim *const *)right;
    if (a->tables.count != b->tables.count)
        return a->tables.count > b->tables.count ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

// Gives the claim with this key, which is empty if it is new.
static Claim *find_claim(Claims *claims, Map *known, Key key) {
    MapValue *entry = map_at(known, key);
    if (!entry->pointer) {
        Claim *claim = allocate(1, sizeof(Claim));
        claim->order = claims->count;
        vec_push(claims, claim);
        entry->pointer = claim;
    }
    return entry->pointer;
}

static void free_claims(Claims *claims) {
    vec_each (claim, claims) {
        vec_free(&(*claim)->tables);
        vec_free(&(*claim)->targets);
        free(*claim);
    }
    vec_free(claims);
}

static Key key_of_types(TypeList types, uint64_t seed) {
    if (!types.count)
        return (Key){seed, 0};
    return key_of_bytes((const void *)types.items, types.count * sizeof(Type *), seed);
}

// ---- Numbers

typedef struct ClassNode {
    bool is_ranged;       // it is numbered in preorder. Other types are numbered after all those
    bool has_room;        // its range ends with spare numbers
    uint32_t number, end; // of the range of it and its subclasses
    struct ClassNode *parent, *first_child, *next_sibling;
} ClassNode;

static ClassNode *node_of(const Dispatch *dispatch, const Type *type) {
    return map_get(&dispatch->node_of, key_of(type, 0)).pointer;
}

static ClassNode *add_node(Dispatch *dispatch, const Type *type) {
    return map_at(&dispatch->node_of, key_of(type, 0))->pointer = arena_new(&dispatch->arena, ClassNode, 1);
}

// Adds the type, and those of its bases that are not yet in the tree.
static void add_class(Dispatch *dispatch, ClassNode *root, Type *added) {
    ClassNode *child = NULL;
    bool is_known = false;
    for (Type *type = added; !is_known; type = type ? type_base(type) : NULL) {
        ClassNode *node = type ? node_of(dispatch, type) : root;
        is_known = node != NULL;
        node = is_known ? node : add_node(dispatch, type);
        if (child) {
            child->parent = node;
            child->next_sibling = node->first_child;
            node->first_child = child;
        }
        child = node;
    }
    node_of(dispatch, added)->is_ranged = true;
}

// The size of a range is part of the code that tests for it. Rounding it up to its leading bits lets that code stay as
// it is, and come from the cache, when an edit adds a few subclasses.
static uint32_t with_room(uint32_t count) {
    enum { KEPT_BITS = 2 };
    uint32_t step = 1;
    while (count >= step << KEPT_BITS)
        step *= 2;
    return (uint32_t)align_up(count, step);
}

static void number_in_preorder(Dispatch *dispatch, ClassNode *node) {
    while (node) {
        node->number = dispatch->number_count;
        dispatch->number_count += node->is_ranged;
        if (node->first_child) {
            node = node->first_child;
            continue;
        }
        for (; node; node = node->parent) {
            if (node->has_room)
                dispatch->number_count = node->number + with_room(dispatch->number_count - node->number);
            node->end = dispatch->number_count;
            if (node->next_sibling)
                break;
        }
        node = node ? node->next_sibling : NULL;
    }
}

static void number_types(Dispatch *dispatch, const World *world) {
    ClassNode *root = arena_new(&dispatch->arena, ClassNode, 1);
    vec_each (type, &world->constructed)
        add_class(dispatch, root, *type);
    vec_each (symbol, &world->symbols)
        if (world->is_open && (*symbol)->kind == SYMBOL_TYPE && (*symbol)->type->kind == TYPE_CLASS &&
            !(*symbol)->type->is_open)
            add_class(dispatch, root, (*symbol)->type);
    vec_each (type, &world->tested)
        if (world->is_open && node_of(dispatch, *type))
            node_of(dispatch, *type)->has_room = true;
    number_in_preorder(dispatch, root);
    vec_each (symbol, &world->symbols) {
        if ((*symbol)->kind != SYMBOL_TYPE)
            continue;
        ClassNode *node = node_of(dispatch, (*symbol)->type);
        if (!node || !node->is_ranged)
            (node ? node : add_node(dispatch, (*symbol)->type))->number = dispatch->number_count++;
    }
}

// ---- Slots

static Key slot_key(Method *selector) {
    return key_of_types(selector->arguments, (uintptr_t)method_slot(selector));
}

static void fill_slot(const Claim *claim) {
    for (uint32_t i = 0; i < claim->tables.count; i++) {
        TypeTable *table = claim->tables.items[i];
        while (table->slots.count <= claim->position)
            vec_push(&table->slots, NULL);
        table->slots.items[claim->position] = claim->targets.items[i];
    }
}

static void plan_slots(Dispatch *dispatch, const World *world) {
    Claims claims = {0};
    Map known = {0}, owners = {0};
    Bitmap *siblings = allocate(world->selectors.count + 1, sizeof(Bitmap));
    // A type that receives two selectors of one slot is listed twice, with the same target.
    for (uint32_t s = 0; s < world->selectors.count; s++) {
        Method *selector = world->selectors.items[s];
        Claim *claim = find_claim(&claims, &known, slot_key(selector));
        // A late type that has one method of an owner has them all, even if no type here does.
        MapValue *owner = map_at(&owners, key_of(selector->owner, 0));
        owner->pointer = owner->pointer ? owner->pointer : &siblings[s];
        claim->siblings = world->is_open ? owner->pointer : NULL;
        TypeList receivers = world_instances(world, selector->owner);
        for (uint32_t i = 0; i < receivers.count; i++) {
            vec_push(&claim->tables, table_of(dispatch, receivers.items[i]));
            vec_push(&claim->targets, world_target(world, selector, receivers.items[i]));
        }
    }

    Palette palette = palette_new(dispatch);
    vec_sort(&claims, compare_claims);
    vec_each (claim, &claims) {
        take_position(&palette, *claim);
        fill_slot(*claim);
    }
    for (uint32_t s = 0; s < world->selectors.count; s++) {
        Method *selector = world->selectors.items[s];
        const Claim *claim = find_claim(&claims, &known, slot_key(selector));
        map_at(&dispatch->slot_of, key_of(selector, 0))->number = claim->position + 1;
        vec_free(&siblings[s]);
    }
    free(siblings);
    map_free(&owners);
    palette_free(&palette);
    free_claims(&claims);
    map_free(&known);
}

// ---- Tests

// Whether some arrays pass the test and others fail it.
static bool depends_on_element(Type *tested, Type *object_array) {
    if (type_is_array(tested))
        return true;
    if (tested->kind != TYPE_INTERFACE || !tested->arguments.count)
        return false;
    TypeList interfaces = type_interfaces(object_array);
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (interfaces.items[i]->definition == tested->definition)
            return true;
    return false;
}

static Method *find_judge(Universe *universe) {
    Module *support = universe_module(universe, "Ilc.Support");
    Type *casts = support ? module_find_type(support, "Ilc.Casts") : NULL;
    Method *judge = casts ? type_find_method(casts, "IsInstance", 2) : NULL;
    if (!judge)
        failure_raise(FAILURE_MISSING_METHOD, "Ilc.Support lacks Ilc.Casts.IsInstance");
    return judge;
}

static TypeTest choose_open_test(const Dispatch *dispatch, const World *world, Type *tested) {
    if (type_is_exact(tested))
        return (TypeTest){.kind = TEST_COMPARE, .count = 1, .types = {tested}};
    if (tested->kind == TYPE_CLASS && !tested->is_open && !type_is_variant(tested)) {
        const ClassNode *node = node_of(dispatch, tested);
        return (TypeTest){TEST_RANGE, node->end - node->number, .first = node->number, .first_type = tested};
    }
    return (TypeTest){.kind = world_instances(world, tested).count ? TEST_BYTE : TEST_NEVER, .misses_late_types = true};
}

static TypeTest choose_test(const Dispatch *dispatch, const World *world, Type *tested) {
    if (world->is_open)
        return choose_open_test(dispatch, world, tested);
    TypeList instances = world_instances(world, tested);
    TypeTest test = {.count = instances.count, .first = UINT32_MAX};
    bool may_compare = instances.count <= MAX_COMPARED_TYPES;
    if (world->makes_array_types) {
        // A type made at run time has the number and bytes of object[], but an address of its own.
        Type *object_array = type_array(universe_known(world->universe, KNOWN_OBJECT));
        if (depends_on_element(tested, object_array))
            test.judge = find_judge(world->universe);
        else if (type_is_assignable(object_array, tested))
            may_compare = false;
    }

    uint32_t last = 0;
    for (uint32_t i = 0; i < instances.count; i++) {
        uint32_t number = dispatch_number(dispatch, instances.items[i]);
        test.first = number < test.first ? number : test.first;
        last = number > last ? number : last;
        if (i < MAX_COMPARED_TYPES)
            test.types[i] = instances.items[i];
    }
    if (!instances.count)
        test.kind = TEST_NEVER;
    else if (instances.count == dispatch->table_count)
        test.kind = TEST_ALWAYS;
    else if (may_compare)
        test.kind = TEST_COMPARE;
    else
        test.kind = last - test.first + 1 == instances.count ? TEST_RANGE : TEST_BYTE;
    return test;
}

// Tests that the same types pass are one claim, unless a late type could pass only one of them.
static Claim *byte_claim(const Dispatch *dispatch, Claims *claims, Map *known, const World *world, Type *tested) {
    TypeList instances = world_instances(world, tested);
    Claim *claim = find_claim(claims, known, world->is_open ? key_of(tested, 0) : key_of_types(instances, 0));
    for (uint32_t i = claim->tables.count; i < instances.count; i++)
        vec_push(&claim->tables, table_of(dispatch, instances.items[i]));
    return claim;
}

// The values that the claims at one position have.
typedef struct {
    uint32_t count;
    bool is_taken[UINT8_MAX + 1];
} Values;

static uint8_t take_value(Values *values, uint8_t value) {
    while (!value || values->is_taken[value])
        value++;
    values->is_taken[value] = true;
    values->count++;
    return value;
}

static void place_test_bytes(Dispatch *dispatch, Claims *claims) {
    Palette palette = palette_new(dispatch);
    Values *values = allocate(claims->count + 1, sizeof *values);
    vec_sort(claims, compare_claims);
    vec_each (item, claims) {
        Claim *claim = *item;
        take_position(&palette, claim);
        claim->value = take_value(&values[claim->position], claim->value);
        if (values[claim->position].count == UINT8_MAX)
            bitmap_set(&palette.closed, claim->position);
        if (claim->position >= dispatch->test_byte_count)
            dispatch->test_byte_count = claim->position + 1;
    }
    free(values);
    palette_free(&palette);

    for (uint32_t i = 0; i < dispatch->table_count; i++)
        dispatch->tables[i].test_bytes = arena_allocate(&dispatch->arena, dispatch->test_byte_count + 1);
    vec_each (claim, claims)
        vec_each (table, &(*claim)->tables)
            (*table)->test_bytes[(*claim)->position] = (*claim)->value;
}

// Values are part of the code. One that follows from the type's name mostly stays when an edit adds other tests.
static uint8_t steady_value(Type *tested) {
    return (uint8_t)key_of_text(symbol_for_type(SYMBOL_TYPE, tested)->ir.name, 0).first;
}

static void plan_tests(Dispatch *dispatch, const World *world) {
    Claims claims = {0};
    Map known = {0};
    TypeTest *tests = arena_new(&dispatch->arena, TypeTest, world->tested.count + 1);
    for (uint32_t i = 0; i < world->tested.count; i++) {
        Type *tested = world->tested.items[i];
        tests[i] = choose_test(dispatch, world, tested);
        map_at(&dispatch->test_of, key_of(tested, 0))->pointer = &tests[i];
        if (tests[i].kind == TEST_BYTE)
            byte_claim(dispatch, &claims, &known, world, tested)->value = world->is_open ? steady_value(tested) : 0;
    }
    place_test_bytes(dispatch, &claims);
    for (uint32_t i = 0; i < world->tested.count; i++) {
        if (tests[i].kind != TEST_BYTE)
            continue;
        const Claim *claim = byte_claim(dispatch, &claims, &known, world, world->tested.items[i]);
        tests[i].position = claim->position;
        tests[i].value = claim->value;
    }
    free_claims(&claims);
    map_free(&known);
}

// ---- The plan

Dispatch *dispatch_plan(const World *world) {
    Dispatch *dispatch = allocate(1, sizeof(Dispatch));
    dispatch->table_count = world->constructed.count;
    dispatch->tables = arena_new(&dispatch->arena, TypeTable, dispatch->table_count + 1);
    for (uint32_t i = 0; i < dispatch->table_count; i++) {
        TypeTable *table = &dispatch->tables[i];
        table->type = world->constructed.items[i];
        vec_push(&table->slots, NULL); // the class library refuses to allocate a type without slots
        map_at(&dispatch->table_of, key_of(table->type, 0))->pointer = table;
    }
    number_types(dispatch, world);
    plan_slots(dispatch, world);
    plan_tests(dispatch, world);
    return dispatch;
}

const TypeTable *dispatch_table(const Dispatch *dispatch, const Type *type) {
    return table_of(dispatch, type);
}

uint32_t dispatch_number(const Dispatch *dispatch, const Type *type) {
    return node_of(dispatch, type)->number;
}

uint32_t dispatch_number_count(const Dispatch *dispatch) {
    return dispatch->number_count;
}

uint32_t dispatch_test_byte_count(const Dispatch *dispatch) {
    return dispatch->test_byte_count;
}

uint32_t dispatch_slot(const Dispatch *dispatch, const Method *selector) {
    uint64_t entry = map_get(&dispatch->slot_of, key_of(selector, 0)).number;
    if (!entry)
        internal_error("the virtual method %s has no slot", selector->name);
    return (uint32_t)entry - 1;
}

const TypeTest *dispatch_test(const Dispatch *dispatch, const Type *type) {
    const TypeTest *test = map_get(&dispatch->test_of, key_of(type, 0)).pointer;
    if (!test)
        internal_error("the test for %s was not planned", type->name ? type->name : "an array");
    return test;
}
