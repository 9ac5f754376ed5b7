// Compares retained sizes with really removing each node, and chains with a naive search, on seeded random graphs.
#include "depgraph/retained.h"

#include "tests/unit.h"

enum { MOST_NODES = 60, GRAPHS = 600, FAR = 1000 };

static uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

static void expand_nothing(void *context, DepNode node) {
    (void)context, (void)node;
}

static DepGraph *new_graph(uint32_t count) {
    DepGraph *graph = dep_new();
    for (uint32_t i = 0; i < count; i++)
        dep_add_node(graph, NULL, 0);
    return graph;
}

// Half of the graphs join only near neighbours, which makes their chains long.
static DepGraph *random_graph(uint64_t *seed, uint32_t conditional_percent) {
    uint32_t count = 1 + random_below(seed, MOST_NODES), reach = random_below(seed, 2) ? count : 5;
    DepGraph *graph = new_graph(count);
    dep_add_edge(graph, (DepEdge){.target = 1});
    for (uint32_t left = count + random_below(seed, 3 * count); left; left--) {
        DepEdge edge = {.source = random_below(seed, count + 1)};
        edge.target = 1 + (edge.source + count - 2 + random_below(seed, reach)) % count;
        if (random_below(seed, 100) < conditional_percent)
            edge.condition = 1 + random_below(seed, edge.target);
        dep_add_edge(graph, edge);
    }
    dep_mark(graph, &(DepClient){.expand = expand_nothing});
    return graph;
}

// The fewest steps from the roots to each node, if `removed` is never marked.
static void find_depths(const DepGraph *graph, DepNode removed, uint32_t *depths) {
    uint32_t count;
    const DepEdge *edges = dep_edges(graph, &count);
    for (DepNode node = 0; node <= MOST_NODES; node++)
        depths[node] = node ? FAR : 0;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const DepEdge *edge = edges; edge != edges + count; edge++) {
            uint32_t source = depths[edge->source], condition = depths[edge->condition];
            uint32_t depth = 1 + (source > condition ? source : condition);
            if (edge->target != removed && depth < depths[edge->target]) {
                depths[edge->target] = depth;
                has_changed = true;
            }
        }
    }
}

static uint64_t size_without(const DepGraph *graph, DepNode removed, const uint64_t *sizes) {
    uint32_t depths[MOST_NODES + 1];
    find_depths(graph, removed, depths);
    uint64_t size = 0;
    for (DepNode node = 1; node <= MOST_NODES; node++)
        size += depths[node] < FAR ? sizes[node] : 0;
    return size;
}

static void check_chains(const DepGraph *graph, const DepLinks *links, const DepPaths *paths) {
    uint32_t count, depths[MOST_NODES + 1];
    const DepEdge *edges = dep_edges(graph, &count);
    find_depths(graph, 0, depths);
    for (DepNode node = 1; node <= dep_node_count(graph); node++) {
        assert_int_equal(paths->turn[node] != 0, dep_is_marked(graph, node));
        if (!paths->turn[node])
            continue;
        const DepEdge *edge = &edges[links->edges[paths->link[node]]];
        assert_int_equal(edge->target, node);
        assert_true(depths[edge->source] < depths[node] && depths[edge->condition] < depths[node]);
    }
}

// Trial n leaves out node n + 1: by its own mask if n is even, and otherwise by those of the edges that enter it.
static void check_trials(const DepGraph *graph, const DepLinks *links, const DepPaths *paths, const uint64_t *sizes,
                         const uint64_t *retained) {
    uint32_t count, nodes = dep_node_count(graph), trials = nodes < 64 ? nodes : 64;
    const DepEdge *edges = dep_edges(graph, &count);
    uint64_t node_cuts[MOST_NODES + 1] = {0}, *edge_cuts = allocate(count + 1, sizeof *edge_cuts);
    for (uint32_t trial = 0; trial < trials; trial += 2)
        node_cuts[trial + 1] = UINT64_C(1) << trial;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t trial = 1; trial < trials; trial += 2)
            edge_cuts[i] |= (uint64_t)(edges[i].target == trial + 1) << trial;
    uint64_t *survivors = dep_survivors(links, paths, node_cuts, edge_cuts);
    DepNeeds *needs = dep_find_needs(links, paths);
    for (uint32_t trial = 0; trial < trials; trial++) {
        uint64_t gone = 0;
        for (uint32_t turn = 1; turn < paths->count; turn++) {
            DepNode node = paths->order[turn];
            bool goes = !(survivors[node] >> trial & 1);
            gone += goes ? sizes[node] : 0;
            if (paths->turn[trial + 1])
                assert_int_equal(dep_needs_node(needs, node, trial + 1), goes);
        }
        assert_int_equal(gone, retained[trial + 1]);
    }
    dep_free_needs(needs);
    free(survivors);
    free(edge_cuts);
}

