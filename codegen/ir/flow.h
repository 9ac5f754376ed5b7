// The control flow of a function: order, predecessors, dominators and loops. Irreducible graphs are allowed.
// A handler is a successor of its IR_TRY and of nothing else.
#ifndef CODEGEN_IR_FLOW_H
#define CODEGEN_IR_FLOW_H

#include "codegen/ir/ir.h"

typedef struct {
    uint32_t rank;       // its place in the order, counted from 1; zero if it is unreachable
    bool is_loop_header; // an edge comes to it from itself or from a later block
    uint32_t predecessor_count;
    IrBlockId *predecessors; // the reachable ones, each once, in order

    // Set by ir_find_dominators. A walk of the dominator tree numbers a block's subtree from tree_first to tree_end.
    IrBlockId dominator;
    uint32_t tree_first, tree_end;

    // Set by ir_find_loops. Each block that lies on a cycle is in a loop.
    IrBlockId loop; // the header of the innermost loop that holds it
    uint32_t loop_depth;
} IrFlowBlock;

typedef struct {
    uint32_t count;      // of reachable blocks
    IrBlockId *order;    // reverse postorder
    IrFlowBlock *blocks; // by block
    bool has_loops;
} IrFlow;

// Finds the order, the predecessors and the loop headers.
IrFlow ir_flow(const IrFunction *function);
void ir_find_dominators(IrFlow *flow);
void ir_find_loops(IrFlow *flow);
void ir_flow_free(IrFlow *flow);

// A block dominates itself. Both must be reachable.
static inline bool ir_dominates(const IrFlow *flow, IrBlockId above, IrBlockId below) {
    uint32_t place = flow->blocks[below].tree_first;
    return flow->blocks[above].tree_first <= place && place < flow->blocks[above].tree_end;
}

static inline bool ir_is_back_edge(const IrFlow *flow, IrBlockId from, IrBlockId to) {
    return flow->blocks[to].rank <= flow->blocks[from].rank;
}

// The block that can be entered only by this side of a BRANCH, so that all which it dominates knows the condition. Side
// 0 is the true one. Zero if there is no such block, or if `end` is another terminator.
static inline IrBlockId ir_block_behind(const IrFlow *flow, const IrFunction *function, const IrInstr *end,
                                        uint32_t side) {
    const IrBlockId *targets = ir_blocks(function, end);
    bool is_fork = end->op == IR_BRANCH && targets[0] != targets[1];
    return is_fork && flow->blocks[targets[side]].predecessor_count == 1 ? targets[side] : 0;
}

#endif
