// Two walks over calls: from the leaves up, to order inlining, and from the user's code down, to guess what is hot.
#include <math.h>

#include "ilc/optimize/internal.h"
#include "support/parallel.h"

enum { FREQUENCY_PASSES = 2 };

// The class library's loops are mostly short, and nest deeply through calls, so each counts for little.
#define MOST_LIBRARY_WEIGHT 2.0F
#define UNLISTED_SHARE 0.5F
// That is for methods without usual counts, whose calls also count for less. For the others:
#define MOST_LISTED_WEIGHT 16.0F
#define LEAST_CALL_PROBABILITY 0.25F
#define MOST_FREQUENCY 4096.0F
#define FREQUENT_BY_ESTIMATE 4.0F
#define FREQUENT_SHARE_OF_WORK 1e-6F

typedef struct {
    Unit *callee;
    float weight;
} Edge;

typedef struct {
    VEC(Edge) edges;
    uint32_t next_edge;
    bool is_seen, is_finished, is_recursive;
} Node;

typedef struct {
    Optimized *program;
    Node *nodes;
    VEC(uint32_t) postorder;
} Graph;

static Node *node_of(const Graph *graph, const Unit *unit) {
    return &graph->nodes[unit - graph->program->units];
}

// The class library is one large cycle through its virtual calls, so there only a call to itself counts as recursion.
static void search_from(Graph *graph, uint32_t root) {
    VEC(uint32_t) stack = {0};
    graph->nodes[root].is_seen = true;
    vec_push(&stack, root);
    while (stack.count) {
        Node *node = &graph->nodes[vec_last(&stack)];
        if (node->next_edge == node->edges.count) {
            node->is_finished = true;
            vec_push(&graph->postorder, vec_pop(&stack));
            continue;
        }
        const Unit *callee = node->edges.items[node->next_edge++].callee;
        Node *next = node_of(graph, callee);
        next->is_recursive |= next->is_seen && !next->is_finished && (next == node || !is_library(callee));
        if (!next->is_seen)
            vec_push(&stack, (uint32_t)(next - graph->nodes));
        next->is_seen = true;
    }
    vec_free(&stack);
}

static Graph graph_new(Optimized *program, void (*find_edges)(void *graph, uint32_t index)) {
    Graph graph = {.program = program, .nodes = allocate(program->count, sizeof(Node))};
    parallel_for(program->setup.threads, program->count, find_edges, &graph);
    for (int library = 0; library < 2; library++)
        for (uint32_t i = 0; i < program->count; i++)
            if (!graph.nodes[i].is_seen && is_library(&program->units[i]) == library)
                search_from(&graph, i);
    return graph;
}

static void graph_free(Graph *graph) {
    for (uint32_t i = 0; i < graph->program->count; i++)
        vec_free(&graph->nodes[i].edges);
    free(graph->nodes);
    vec_free(&graph->postorder);
}

// ---- Levels. Leaving out the calls that stay calls breaks nearly every cycle.

static Unit *only_callee(const Optimized *program, const IrFunction *function, const IrInstr *call) {
    const IrInstr *code = ir_instr(function, ir_operand(function, call, 0));
    if (code->op != IR_VIRTUAL)
        return callee_of(program, function, call);
    const Targets *targets = receivers_targets(program->receivers, (KnownClass){0}, code->handle);
    return targets->methods.count == 1 ? unit_of(program, targets->methods.items[0].method) : NULL;
}

static void find_inlining_edges(void *context, uint32_t index) {
    Graph *graph = context;
    const IrFunction *function = graph->program->units[index].imported.function;
    vec_each (instr, &function->instrs) {
        if (instr->op != IR_CALL || (instr->flags & IR_NO_RETURN))
            continue;
        Unit *callee = only_callee(graph->program, function, instr);
        if (callee && may_inline_lightly(callee))
            vec_push(&graph->nodes[index].edges, (Edge){callee, 1});
    }
}

void assign_levels(Optimized *program) {
    Graph graph = graph_new(program, find_inlining_edges);
    vec_each (index, &graph.postorder) {
        uint32_t level = 0;
        vec_each (edge, &graph.nodes[*index].edges)
            level = edge->callee->level > level ? edge->callee->level : level;
        program->units[*index].level = level + 1;
    }
    graph_free(&graph);
}

