// Code generation gives most loops their polls, after LLVM has vectorised them (codegen/llvm/polls.c). Two kinds are
// placed here: in loops that write references, where a poll must not come between a store and its barrier, and in
// functions that recursion passes through.
#include "ilc/emit/lower/safepoints.h"

#include "codegen/ir/edit.h"

// What a block, or a loop, holds.
enum {
    HOLDS_SAFEPOINT = 1, // a poll, or an allocation: repeating that soon takes the allocator's slow path
    HOLDS_BARRIER = 2,
    HOLDS_CALL = 4, // of managed code
    HOLDS_WORK =
        8 // more than tests and jumps. A poll in a block without work would keep jumps from being threaded past it
};

typedef struct {
    const Loops *loops;
    uint8_t *in_block, *in_loop;
    uint8_t *polls;
    bool is_irreducible; // some loop has two entries, so the nesting of loops is only approximate
} Placer;

bool may_recurse(const IrFunction *function, const IrInstr *instr) {
    if (instr->op != IR_CALL || (instr->flags & (IR_NO_THROW | IR_NO_RETURN)))
        return false;
    const IrSymbol *callee = ir_symbol_of(function, ir_operand(function, instr, 0));
    return !callee || !callee->is_native;
}

static uint8_t holdings_of(const IrFunction *function, const IrInstr *instr) {
    if (ir_has_trait(instr, IR_FLOATS | IR_ENDS) || ir_is_comparison(instr->op) ||
        (instr->op >= IR_TRUNCATE && instr->op <= IR_SIGN_EXTEND))
        return 0;
    if (instr->op == IR_NEW || instr->op == IR_NEW_ARRAY || instr->op == IR_POLL)
        return HOLDS_WORK | HOLDS_SAFEPOINT;
    return HOLDS_WORK | (may_recurse(function, instr) ? HOLDS_CALL : 0) |
           (instr->flags & IR_BARRIER ? HOLDS_BARRIER : 0);
}

static void survey_block(Placer *placer, IrBlockId block) {
    const Loops *loops = placer->loops;
    const IrFlowBlock *flow = &loops->flow.blocks[block];
    ir_each_instr (value, loops->function, block)
        placer->in_block[block] |= holdings_of(loops->function, ir_instr(loops->function, value));
    for (IrBlockId loop = flow->loop; loop && (placer->in_block[block] & ~placer->in_loop[loop]);
         loop = loops->outer[loop])
        placer->in_loop[loop] |= placer->in_block[block];
    for (uint32_t i = 0; i < flow->predecessor_count; i++)
        placer->is_irreducible |= ir_is_back_edge(&loops->flow, flow->predecessors[i], block) &&
                                  !ir_dominates(&loops->flow, block, flow->predecessors[i]);
}

// Whether each way from a block to one that it dominates passes a safepoint, in either of them or between.
static bool always_stops(const Placer *placer, IrBlockId from, IrBlockId to) {
    for (IrBlockId block = to;; block = placer->loops->flow.blocks[block].dominator) {
        if (placer->in_block[block] & HOLDS_SAFEPOINT)
            return true;
        if (block == from)
            return false;
    }
}

static void place(Placer *placer, IrBlockId block, uint8_t where) {
    placer->polls[block] |= where;
    placer->in_block[block] |= HOLDS_SAFEPOINT;
}

// A poll on the back edge leaves the header free to be rotated. The header is the fallback.
static void place_in_loop(Placer *placer, IrBlockId header) {
    const IrFlow *flow = &placer->loops->flow;
    IrBlockId unpolled = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < flow->blocks[header].predecessor_count; i++) {
        IrBlockId latch = flow->blocks[header].predecessors[i];
        if (!ir_is_back_edge(flow, latch, header))
            continue;
        if (!ir_dominates(flow, header, latch) || !always_stops(placer, header, latch)) {
            unpolled = latch;
            count++;
        }
    }
    if (count == 1 && (placer->in_block[unpolled] & HOLDS_WORK) &&
        ir_terminator(placer->loops->function, unpolled)->op == IR_JUMP)
        place(placer, unpolled, POLL_AT_END);
    else if (count)
        place(placer, header, POLL_AT_START);
}

static bool can_start_with_poll(const Placer *placer, IrBlockId block) {
    const IrFunction *function = placer->loops->function;
    const IrInstr *before = ir_terminator(function, placer->loops->flow.blocks[block].predecessors[0]);
    bool is_handler = before->op == IR_TRY && ir_blocks(function, before)[1] == block;
    return (placer->in_block[block] & HOLDS_WORK) && !is_handler;
}

// The poll goes to the last block that comes before all calls, so that the base case of a recursion does not pay.
static void place_before_calls(Placer *placer) {
    const IrFlow *flow = &placer->loops->flow;
    IrBlockId common = 0;
    for (uint32_t i = 0; i < flow->count; i++) {
        IrBlockId block = flow->order[i];
        if (!(placer->in_block[block] & HOLDS_CALL))
            continue;
        common = common ? common : block;
        while (!ir_dominates(flow, common, block))
            common = flow->blocks[common].dominator;
    }
    if (!common || always_stops(placer, IR_ENTRY, common))
        return;
    while (common != IR_ENTRY && !can_start_with_poll(placer, common))
        common = flow->blocks[common].dominator;
    place(placer, common, POLL_AT_START);
}

uint8_t *place_polls(const Loops *loops, bool before_calls) {
    const IrFlow *flow = &loops->flow;
    uint32_t block_count = loops->function->blocks.count;
    Placer placer = {loops, allocate(block_count, 1), allocate(block_count, 1), .polls = allocate(block_count, 1)};
    for (uint32_t i = 0; i < flow->count; i++)
        survey_block(&placer, flow->order[i]);
    if (before_calls)
        place_before_calls(&placer);
    // Inner loops come first, since their polls may serve the outer ones.
    for (uint32_t i = flow->count; i-- > 0;) {
        IrBlockId block = flow->order[i];
        if (flow->blocks[block].is_loop_header && (placer.is_irreducible || (placer.in_loop[block] & HOLDS_BARRIER)))
            place_in_loop(&placer, block);
    }
    free(placer.in_block);
    free(placer.in_loop);
    return placer.polls;
}
