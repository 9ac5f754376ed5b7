// With conditional edges, the nodes that a node cannot do without form no tree: an override goes with its type, and it
// also goes with the call. So they are found as sets, the greatest that satisfy
//
//     needs(node) = {node} + the intersection, over the node's edges, of needs(source) + needs(condition).
//
// The sets start from the shortest chains and shrink until nothing changes. Each is a list of turns, latest first, and
// equal lists are one list. So the sets share their tails, and an operation stops where its two lists meet.
#include "depgraph/retained.h"

#include "support/map.h"

typedef uint32_t Set; // its first cell; zero is empty

typedef struct {
    uint32_t turn;
    Set rest;
} Cell;

typedef struct {
    const DepLinks *links;
    const DepPaths *paths;
    VEC(Cell) cells;
    Map known;           // Set, by turn and rest
    VEC(uint32_t) heads; // of the set being made
    Set *needs;          // by node, with the node itself
    bool *has_changed;   // by node: since its links were last followed
} Solver;

static Set prepend(Solver *solver, uint32_t turn, Set rest) {
    MapValue *known = map_at(&solver->known, (Key){turn, rest});
    if (!known->number) {
        known->number = solver->cells.count;
        vec_push(&solver->cells, (Cell){turn, rest});
    }
    return (Set)known->number;
}

static Set finish_set(Solver *solver, Set rest) {
    while (solver->heads.count)
        rest = prepend(solver, vec_pop(&solver->heads), rest);
    return rest;
}

static Set unite(Solver *solver, Set first, Set second) {
    while (first != second && first && second) {
        Cell one = solver->cells.items[first], other = solver->cells.items[second];
        vec_push(&solver->heads, one.turn > other.turn ? one.turn : other.turn);
        first = one.turn >= other.turn ? one.rest : first;
        second = other.turn >= one.turn ? other.rest : second;
    }
    return finish_set(solver, first ? first : second);
}

static Set skip_past(const Cell *cells, Set set, uint32_t turn) {
    while (cells[set].turn > turn)
        set = cells[set].rest;
    return set;
}

// What `set` has in common with the union of the other two, which is never built.
static Set intersect(Solver *solver, Set set, Set first, Set second) {
    const Cell *cells = solver->cells.items;
    Set whole = set;
    bool has_lost = false;
    for (; set; set = cells[set].rest) {
        uint32_t turn = cells[set].turn;
        first = skip_past(cells, first, turn);
        second = skip_past(cells, second, turn);
        if (set == first || set == second)
            break;
        if (cells[first].turn == turn || cells[second].turn == turn)
            vec_push(&solver->heads, turn);
        else
            has_lost = true;
    }
    if (has_lost)
        return finish_set(solver, set);
    solver->heads.count = 0;
    return whole;
}

static void start_from_chains(Solver *solver) {
    const DepPaths *paths = solver->paths;
    for (uint32_t turn = 1; turn < paths->count; turn++) {
        DepNode node = paths->order[turn], partner = solver->links->partners[paths->link[node]];
        Set causes = unite(solver, solver->needs[paths->parent[node]], solver->needs[partner]);
        solver->needs[node] = prepend(solver, turn, causes);
        solver->has_changed[node] = true;
    }
    solver->has_changed[0] = true;
}

static bool follow_links(Solver *solver, DepNode node) {
    const DepLinks *links = solver->links;
    bool has_changed = false;
    for (uint32_t link = links->first[node]; link < links->first[node + 1]; link++) {
        DepNode target = links->targets[link];
        Cell own = solver->cells.items[solver->needs[target]];
        Set rest = intersect(solver, own.rest, solver->needs[node], solver->needs[links->partners[link]]);
        if (rest != own.rest) {
            solver->needs[target] = prepend(solver, own.turn, rest);
            solver->has_changed[target] = has_changed = true;
        }
    }
    return has_changed;
}

static bool shrink_sets(Solver *solver) {
    bool has_changed = false;
    for (uint32_t turn = 0; turn < solver->paths->count; turn++) {
        DepNode node = solver->paths->order[turn];
        if (solver->has_changed[node]) {
            solver->has_changed[node] = false;
            has_changed |= follow_links(solver, node);
        }
    }
    return has_changed;
}

// Each node's size is owed to every member of its set. A cell is younger than its rest, so one sweep passes it on.
static uint64_t *add_up(const Solver *solver, const uint64_t *sizes) {
    const DepPaths *paths = solver->paths;
    uint64_t *retained = allocate((size_t)solver->links->node_count + 1, sizeof *retained);
    uint64_t *owed = allocate(solver->cells.count, sizeof *owed);
    for (uint32_t turn = 1; turn < paths->count; turn++)
        owed[solver->needs[paths->order[turn]]] += sizes[paths->order[turn]];
    for (Set set = solver->cells.count - 1; set; set--) {
        Cell cell = solver->cells.items[set];
        retained[paths->order[cell.turn]] += owed[set];
        owed[cell.rest] += owed[set];
    }
    retained[0] = owed[0];
    free(owed);
    return retained;
}

uint64_t *dep_retained(const DepLinks *links, const DepPaths *paths, const uint64_t *sizes) {
    if (!links->partners) {
        DepNode *dominators = dep_dominators(links);
        uint64_t *retained = dep_retained_in_tree(links, paths, dominators, sizes);
        free(dominators);
        return retained;
    }
    size_t room = (size_t)links->node_count + 1;
    Solver solver = {links, paths, .needs = allocate(room, sizeof(Set)), .has_changed = allocate(room, sizeof(bool))};
    vec_push(&solver.cells, (Cell){0});
    start_from_chains(&solver);
    while (shrink_sets(&solver)) {
    }
    uint64_t *retained = add_up(&solver, sizes);
    vec_free(&solver.cells);
    vec_free(&solver.heads);
    map_free(&solver.known);
    free(solver.needs);
    free(solver.has_changed);
    return retained;
}
