#include "ilc/optimize/forecast/graph.h"

#include <math.h>

#include "ilc/optimize/classes.h"
#include "support/parallel.h"

// A loop is guessed to run fewer rounds here than elsewhere, since most loops of a library are short.
enum { ROUNDS_OF_LOOP = 3, DEEPEST_COUNTED_LOOP = 3 };
// It is added to each amount, so that the features of tiny methods do not swing widely.
enum { SMALL_AMOUNT = 8 };
#define LEAST_EDGE_PROBABILITY 1e-3F

// ---- Methods

typedef struct {
    uint32_t all;
    uint32_t of_kind[TRAIT_COUNT]; // from TRAIT_SHARE_OF_CALLS on
} Mix;

static bool mentions_literal(const IrFunction *function, const IrInstr *instr) {
    for (uint32_t i = 0; i < instr->value_count; i++) {
        const Symbol *symbol = symbol_from_ir(ir_symbol_of(function, ir_operand(function, instr, i)));
        if (symbol && symbol->kind == SYMBOL_STRING)
            return true;
    }
    return false;
}

static void add_to_mix(Mix *mix, const IrFunction *function, const IrInstr *instr) {
    static const uint8_t kinds[IR_OP_COUNT] = {
        [IR_CALL] = TRAIT_SHARE_OF_CALLS,     [IR_NEW] = TRAIT_SHARE_OF_ALLOCATIONS,
        [IR_LOAD] = TRAIT_SHARE_OF_LOADS,     [IR_NEW_ARRAY] = TRAIT_SHARE_OF_ALLOCATIONS,
        [IR_STORE] = TRAIT_SHARE_OF_STORES,   [IR_IS_INSTANCE] = TRAIT_SHARE_OF_TYPE_TESTS,
        [IR_LENGTH] = TRAIT_SHARE_OF_LENGTHS, [IR_SWITCH] = TRAIT_HAS_SWITCH};
    uint32_t *counts = mix->of_kind;
    mix->all++;
    counts[kinds[instr->op]]++;
    counts[TRAIT_SHARE_OF_INTEGER_ARITHMETIC] +=
        instr->op >= IR_ADD && instr->op <= IR_NEG && !ir_is_float(instr->type);
    counts[TRAIT_SHARE_OF_FLOATS] += ir_is_float(instr->type);
    counts[TRAIT_SHARE_OF_POINTER_ACCESSES] += (instr->flags & IR_MAY_FAULT) != 0;
    counts[TRAIT_HAS_VECTORS] += ir_is_vector(instr->type);
    counts[TRAIT_HAS_NARROW_LOADS] += instr->op == IR_LOAD && (instr->type == IR_I8 || instr->type == IR_I16);
    counts[TRAIT_HAS_LITERALS] += mentions_literal(function, instr);
}

static void describe_method(const Optimized *program, const Unit *unit, const Mix *mix, float *traits) {
    const Method *method = unit->method;
    bool asks = method->implementation & IMPL_AGGRESSIVE_INLINING, is_generic = method->definition != method;
    BuiltInCounts listed = unit->built_in;
    traits[TRAIT_ALWAYS] = 1;
    traits[TRAIT_IN_FRAMEWORK] = is_library(unit);
    traits[TRAIT_IS_OWN] = is_own(program, unit);
    traits[TRAIT_IS_LISTED] = listed.calls > 0;
    traits[TRAIT_LISTED_CALLS] = log1pf(listed.calls) / 4;
    traits[TRAIT_LISTED_WORK] = listed.calls > 0 ? log1pf(listed.work / listed.calls) / 2 : 0;
    traits[TRAIT_SIZE] = log1pf((float)unit->light.size / SMALL_AMOUNT);
    traits[TRAIT_PARAMETERS] = log1pf((float)unit->light.function->params.count);
    traits[is_library(unit) ? TRAIT_ASKS_IN_FRAMEWORK : TRAIT_ASKS_FOR_INLINING] = asks;
    traits[is_library(unit) ? TRAIT_IS_GENERIC_IN_FRAMEWORK : TRAIT_IS_GENERIC] = is_generic;
    // Shares are scaled to about the range of the other features, since fitting pulls all weights equally towards zero.
    for (int kind = TRAIT_SHARE_OF_CALLS; kind < TRAIT_COUNT; kind++)
        traits[kind] = kind >= TRAIT_HAS_VECTORS ? (float)(mix->of_kind[kind] > 0)
                                                 : 4 * (float)mix->of_kind[kind] / (float)(mix->all + SMALL_AMOUNT);
    if (is_library(unit)) {
        traits[TRAIT_HAS_VECTORS_IN_FRAMEWORK] = traits[TRAIT_HAS_VECTORS];
        traits[TRAIT_HAS_VECTORS] = 0;
    }
}

