// Estimates how often each method is called in one run of the program, or takes that from a profile.
//
// Each call has a weight: how often it is made for each call of its caller. That comes from the loops and branches
// around it or, within the class library, from the built-in profile. A method outside the library is taken to run at
// least once, and frequencies flow from callers to callees, multiplied by the weights.
#include <math.h>
#include <pthread.h>

#include "ilc/optimize/call_graph.h"
#include "support/parallel.h"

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

// The weight of a call in a block of weight `weight`, for a callee that is guessed to get this share of the calls.
static float call_weight(const Unit *caller, const Unit *callee, float weight, float share) {
    if (caller->built_in.calls > 0 && is_covered_by_training(caller->method, callee))
        return built_in_weight(caller, callee, weight);
    if (is_library(caller) && is_library(callee) && caller->built_in.calls == 0)
        return fminf(weight, MOST_LIBRARY_WEIGHT) * share * UNLISTED_SHARE;
    return (is_library(caller) ? fminf(weight, MOST_LISTED_WEIGHT) : weight) * share;
}

static bool is_cold_call(const Unit *caller, const Unit *callee) {
    return call_weight(caller, callee, 1, 1) == 0;
}

// ---- Edges

typedef struct {
    CallGraph graph;
    pthread_mutex_t lock; // for `lists`, here and in the graph
    Map lists;            // CalleeList, by virtual method, or by delegate type and field
} EdgeFinder;

// The block whose calls are being turned into edges.
typedef struct {
    EdgeFinder *finder;
    const Optimized *program;
    const Unit *caller;
    CallNode *node;
    float weight;
} Source;

static void add_edge(const Source *source, Unit *callee, float share) {
    float weight = callee ? call_weight(source->caller, callee, source->weight, share) : 0;
    if (weight > 0)
        vec_push(&source->node->edges, (CallEdge){.callee = callee, .weight = weight});
}

// The overrides share a virtual call equally, but a likely one gets at least half of it: one that the user wrote, that
// the built-in profile lists, or that implements a generic type.
static void list_overrides(const Source *source, const IrInstr *lookup, CalleeList *list) {
    Method *selector = lookup->handle;
    const Targets *targets = receivers_targets(source->program->receivers, (KnownClass){0}, selector);
    float share = 1 / (float)targets->methods.count;
    vec_each (target, &targets->methods) {
        Unit *callee = unit_of(source->program, target->method);
        if (!callee)
            continue;
        bool is_favoured = !is_library(callee) || selector->owner->arguments.count || callee->built_in.calls > 0;
        vec_push(&list->items, (Callee){callee, is_favoured ? (1 + share) / 2 : share});
    }
}

static void list_delegate_targets(const Source *source, const IrInstr *call, CalleeList *list) {
    const Optimized *program = source->program;
    Methods methods = {0};
    delegate_targets_of(&program->delegates, program->receivers, source->caller->light.function, call, UINT32_MAX,
                        &methods);
    vec_each (method, &methods)
        if (unit_of(program, *method))
            vec_push(&list->items, (Callee){unit_of(program, *method), (1 + 1 / (float)methods.count) / 2});
    vec_free(&methods);
}

// For a VIRTUAL, or a call through a delegate. The first one with this key makes the list.
static void add_list_edge(const Source *source, const IrInstr *instr, Key key) {
    EdgeFinder *finder = source->finder;
    failure_lock(&finder->lock);
    CalleeList *list = map_get(&finder->lists, key).pointer;
    if (!list) {
        list = map_at(&finder->lists, key)->pointer = allocate(1, sizeof *list);
        list->number = finder->graph.lists.count;
        vec_push(&finder->graph.lists, list);
        (instr->op == IR_VIRTUAL ? list_overrides : list_delegate_targets)(source, instr, list);
    }
    failure_unlock(&finder->lock);
    vec_push(&source->node->edges, (CallEdge){.list = list, .weight = source->weight});
}

// Object.ToString is left out. Each record's ToString calls it for its members, so all would seem to be recursive.
static void add_virtual_edges(const Source *source, const IrInstr *lookup) {
    const Method *selector = lookup->handle;
    if (!type_is(selector->owner, KNOWN_OBJECT) || !same_text(selector->name, "ToString"))
        add_list_edge(source, lookup, key_of(selector, 0));
}

