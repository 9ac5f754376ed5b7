// Which methods the program binds to each type of delegate. Reflection can bind any other, so this is only a guess.
#ifndef ILC_OPTIMIZE_DELEGATES_H
#define ILC_OPTIMIZE_DELEGATES_H

#include "ilc/optimize/receivers.h"

typedef VEC(Method *) Methods;

typedef struct {
    Map by_field; // the number of a list, by the delegate's type and the field that holds the code
    VEC(Methods) lists;
} DelegateTargets;

void delegate_targets_find(DelegateTargets *targets, const World *world);

// The method that a call reaches, if the function itself shows where its delegate was made; or NULL.
Method *delegate_target_in_sight(const IrFunction *function, const IrInstr *call);
// The field from which a call through a delegate loads its code. NULL for any other call.
const Field *delegate_code_field(const IrFunction *function, const IrInstr *call);
// Lists up to `most` of the methods that a call through a delegate probably reaches. Any other call has none.
void delegate_targets_of(const DelegateTargets *targets, const Receivers *receivers, const IrFunction *function,
                         const IrInstr *call, uint32_t most, Methods *methods);

#endif