// ---- Calls

// A list gets its number later, so that threads need share nothing here.
static void add_edges(const Optimized *program, const IrFunction *function, ForecastEdge edge, ForecastNode *node) {
    const IrInstr *instr = ir_instr(function, edge.value);
    if (instr->op == IR_CHECK || instr->op == IR_STORE_CHECK)
        return;
    if (instr->op == IR_INITIALIZE || (instr->op == IR_CALL && instr->flags & (IR_NO_RETURN | IR_UNLIKELY)))
        edge.probability = 0;
    const Unit *in_sight = instr->op == IR_CALL ? unit_of(program, delegate_target_in_sight(function, instr)) : NULL;
    if (instr->op == IR_VIRTUAL || (instr->op == IR_CALL && !in_sight && delegate_code_field(function, instr))) {
        edge.kind = instr->op == IR_VIRTUAL ? EDGE_VIRTUAL : EDGE_DELEGATE;
        vec_push(&node->edges, edge);
    }
    for (uint32_t i = 0; i < instr->value_count; i++) {
        const Unit *callee = in_sight && i == 0 ? in_sight : unit_at(program, function, ir_operand(function, instr, i));
        if (!callee)
            continue;
        edge.kind = instr->op == IR_INITIALIZE || (instr->op == IR_CALL && i == 0) ? EDGE_DIRECT : EDGE_ADDRESS;
        edge.target = (uint32_t)(callee - program->units);
        vec_push(&node->edges, edge);
    }
}

static Type *allocated_by(const IrFunction *function, IrValue new) {
    return symbol_from_ir(ir_symbol_of(function, ir_operand(function, ir_instr(function, new), 0)))->type;
}

static Mix mix_of_block(const IrFunction *function, IrBlockId block) {
    Mix mix = {0};
    ir_each_instr (value, function, block)
        if (!ir_has_trait(ir_instr(function, value), IR_FLOATS))
            add_to_mix(&mix, function, ir_instr(function, value));
    return mix;
}

