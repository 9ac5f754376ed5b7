// How often the blocks and the calls of one function run.
#include <math.h>

#include "ilc/optimize/internal.h"

// For a call in a loop of the class library. It is well below the weight of two nested loops, since the library's loops
// are mostly short.
#define MOST_LISTED_WEIGHT 16.0F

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

float counted_work(const Profile *profile, const IrFunction *function) {
    enum { COST_OF_CALL = 6 };
    float work = COST_OF_CALL;
    vec_each (instr, &function->instrs)
        if (!ir_has_trait(instr, IR_FLOATS))
            work += fmaxf(0, profile_weight(profile, function, instr->position));
    return work;
}

// An estimate cannot know which way branches go, so code in a loop or a frequent method gets a lower threshold.
bool is_frequent(const Optimized *program, const Unit *unit, float weight) {
    float runs = weight * unit->frequency;
    if (program->setup.profile)
        return runs >= program->frequent;
    return runs >= program->frequent / 4 && weight >= LEAST_PROBABILITY / 2 &&
           (weight > 1 || unit->frequency >= program->frequent);
}
