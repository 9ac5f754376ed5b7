// Flow runs from the root along the calls. Each edge multiplies what it carries, and each method what arrives, by a
// factor that is log-linear in its features. A method passes on only a root of its flow. So a guess counts for less
// with each call that follows it, and the flow around every cycle settles at one value, whatever the factors are.
#include "ilc/optimize/forecast/forecast.h"

#include <math.h>

#include "ilc/optimize/forecast/graph.h"

typedef struct {
    float edge[EDGE_FEATURE_COUNT];
    float flow[TRAIT_COUNT]; // for a method's flow
    float work[TRAIT_COUNT]; // for its work, with the next
    float work_by_flow;
} Weights;

static const Weights weights = {
#include "ilc/optimize/forecast/weights.inc"
};

#define PASSED_POWER 0.75F
enum { ROUNDS = 24 }; // each leaves PASSED_POWER of the error

// What arrives at a method from outside the graph. One of the user's that nothing calls is there for reflection, as a
// controller's action is.
#define FLOW_OF_ROOT 1.0F
#define FLOW_OF_ENTRY 0.05F
#define LEAST_FLOW 1e-4F

// The weights are scaled so that most of a typical program's work lies in methods with a heat of one or more. A small
// program has few of those, and should not spend the rest of its budget on the framework's slow paths.
#define LEAST_FRAMEWORK_HEAT 0.5F

enum { ALLOCATIONS_OF_FLOW = 1000 }; // only their ratios count, so this just makes them whole numbers
enum { COST_OF_FUNCTION = 10 };      // what even an empty one adds to the file and to the build, in instructions

static float weigh(const float *features, const float *its_weights, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += features[i] * its_weights[i];
    return sum;
}

static bool is_entry(const ForecastGraph *graph, uint32_t index) {
    const ForecastNode *node = &graph->nodes.items[index];
    if (node->callers || node->features[TRAIT_IS_OWN] == 0)
        return false;
    const Unit *unit = &graph->program->units[index];
    return !unit->was_inlined && unit->method->owner != graph->program->world->root->owner; // start-up runs once
}

static float outside_flow(const ForecastGraph *graph, uint32_t index) {
    const Optimized *program = graph->program;
    if (index < program->count && program->units[index].method == program->world->root)
        return FLOW_OF_ROOT;
    return is_entry(graph, index) ? FLOW_OF_ENTRY : LEAST_FLOW;
}

// Gives an array, to free, by node.
static float *find_flows(const ForecastGraph *graph) {
    uint32_t count = graph->nodes.count;
    float *flows = allocate(count, sizeof(float)), *gains = allocate(count, sizeof(float));
    float *arriving = allocate(count, sizeof(float));
    for (uint32_t i = 0; i < count; i++) {
        flows[i] = 1;
        gains[i] = expf(weigh(graph->nodes.items[i].features, weights.flow, TRAIT_COUNT));
        vec_each (edge, &graph->nodes.items[i].edges) {
            float features[EDGE_FEATURE_COUNT];
            describe_edge(graph, i, edge, features);
            edge->factor = expf(weigh(features, weights.edge, EDGE_FEATURE_COUNT));
        }
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < count; i++) {
            float passed = i < graph->program->count ? powf(flows[i], PASSED_POWER) : flows[i];
            vec_each (edge, &graph->nodes.items[i].edges)
                arriving[edge->target] += passed * edge->factor;
        }
        for (uint32_t i = 0; i < count; i++) {
            flows[i] = gains[i] * (arriving[i] + outside_flow(graph, i));
            arriving[i] = 0;
        }
    }
    free(gains);
    free(arriving);
    return flows;
}

// ---- Nesting. Flow only ranks the methods. Whether the program repeats anything at all is told by the loops of the
// code outside the framework, since the framework's own are everywhere.

static bool is_outside_framework(const ForecastGraph *graph, uint32_t index) {
    return index < graph->program->count && !is_library(&graph->program->units[index]);
}

static uint8_t capped_nesting(uint32_t nesting) {
    return (uint8_t)(nesting < DEEPEST_NESTING ? nesting : DEEPEST_NESTING);
}