// ---- Frequencies

static bool is_among(TypeList types, const Type *type) {
    for (uint32_t i = 0; i < types.count; i++)
        if (types.items[i] == type)
            return true;
    return false;
}

// Whether training would have seen the call, if it were common. It knew neither the program nor its type arguments.
static bool is_foreseeable(const Method *caller, const Unit *callee) {
    const Method *method = callee->method;
    return is_library(callee) && method->kind == METHOD_DECLARED && !is_among(caller->arguments, method->owner) &&
           !is_among(caller->owner->arguments, method->owner);
}

// The table has no single calls. But one method cannot call another more often than that one is called in all.
float built_in_weight(const Unit *caller, const Unit *callee, float weight) {
    if (weight == 0 || !caller || caller->built_in.calls == 0 || !is_foreseeable(caller->method, callee))
        return weight;
    return fminf(callee->built_in.calls / caller->built_in.calls, weight > 1 ? MOST_LISTED_WEIGHT : 1);
}

// Where calls are being found.
typedef struct {
    const Optimized *program;
    const Unit *caller;
    Node *node;
    float weight;
} Source;

// The callee is guessed to get this share of the calls.
static void add_edge(const Source *source, Unit *callee, float share) {
    const Unit *caller = source->caller;
    float weight = source->weight;
    if (!callee)
        return;
    if (caller->built_in.calls > 0 && is_foreseeable(caller->method, callee))
        weight = built_in_weight(caller, callee, weight);
    else if (is_library(caller) && is_library(callee) && caller->built_in.calls == 0)
        weight = fminf(weight, MOST_LIBRARY_WEIGHT) * share * UNLISTED_SHARE;
    else
        weight = (is_library(caller) ? fminf(weight, MOST_LISTED_WEIGHT) : weight) * share;
    if (weight > 0)
        vec_push(&source->node->edges, (Edge){callee, weight});
}

// An override that the user wrote is more likely meant to run than one that the class library brought along.
// But each record has a ToString, which would all seem to call one another.
static void add_virtual_edges(const Source *source, Method *selector) {
    const Targets *targets = receivers_targets(source->program->receivers, (KnownClass){0}, selector);
    float share = 1 / (float)targets->methods.count;
    if (type_is(selector->owner, KNOWN_OBJECT) && same_text(selector->name, "ToString"))
        return;
    vec_each (target, &targets->methods) {
        Unit *callee = unit_of(source->program, target->method);
        bool is_favoured =
            callee && (!is_library(callee) || selector->owner->arguments.count || callee->built_in.calls > 0);
        add_edge(source, callee, is_favoured ? (1 + share) / 2 : share);
    }
}

static void add_delegate_edges(const Source *source, const IrFunction *function, const IrInstr *call) {
    Methods methods = {0};
    delegate_targets_of(&source->program->delegates, source->program->world, function, call, &methods);
    vec_each (method, &methods)
        add_edge(source, unit_of(source->program, *method), (1 + 1 / (float)methods.count) / 2);
    vec_free(&methods);
}

// A method whose address is taken is probably called back in a loop.
static void add_edges_of(const Source *source, const IrFunction *function, const IrInstr *instr) {
    if (instr->op == IR_VIRTUAL)
        add_virtual_edges(source, instr->handle);
    if (instr->op == IR_CALL)
        add_delegate_edges(source, function, instr);
    if (instr->op == IR_CHECK || instr->op == IR_INITIALIZE || instr->op == IR_STORE_CHECK ||
        (instr->op == IR_CALL && (instr->flags & (IR_NO_RETURN | IR_UNLIKELY))))
        return;
    for (uint32_t i = 0; i < instr->value_count; i++) {
        Unit *callee = unit_at(source->program, function, ir_operand(function, instr, i));
        bool is_callback = callee && (instr->op != IR_CALL || i > 0) && !is_library(callee);
        add_edge(source, callee, is_callback ? IR_LOOP_WEIGHT * IR_LOOP_WEIGHT : 1);
    }
}

