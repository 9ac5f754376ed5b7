// Lengauer and Tarjan's algorithm, in its simple form and without recursion. Inside, a node is named by its place in a
// depth-first walk, counting from 1.
#include "depgraph/retained.h"

typedef struct {
    uint32_t ancestor; // in the forest of the places that are done; none for a tree's top
    uint32_t best;     // the place with the least `semi` on the way there
    uint32_t semi;
} Place;

typedef struct {
    const DepLinks *links;
    uint32_t count;
    uint32_t *place_of; // by node
    DepNode *node_at;
    uint32_t *parent; // in the walk
    uint32_t *first_source, *sources;
    Place *places;
    VEC(uint32_t) stack;
} Search;

static uint32_t *new_numbers(size_t count) {
    return allocate(count + 1, sizeof(uint32_t));
}

static uint32_t visit(Search *search, DepNode node, uint32_t parent) {
    uint32_t place = search->place_of[node] = ++search->count;
    search->node_at[place] = node;
    search->parent[place] = parent;
    search->places[place] = (Place){0, place, place};
    vec_push(&search->stack, search->links->first[node]);
    return place;
}

// The stack holds the next link of each place on the way down.
static void walk(Search *search) {
    const DepLinks *links = search->links;
    for (uint32_t place = visit(search, 0, 0); place;) {
        uint32_t link = vec_last(&search->stack)++;
        if (link == links->first[search->node_at[place] + 1]) {
            search->stack.count--;
            place = search->parent[place];
        } else if (!search->place_of[links->targets[link]]) {
            place = visit(search, links->targets[link], place);
        }
    }
}

static void list_sources(Search *search) {
    const DepLinks *links = search->links;
    uint32_t *first = search->first_source = new_numbers(search->count + 1);
    for (DepNode node = 0; node <= links->node_count; node++)
        for (uint32_t link = links->first[node]; search->place_of[node] && link < links->first[node + 1]; link++)
            first[search->place_of[links->targets[link]]]++;
    for (uint32_t place = 1; place <= search->count + 1; place++)
        first[place] += first[place - 1];
    search->sources = new_numbers(first[search->count + 1]);
    for (DepNode node = 0; node <= links->node_count; node++)
        for (uint32_t link = links->first[node]; search->place_of[node] && link < links->first[node + 1]; link++)
            search->sources[--first[search->place_of[links->targets[link]]]] = search->place_of[node];
}

// The place with the least `semi` between `start` and the top of its tree, which is left out. Shortens that way.
static uint32_t evaluate(Search *search, uint32_t start) {
    Place *places = search->places;
    for (uint32_t place = start; places[places[place].ancestor].ancestor; place = places[place].ancestor)
        vec_push(&search->stack, place);
    while (search->stack.count) {
        Place *place = &places[vec_pop(&search->stack)];
        const Place *ancestor = &places[place->ancestor];
        if (places[ancestor->best].semi < places[place->best].semi)
            place->best = ancestor->best;
        place->ancestor = ancestor->ancestor;
    }
    return places[start].best;
}

// Until a place's dominator is known, its entry of the result links it to the next with the same `semi`.
static uint32_t *find_dominators(Search *search) {
    Place *places = search->places;
    uint32_t *dominator = new_numbers(search->count), *waiting = new_numbers(search->count);
    for (uint32_t place = search->count; place > 1; place--) {
        for (uint32_t i = search->first_source[place]; i < search->first_source[place + 1]; i++) {
            uint32_t semi = places[evaluate(search, search->sources[i])].semi;
            if (semi < places[place].semi)
                places[place].semi = semi;
        }
        dominator[place] = waiting[places[place].semi];
        waiting[places[place].semi] = place;
        uint32_t parent = places[place].ancestor = search->parent[place];
        while (waiting[parent]) {
            uint32_t waiter = waiting[parent], best = evaluate(search, waiter);
            waiting[parent] = dominator[waiter];
            dominator[waiter] = places[best].semi < places[waiter].semi ? best : parent;
        }
    }
    for (uint32_t place = 2; place <= search->count; place++)
        if (dominator[place] != places[place].semi)
            dominator[place] = dominator[dominator[place]];
    free(waiting);
    return dominator;
}

DepNode *dep_dominators(const DepLinks *links) {
    size_t room = (size_t)links->node_count + 1;
    Search search = {.links = links,
                     .place_of = new_numbers(room),
                     .node_at = new_numbers(room),
                     .parent = new_numbers(room),
                     .places = allocate(room + 1, sizeof(Place))};
    walk(&search);
    list_sources(&search);
    uint32_t *dominator = find_dominators(&search);
    DepNode *result = search.place_of;
    for (DepNode node = 0; node <= links->node_count; node++)
        result[node] = search.node_at[dominator[result[node]]];
    free(dominator);
    free(search.node_at);
    free(search.parent);
    free(search.first_source);
    free(search.sources);
    free(search.places);
    vec_free(&search.stack);
    return result;
}

// A node's dominator lies on every chain to it, so it has an earlier turn.
uint64_t *dep_retained_in_tree(const DepLinks *links, const DepPaths *paths, const DepNode *dominators,
                               const uint64_t *sizes) {
    uint64_t *retained = allocate((size_t)links->node_count + 1, sizeof *retained);
    for (uint32_t turn = paths->count - 1; turn > 0; turn--) {
        DepNode node = paths->order[turn];
        retained[node] += sizes[node];
        retained[dominators[node]] += retained[node];
    }
    return retained;
}
