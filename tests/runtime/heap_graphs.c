// Builds and rewires random graphs of every shape of object, beside a model of what each should hold. An object that
// was freed too early, or not zeroed, then differs from its model.
#include <stdlib.h>
#include <string.h>

#include "runtime/gc/collect.h"
#include "runtime/threads.h"
#include "tests/runtime/program.h"
#include "tests/unit.h"

enum { ROOTS = 2000, STEPS = 120000 };

// What an object should hold. Index 0 stands for null.
typedef struct {
    uintptr_t hidden_address; // inverted, so that a copy on the stack keeps nothing alive
    IlcMethodTable *type;
    uint32_t length, place_count;
    uint32_t *targets; // for each place
    uint32_t checked_in;
} Model;

typedef struct {
    uint64_t random;
    Model *models;
    uint32_t count, round;
    uint32_t roots; // an array of references
} Graph;

static _Atomic uint32_t fault_count;

static uint32_t random_below(Graph *graph, uint32_t bound) {
    graph->random = graph->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((graph->random >> 32) * bound >> 32);
}

static void *address_of(const Graph *graph, uint32_t index) {
    return index ? (void *)~graph->models[index].hidden_address : NULL;
}

enum { WIDE_PLACES = (WIDE_WORDS + WIDE_PERIOD - 1) / WIDE_PERIOD };

static uintptr_t *place_of(const Graph *graph, uint32_t index, uint32_t place) {
    IlcMethodTable *type = graph->models[index].type;
    uintptr_t *words = address_of(graph, index);
    if (type == triples_type)
        return words + 2 + 3 * place;
    if (type == wide_type || type == wides_type)
        return words + (type == wide_type ? 1 : 2) + place / WIDE_PLACES * WIDE_WORDS +
               place % WIDE_PLACES * WIDE_PERIOD;
    return words + 2 + place;
}

static uint32_t add_object(Graph *graph, IlcMethodTable *type, uint32_t length, uint32_t place_count) {
    uint8_t *object = (uint8_t *)(type->flags & ILC_TYPE_HAS_COMPONENTS ? ilc_new_array(type, length) : ilc_new(type));
    uint32_t index = ++graph->count;
    graph->models[index] = (Model){~(uintptr_t)object, type, length, place_count, calloc(place_count + 1, 4), 0};
    fault_count += *(uint64_t *)(object - ILC_HEADER_SIZE) != 0;
    gc_header_of((uintptr_t)object)->lock = index;
    gc_header_of((uintptr_t)object)->is_address_known = true; // to the model
    for (uint32_t i = 0; type == bytes_type && i < length; i++) {
        fault_count += object[ILC_ELEMENTS_OFFSET + i] != 0;
        object[ILC_ELEMENTS_OFFSET + i] = (uint8_t)(index + i);
    }
    return index;
}

static uint32_t add_random_object(Graph *graph) {
    static const uint32_t scales[] = {4, 4, 4, 4, 4, 4, 4, 4, 20, 20, 20, 100, 400};
    uint32_t scale = random_below(graph, 200) ? scales[random_below(graph, sizeof scales / sizeof *scales)] : 9000;
    uint32_t length = random_below(graph, scale);
    switch (random_below(graph, 12)) {
    case 0: return add_object(graph, references_type, length, length);
    case 1: return add_object(graph, triples_type, length, length);
    case 2: return add_object(graph, wides_type, length / 40, length / 40 * WIDE_PLACES);
    case 3: return add_object(graph, wide_type, 0, WIDE_PLACES);
    case 4:
    case 5: length = length * 8 + random_below(graph, 8); return add_object(graph, bytes_type, length, 0);
    default: return add_object(graph, node_type, 0, 2);
    }
}

// A reachable object that has places.
static uint32_t wander(Graph *graph) {
    uint32_t index = graph->roots;
    while (random_below(graph, 4)) {
        const Model *model = &graph->models[index];
        uint32_t next = model->targets[random_below(graph, model->place_count)];
        if (!graph->models[next].place_count)
            break;
        index = next;
    }
    return index;
}

static void set_target(Graph *graph, uint32_t index, uint32_t target) {
    Model *model = &graph->models[index];
    uint32_t place = random_below(graph, model->place_count);
    model->targets[place] = target;
    store(place_of(graph, index, place), address_of(graph, target));
}

