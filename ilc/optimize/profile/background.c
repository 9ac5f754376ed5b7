#include "ilc/optimize/profile/background.h"

#include <ctype.h>
#include <math.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/flow.h"
#include "ilc/optimize/profile/letters.h"
#include "ilc/optimize/profile/portable.h"
#include "ilc/optimize/profile/records.h"

enum { MOST_RUNS = 16 };
// Of a run's methods that are not generic. A client has about half of what a web server runs.
#define LEAST_CONTAINED_SHARE 0.75F
// For each billion instructions. It is as few as the table lists.
#define LEAST_CALLS 256.0F

static float calls_of(char letter) {
    return ratio_of(letter) * LEAST_CALLS / LEAST_RATIO_OF_LETTER;
}

// The letters of a pattern's calls, one for each run, or NULL.
static const char *letters_of(const BuiltInRow *row, uint32_t pattern) {
    for (const char *next = row->instances; next && *next; next += strcspn(next, " ")) {
        char *colon = NULL;
        if (strtoul(next, &colon, 16) == pattern)
            return colon + 1;
        next = colon;
    }
    return NULL;
}

// ---- Which runs the program is like

static void count_by_run(void *counts, const BuiltInRow *row) {
    const char *letters = letters_of(row, 0);
    for (uint32_t run = 0; letters && isalpha(letters[run]); run++)
        ((uint32_t *)counts)[run] += ratio_of(letters[run]) > 0;
}

// Gives a bit for each.
static uint32_t like_runs(const World *world, const bool *is_likely) {
    uint32_t listed[MOST_RUNS] = {0}, contained[MOST_RUNS] = {0}, runs = 0;
    built_in_each_row(count_by_run, listed);
    Map seen = {0}; // overloads may share a row
    vec_each (method, &world->methods) {
        if ((*method)->definition != *method ||
            (is_likely && !is_likely[world_node(world, symbol_for_method(SYMBOL_CODE, *method))]))
            continue;
        const BuiltInRow *row = built_in_row(*method);
        if (row && !map_at(&seen, key_of(row, 0))->number++)
            count_by_run(contained, row);
    }
    map_free(&seen);
    for (uint32_t run = 0; run < MOST_RUNS; run++)
        runs |= (uint32_t)((float)contained[run] > (float)listed[run] * LEAST_CONTAINED_SHARE) << run;
    return runs;
}

// ---- One method's blocks

static float guess_taken(const IrInstr *end) {
    return end->flags & IR_LIKELY ? 1 : end->flags & IR_UNLIKELY ? 0 : 0.5F;
}

// An instantiation or a processor may have blocks that training had not, and these get what flows in. What only an
// exception reaches never runs, though a `finally` has the same offsets there as on the normal path.
static TrainedBlock *weigh_blocks(const IrFunction *body, const BuiltInRow *row) {
    TrainedBlock *weights = allocate(body->blocks.count, sizeof *weights);
    bool *is_normal = allocate(body->blocks.count, sizeof *is_normal);
    IrFlow flow = ir_flow(body);
    is_normal[IR_ENTRY] = true;
    weights[IR_ENTRY].entered = 1;
    for (uint32_t i = 0; i < flow.count; i++) {
        IrBlockId block = flow.order[i];
        if (!is_normal[block])
            continue;
        const IrInstr *end = ir_terminator(body, block);
        TrainedBlock trained = trained_block(row, body, end), *weight = &weights[block];
        weight->entered = trained.is_listed && block != IR_ENTRY ? trained.entered : weight->entered;
        weight->taken = trained.has_odds ? trained.taken : guess_taken(end);
        uint32_t count = end->op == IR_TRY ? 1 : end->block_count;
        for (uint32_t j = 0; j < count; j++) {
            IrBlockId next = ir_blocks(body, end)[j];
            float share = end->op == IR_BRANCH ? fabsf((float)j - weight->taken) : 1 / (float)count;
            is_normal[next] = true;
            weights[next].entered += ir_is_back_edge(&flow, block, next) ? 0 : weight->entered * share;
        }
    }
    ir_flow_free(&flow);
    free(is_normal);
    return weights;
}

// ---- Calls

typedef struct {
    Method *method;
    const BuiltInRow *row;
    bool is_listed; // or else its calls follow from its callers'
    float calls;
    TrainedBlock *weights;
} Worker;

typedef struct {
    const World *world;
    uint32_t runs;
    Map rows;    // by definition: a BuiltInRow, or `no_row`
    Map workers; // by method
    Map targets; // by pattern: its one Symbol, or `several`
    VEC(Worker *) order, stack;
} Replay;

static const BuiltInRow no_row;
static Symbol several;

static const BuiltInRow *row_of(Replay *replay, Method *method) {
    if (method->kind != METHOD_DECLARED)
        return &no_row;
    MapValue *known = map_at(&replay->rows, key_of(method->definition, 0));
    const BuiltInRow *row = known->pointer ? known->pointer : built_in_row(method);
    return known->pointer = (void *)(row ? row : &no_row);
}

static Worker *worker_of(Replay *replay, Method *method) {
    Worker *worker = map_get(&replay->workers, key_of(method, 0)).pointer;
    if (!worker) {
        worker = map_at(&replay->workers, key_of(method, 0))->pointer = allocate(1, sizeof *worker);
        *worker = (Worker){method, .row = row_of(replay, method)};
        worker->weights = weigh_blocks(world_body(replay->world, method), worker->row);
        vec_push(&replay->order, worker);
    }
    return worker;
}