static void survey_unit(void *context, uint32_t index) {
    const ForecastGraph *graph = context;
    const Unit *unit = &graph->program->units[index];
    const IrFunction *function = unit->light.function;
    ForecastNode *node = &graph->nodes.items[index];
    IrFlow flow = ir_flow(function);
    ir_find_loops(&flow);
    float *probabilities = ir_block_probabilities(function, &flow, LEAST_EDGE_PROBABILITY), work = 0;
    Mix whole = {0};
    bool calls_in_loop = false;
    for (uint32_t i = 0; i < flow.count; i++) {
        IrBlockId block = flow.order[i];
        Mix mix = mix_of_block(function, block);
        uint32_t depth = flow.blocks[block].loop_depth, calls = mix.of_kind[TRAIT_SHARE_OF_CALLS];
        depth = depth < DEEPEST_COUNTED_LOOP ? depth : DEEPEST_COUNTED_LOOP;
        node->deepest_loop = depth > node->deepest_loop ? depth : node->deepest_loop;
        calls_in_loop |= depth && calls;
        work += (float)mix.all * probabilities[block] * powf(ROUNDS_OF_LOOP, (float)depth);
        whole.all += mix.all;
        for (int kind = 0; kind < TRAIT_COUNT; kind++)
            whole.of_kind[kind] += mix.of_kind[kind];
        ForecastEdge edge = {.probability = probabilities[block],
                             .calls_of_block = (uint16_t)(calls < UINT16_MAX ? calls : UINT16_MAX),
                             .loop_depth = (uint8_t)depth,
                             .is_beside_literal = mix.of_kind[TRAIT_HAS_LITERALS],
                             .is_beside_allocation = mix.of_kind[TRAIT_SHARE_OF_ALLOCATIONS]};
        ir_each_instr (value, function, block) {
            edge.value = value;
            if (ir_instr(function, value)->op == IR_NEW)
                vec_push(&node->allocations, (Allocation){allocated_by(function, value),
                                                          probabilities[block] * powf(IR_LOOP_WEIGHT, (float)depth)});
            else if (!ir_has_trait(ir_instr(function, value), IR_FLOATS))
                add_edges(graph->program, function, edge, node);
        }
    }
    describe_method(graph->program, unit, &whole, node->features);
    node->features[TRAIT_WORK] = log1pf(work / SMALL_AMOUNT);
    node->features[TRAIT_LOOPS] = node->deepest_loop > 0;
    node->features[TRAIT_NESTS_LOOPS] = node->deepest_loop > 1;
    node->features[TRAIT_LOOPS_WITHOUT_CALLS] = node->deepest_loop && !calls_in_loop;
    free(probabilities);
    ir_flow_free(&flow);
}

static void add_target(const Optimized *program, ForecastNode *list, const Method *method) {
    const Unit *unit = unit_of(program, method);
    if (unit)
        vec_push(&list->edges, (ForecastEdge){(uint32_t)(unit - program->units), .kind = EDGE_TARGET});
}

// The node of the list that a VIRTUAL or a call through a delegate leads to.
static uint32_t find_list(ForecastGraph *graph, Map *lists, const Unit *caller, IrValue value) {
    const Optimized *program = graph->program;
    const IrFunction *function = caller->light.function;
    const IrInstr *instr = ir_instr(function, value);
    const Targets *targets = NULL;
    if (instr->op == IR_VIRTUAL) {
        Classes classes = {.program = program, .unit = caller, .function = function};
        KnownClass object = class_by_origin(&classes, ir_operand(function, instr, 0));
        targets = receivers_targets(program->receivers, object, instr->handle);
    }
    Key key = targets ? key_of(targets, 0) : key_of_pair(instr->handle, delegate_code_field(function, instr));
    uint64_t *number = &map_at(lists, key)->number;
    if (*number)
        return (uint32_t)*number;
    ForecastNode list = {0};
    Methods methods = {0};
    if (!targets)
        delegate_targets_of(&program->delegates, program->receivers, function, instr, UINT32_MAX, &methods);
    for (uint32_t i = 0; i < (targets ? targets->methods.count : methods.count); i++)
        add_target(program, &list, targets ? targets->methods.items[i].method : methods.items[i]);
    vec_free(&methods);
    *number = graph->nodes.count;
    vec_push(&graph->nodes, list);
    return (uint32_t)*number;
}

// A method that was inlined wherever it is called will not be in the executable, and nor will its calls.
static void drop_inlined_methods(ForecastGraph *graph) {
    const Optimized *program = graph->program;
    VEC(uint32_t) dead = {0};
    for (uint32_t i = 0; i < program->count; i++)
        if (!graph->nodes.items[i].callers && program->units[i].was_inlined)
            vec_push(&dead, i);
    while (dead.count) {
        ForecastNode *node = &graph->nodes.items[vec_pop(&dead)];
        vec_each (edge, &node->edges)
            if (!--graph->nodes.items[edge->target].callers && edge->target < program->count &&
                program->units[edge->target].was_inlined)
                vec_push(&dead, edge->target);
        vec_free(&node->edges);
    }
    vec_free(&dead);
}

