// A thread must reach a safepoint in bounded time, so every cycle gets a poll, with two exceptions. One that always
// allocates soon takes the allocator's slow path. And an innermost counted loop without calls ends by itself, while a
// poll would stop it from being vectorised.
#include "ilc/lower/safepoints.h"

// What a block, or a loop, holds.
enum {
    HOLDS_SAFEPOINT = 1, // an allocation or a poll
    HOLDS_WAITING = 2,   // a call, an inner loop or a synchronising access: anything that may take unbounded time
    HOLDS_RECURSION = 4,
    HOLDS_WORK = 8,  // more than a copy can skip when it threads a jump
    HOLDS_BOUND = 16 // an exit that each iteration passes, and that tests a counter
};

typedef struct {
    const Loops *loops;
    uint8_t *in_block, *in_loop;
    uint8_t *polls;
} Placer;

static uint8_t holdings_of(const IrFunction *function, const IrInstr *instr) {
    if (ir_has_trait(instr, IR_FLOATS | IR_ENDS) || ir_is_comparison(instr->op) ||
        (instr->op >= IR_TRUNCATE && instr->op <= IR_SIGN_EXTEND))
        return 0;
    if (instr->op == IR_NEW || instr->op == IR_NEW_ARRAY || instr->op == IR_POLL)
        return HOLDS_WORK | HOLDS_SAFEPOINT;
    if (instr->op == IR_CALL && !(instr->flags & IR_NO_THROW)) {
        bool is_recursive = ir_symbol_of(function, ir_operand(function, instr, 0)) == function->symbol;
        return HOLDS_WORK | HOLDS_WAITING | (is_recursive ? HOLDS_RECURSION : 0);
    }
    if ((instr->op >= IR_EXCHANGE && instr->op <= IR_FENCE) || (instr->op == IR_LOAD && (instr->flags & IR_VOLATILE)))
        return HOLDS_WORK | HOLDS_WAITING;
    return HOLDS_WORK;
}

// ---- Counted loops

static bool is_step(const Loops *loops, IrBlockId loop, const IrInstr *instr) {
    return (instr->op == IR_ADD || instr->op == IR_SUB || instr->op == IR_OFFSET) &&
           !loop_holds(loops, loop, loops->made_in[ir_operand(loops->function, instr, 1)]);
}

// Whether `value` is the phi, moved by an amount that the loop does not change.
static bool advances(const Loops *loops, IrBlockId loop, IrValue phi, IrValue value) {
    const IrFunction *function = loops->function;
    const IrInstr *instr = ir_instr(function, value);
    if (instr->op == IR_ADD && ir_operand(function, instr, 1) == phi)
        return !loop_holds(loops, loop, loops->made_in[ir_operand(function, instr, 0)]);
    return is_step(loops, loop, instr) && ir_operand(function, instr, 0) == phi;
}

static bool is_counter(const Loops *loops, IrBlockId loop, IrValue value) {
    enum { MOST_STEPS = 4 };
    const IrFunction *function = loops->function;
    const IrInstr *instr = ir_instr(function, value);
    for (int i = 0; i < MOST_STEPS; i++) {
        if (instr->op != IR_ZERO_EXTEND && instr->op != IR_SIGN_EXTEND && instr->op != IR_BITCAST &&
            !is_step(loops, loop, instr))
            break;
        value = ir_operand(function, instr, 0);
        instr = ir_instr(function, value);
    }
    if (instr->op != IR_PHI || loops->made_in[value] != loop || ir_is_float(instr->type))
        return false;
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (ir_is_back_edge(&loops->flow, ir_blocks(function, instr)[i], loop) &&
            !advances(loops, loop, value, ir_operand(function, instr, i)))
            return false;
    return true;
}

static bool is_bound(const Loops *loops, IrBlockId loop, const IrInstr *instr) {
    const IrFunction *function = loops->function;
    bool exits = instr->op == IR_CHECK;
    for (uint32_t i = 0; instr->op == IR_BRANCH && i < instr->block_count; i++)
        exits |= !loop_holds(loops, loop, ir_blocks(function, instr)[i]);
    if (!exits)
        return false;
    const IrInstr *test = ir_instr(function, ir_operand(function, instr, 0));
    return ir_is_comparison(test->op) && (is_counter(loops, loop, ir_operand(function, test, 0)) ||
                                          is_counter(loops, loop, ir_operand(function, test, 1)));
}

static void survey_loop_block(Placer *placer, IrBlockId block) {
    const Loops *loops = placer->loops;
    IrBlockId loop = loops->flow.blocks[block].loop;
    if (!loop)
        return;
    if (block == loop)
        placer->in_loop[loops->outer[loop]] |= HOLDS_WAITING;
    placer->in_loop[loop] |= placer->in_block[block];
    ir_each_instr (value, loops->function, block)
        if (is_bound(loops, loop, ir_instr(loops->function, value)))
            placer->in_block[block] |= HOLDS_BOUND;
}

// ---- Placing

// Whether each way from the header to the latch passes a block that holds one of these.
static bool always_passes(const Placer *placer, IrBlockId header, IrBlockId latch, uint8_t holdings) {
    for (IrBlockId block = latch;; block = placer->loops->flow.blocks[block].dominator) {
        if (placer->in_block[block] & holdings)
            return true;
        if (block == header)
            return false;
    }
}

// A poll on the back edge leaves the header free to be rotated. The header is the fallback.
static void place_in_loop(Placer *placer, IrBlockId header) {
    const IrFlow *flow = &placer->loops->flow;
    uint8_t enough = HOLDS_SAFEPOINT | (placer->in_loop[header] & HOLDS_WAITING ? 0 : HOLDS_BOUND);
    IrBlockId unpolled = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < flow->blocks[header].predecessor_count; i++) {
        IrBlockId latch = flow->blocks[header].predecessors[i];
        if (!ir_is_back_edge(flow, latch, header))
            continue;
        if (!ir_dominates(flow, header, latch) || !always_passes(placer, header, latch, enough)) {
            unpolled = latch;
            count++;
        }
    }
    if (!count)
        return;
    bool at_latch = count == 1 && (placer->in_block[unpolled] & HOLDS_WORK) &&
                    ir_terminator(placer->loops->function, unpolled)->op == IR_JUMP;
    placer->polls[at_latch ? unpolled : header] |= at_latch ? POLL_AT_END : POLL_AT_START;
    placer->in_block[at_latch ? unpolled : header] |= HOLDS_SAFEPOINT;
}

uint8_t *place_polls(const Loops *loops) {
    const IrFunction *function = loops->function;
    const IrFlow *flow = &loops->flow;
    Placer placer = {loops, allocate(function->blocks.count, 1), allocate(function->blocks.count, 1),
                     allocate(function->blocks.count, 1)};
    uint8_t in_function = 0;
    for (uint32_t i = 0; i < flow->count; i++) {
        IrBlockId block = flow->order[i];
        ir_each_instr (value, function, block)
            placer.in_block[block] |= holdings_of(function, ir_instr(function, value));
        in_function |= placer.in_block[block];
        survey_loop_block(&placer, block);
    }
    // Inner loops come first, since their polls may serve the outer ones.
    for (uint32_t i = flow->count; i-- > 0;)
        if (flow->blocks[flow->order[i]].is_loop_header)
            place_in_loop(&placer, flow->order[i]);
    if ((in_function & HOLDS_RECURSION) && !(in_function & HOLDS_SAFEPOINT))
        placer.polls[IR_ENTRY] |= POLL_AT_START;
    free(placer.in_block);
    free(placer.in_loop);
    return placer.polls;
}