static float listed_calls(const Replay *replay, const char *letters) {
    float calls = 0;
    for (uint32_t run = 0; letters && isalpha(letters[run]); run++)
        calls = replay->runs >> run & 1 ? fmaxf(calls, calls_of(letters[run])) : calls;
    return calls;
}

// The instantiations that match one pattern share its calls.
static void add_listed_methods(Replay *replay) {
    Map matches = {0};
    const char **found = allocate(replay->world->methods.count, sizeof *found);
    for (uint32_t i = 0; i < replay->world->methods.count; i++) {
        Method *method = replay->world->methods.items[i];
        const BuiltInRow *row = row_of(replay, method);
        found[i] = row->instances ? letters_of(row, arguments_pattern(method)) : NULL;
        map_at(&matches, key_of_pair(found[i], row))->number++;
    }
    for (uint32_t i = 0; i < replay->world->methods.count; i++) {
        Method *method = replay->world->methods.items[i];
        uint64_t count = map_get(&matches, key_of_pair(found[i], row_of(replay, method))).number;
        float calls = listed_calls(replay, found[i]) / (float)count;
        if (calls >= LEAST_CALLS) {
            Worker *worker = worker_of(replay, method);
            worker->is_listed = true;
            worker->calls = calls;
            vec_push(&replay->stack, worker);
        }
    }
    map_free(&matches);
    free((void *)found);
}

static bool is_framework_code(const World *world, const Symbol *symbol) {
    if (!symbol || symbol->kind != SYMBOL_CODE || !world_body(world, symbol->method))
        return false;
    return !symbol->method->owner->module || symbol->method->owner->module->is_framework;
}

// The table leaves out small methods, and cannot know all instantiations. Such a method gets the
// calls of its most frequent direct call. To be passed on again they must have doubled, and they have a bound, so a
// cycle comes to rest.
static void pass_calls_on(Replay *replay, const Worker *caller) {
    const IrFunction *body = world_body(replay->world, caller->method);
    for (IrBlockId block = IR_ENTRY; block < body->blocks.count; block++) {
        float calls = fminf(caller->calls * caller->weights[block].entered, calls_of('z'));
        ir_each_instr (value, body, block) {
            const IrInstr *call = ir_instr(body, value);
            const Symbol *code =
                call->op == IR_CALL ? symbol_from_ir(ir_symbol_of(body, ir_operand(body, call, 0))) : NULL;
            if (calls < LEAST_CALLS || !is_framework_code(replay->world, code))
                continue;
            Worker *callee = worker_of(replay, code->method);
            if (!callee->is_listed && calls >= 2 * callee->calls) {
                callee->calls = calls;
                vec_push(&replay->stack, callee);
            }
        }
    }
}

// ---- Targets

static void index_target(Replay *replay, Symbol *symbol) {
    MapValue *known = map_at(&replay->targets, (Key){target_pattern(symbol), 0});
    known->pointer = known->pointer ? &several : symbol;
}

static void index_targets(Replay *replay) {
    vec_each (type, &replay->world->constructed)
        index_target(replay, symbol_for_type(SYMBOL_TYPE, *type));
    vec_each (worker, &replay->order)
        index_target(replay, symbol_for_method(SYMBOL_CODE, (*worker)->method));
}

static SeenTargets targets_at(const Replay *replay, const BuiltInRow *row, uint32_t offset, float calls) {
    SeenTargets targets = {0};
    for (char *next = (char *)row->targets; next && *next; next += 2) {
        uint32_t at = (uint32_t)strtoul(next, &next, 10);
        Symbol *symbol = map_get(&replay->targets, (Key){strtoul(next + 1, &next, 16), 0}).pointer;
        if (at == offset && symbol && symbol != &several)
            vec_push(&targets, (SeenTarget){symbol, calls * probability_of(next[1])});
    }
    return targets;
}

// ---- The profile

static void add_to_profile(const Replay *replay, const Worker *worker, Profile *profile) {
    const IrFunction *body = world_body(replay->world, worker->method);
    IlcProfileBlock *blocks = allocate(body->blocks.count, sizeof *blocks);
    VEC(SeenTargets) sites = {0};
    for (IrBlockId block = IR_ENTRY; block < body->blocks.count; block++) {
        TrainedBlock weight = worker->weights[block];
        float entered = weight.entered * worker->calls;
        blocks[block] = (IlcProfileBlock){(uint64_t)entered, (uint64_t)(entered * weight.taken)};
        ir_each_instr (value, body, block)
            if (is_profile_site(ir_instr(body, value)))
                vec_push(&sites, targets_at(replay, worker->row, il_offset_of(body, ir_instr(body, value)), entered));
    }
    profile_add(profile, body, blocks, sites.items);
    free(blocks);
    vec_free(&sites);
}

Profile *background_profile(const World *imported, const bool *is_likely) {
    Replay replay = {imported, .runs = like_runs(imported, is_likely)};
    if (!replay.runs)
        return NULL;
    add_listed_methods(&replay);
    while (replay.stack.count)
        pass_calls_on(&replay, vec_pop(&replay.stack));
    index_targets(&replay);
    Profile *profile = profile_new();
    vec_each (worker, &replay.order) {
        add_to_profile(&replay, *worker, profile);
        free((*worker)->weights);
        free(*worker);
    }
    map_free(&replay.rows);
    map_free(&replay.workers);
    map_free(&replay.targets);
    vec_free(&replay.order);
    vec_free(&replay.stack);
    return profile;
}
