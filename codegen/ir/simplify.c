// Promotion and rewriting feed each other: a promoted slot may have held a constant or another slot's address, and a
// folded branch may have hidden the only escape of a slot. They take turns until neither finds more.
#include "codegen/ir/copier.h"
#include "codegen/ir/passes.h"

// Each round copies the function, so this bounds the time for one that keeps showing a little more.
enum { MOST_ROUNDS = 10 };

static IrFunction *settle(IrFunction *function, bool promotes) {
    bool is_unsettled = true;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool promoted = promotes && ir_promote_slots(function);
        if (!promoted && !is_unsettled)
            break;
        IrFunction *copy = ir_rewrite_once(function, NULL, &is_unsettled);
        ir_free_function(function);
        function = copy;
    }
    return function;
}

IrFunction *ir_simplify(IrFunction *function) {
    return settle(function, true);
}

IrFunction *ir_compact(IrFunction *function) {
    return settle(function, false);
}

IrFunction *ir_clean(IrFunction *function, int rounds) {
    function = ir_simplify(function);
    for (int round = 0; round < rounds && ir_remove_redundancy(function); round++)
        function = ir_simplify(function);
    return function;
}