static void add_delegate_edges(const Source *source, const IrFunction *function, const IrInstr *call) {
    const Field *field = delegate_code_field(function, call);
    Method *seen = delegate_target_in_sight(function, call);
    if (seen)
        add_edge(source, unit_of(source->program, seen), 1);
    else if (field)
        add_list_edge(source, call, key_of_pair(call->handle, field));
}

// Calls on failing paths are left out. A program's method whose address is taken is probably called back in a loop.
static void add_edges_of(const Source *source, const IrFunction *function, const IrInstr *instr) {
    if (instr->op == IR_VIRTUAL)
        add_virtual_edges(source, instr);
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
    EdgeFinder *finder = context;
    const CallGraph *graph = &finder->graph;
    Source source = {finder, graph->program, &graph->program->units[index], &graph->nodes[index], 0};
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

static CallGraph weighted_graph(Optimized *program) {
    EdgeFinder finder = {.graph = call_graph_new(program), .lock = PTHREAD_MUTEX_INITIALIZER};
    finder.graph.ignores = is_cold_call;
    parallel_for(program->setup.threads, program->count, find_weighted_edges, &finder);
    map_free(&finder.lists);
    call_graph_search(&finder.graph);
    return finder.graph;
}

// ---- Frequencies

// Estimates grow without bound along cycles, so they are capped. A listed method's cap follows its count in the
// built-in profile, which thereby ranks the methods that reach their caps.
static float most_frequency(const Unit *unit) {
    return unit->built_in.calls > 0 ? unit->built_in.calls / 4 : MOST_FREQUENCY;
}

static float least_frequency(const Unit *unit) {
    return is_library(unit) ? 0 : 1;
}

// What a caller offers to the callees in a list.
typedef struct {
    float arriving, frequency, weight;
} Offer;

typedef struct {
    Unit *units;
    float *arriving;  // by unit: the frequency of its most frequent call so far
    bool *is_passed;  // by unit
    Offer (*last)[2]; // by list, and by whether the caller is in the class library
} Pass;

// An edge to a method that has been passed closes a cycle. It takes effect in the next pass, and is damped so that no
// cycle feeds itself.
static void pass_on(const Pass *pass, const Unit *caller, const Unit *callee, float weight) {
    float *arriving = &pass->arriving[callee - pass->units];
    float frequency = pass->is_passed[callee - pass->units]
                          ? pass->arriving[caller - pass->units] * fminf(weight, 1) / 2
                          : caller->frequency * weight;
    if (frequency > *arriving)
        *arriving = fminf(frequency, most_frequency(callee));
}

// A caller that offers no more than an earlier one of its kind can raise no frequency, so it need not walk the list.
// That does not hold for one in the built-in profile, whose weights depend on its own count.
static void pass_on_to_list(const Pass *pass, const Unit *caller, const CallEdge *edge) {
    if (caller->frequency == 0)
        return;
    if (caller->built_in.calls == 0) {
        Offer offer = {pass->arriving[caller - pass->units], caller->frequency, edge->weight};
        Offer *last = &pass->last[edge->list->number][is_library(caller)];
        if (offer.arriving <= last->arriving && offer.frequency <= last->frequency && offer.weight <= last->weight)
            return;
        *last = offer;
    }
    vec_each (callee, &edge->list->items)
        pass_on(pass, caller, callee->unit, call_weight(caller, callee->unit, edge->weight, callee->share));
}

// One pass, callers first. A method takes the frequency of its most frequent call, and not the sum of all. Recursion
// counts as one loop.
static void spread_frequencies(const CallGraph *graph, float *arriving) {
    Pass pass = {graph->program->units, arriving, allocate(graph->program->count, sizeof *pass.is_passed),
                 allocate(graph->lists.count, sizeof *pass.last)};
    for (uint32_t i = graph->postorder.count; i-- > 0;) {
        uint32_t index = graph->postorder.items[i];
        const CallNode *node = &graph->nodes[index];
        Unit *unit = &pass.units[index];
        pass.is_passed[index] = true;
        unit->frequency = fminf(arriving[index] * (node->is_recursive ? IR_LOOP_WEIGHT : 1), most_frequency(unit));
        vec_each (edge, &node->edges) {
            if (edge->list)
                pass_on_to_list(&pass, unit, edge);
            else
                pass_on(&pass, unit, edge->callee, edge->weight);
        }
    }
    free(pass.is_passed);
    free(pass.last);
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
    CallGraph graph = weighted_graph(program);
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
