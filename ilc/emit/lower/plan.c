#include "ilc/emit/lower/plan.h"

#include "ilc/emit/lower/recursion.h"
#include "ilc/emit/lower/stale_frames.h"

typedef struct {
    const World *world;
    const Dispatch *dispatch;
    Map collecting, polling; // sets of IrSymbols
} Facts;

static uint32_t slot(const void *context, Method *selector) {
    return dispatch_slot(((const Facts *)context)->dispatch, selector);
}

static TypeTest test(const void *context, Type *tested) {
    return *dispatch_test(((const Facts *)context)->dispatch, tested);
}

static bool has_no_variants(const void *context, Type *array) {
    const World *world = ((const Facts *)context)->world;
    if (world->is_open || world->makes_array_types)
        return false;
    TypeList instances = world_instances(world, array);
    return !instances.count || (instances.count == 1 && instances.items[0] == array);
}

static bool is_made(const void *context, Type *type) {
    return world_has(((const Facts *)context)->world, symbol_for_type(SYMBOL_CONSTRUCTED, type));
}

static bool collects(const void *context, IrSymbol *callee) {
    return map_get(&((const Facts *)context)->collecting, key_of(callee, 0)).number;
}

static bool must_poll(const void *context, IrSymbol *function) {
    return map_get(&((const Facts *)context)->polling, key_of(function, 0)).number;
}

LoweringPlan lowering_plan(const World *world, const Dispatch *dispatch, bool has_two_levels) {
    Facts *facts = allocate(1, sizeof *facts);
    *facts = (Facts){world, dispatch, find_collecting_code(world), find_polling_callers(world)};
    return (LoweringPlan){world->universe, world->is_open, facts,    slot,      test,
                          has_no_variants, is_made,        collects, must_poll, has_two_levels};
}

void lowering_plan_free(LoweringPlan *plan) {
    Facts *facts = (Facts *)plan->context;
    map_free(&facts->collecting);
    map_free(&facts->polling);
    free(facts);
}
