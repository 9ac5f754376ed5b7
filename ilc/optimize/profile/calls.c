#include "ilc/optimize/profile/calls.h"

#include <math.h>

enum {
    COUNTING_ROUNDS = 6,   // each takes the loss of calls one callee further
    MOST_CHAIN_SIZE = 4000 // about four pages of code
};

typedef struct {
    uint32_t caller, callee; // indices of units
    float weight;            // for each call of the caller
} Call;
typedef VEC(Call) Calls;

static const IrFunction *current_body(const Unit *unit) {
    return unit->hot ? unit->hot : unit->light.function;
}

typedef void CallFinder(const Optimized *program, const Unit *caller, Calls *calls);

static void add_call(const Optimized *program, const Unit *caller, const Unit *callee, float weight, Calls *calls) {
    if (callee && weight != 0) // a call without a position is taken to run once
        vec_push(calls,
                 (Call){(uint32_t)(caller - program->units), (uint32_t)(callee - program->units), fabsf(weight)});
}

static void add_direct_calls(const Optimized *program, const Unit *caller, const IrFunction *function, Calls *calls) {
    vec_each (instr, &function->instrs)
        if (instr->op == IR_CALL)
            add_call(program, caller, callee_of(program, function, instr),
                     profile_weight(program->setup.profile, function, instr->position), calls);
}

static void find_imported_calls(const Optimized *program, const Unit *caller, Calls *calls) {
    add_direct_calls(program, caller, caller->imported.function, calls);
}

static void find_direct_calls(const Optimized *program, const Unit *caller, Calls *calls) {
    add_direct_calls(program, caller, current_body(caller), calls);
}

static void find_all_calls(const Optimized *program, const Unit *caller, Calls *calls) {
    const Profile *profile = program->setup.profile;
    const IrFunction *function = current_body(caller);
    add_direct_calls(program, caller, function, calls);
    vec_each (instr, &function->instrs) {
        if (instr->op != IR_CALL || callee_of(program, function, instr))
            continue;
        const SeenTargets *seen = profile_callees(profile, function, instr->position);
        float weight = profile_weight(profile, function, instr->position);
        for (uint32_t i = 0; seen && i < seen->count; i++)
            add_call(program, caller, unit_of(program, seen->items[i].symbol->method), weight * seen->items[i].share,
                     calls);
    }
}

static void find_inlined_calls(const Optimized *program, const Unit *caller, Calls *calls) {
    const IrFunction *function = current_body(caller);
    Map seen = {0};
    vec_each (position, &function->positions)
        if (position->inlined_at && !map_at(&seen, key_of(position->method, position->inlined_at))->number++)
            add_call(program, caller, unit_of(program, position->method),
                     profile_weight(program->setup.profile, function, position->inlined_at), calls);
    map_free(&seen);
}

static Calls list_calls(const Optimized *program, CallFinder *find) {
    Calls calls = {0};
    for (const Unit *unit = program->units; unit < program->units + program->count; unit++)
        if (profile_calls(program->setup.profile, unit->method) > 0)
            find(program, unit, &calls);
    return calls;
}

// Gives an array, to free, of how often each unit is the callee.
static float *sum_calls(const Optimized *program, const Calls *calls) {
    float *sums = allocate(program->count, sizeof *sums);
    vec_each (call, calls)
        sums[call->callee] += program->units[call->caller].frequency * call->weight;
    return sums;
}

// A weight in inlined code may be far off, so weights only tell which part of a method's direct calls is left. Its
// other calls are all taken to remain, though a guard may have caught them.
void count_calls_left(Optimized *program) {
    const Profile *profile = program->setup.profile;
    float *counted = allocate(program->count, sizeof *counted);
    for (uint32_t i = 0; i < program->count; i++)
        program->units[i].frequency = counted[i] = profile_calls(profile, program->units[i].method);
    Calls imported = list_calls(program, find_imported_calls), direct = list_calls(program, find_direct_calls),
          inlined = list_calls(program, find_inlined_calls);
    float *were_direct = sum_calls(program, &imported);
    for (int round = 0; round < COUNTING_ROUNDS; round++) {
        float *left = sum_calls(program, &direct), *gone = sum_calls(program, &inlined);
        for (uint32_t i = 0; i < program->count; i++) {
            float all = counted[i], most_gone = fminf(all, were_direct[i]);
            if (all == 0)
                continue;
            program->units[i].frequency =
                all - most_gone + (left[i] > 0 ? most_gone * left[i] / (left[i] + gone[i]) : 0);
        }
        free(left);
        free(gone);
    }
    vec_free(&imported);
    vec_free(&direct);
    vec_free(&inlined);
    free(were_direct);
    free(counted);
}

// ---- Order. Each frequent function starts as a chain of its own. From the commonest call down, the callee's chain is
// hung behind the caller's. The chains that are entered most for their size come first.

typedef struct Link {
    Unit *unit;
    struct Link *first, *next;
    // Only in the first of a chain:
    struct Link *last;
    uint32_t size;
    float calls;
} Link;

static int by_weight(const void *first, const void *second) {
    const Call *a = first, *b = second;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return a->caller != b->caller ? (a->caller > b->caller ? 1 : -1)
                                  : (a->callee > b->callee) - (a->callee < b->callee);
}

static int by_density(const void *first, const void *second) {
    const Link *a = *(Link *const *)first, *b = *(Link *const *)second;
    float left = a->calls / (float)a->size, right = b->calls / (float)b->size;
    return left != right ? (left < right ? 1 : -1) : (a > b) - (a < b);
}

static void join(Link *front, Link *back) {
    if (!front || !back || front == back || front->size + back->size > MOST_CHAIN_SIZE)
        return;
    for (Link *link = back; link; link = link->next)
        link->first = front;
    front->last->next = back;
    front->last = back->last;
    front->size += back->size;
    front->calls += back->calls;
}

// The functions that run seldom share the lowest rank but one, so that a program starts with fewer page faults.
void rank_by_calls(Optimized *program) {
    Link *links = allocate(program->count, sizeof *links);
    for (uint32_t i = 0; i < program->count; i++) {
        Unit *unit = &program->units[i];
        unit->rank = unit->frequency > 0;
        if (unit->hot || unit->frequency >= program->frequent)
            links[i] = (Link){unit, &links[i], NULL, &links[i], 1 + ir_size(current_body(unit)), unit->frequency};
    }
    Calls calls = list_calls(program, find_all_calls);
    vec_each (call, &calls)
        call->weight =
            fminf(call->weight * program->units[call->caller].frequency, program->units[call->callee].frequency);
    vec_sort(&calls, by_weight);
    vec_each (call, &calls)
        if (call->weight >= program->frequent)
            join(links[call->caller].first, links[call->callee].first);
    VEC(Link *) chains = {0};
    for (Link *link = links; link < links + program->count; link++)
        if (link->first == link)
            vec_push(&chains, link);
    vec_sort(&chains, by_density);
    uint32_t rank = UINT32_MAX;
    vec_each (chain, &chains)
        for (Link *link = *chain; link; link = link->next)
            link->unit->rank = rank--;
    vec_free(&chains);
    vec_free(&calls);
    free(links);
}