static void move_targets(Graph *graph, uint32_t index) {
    Model *model = &graph->models[index];
    uint32_t count = random_below(graph, model->place_count < 300 ? model->place_count : 300);
    uint32_t from = random_below(graph, model->place_count - count),
             to = random_below(graph, model->place_count - count);
    memmove(model->targets + to, model->targets + from, count * sizeof(uint32_t));
    ilc_copy_references(place_of(graph, index, to), place_of(graph, index, from), count * sizeof(void *));
}

static bool matches(const Graph *graph, uint32_t index) {
    const Model *model = &graph->models[index];
    const Array *object = address_of(graph, index);
    bool is_right = object->type == model->type && ((const uint32_t *)object)[-1] == index;
    for (uint32_t i = 0; model->type == bytes_type && i < model->length; i++)
        is_right &= ((const uint8_t *)object->words)[i] == (uint8_t)(index + i);
    for (uint32_t place = 0; place < model->place_count; place++)
        is_right &= *place_of(graph, index, place) == (uintptr_t)address_of(graph, model->targets[place]);
    return is_right;
}

static void check_reachable(Graph *graph) {
    uint32_t *queue = calloc(graph->count + 1, sizeof(uint32_t)), count = 1;
    queue[0] = graph->roots;
    graph->models[0].checked_in = graph->models[graph->roots].checked_in = ++graph->round;
    for (uint32_t i = 0; i < count; i++) {
        fault_count += !matches(graph, queue[i]);
        for (uint32_t place = 0; place < graph->models[queue[i]].place_count; place++) {
            uint32_t target = graph->models[queue[i]].targets[place];
            if (graph->models[target].checked_in != graph->round)
                queue[count++] = target;
            graph->models[target].checked_in = graph->round;
        }
    }
    free(queue);
}

static void step(Graph *graph) {
    uint32_t choice = random_below(graph, 1000);
    if (choice < 900) {
        uint32_t added = add_random_object(graph);
        if (graph->models[added].place_count && choice % 2)
            set_target(graph, added, wander(graph));
        if (choice % 3)
            set_target(graph, wander(graph), added);
    } else if (choice < 998) {
        set_target(graph, wander(graph), choice % 4 ? wander(graph) : 0);
    } else {
        uint32_t index = wander(graph);
        if (graph->models[index].type == references_type)
            move_targets(graph, index);
    }
    poll_for_stop();
}

static void churn(uint32_t seed) {
    Graph graph = {.random = seed, .models = calloc(STEPS + 2, sizeof(Model))};
    graph.roots = add_object(&graph, references_type, ROOTS * (1 + seed), ROOTS * (1 + seed));
    void *volatile roots = address_of(&graph, graph.roots);
    for (uint32_t i = 1; i <= STEPS; i++) {
        step(&graph);
        if (i % (STEPS / 12) == 0) {
            ilc_collect((int32_t)random_below(&graph, 2) * GC_MAX_GENERATION, 0);
            check_reachable(&graph);
        }
    }
    (void)roots;
    for (uint32_t i = 0; i <= graph.count; i++)
        free(graph.models[i].targets);
    free(graph.models);
}

TEST(one_thread_keeps_what_it_reaches) {
    churn(0);
    assert_int_equal(fault_count, 0);
    assert_true(gc_history.counts[0] > gc_history.counts[GC_MAX_GENERATION]);
}

TEST(four_threads_keep_what_they_reach) {
    run_on_threads(churn, 4);
    assert_int_equal(fault_count, 0);
}

static Node *grow_tree(uint32_t depth) {
    Node *node = new_node(node_type, depth);
    if (depth) {
        store(&node->left, grow_tree(depth - 1));
        store(&node->right, grow_tree(depth - 1));
    }
    return node;
}

static Node *volatile tree __attribute__((section(ILC_ROOTS_SECTION)));

static void plant_tree(uint32_t unused) {
    (void)unused;
    tree = grow_tree(16);
}

TEST(helpers_mark_each_object_once) {
    ilc_collect(GC_MAX_GENERATION, 0);
    size_t before = gc_history.old_bytes;
    run_on_threads(plant_tree, 1);
    for (uint32_t i = 0; i < 10; i++) {
        ilc_collect(GC_MAX_GENERATION, 0);
        assert_int_equal(gc_history.old_bytes - before, ((2 << 16) - 1) * node_type->base_size);
    }
    tree = NULL;
}

int main(void) {
    ilc_start_heap();
    const struct CMUnitTest tests[] = {cmocka_unit_test(helpers_mark_each_object_once),
                                       cmocka_unit_test(one_thread_keeps_what_it_reaches),
                                       cmocka_unit_test(four_threads_keep_what_they_reach)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