// Gives an array, to free, of how many loops lie around each node's calls at most. Being called from several places,
// which recursion implies, counts as one, and so does being called back.
static uint8_t *find_nestings(const ForecastGraph *graph) {
    uint8_t *nestings = allocate(graph->nodes.count, 1);
    VEC(uint32_t) stack = {0};
    for (uint32_t i = 0; i < graph->program->count; i++) {
        if (is_outside_framework(graph, i)) {
            nestings[i] = graph->nodes.items[i].callers > 1 || is_entry(graph, i);
            vec_push(&stack, i);
        }
    }
    while (stack.count) {
        uint32_t source = vec_pop(&stack);
        vec_each (edge, &graph->nodes.items[source].edges) {
            uint32_t more = is_outside_framework(graph, source) ? edge->loop_depth : 0;
            more += (edge->kind == EDGE_ADDRESS || edge->target == source) && is_outside_framework(graph, edge->target);
            uint8_t nesting = capped_nesting(nestings[source] + more);
            if (nesting > nestings[edge->target] && (edge->probability > 0 || edge->kind == EDGE_TARGET)) {
                nestings[edge->target] = nesting;
                vec_push(&stack, edge->target);
            }
        }
    }
    vec_free(&stack);
    return nestings;
}

static bool is_called(const ForecastGraph *graph, uint32_t index) {
    return graph->nodes.items[index].callers || is_entry(graph, index);
}

static void add_allocations(Optimized *program, const ForecastNode *node, float flow) {
    vec_each (allocation, &node->allocations) {
        MapValue *sum = map_at(&program->allocations, key_of(allocation->type, 0));
        sum->number +=
            (uint64_t)fminf(flow * sqrtf(allocation->weight + LEAST_FLOW) * ALLOCATIONS_OF_FLOW, (float)UINT32_MAX);
    }
}

uint32_t forecast(Optimized *program) {
    ForecastGraph graph = forecast_graph(program);
    float *flows = find_flows(&graph);
    uint8_t *nestings = find_nestings(&graph);
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        Unit *unit = &program->units[i];
        const ForecastNode *node = &graph.nodes.items[i];
        uint32_t nesting = capped_nesting(nestings[i] + (is_library(unit) ? 0 : node->deepest_loop));
        float work = powf(flows[i], weights.work_by_flow) * expf(weigh(node->features, weights.work, TRAIT_COUNT));
        unit->frequency = powf(IR_LOOP_WEIGHT, nestings[i]);
        float heat = work / (float)(unit->light.size + COST_OF_FUNCTION);
        unit->heat = nesting && is_called(&graph, i) && (heat >= LEAST_FRAMEWORK_HEAT || !is_library(unit)) ? heat : 0;
        if (is_called(&graph, i))
            add_allocations(program, node, flows[i]);
        deepest = unit->heat > 0 && nesting > deepest ? nesting : deepest;
    }
    free(nestings);
    free(flows);
    forecast_graph_free(&graph);
    return deepest;
}

// ---- What the weights are fitted to

// A profile also counts the calls that light bodies have inlined. This gives an array, to free, of the most that are
// left.
static float *count_remaining_calls(const ForecastGraph *graph, const Profile *profile) {
    float *calls = allocate(graph->nodes.count, sizeof *calls);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        vec_each (edge, &graph->nodes.items[i].edges) {
            if (edge->kind != EDGE_DIRECT) {
                calls[edge->target] = INFINITY;
                continue;
            }
            const Unit *caller = &graph->program->units[i];
            const IrFunction *function = caller->light.function;
            calls[edge->target] +=
                profile_calls(profile, caller->method) *
                fmaxf(0, profile_weight(profile, function, ir_instr(function, edge->value)->position));
        }
    }
    return calls;
}

static void print_features(FILE *out, const float *features, int count) {
    for (int i = 0; i < count; i++)
        (void)fprintf(out, " %.3g", features[i]);
    (void)fputc('\n', out);
}

void forecast_print(FILE *out, const Optimized *program, const Profile *profile) {
#define SPELL(name) " " #name
    (void)fprintf(out, "traits%s\nedges%s\n", TRAITS(SPELL), EDGE_FEATURES(SPELL));
#undef SPELL
    ForecastGraph graph = forecast_graph(program);
    float *remaining = count_remaining_calls(&graph, profile);
    for (uint32_t i = 0; i < graph.nodes.count; i++) {
        const Unit *unit = i < program->count ? &program->units[i] : NULL;
        float calls = unit ? fminf(remaining[i], profile_calls(profile, unit->method)) : 0;
        (void)fprintf(out, "node %g %g %u %g", outside_flow(&graph, i), unit ? PASSED_POWER : 1,
                      unit && is_called(&graph, i) ? unit->light.size + COST_OF_FUNCTION : 0,
                      unit && calls > 0 ? calls * counted_work(profile, unit->light.function) : 0);
        print_features(out, graph.nodes.items[i].features, TRAIT_COUNT);
        vec_each (edge, &graph.nodes.items[i].edges) {
            float features[EDGE_FEATURE_COUNT];
            describe_edge(&graph, i, edge, features);
            (void)fprintf(out, "edge %u %u", i, edge->target);
            print_features(out, features, EDGE_FEATURE_COUNT);
        }
    }
    free(remaining);
    forecast_graph_free(&graph);
}
