// What the parts of the optimiser share.
//
// Each method first gets a "light" body, callees before callers, by steps that hardly make code larger. That is its
// final body at tier 1. A hot or warm method then gets a "hot" body, into which light bodies are inlined from the top
// down.
#ifndef ILC_OPTIMIZE_INTERNAL_H
#define ILC_OPTIMIZE_INTERNAL_H

#include "codegen/ir/edit.h"
#include "codegen/ir/passes.h"
#include "codegen/ir/rewrite.h"
#include "ilc/optimize/delegates.h"
#include "ilc/optimize/on_demand.h"
#include "ilc/optimize/optimize.h"
#include "ilc/optimize/profile/built_in.h"
#include "ilc/optimize/receivers.h"

// A function, with what its callers want to know of it.
typedef struct {
    const IrFunction *function;
    uint32_t size;
    bool can_inline, has_loops;
    bool always_throws;
    bool gives_not_null, gives_fresh; // its result is never null; it may be a new object
    Type *exact_result;               // of the object that it gives, if that is always of one type
    uint64_t borrowed;                // bit n: it keeps no copy of argument n
} Body;

// A method, with its bodies and all that the optimiser decides about it.
typedef struct {
    Method *method;
    Body imported, light;
    Body base;            // the light body for the base level of processor, if that differs: see two_bodies.h
    IrFunction *finished; // what the executable holds
    IrFunction *prepared; // the imported body with counters or odds, if there are any
    IrFunction *hot;
    BuiltInCounts built_in;
    uint32_t level;        // above those of the callees that it may inline, recursion aside
    float frequency;       // estimated calls for each run of the program
    float heat;            // its work for each instruction, and so its claim on the budgets; zero for none
    uint32_t direct_calls; // in all the light bodies
    uint32_t rank;         // see optimized_rank
    uint8_t tier;
    _Atomic bool was_inlined;
} Unit;

struct Optimized {
    const World *world;
    const RunningProgram *running; // NULL in the compiler
    OptimizeSetup setup;
    Receivers *receivers;
    DelegateTargets delegates;
    Unit *units; // in the order of world->methods
    uint32_t count;
    Map by_method;
    Map allocations;     // by type, as the forecast guesses them; empty with a profile
    Profile *background; // the counts of the framework's background work, or NULL
    bool makes_warm;     // the hot bodies that are being made are for tier 1
    bool makes_base;     // this is a copy, under which a base body is being made
    uint32_t level;      // units below it have their light bodies
    float frequent;      // code counts as frequent from this many runs on
};

static inline Unit *unit_of(const Optimized *program, const Method *method) {
    return map_get(&program->by_method, key_of(method, 0)).pointer;
}

// The unit whose code the value is, or NULL.
static inline Unit *unit_at(const Optimized *program, const IrFunction *function, IrValue code) {
    const Symbol *symbol = symbol_from_ir(ir_symbol_of(function, ir_original(function, code)));
    return symbol && symbol->kind == SYMBOL_CODE ? unit_of(program, symbol->method) : NULL;
}

// The unit that the code at a position came from, or NULL.
static inline Unit *unit_at_position(const Optimized *program, const IrFunction *function, IrPositionId position) {
    return position ? unit_of(program, function->positions.items[position].method) : NULL;
}

static inline Unit *callee_of(const Optimized *program, const IrFunction *function, const IrInstr *call) {
    return unit_at(program, function, ir_operand(function, call, 0));
}

// The light body if its level is finished, or else the imported one. The choice cannot depend on how threads are timed.
static inline const Body *best_body(const Optimized *program, const Unit *unit) {
    if (unit->level >= program->level)
        return &unit->imported;
    return program->makes_base && unit->base.function ? &unit->base : &unit->light;
}

static inline bool is_library(const Unit *unit) {
    const Module *module = unit->method->owner->module;
    return !module || module->is_framework;
}

// Whether it is the user's, and no package's. Only in the compiler.
static inline bool is_own(const Optimized *program, const Unit *unit) {
    return !is_library(unit) && program->setup.is_own(program->setup.context, unit->method->owner->module);
}

// What the indirect call at this position was seen to reach, or NULL.
static inline const SeenTargets *seen_targets(const Optimized *program, const IrFunction *function,
                                              IrPositionId position) {
    if (program->running)
        return position ? program->running->seen_targets(&function->positions.items[position]) : NULL;
    return program->setup.profile ? profile_targets(program->setup.profile, function, position) : NULL;
}

// ---- optimize.c

// Takes up the result of a pass, if it gave one.
bool adopt(IrFunction **function, IrFunction *result, int cleanings);
uint8_t requested_tier(const OptimizeSetup *setup, Method *method);
// For a warm unit if its tier is 1.
void make_hot_body(const Optimized *program, Unit *unit);

// ---- tiers.c

// Needs the light bodies. Makes the hot ones.
void choose_tiers(Optimized *program);

// ---- summary.c

Body summarize(const Optimized *program, const Unit *unit, const IrFunction *function);
// An IrBorrowedArguments whose context is the program.
uint64_t borrowed_arguments(void *context, const IrFunction *function, const IrInstr *call);
// Whether the call passes and takes what the function declares. One through a function pointer need not.
bool call_matches(const IrFunction *function, const IrInstr *call, const IrFunction *callee);

// ---- levels.c

void assign_levels(Optimized *program);

// ---- frequency.c

// Gives an array, to free, of how often each block runs in one call: by the profile, or else as ir_block_weights does.
float *block_weights(const Optimized *program, const IrFunction *function);
// The instructions that the function runs in a call, with those of the call itself.
float counted_work(const Profile *profile, const IrFunction *function);
// Whether code that runs this often in each call of the unit is worth making larger.
bool is_frequent(const Optimized *program, const Unit *unit, float weight);

// Corrects the estimated weight of a call from `caller`, which may be NULL, by the built-in profile.
float built_in_weight(const Unit *caller, const Unit *callee, float weight);

// ---- devirtualize.c

// Settles, in place, the virtual calls, type tests and store checks that known types decide. If it returns true,
// simplify the function.
bool fold_types(const Optimized *program, const Unit *unit, IrFunction *function);

// ---- fields.c

void mark_reference_loads(IrFunction *function);
// As ir_version_loops.
bool version_loops(const Optimized *program, const Unit *unit, IrFunction *function);

// These passes give a new function, to be simplified, or NULL if they find nothing to do.

// ---- guards.c: turns frequent indirect calls that have few targets into tests and direct calls.
IrFunction *guard_calls(const Optimized *program, const Unit *unit, const IrFunction *function);

// ---- inline.c

// Whether it is small enough that some caller might inline it at tier 1.
bool may_inline_lightly(const Unit *unit);
IrFunction *inline_calls(const Optimized *program, const Unit *unit, const IrFunction *function, bool is_hot);

// ---- lent_tasks.c: inlines the call being copied. If that is an awaited async method, it gets a task on the stack.
void inline_and_lend(const Optimized *program, IrRewrite *rewrite, const Unit *callee, const IrValue *arguments,
                     IrValue results[IR_MAX_RESULTS]);

// ---- stack_objects.c: puts objects that do not outlive the call into stack slots.
bool fits_in_frame(const IrFunction *function, uint32_t object_size);
IrFunction *allocate_on_stack(const Optimized *program, const IrFunction *function, bool is_hot);

// No path that returns is thought less probable than this. It is just above 1 / IR_LOOP_WEIGHT, so that a weight above
// one means "in a loop".
#define LEAST_PROBABILITY 0.14F

#endif
