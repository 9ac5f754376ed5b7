// Optimises the whole program before LLVM sees it: what only a closed world or managed semantics allow, and all
// inlining.
#ifndef ILC_OPTIMIZE_OPTIMIZE_H
#define ILC_OPTIMIZE_OPTIMIZE_H

#include "ilc/optimize/profile/instrument.h"
#include "ilc/optimize/profile/profile.h"

typedef struct {
    bool optimize;           // false puts every method at tier 0
    bool honor_debug_builds; // an assembly that disables optimisation is at tier 0
    bool prefer_size;
    bool has_two_levels; // of processor: a body may then have a `base` beside it
    uint32_t hot_budget; // about how many instructions, after inlining, may go to tier 2 in a small program
    uint32_t threads;
    const Imports *imports;
    const Counters *counters;      // to make the program count what it does, or NULL
    const Profile *profile;        // counts to use in place of estimates, or NULL
    const Profile *forecast_truth; // if not NULL, the forecast's graph is printed beside these counts
    bool (*is_own)(void *context, const Module *module); // the user's, and no package's
    void *context;
} OptimizeSetup;

// Tier 0 methods are only compacted, and neither inline nor are inlined. NoOptimization means tier 0 and
// AggressiveOptimization, outside the class library, tier 2. Otherwise tier 2 goes to the methods that do the most
// work for their size, by the profile or the forecast.
//
// Never inlined: NoInlining, a function with a shared slot, a catch or a boundary, a STACK_ALLOCATE or an IR_TAIL call,
// and the kinds METHOD_NATIVE_CALL, METHOD_NATIVE_ENTRY and METHOD_FILTER.
//
// The result mentions nothing that the world lacks, does not depend on the number of threads, and keeps each NEED
// that is still reachable.
typedef struct Optimized Optimized;

Optimized *optimize_program(const World *world, OptimizeSetup setup);

// For any method of the world.
const IrFunction *optimized_body(const Optimized *optimized, Method *method);
uint8_t optimized_tier(const Optimized *optimized, Method *method);
// Whether it is at tier 2, or at tier 1 but optimised for speed.
bool optimized_is_warm(const Optimized *optimized, Method *method);
// Its place in the executable, as a CodeItem has it.
uint32_t optimized_rank(const Optimized *optimized, Method *method);
// Whether its body was copied into some caller.
bool optimized_was_inlined(const Optimized *optimized, Method *method);

#endif
