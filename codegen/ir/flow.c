#include "codegen/ir/flow.h"

#include <string.h>

typedef struct {
    IrBlockId block;
    uint32_t edges_left;
} Visit;

// Successors are visited last first, so that the first comes first in the order. Returns the number of edges.
static size_t find_order(IrFlow *flow, const IrFunction *function) {
    uint32_t total = function->blocks.count, place = total, depth = 0;
    size_t edges = 0;
    Visit *stack = allocate(total, sizeof *stack);
    stack[depth++] = (Visit){IR_ENTRY, ir_terminator(function, IR_ENTRY)->block_count};
    flow->blocks[IR_ENTRY].rank = 1;
    while (depth) {
        Visit *top = &stack[depth - 1];
        if (top->edges_left == 0) {
            flow->order[--place] = top->block;
            depth--;
            continue;
        }
        IrBlockId next = ir_blocks(function, ir_terminator(function, top->block))[--top->edges_left];
        edges++;
        flow->blocks[next].predecessor_count++;
        if (flow->blocks[next].rank)
            continue;
        if (function->blocks.items[next].end == function->blocks.items[next].first)
            internal_error("block %u is reached but is empty", next);
        flow->blocks[next].rank = 1;
        stack[depth++] = (Visit){next, ir_terminator(function, next)->block_count};
    }
    free(stack);
    flow->count = total - place;
    memmove(flow->order, flow->order + place, flow->count * sizeof *flow->order);
    return edges;
}

static void add_predecessor(IrFlow *flow, IrBlockId from, IrBlockId to) {
    IrFlowBlock *target = &flow->blocks[to];
    if (target->predecessor_count == 0 || target->predecessors[target->predecessor_count - 1] != from)
        target->predecessors[target->predecessor_count++] = from;
    if (ir_is_back_edge(flow, from, to))
        target->is_loop_header = flow->has_loops = true;
}

IrFlow ir_flow(const IrFunction *function) {
    IrFlow flow = {.blocks = allocate(function->blocks.count, sizeof *flow.blocks),
                   .order = allocate(function->blocks.count, sizeof *flow.order)};
    size_t edges = find_order(&flow, function);
    // The lists of predecessors follow the order in the same allocation.
    if (flow.count + edges > function->blocks.count)
        flow.order = reallocate(flow.order, flow.count + edges, sizeof *flow.order);
    IrBlockId *next = flow.order + flow.count;
    for (uint32_t i = 0; i < flow.count; i++) {
        IrFlowBlock *block = &flow.blocks[flow.order[i]];
        block->rank = i + 1;
        block->predecessors = next;
        next += block->predecessor_count;
        block->predecessor_count = 0;
    }
    for (uint32_t i = 0; i < flow.count; i++) {
        const IrInstr *end = ir_terminator(function, flow.order[i]);
        for (uint32_t j = 0; j < end->block_count; j++)
            add_predecessor(&flow, flow.order[i], ir_blocks(function, end)[j]);
    }
    return flow;
}

void ir_flow_free(IrFlow *flow) {
    free(flow->order);
    free(flow->blocks);
    *flow = (IrFlow){0};
}

static IrBlockId common_dominator(const IrFlowBlock *blocks, IrBlockId a, IrBlockId b) {
    while (a != b) {
        if (blocks[a].rank > blocks[b].rank)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    }
    return a;
}

// Taking the last predecessor first makes one climb of the tree serve a long chain of jumps to one exit.
static bool update_dominator(IrFlowBlock *blocks, IrFlowBlock *block) {
    IrBlockId found = 0;
    for (uint32_t i = block->predecessor_count; i-- > 0;) {
        IrBlockId from = block->predecessors[i];
        if (from == IR_ENTRY || blocks[from].dominator)
            found = found ? common_dominator(blocks, found, from) : from;
    }
    bool changed = found != block->dominator;
    block->dominator = found;
    return changed;
}

static void number_tree(IrFlow *flow) {
    IrFlowBlock *blocks = flow->blocks;
    // tree_end first holds the size of a subtree, and then the next number to give out within it.
    for (uint32_t i = 0; i < flow->count; i++)
        blocks[flow->order[i]].tree_end = 1;
    for (uint32_t i = flow->count; i-- > 1;)
        blocks[blocks[flow->order[i]].dominator].tree_end += blocks[flow->order[i]].tree_end;
    blocks[IR_ENTRY].tree_end = 1;
    for (uint32_t i = 1; i < flow->count; i++) {
        IrFlowBlock *block = &blocks[flow->order[i]], *parent = &blocks[block->dominator];
        block->tree_first = parent->tree_end;
        parent->tree_end += block->tree_end;
        block->tree_end = block->tree_first + 1;
    }
}

// The iterative algorithm of Cooper, Harvey and Kennedy.
void ir_find_dominators(IrFlow *flow) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < flow->count; i++)
            changed |= update_dominator(flow->blocks, &flow->blocks[flow->order[i]]);
        changed &= flow->has_loops;
    }
    number_tree(flow);
}

// A loop is its header and the later blocks that lead back to it.
static void mark_loop(IrFlow *flow, IrBlockId header, IrBlockId *stack) {
    IrFlowBlock *blocks = flow->blocks;
    uint32_t depth = 0;
    blocks[header].loop = stack[depth++] = header;
    while (depth) {
        IrFlowBlock *block = &blocks[stack[--depth]];
        block->loop_depth++;
        for (uint32_t i = 0; i < block->predecessor_count; i++) {
            IrBlockId from = block->predecessors[i];
            if (blocks[from].rank > blocks[header].rank && blocks[from].loop != header) {
                blocks[from].loop = header;
                stack[depth++] = from;
            }
        }
    }
}

void ir_find_loops(IrFlow *flow) {
    if (!flow->has_loops)
        return;
    IrBlockId *stack = allocate(flow->count, sizeof *stack);
    for (uint32_t i = 0; i < flow->count; i++)
        if (flow->blocks[flow->order[i]].is_loop_header)
            mark_loop(flow, flow->order[i], stack);
    free(stack);
}
