#include "ilc/emit/lower/loops.h"

// The nearest dominating header that is less deep.
static IrBlockId find_outer(const IrFlow *flow, IrBlockId header) {
    uint32_t depth = flow->blocks[header].loop_depth;
    IrBlockId block = depth > 1 ? flow->blocks[header].dominator : 0;
    while (block && !(flow->blocks[block].is_loop_header && flow->blocks[block].loop_depth < depth))
        block = flow->blocks[block].dominator;
    return block;
}

Loops loops_find(const IrFunction *function) {
    Loops loops = {.function = function, .flow = ir_flow(function)};
    ir_find_dominators(&loops.flow);
    if (!loops.flow.has_loops)
        return loops;
    ir_find_loops(&loops.flow);
    loops.outer = allocate(function->blocks.count, sizeof(IrBlockId));
    for (uint32_t i = 0; i < loops.flow.count; i++) {
        IrBlockId block = loops.flow.order[i];
        if (loops.flow.blocks[block].is_loop_header)
            loops.outer[block] = find_outer(&loops.flow, block);
    }
    return loops;
}

void loops_free(Loops *loops) {
    ir_flow_free(&loops->flow);
    free(loops->outer);
}
