// What the running program shows the optimiser: how often plain code runs, what its indirect calls reach, and what
// finished static constructors have left.
#ifndef ILC_ENGINE_OBSERVE_H
#define ILC_ENGINE_OBSERVE_H

#include "ilc/optimize/on_demand.h"

// Gives a copy that samples the targets of its indirect calls, and may count down `counter` in its loops. NULL if
// there is nothing to add.
IrFunction *add_probes(const IrFunction *function, int64_t *counter, bool counts_loops);

// These are as in RunningProgram.
const SeenTargets *sampled_targets(const IrPosition *position);
bool fold_finished_statics(IrFunction *function);
Type *class_in_static(Field *field);

#endif
