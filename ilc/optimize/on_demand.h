// Optimises one method at a time while the program runs, with the passes of the whole-program optimiser. There is no
// world to consult, but there is what the run has shown so far. One thread at a time may call these.
#ifndef ILC_OPTIMIZE_ON_DEMAND_H
#define ILC_OPTIMIZE_ON_DEMAND_H

#include "ilc/optimize/profile/profile.h"

typedef struct {
    // The IR of a callee, or NULL if it is not to be inlined. It must not fail.
    IrFunction *(*body)(Method *method);
    uint32_t (*il_size)(Method *method); // UINT32_MAX if that cannot be told
    bool (*may_have_run)(Method *method);
    // What the indirect call at this position has reached, the commonest first, or NULL. It lasts until the next
    // question.
    const SeenTargets *(*seen_targets)(const IrPosition *position);
    // Settles, in place, what finished static constructors decide. True if the function should then be simplified.
    bool (*fold_statics)(IrFunction *function);
    Type *(*class_in_static)(Field *field); // of the object that it holds for good, or NULL
} RunningProgram;

typedef enum {
    ON_DEMAND_LOOPS, // it has not run yet, so only its loops are worth making larger
    ON_DEMAND_ONCE,  // the same, but it will not be compiled again, so tiny callees are inlined everywhere
    ON_DEMAND_HOT    // it has run often
} OnDemandEffort;

typedef struct OnDemand OnDemand;

OnDemand *on_demand_new(Universe *universe, const Imports *imports, const RunningProgram *running);
// Gives a new function. It may fail, and then leaks its scratch memory.
IrFunction *on_demand_optimize(OnDemand *optimizer, Method *method, const IrFunction *imported, OnDemandEffort effort);

// False for what asks not to be optimised, and for a debug build.
bool may_optimize(Method *method);
bool function_has_loops(const IrFunction *function); // of a compact function

#endif
