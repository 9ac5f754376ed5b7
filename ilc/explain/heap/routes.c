#include "ilc/explain/heap/routes.h"

#include "ilc/explain/answer.h"
#include "support/map.h"

enum { LONG_ROUTE = 24 }; // steps; past this any repeated type is a loop, which keeps routes short enough to read

typedef struct {
    const Snapshot *snapshot;
    Routes routes;
    Map known; // the step that follows another, by that one and its slot, type and method
} Router;

// An earlier step of the same type, into which this one is folded as a loop, or zero. When a type of the class library
// such as List<T> recurs, it is usually an unrelated object. So it is folded only if it refers directly to its own
// type, as the nodes of a linked list do, or if the route has grown long.
static uint32_t find_loop(const Router *router, uint32_t previous, uint32_t type) {
    const RouteStep *steps = router->routes.items;
    uint32_t length = 0, found = 0;
    for (uint32_t step = previous; step; step = steps[step].previous, length++)
        found = !found && steps[step].type == type ? step : found;
    const json_t *entry = snapshot_entry(router->snapshot, "types", type);
    bool is_users = json_is_false(json_object_get(entry, "library"));
    bool is_link = found == previous && !router->routes.items[found].method;
    return is_users || is_link || length >= LONG_ROUTE ? found : 0;
}

static uint32_t step_after(Router *router, RouteStep step) {
    Key key = {(uint64_t)step.previous << 32 | step.slot, (uint64_t)step.type << 32 | step.method};
    MapValue *known = map_at(&router->known, key);
    if (known->number)
        return (uint32_t)known->number;
    known->number = step.method ? 0 : find_loop(router, step.previous, step.type);
    if (known->number) {
        router->routes.items[known->number].repeats = true;
    } else {
        known->number = router->routes.count;
        vec_push(&router->routes, step);
    }
    return (uint32_t)known->number;
}

// Gives each wanted object, and each on the way to one, its step. The others get zero.
static uint32_t *place_objects(Router *router, const bool *is_wanted_type) {
    const Snapshot *snapshot = router->snapshot;
    const DepPaths *paths = &snapshot->paths;
    uint32_t *step_of = allocate(paths->count, sizeof *step_of);
    for (uint32_t turn = paths->count - 1; turn > 0; turn--) {
        DepNode object = paths->order[turn];
        if (step_of[object] || is_wanted_type[snapshot->types[object]])
            step_of[object] = step_of[paths->parent[object]] = UINT32_MAX;
    }
    step_of[0] = 0;
    for (uint32_t turn = 1; turn < paths->count; turn++) {
        DepNode object = paths->order[turn];
        if (step_of[object])
            step_of[object] = step_after(router, (RouteStep){.previous = step_of[paths->parent[object]],
                                                             .slot = snapshot->slots[paths->link[object]],
                                                             .type = snapshot->types[object],
                                                             .method = snapshot->methods[object]});
    }
    return step_of;
}

Routes routes_find(const Snapshot *snapshot, const bool *is_wanted_type) {
    Router router = {.snapshot = snapshot};
    vec_push(&router.routes, (RouteStep){0});
    uint32_t *step_of = place_objects(&router, is_wanted_type);
    uint64_t *retained = snapshot_retained_by(snapshot, step_of, router.routes.count);
    for (DepNode object = 1; object <= snapshot->links.node_count; object++) {
        if (is_wanted_type[snapshot->types[object]]) {
            RouteStep *step = &router.routes.items[step_of[object]];
            step->count++;
            step->own += snapshot->sizes[object];
            step->retained = retained[step_of[object]];
        }
    }
    free(retained);
    free(step_of);
    map_free(&router.known);
    return router.routes;
}
