// Guesses at how often blocks run and at how large code is.
#include <math.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/passes.h"

// Loops that nest more deeply than this are mostly short, and would otherwise outweigh all else.
enum { DEEPEST_COUNTED_LOOP = 4 };

// In powers of two. The seven steps to either side of even then reach odds of about 430 to 1.
#define ODDS_STEP 1.25F

uint16_t ir_odds_flags(float probability) {
    float most = IR_EVEN_ODDS - 1;
    float steps = fmaxf(-most, fminf(most, roundf(log2f(probability / (1 - probability)) / ODDS_STEP)));
    uint16_t extreme = steps > 0 ? IR_LIKELY : IR_UNLIKELY;
    return (uint16_t)((int)(IR_EVEN_ODDS + steps) << IR_ODDS_SHIFT | (fabsf(steps) == most ? extreme : 0));
}

float ir_odds(uint16_t flags) {
    return exp2f((float)((flags >> IR_ODDS_SHIFT) - IR_EVEN_ODDS) * ODDS_STEP);
}

// A block is doomed if every path from it ends without returning, and passes no loop.
static bool *find_doomed(const IrFunction *function, const IrFlow *flow) {
    bool *doomed = allocate(function->blocks.count, sizeof *doomed);
    for (uint32_t i = flow->count; i-- > 0;) {
        const IrInstr *end = ir_terminator(function, flow->order[i]);
        bool all = end->op != IR_RETURN;
        for (uint32_t j = 0; j < end->block_count; j++)
            all = all && doomed[ir_blocks(function, end)[j]];
        doomed[flow->order[i]] = all;
    }
    return doomed;
}

static bool is_rare_edge(const IrFunction *function, const IrInstr *end, uint32_t index, const bool *doomed) {
    if (doomed[ir_blocks(function, end)[index]] || (end->op == IR_TRY && index == 1))
        return true;
    return end->op == IR_BRANCH && (end->flags & (index == 0 ? IR_UNLIKELY : IR_LIKELY));
}

// Shares a block's probability among its successors. A loop both goes on and ends, so an exit takes no share.
static void spread(const IrFunction *function, const IrFlow *flow, IrBlockId from, const bool *doomed, float *chances) {
    const IrInstr *end = ir_terminator(function, from);
    const IrBlockId *targets = ir_blocks(function, end);
    uint32_t depth = flow->blocks[from].loop_depth, shares = 0;
    for (uint32_t i = 0; i < end->block_count; i++)
        shares += !is_rare_edge(function, end, i, doomed) && flow->blocks[targets[i]].loop_depth >= depth;
    for (uint32_t i = 0; i < end->block_count; i++) {
        bool exits = flow->blocks[targets[i]].loop_depth < depth;
        bool is_rare = exits ? doomed[targets[i]] : is_rare_edge(function, end, i, doomed);
        if (!is_rare && !ir_is_back_edge(flow, from, targets[i]))
            chances[targets[i]] += exits ? chances[from] : chances[from] / (float)shares;
    }
}

float *ir_block_probabilities(const IrFunction *function, const IrFlow *flow, float least) {
    bool *doomed = find_doomed(function, flow);
    float *chances = allocate(function->blocks.count, sizeof *chances);
    chances[IR_ENTRY] = doomed[IR_ENTRY] ? 0 : 1;
    for (uint32_t i = 0; i < flow->count; i++) {
        IrBlockId block = flow->order[i];
        if (chances[block] > 0)
            chances[block] = fminf(1, fmaxf(chances[block], least));
        spread(function, flow, block, doomed, chances);
    }
    free(doomed);
    return chances;
}

float *ir_block_weights(const IrFunction *function, float least_probability) {
    IrFlow flow = ir_flow(function);
    ir_find_loops(&flow);
    float *weights = ir_block_probabilities(function, &flow, least_probability);
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
        for (uint32_t depth = 0; depth < flow.blocks[block].loop_depth && depth < DEEPEST_COUNTED_LOOP; depth++)
            weights[block] *= IR_LOOP_WEIGHT;
    ir_flow_free(&flow);
    return weights;
}

static uint32_t instr_size(const IrInstr *instr) {
    switch (instr->op) {
    case IR_NOP:
    case IR_SAME:
    case IR_OFFSET:
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_BITCAST:
    case IR_RESULT:
    case IR_KEEP_ALIVE:
    case IR_NEED:
    case IR_JUMP:
    case IR_RETURN:
    case IR_UNREACHABLE: return 0;
    case IR_CALL: return 1 + instr->value_count;
    case IR_SWITCH: return 3 + instr->block_count / 2;
    case IR_STORE: return instr->flags & IR_BARRIER ? 3 : 1;
    case IR_COPY:
    case IR_FILL:
    case IR_IS_INSTANCE:
    case IR_INITIALIZE: return 4;
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_STORE_CHECK:
    case IR_TRY: return 7;
    default: return !ir_has_trait(instr, IR_FLOATS);
    }
}

uint32_t ir_size(const IrFunction *function) {
    uint32_t size = 0;
    for (IrValue value = 1; value < function->instrs.count; value++)
        size += instr_size(ir_instr(function, value));
    return size;
}
