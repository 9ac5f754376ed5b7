// Guesses how often each block runs, orders the blocks, and chooses those that poll.
#include "codegen/quick/internal.h"

// A loop is taken to go round 8 times. Deeper loops than these all count the same.
enum { ROUNDS_SHIFT = 3, DEEPEST_LOOP = 6 };
static const float cold_share = 1.0F / 64;

// ---- Depths of loops. ir_find_loops visits a block once for each loop around it, which is quadratic in a state
// machine. Here inner loops are found first, and each then stands for all its blocks, as in Tarjan's test for
// reducibility. A loop with several entries may miss some blocks, which only spoils a guess.

typedef struct {
    IrBlockId header;    // of the innermost loop that holds the block, but for its own
    IrBlockId outermost; // a step towards the header of the largest such loop so far
} Nesting;

static IrBlockId outermost_around(Nesting *nestings, IrBlockId block) {
    while (nestings[block].outermost) {
        IrBlockId next = nestings[block].outermost;
        if (nestings[next].outermost)
            nestings[block].outermost = nestings[next].outermost;
        block = next;
    }
    return block;
}

// A loop is its header and the later blocks that lead back to it.
static void gather_loop(const Quick *q, IrBlockId header, Nesting *nestings, IrBlockId *stack) {
    uint32_t count = 0;
    for (stack[count++] = header; count;) {
        const IrFlowBlock *flow = &q->flow.blocks[stack[--count]];
        for (uint32_t i = 0; i < flow->predecessor_count; i++) {
            IrBlockId member = outermost_around(nestings, flow->predecessors[i]);
            if (q->flow.blocks[member].rank > q->flow.blocks[header].rank) {
                nestings[member] = (Nesting){header, header};
                stack[count++] = member;
            }
        }
    }
}

static void find_depths(Quick *q) {
    Nesting *nestings = arena_new(&q->arena, Nesting, q->function->blocks.count);
    IrBlockId *stack = arena_new(&q->arena, IrBlockId, q->flow.count);
    for (uint32_t i = q->flow.count; i-- > 0;)
        if (q->flow.blocks[q->flow.order[i]].is_loop_header)
            gather_loop(q, q->flow.order[i], nestings, stack);
    for (uint32_t i = 0; i < q->flow.count; i++) {
        IrBlockId block = q->flow.order[i];
        uint32_t depth = q->blocks[nestings[block].header].depth + q->flow.blocks[block].is_loop_header;
        q->blocks[block].depth = depth < DEEPEST_LOOP ? depth : DEEPEST_LOOP;
    }
}

// ---- Frequencies

static bool is_rare_edge(const Quick *q, IrBlockId from, IrBlockId to) {
    const IrInstr *end = ir_terminator(q->function, from);
    const IrBlockId *targets = ir_blocks(q->function, end);
    if (end->op == IR_BRANCH && end->flags & (IR_LIKELY | IR_UNLIKELY))
        return to != targets[end->flags & IR_LIKELY ? 0 : 1];
    return end->op == IR_TRY && to == targets[1];
}

static void guess_frequency(Quick *q, IrBlockId id) {
    Block *block = &q->blocks[id];
    const IrFlowBlock *flow = &q->flow.blocks[id];
    const IrInstr *end = ir_terminator(q->function, id);
    bool is_reached_often = false;
    for (uint32_t i = 0; i < flow->predecessor_count; i++) {
        IrBlockId from = flow->predecessors[i];
        is_reached_often |=
            !ir_is_back_edge(&q->flow, from, id) && !q->blocks[from].is_cold && !is_rare_edge(q, from, id);
    }
    block->is_cold = id != IR_ENTRY && (!is_reached_often || end->op == IR_UNREACHABLE);
    block->frequency = (float)(1 << ROUNDS_SHIFT * block->depth) * (block->is_cold ? cold_share : 1);
    if (end->op == IR_TRY)
        q->blocks[ir_blocks(q->function, end)[1]].is_handler = true;
}

// ---- A topological order of the forward edges. Of the blocks that are ready, the one in the deepest loop comes next,
// which keeps each loop together. A cold exit comes at once, so that it does not lengthen the lives of its operands.

