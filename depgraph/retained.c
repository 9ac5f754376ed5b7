// With conditional edges, the nodes that a node cannot do without form no tree: an override goes with its type, and it
// also goes with the call. So they are found as sets, the greatest that satisfy
//
//     needs(node) = {node} + the intersection, over the node's edges, of needs(source) + needs(condition).
//
// A set starts from the link of its node's shortest chain, and shrinks until nothing changes. Each is a list of turns,
// latest first. The sets share their tails, and an operation stops where its two lists meet. Equal lists are mostly one
// list; making sure of that with a hash table costs more than it saves.
#include "depgraph/retained.h"

typedef uint32_t Set; // its first cell; zero is empty

typedef struct {
    uint32_t turn;
    Set rest;
} Cell;

typedef struct DepNeeds {
    const DepLinks *links;
    const DepPaths *paths;
    VEC(Cell) cells;
    Set *latest;         // by turn: the last list that was made with it at the head
    VEC(uint32_t) heads; // of the set being made
    Set *needs;          // by node, with the node itself
    bool *has_changed;   // by node: since its links were last followed
} Solver;

static Set prepend(Solver *solver, uint32_t turn, Set rest) {
    Set *latest = &solver->latest[turn];
    if (!*latest || solver->cells.items[*latest].rest != rest) {
        *latest = solver->cells.count;
        vec_push(&solver->cells, (Cell){turn, rest});
    }
    return *latest;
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

static bool follow_links(Solver *solver, DepNode node) {
    const DepLinks *links = solver->links;
    const uint32_t *turns = solver->paths->turn;
    bool has_changed = false;
    for (uint32_t link = links->first[node]; link < links->first[node + 1]; link++) {
        DepNode target = links->targets[link], partner = links->partners ? links->partners[link] : 0;
        Set first = solver->needs[node], second = solver->needs[partner], own = solver->needs[target];
        if (partner && (!second || (!own && turns[partner] > turns[node])))
            continue; // until the other cause has its turn
        Set rest = own ? intersect(solver, solver->cells.items[own].rest, first, second) : unite(solver, first, second);
        if (!own || rest != solver->cells.items[own].rest) {
            solver->needs[target] = prepend(solver, turns[target], rest);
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
uint64_t *dep_retained_by(const Solver *solver, const uint64_t *sizes) {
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

DepNeeds *dep_find_needs(const DepLinks *links, const DepPaths *paths) {
    size_t room = (size_t)links->node_count + 1;
    Solver *solver = allocate(1, sizeof *solver);
    *solver = (Solver){links, paths, .needs = allocate(room, sizeof(Set)), .has_changed = allocate(room, sizeof(bool))};
    solver->latest = allocate(room, sizeof(Set));
    vec_push(&solver->cells, (Cell){0});
    solver->has_changed[0] = true;
    while (shrink_sets(solver)) {
    }
    vec_free(&solver->heads);
    free(solver->latest);
    free(solver->has_changed);
    return solver;
}

bool dep_needs_any(const DepNeeds *needs, DepNode node, const bool *is_chosen) {
    Set set = needs->needs[node];
    while (set && !is_chosen[needs->paths->order[needs->cells.items[set].turn]])
        set = needs->cells.items[set].rest;
    return set != 0;
}

bool dep_needs_node(const DepNeeds *needs, DepNode node, DepNode other) {
    uint32_t turn = needs->paths->turn[other];
    return needs->cells.items[skip_past(needs->cells.items, needs->needs[node], turn)].turn == turn;
}

void dep_free_needs(DepNeeds *needs) {
    vec_free(&needs->cells);
    free(needs->needs);
    free(needs);
}

uint64_t *dep_retained(const DepLinks *links, const DepPaths *paths, const uint64_t *sizes) {
    if (!links->partners) {
        DepNode *dominators = dep_dominators(links);
        uint64_t *retained = dep_retained_in_tree(links, paths, dominators, sizes);
        free(dominators);
        return retained;
    }
    DepNeeds *needs = dep_find_needs(links, paths);
    uint64_t *retained = dep_retained_by(needs, sizes);
    dep_free_needs(needs);
    return retained;
}
