// Estimates how often each method is called in one run of the program, or takes that from a profile.
//
// Each call has a weight: how often it is made for each call of its caller. That comes from the loops and branches
// around it or, within the class library, from the built-in profile. A method outside the library is taken to run at
// least once, and frequencies flow from callers to callees, multiplied by the weights.
#include <math.h>

#include "ilc/optimize/call_graph.h"

// The second pass takes up what the first sent along edges that lead backwards in the order.
enum { FREQUENCY_PASSES = 2 };

// For calls within the class library from a method that the built-in profile does not list. The library's loops are
// mostly short and nest deeply through calls, so each counts for little. Each call also passes on only a share, so that
// the estimate fades with the distance from the program.
#define MOST_LIBRARY_WEIGHT 2.0F
#define UNLISTED_SHARE 0.5F
// For the library's other calls. It is well below the weight of two nested loops, for the same reason.
#define MOST_LISTED_WEIGHT 16.0F
// A call behind many branches, as in a case of a large switch, still passes on this much of its caller's frequency.
#define LEAST_CALL_PROBABILITY 0.25F
// As often as the body of four nested loops. Beyond that, an estimate says no more about which method is hotter.
#define MOST_FREQUENCY 4096.0F
// Half of IR_LOOP_WEIGHT: a call on one side of a branch, in a single loop, is just frequent.
#define FREQUENT_BY_ESTIMATE 4.0F
// With a profile, the threshold grows with the instructions that were run, so that a longer training run does not make
// more of the program hot.
#define FREQUENT_SHARE_OF_WORK 1e-6F

static bool is_among(TypeList types, const Type *type) {
    for (uint32_t i = 0; i < types.count; i++)
        if (types.items[i] == type)
            return true;
    return false;
}

// Whether the runs behind the built-in profile would have seen this call, if it were common. They cannot have seen a
// call into the program, or into a type that the caller has as a type argument.
static bool is_covered_by_training(const Method *caller, const Unit *callee) {
    const Method *method = callee->method;
    return is_library(callee) && method->kind == METHOD_DECLARED && !is_among(caller->arguments, method->owner) &&
           !is_among(caller->owner->arguments, method->owner);
}

// The built-in profile counts how often each method is called, but not by whom. The ratio of the two counts is still an
// upper bound on the weight, since the caller cannot make more calls than the callee receives in all.
float built_in_weight(const Unit *caller, const Unit *callee, float weight) {
    if (weight == 0 || !caller || caller->built_in.calls == 0 || !is_covered_by_training(caller->method, callee))
        return weight;
    return fminf(callee->built_in.calls / caller->built_in.calls, weight > 1 ? MOST_LISTED_WEIGHT : 1);
}

// The block whose calls are being turned into edges.
typedef struct {
    const Optimized *program;
    const Unit *caller;
    CallNode *node;
    float weight;
} Source;

// The callee is guessed to get this share of the calls.
static void add_edge(const Source *source, Unit *callee, float share) {
    const Unit *caller = source->caller;
    float weight = source->weight;
    if (!callee)
        return;
    if (caller->built_in.calls > 0 && is_covered_by_training(caller->method, callee))
        weight = built_in_weight(caller, callee, weight);
    else if (is_library(caller) && is_library(callee) && caller->built_in.calls == 0)
        weight = fminf(weight, MOST_LIBRARY_WEIGHT) * share * UNLISTED_SHARE;
    else
        weight = (is_library(caller) ? fminf(weight, MOST_LISTED_WEIGHT) : weight) * share;
    if (weight > 0)
        vec_push(&source->node->edges, (CallEdge){callee, weight});
}

// The overrides share a virtual call equally, but a likely one gets at least half of it: one that the user wrote, that
// the built-in profile lists, or that implements a generic type. Object.ToString is left out, because each record's
// ToString calls it for its members, so all of them would seem to form one hot recursion.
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

// Calls on failing paths are left out. A program's method whose address is taken is probably called back in a loop.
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
    CallGraph *graph = context;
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

// Estimates grow without bound along cycles, so they are capped. A listed method's cap follows its count in the
// built-in profile, which thereby ranks the methods that reach their caps.
static float most_frequency(const Unit *unit) {
    return unit->built_in.calls > 0 ? unit->built_in.calls / 4 : MOST_FREQUENCY;
}

// No loop of a service leads to the code that answers requests, so that code starts out as frequent. Generic code
// outside ASP.NET does not: the built-in profile lists definitions, and only calls can show which instantiations run.
static float least_frequency(const Unit *unit) {
    if (unit->serves_requests && (unit->method->definition == unit->method || is_of_web_framework(unit->method)))
        return most_frequency(unit);
    return is_library(unit) ? 0 : 1;
}

// One pass, callers first. A method takes the frequency of its most frequent call, and not the sum of all. An edge to a
// method that has been passed closes a cycle: it takes effect in the next pass, and is damped so that no cycle feeds
// itself. Recursion counts as one loop instead.
static void spread_frequencies(CallGraph *graph, float *arriving) {
    Unit *units = graph->program->units;
    bool *is_passed = allocate(graph->program->count, sizeof *is_passed);
    for (uint32_t i = graph->postorder.count; i-- > 0;) {
        uint32_t index = graph->postorder.items[i];
        const CallNode *node = &graph->nodes[index];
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
    CallGraph graph = call_graph_new(program, find_weighted_edges);
    float *arriving = allocate(program->count, sizeof *arriving);
    for (uint32_t i = 0; i < program->count; i++)
        arriving[i] = least_frequency(&program->units[i]);
    for (int pass = 0; pass < FREQUENCY_PASSES; pass++)
        spread_frequencies(&graph, arriving);
    free(arriving);
    call_graph_free(&graph);
}

// After inlining, a block holds code from several places. Weights serve to judge calls, so its first call decides.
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

// An estimate cannot know which way branches go, so code in a loop or a frequent method gets a lower threshold.
bool is_frequent(const Optimized *program, const Unit *unit, float weight) {
    float runs = weight * unit->frequency;
    if (program->setup.profile)
        return runs >= program->frequent;
    return runs >= program->frequent / 4 && weight >= LEAST_PROBABILITY / 2 &&
           (weight > 1 || unit->frequency >= program->frequent);
}