ForecastGraph forecast_graph(const Optimized *program) {
    ForecastGraph graph = {.program = program};
    for (uint32_t i = 0; i < program->count; i++)
        vec_push(&graph.nodes, (ForecastNode){0});
    parallel_for(program->setup.threads, program->count, survey_unit, &graph);
    Map lists = {0};
    for (uint32_t source = 0; source < graph.nodes.count; source++) {
        for (uint32_t i = 0; i < graph.nodes.items[source].edges.count; i++) {
            ForecastEdge *edge = &graph.nodes.items[source].edges.items[i];
            if (edge->kind == EDGE_VIRTUAL || edge->kind == EDGE_DELEGATE)
                edge->target = find_list(&graph, &lists, &program->units[source], edge->value);
            graph.nodes.items[edge->target].callers++;
        }
    }
    map_free(&lists);
    drop_inlined_methods(&graph);
    for (uint32_t i = 0; i < program->count; i++)
        graph.nodes.items[i].features[TRAIT_CALLERS] = log1pf((float)graph.nodes.items[i].callers);
    return graph;
}

void forecast_graph_free(ForecastGraph *graph) {
    vec_each (node, &graph->nodes) {
        vec_free(&node->edges);
        vec_free(&node->allocations);
    }
    vec_free(&graph->nodes);
}

// ---- The features of an edge

static void describe_pair(const Unit *caller, const Unit *callee, float *features) {
    enum { LEAST_RATIO = -6, MOST_RATIO = 2 }; // as logarithms
    features[is_library(caller) ? EDGE_WITHIN_FRAMEWORK : EDGE_INTO_FRAMEWORK] = is_library(callee);
    features[EDGE_TO_ITSELF] = caller == callee;
    if (caller->built_in.calls == 0 || !is_library(callee))
        return;
    features[callee->built_in.calls > 0 ? EDGE_BETWEEN_LISTED : EDGE_LISTED_TO_UNLISTED] = 1;
    float ratio = callee->built_in.calls > 0 ? logf(callee->built_in.calls / caller->built_in.calls) : 0;
    features[ratio < 0 ? EDGE_LISTED_RATIO : EDGE_LISTED_EXCESS] = fmaxf(LEAST_RATIO, fminf(MOST_RATIO, ratio));
}

void describe_edge(const ForecastGraph *graph, uint32_t source, const ForecastEdge *edge,
                   float features[EDGE_FEATURE_COUNT]) {
    const ForecastNode *node = &graph->nodes.items[source];
    const Unit *units = graph->program->units;
    memset(features, 0, EDGE_FEATURE_COUNT * sizeof *features);
    features[edge->kind] = 1;
    if (edge->kind == EDGE_TARGET) {
        features[EDGE_TARGETS_OF_LIST] = logf((float)node->edges.count);
        features[EDGE_TARGET_IN_FRAMEWORK] = is_library(&units[edge->target]);
        features[EDGE_TARGET_IS_LISTED] = units[edge->target].built_in.calls > 0;
        return;
    }
    bool is_framework = is_library(&units[source]);
    features[EDGE_RARE] = edge->probability == 0;
    features[EDGE_PROBABILITY] = edge->probability > 0 ? logf(edge->probability) : 0;
    features[is_framework ? EDGE_IN_FRAMEWORK_LOOP : EDGE_IN_LOOP] = edge->loop_depth > 0;
    features[EDGE_IN_NESTED_LOOP] = !is_framework && edge->loop_depth > 1;
    features[EDGE_IN_OWN_LOOP] = edge->loop_depth > 0 && node->features[TRAIT_IS_OWN] > 0;
    features[EDGE_FROM_FRAMEWORK] = is_framework;
    features[EDGE_CALLS_OF_CALLER] = log1pf((float)node->edges.count);
    features[EDGE_CALLS_OF_BLOCK] = log1pf(edge->calls_of_block);
    features[EDGE_BESIDE_LITERAL] = edge->is_beside_literal;
    features[EDGE_BESIDE_ALLOCATION] = edge->is_beside_allocation;
    if (edge->target < graph->program->count)
        describe_pair(&units[source], &units[edge->target], features);
}