static void find_weighted_edges(void *context, uint32_t index) {
    Graph *graph = context;
    Source source = {graph->program, &graph->program->units[index], &graph->nodes[index], 0};
    const IrFunction *function = source.caller->light.function;
    float *weights = ir_block_weights(function, LEAST_CALL_PROBABILITY);
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        source.weight = weights[block];
        ir_each_instr (value, function, block)
            if (source.weight > 0)
                add_edges_of(&source, function, ir_instr(function, value));
    }
    free(weights);
}

// Estimates that pass through cycles grow without meaning. Where they end, the usual counts still give an order.
static float most_frequency(const Unit *unit) {
    return unit->built_in.calls > 0 ? unit->built_in.calls / 4 : MOST_FREQUENCY;
}

// Of the class library's generic code, only calls can show which instantiations a service runs.
static float least_frequency(const Unit *unit) {
    if (unit->serves_requests && (unit->method->definition == unit->method || is_of_web_framework(unit->method)))
        return most_frequency(unit);
    return is_library(unit) ? 0 : 1;
}

// A method's frequency is that of its most frequent call. One that closes a cycle arrives a pass late, and adds
// nothing.
static void spread_frequencies(Graph *graph, float *arriving) {
    Unit *units = graph->program->units;
    bool *is_passed = allocate(graph->program->count, sizeof *is_passed);
    for (uint32_t i = graph->postorder.count; i-- > 0;) {
        uint32_t index = graph->postorder.items[i];
        const Node *node = &graph->nodes[index];
        is_passed[index] = true;
        units[index].frequency =
            fminf(arriving[index] * (node->is_recursive ? IR_LOOP_WEIGHT : 1), most_frequency(&units[index]));
        vec_each (edge, &node->edges) {
            size_t callee = (size_t)(edge->callee - units);
            float frequency = is_passed[callee] ? arriving[index] * fminf(edge->weight, 1) / 2
                                                : units[index].frequency * edge->weight;
            if (frequency > arriving[callee])
                arriving[callee] = fminf(frequency, most_frequency(edge->callee));
        }
    }
    free(is_passed);
}

static void count_frequencies(Optimized *program) {
    float work = 0;
    for (uint32_t i = 0; i < program->count; i++) {
        program->units[i].frequency = profile_calls(program->setup.profile, program->units[i].method);
        work += profile_work(program->setup.profile, program->units[i].method);
    }
    program->frequent = FREQUENT_BY_ESTIMATE * IR_LOOP_WEIGHT + work * FREQUENT_SHARE_OF_WORK;
}

void estimate_frequencies(Optimized *program) {
    if (program->setup.profile) {
        count_frequencies(program);
        return;
    }
    program->frequent = FREQUENT_BY_ESTIMATE;
    Graph graph = graph_new(program, find_weighted_edges);
    float *arriving = allocate(program->count, sizeof *arriving);
    for (uint32_t i = 0; i < program->count; i++)
        arriving[i] = least_frequency(&program->units[i]);
    for (int pass = 0; pass < FREQUENCY_PASSES; pass++)
        spread_frequencies(&graph, arriving);
    free(arriving);
    graph_free(&graph);
}

// A block's first call speaks for it best: that is what a weight is wanted for.
static IrPositionId position_in(const IrFunction *function, IrBlockId block) {
    ir_each_instr (value, function, block)
        if (ir_instr(function, value)->op == IR_CALL)
            return ir_instr(function, value)->position;
    return ir_terminator(function, block)->position;
}

float *block_weights(const Optimized *program, const IrFunction *function) {
    const Profile *profile = program->setup.profile;
    float *weights = ir_block_weights(function, LEAST_PROBABILITY);
    if (!profile || profile_calls(profile, symbol_from_ir(function->symbol)->method) == 0)
        return weights;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        float counted = profile_weight(profile, function, position_in(function, block));
        weights[block] = counted < 0 ? weights[block] : counted;
    }
    return weights;
}

// An estimate that is low only because of the branches before it is given the benefit of the doubt.
bool is_frequent(const Optimized *program, const Unit *unit, float weight) {
    float runs = weight * unit->frequency;
    if (program->setup.profile)
        return runs >= program->frequent;
    return runs >= program->frequent / 4 && weight >= LEAST_PROBABILITY / 2 &&
           (weight > 1 || unit->frequency >= program->frequent);
}
