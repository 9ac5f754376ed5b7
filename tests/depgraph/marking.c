// Compares marking with a naive fixed point, on seeded random graphs whose edges arrive in shuffled orders.
#include "depgraph/depgraph.h"
#include "tests/unit.h"

enum { MOST_NODES = 120, MOST_EDGES = 400, GRAPHS = 400, ORDERS = 4 };

// An edge exists once its revealer has been expanded, or from the start if it has none.
typedef struct {
    DepNode source, condition, target, revealer;
} ModelEdge;

typedef struct {
    uint32_t node_count, edge_count;
    ModelEdge edges[MOST_EDGES];
    uint32_t phases[MOST_NODES + 1];
} Model;

typedef struct {
    const Model *model;
    DepGraph *graph;
    uint32_t expansions[MOST_NODES + 1], preparations[MOST_NODES + 1];
} Run;

static uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}

static void make_model(Model *model, uint64_t *seed) {
    uint32_t count = model->node_count = 1 + random_below(seed, MOST_NODES);
    model->edge_count = random_below(seed, MOST_EDGES);
    for (uint32_t i = 0; i < model->edge_count; i++) {
        ModelEdge *edge = &model->edges[i];
        edge->source = i < 3 ? 0 : 1 + random_below(seed, count);
        edge->condition = i && random_below(seed, 3) == 0 ? 1 + random_below(seed, count) : 0;
        edge->target = 1 + random_below(seed, count);
        edge->revealer = i && random_below(seed, 4) == 0 ? random_below(seed, count + 1) : edge->source;
    }
}

static void shuffle_model(Model *model, uint64_t *seed) {
    for (uint32_t i = model->edge_count; i > 1; i--) {
        ModelEdge *chosen = &model->edges[random_below(seed, i)], last = model->edges[i - 1];
        model->edges[i - 1] = *chosen;
        *chosen = last;
    }
    for (DepNode node = 1; node <= model->node_count; node++)
        model->phases[node] = random_below(seed, DEP_PHASE_COUNT);
}

static void mark_naively(const Model *model, bool *marked) {
    marked[0] = true;
    for (bool changed = true; changed;) {
        changed = false;
        for (const ModelEdge *edge = model->edges; edge < model->edges + model->edge_count; edge++)
            if (marked[edge->revealer] && marked[edge->source] && marked[edge->condition] && !marked[edge->target])
                changed = marked[edge->target] = true;
    }
}

static void reveal_edges(Run *run, DepNode revealer) {
    for (uint32_t i = 0; i < run->model->edge_count; i++) {
        const ModelEdge *edge = &run->model->edges[i];
        if (edge->revealer == revealer)
            dep_add_edge(run->graph, (DepEdge){edge->source, edge->condition, edge->target, i, "test"});
    }
}

static void expand_model(void *context, DepNode node) {
    Run *run = context;
    assert_true(dep_is_marked(run->graph, node));
    assert_int_equal(run->preparations[node], run->model->phases[node] != 0);
    run->expansions[node]++;
    reveal_edges(run, node);
}

// A batch holds all that waits in one phase, and nothing waits in a lower one.
static void prepare_model(void *context, const DepNode *nodes, uint32_t count) {
    Run *run = context;
    uint32_t phase = run->model->phases[nodes[0]];
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(run->model->phases[nodes[i]], phase);
        run->preparations[nodes[i]]++;
    }
    for (DepNode node = 1; node <= run->model->node_count; node++) {
        if (!dep_is_marked(run->graph, node))
            continue;
        if (run->model->phases[node] < phase)
            assert_int_equal(run->expansions[node], 1);
        if (run->model->phases[node] == phase)
            assert_int_equal(run->preparations[node], 1);
    }
}