static void check_graphs(uint64_t seed, uint32_t conditional_percent) {
    for (uint32_t round = 0; round < GRAPHS; round++) {
        DepGraph *graph = random_graph(&seed, conditional_percent);
        uint64_t sizes[MOST_NODES + 1] = {0};
        for (DepNode node = 1; node <= MOST_NODES; node++)
            sizes[node] = random_below(&seed, 1000000);
        DepLinks links = dep_links(graph);
        DepPaths paths = dep_find_paths(&links);
        check_chains(graph, &links, &paths);
        uint64_t *retained = dep_retained(&links, &paths, sizes), total = size_without(graph, 0, sizes);
        assert_int_equal(retained[0], total);
        for (DepNode node = 1; node <= dep_node_count(graph); node++)
            assert_int_equal(retained[node], total - size_without(graph, node, sizes));
        check_trials(graph, &links, &paths, sizes, retained);
        free(retained);
        dep_free_paths(&paths);
        dep_free_links(&links);
        dep_free(graph);
    }
}

TEST(matches_removal_on_plain_graphs) {
    check_graphs(1, 0);
}

TEST(matches_removal_with_conditional_edges) {
    check_graphs(2, 15);
    check_graphs(3, 50);
}

// Node 1 stands for a list. It leads to a ring of links in both directions, each of which points back at the list.
TEST(copes_with_a_long_ring) {
    enum { COUNT = 300000 };
    DepGraph *graph = new_graph(COUNT);
    uint64_t *sizes = allocate(COUNT + 1, sizeof *sizes);
    dep_add_edge(graph, (DepEdge){.target = 1});
    dep_add_edge(graph, (DepEdge){.source = 1, .target = 2});
    for (DepNode node = 2; node <= COUNT; node++) {
        DepNode next = node < COUNT ? node + 1 : 2;
        dep_add_edge(graph, (DepEdge){.source = node, .target = next});
        dep_add_edge(graph, (DepEdge){.source = next, .target = node});
        dep_add_edge(graph, (DepEdge){.source = node, .target = 1});
        sizes[node] = 1;
    }
    dep_mark(graph, &(DepClient){.expand = expand_nothing});
    DepLinks links = dep_links(graph);
    DepPaths paths = dep_find_paths(&links);
    uint64_t *retained = dep_retained(&links, &paths, sizes);
    assert_int_equal(retained[2], COUNT - 1);
    assert_int_equal(retained[3], 1);
    free(retained);
    free(sizes);
    dep_free_paths(&paths);
    dep_free_links(&links);
    dep_free(graph);
}

// Roots 1 and 3; 1 -> 2 -> 4, and 3 -> 4.
TEST(tries_the_last_roots_last) {
    DepLinks links = {4, (uint32_t[]){0, 2, 3, 4, 5, 5}, (DepNode[]){1, 3, 2, 4, 4}, .last_roots = 1};
    DepPaths paths = dep_find_paths(&links);
    assert_int_equal(paths.parent[4], 2);
    assert_int_equal(paths.order[4], 3);
    dep_free_paths(&paths);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_removal_on_plain_graphs),
        cmocka_unit_test(matches_removal_with_conditional_edges),
        cmocka_unit_test(copes_with_a_long_ring),
        cmocka_unit_test(tries_the_last_roots_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