enum { URGENT = DEEPEST_LOOP + 1 };

typedef struct {
    uint32_t waiting;    // for this many predecessors
    IrBlockId last_seen; // a switch may name one block many times
    IrBlockId next_ready;
} Waiter;

static void sort_blocks(Quick *q) {
    Waiter *waiters = arena_new(&q->arena, Waiter, q->function->blocks.count);
    for (uint32_t i = 0; i < q->flow.count; i++) {
        IrBlockId block = q->flow.order[i];
        for (uint32_t j = 0; j < q->flow.blocks[block].predecessor_count; j++)
            waiters[block].waiting += !ir_is_back_edge(&q->flow, q->flow.blocks[block].predecessors[j], block);
    }
    IrBlockId ready[URGENT + 1] = {IR_ENTRY};
    for (uint32_t i = 0; i < q->flow.count; i++) {
        uint32_t urgency = URGENT;
        while (urgency && !ready[urgency])
            urgency--;
        IrBlockId block = q->order[i] = ready[urgency];
        ready[urgency] = waiters[block].next_ready;
        const IrInstr *end = ir_terminator(q->function, block);
        for (uint32_t j = end->block_count; j-- > 0;) {
            IrBlockId next = ir_blocks(q->function, end)[j];
            if (ir_is_back_edge(&q->flow, block, next) || waiters[next].last_seen == block)
                continue;
            waiters[next].last_seen = block;
            if (--waiters[next].waiting)
                continue;
            IrBlockId *list = &ready[q->blocks[next].is_cold && is_exit(q, next) ? URGENT : q->blocks[next].depth];
            waiters[next].next_ready = *list;
            *list = next;
        }
    }
}

// ---- Polls. A thread must reach a safepoint in bounded time, so every cycle has one. A depth-first search that skips
// the blocks that are provided for finds an edge back to its path in each other cycle.

// A cycle that marks a card has its poll already (IR_ALIAS_CARD), and one that allocates soon calls the runtime.
static bool is_provided_for(const Quick *q, IrBlockId block) {
    ir_each_instr (value, q->function, block) {
        const IrInstr *instr = instr_of(q, value);
        if (instr->op == IR_POLL || (instr->op == IR_CALL && instr->flags & IR_ALLOCATES) ||
            (instr->op == IR_STORE && (instr->alias == IR_ALIAS_RUNTIME || instr->alias == IR_ALIAS_CARD)))
            return true;
    }
    return false;
}

typedef struct {
    enum { UNSEEN, ON_PATH, FINISHED } state;
    uint32_t next_successor;
    IrBlockId previous; // on the path
} Visit;

// Gives the block at which the search goes on.
static IrBlockId reach(Quick *q, Visit *visits, IrBlockId from, IrBlockId block) {
    q->blocks[block].polls |= visits[block].state == ON_PATH;
    if (visits[block].state != UNSEEN)
        return from;
    visits[block] = (Visit){is_provided_for(q, block) ? FINISHED : ON_PATH, .previous = from};
    return visits[block].state == ON_PATH ? block : from;
}

static void place_polls(Quick *q) {
    Visit *visits = arena_new(&q->arena, Visit, q->function->blocks.count);
    for (uint32_t i = 0; i < q->flow.count; i++) {
        for (IrBlockId block = reach(q, visits, 0, q->flow.order[i]); block;) {
            const IrInstr *end = ir_terminator(q->function, block);
            if (visits[block].next_successor < end->block_count) {
                block = reach(q, visits, block, ir_blocks(q->function, end)[visits[block].next_successor++]);
            } else {
                visits[block].state = FINISHED;
                block = visits[block].previous;
            }
        }
    }
}

void quick_order_blocks(Quick *q) {
    q->flow = ir_flow(q->function);
    q->blocks = arena_new(&q->arena, Block, q->function->blocks.count);
    q->order = arena_new(&q->arena, IrBlockId, q->flow.count);
    if (q->flow.has_loops)
        find_depths(q);
    for (uint32_t i = 0; i < q->flow.count; i++)
        guess_frequency(q, q->flow.order[i]);
    sort_blocks(q);
    if (q->flow.has_loops)
        place_polls(q);
}