static void check_edges(const Run *run, const bool *expected) {
    uint32_t count, revealed = 0;
    const DepEdge *edges = dep_edges(run->graph, &count);
    for (uint32_t i = 0; i < run->model->edge_count; i++)
        revealed += expected[run->model->edges[i].revealer];
    assert_int_equal(count, revealed);
    for (uint32_t i = 0; i < count; i++) {
        const ModelEdge *edge = &run->model->edges[edges[i].detail];
        assert_int_equal(edges[i].target, edge->target);
        assert_int_equal(dep_edge_fired(run->graph, &edges[i]), expected[edge->source] && expected[edge->condition]);
    }
}

// Answers how many nodes were marked.
static uint32_t check_model(Model *model, const bool *expected) {
    Run run = {.model = model, .graph = dep_new()};
    for (DepNode node = 1; node <= model->node_count; node++)
        assert_int_equal(dep_add_node(run.graph, &model->phases[node], model->phases[node]), node);
    reveal_edges(&run, 0);
    dep_mark(run.graph, &(DepClient){&run, expand_model, prepare_model});
    uint32_t marked = 0;
    for (DepNode node = 1; node <= model->node_count; node++) {
        assert_int_equal(dep_is_marked(run.graph, node), expected[node]);
        assert_int_equal(run.expansions[node], expected[node]);
        assert_ptr_equal(dep_subject(run.graph, node), &model->phases[node]);
        marked += expected[node];
    }
    check_edges(&run, expected);
    dep_free(run.graph);
    return marked;
}

TEST(agrees_with_a_naive_fixed_point) {
    uint32_t marked = 0, total = 0;
    for (uint64_t number = 1; number <= GRAPHS; number++) {
        uint64_t seed = number;
        Model model;
        bool expected[MOST_NODES + 1] = {0};
        make_model(&model, &seed);
        mark_naively(&model, expected);
        for (int order = 0; order < ORDERS; order++) {
            shuffle_model(&model, &seed);
            marked += check_model(&model, expected);
            total += model.node_count;
        }
    }
    // The graphs would prove little if nearly all or nearly nothing were marked.
    assert_in_range(marked, total / 5, total / 5 * 4);
}

static void count_expansion(void *context, DepNode node) {
    *(uint64_t *)context += node != 0;
}

TEST(resumes_after_more_edges) {
    uint64_t expansions = 0;
    DepClient client = {.context = &expansions, .expand = count_expansion};
    DepGraph *graph = dep_new();
    DepNode type = dep_add_node(graph, NULL, 0), slot = dep_add_node(graph, NULL, 0);
    DepNode override = dep_add_node(graph, NULL, 1);
    dep_add_edge(graph, (DepEdge){.target = type});
    dep_add_edge(graph, (DepEdge){.source = type, .condition = slot, .target = override});
    dep_mark(graph, &client);
    assert_false(dep_is_marked(graph, override));
    dep_add_edge(graph, (DepEdge){.target = slot});
    dep_mark(graph, &client);
    assert_true(dep_is_marked(graph, override));
    assert_int_equal(expansions, 3);
    dep_free(graph);
}

// Recursion would overflow the stack here, and rescanning the conditions would take hours.
TEST(marks_a_chain_of_millions_of_edges) {
    enum { LENGTH = 1000000 };
    uint64_t expansions = 0;
    DepGraph *graph = dep_new();
    for (uint32_t i = 0; i < LENGTH; i++)
        dep_add_node(graph, NULL, i % DEP_PHASE_COUNT);
    for (DepNode node = LENGTH; node > 1; node--) {
        dep_add_edge(graph, (DepEdge){.source = 1, .condition = node - 1, .target = node});
        dep_add_edge(graph, (DepEdge){.source = node, .condition = LENGTH, .target = 1});
    }
    dep_add_edge(graph, (DepEdge){.target = 1});
    dep_mark(graph, &(DepClient){.context = &expansions, .expand = count_expansion});
    assert_int_equal(expansions, LENGTH);
    dep_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_a_naive_fixed_point),
        cmocka_unit_test(resumes_after_more_edges),
        cmocka_unit_test(marks_a_chain_of_millions_of_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
