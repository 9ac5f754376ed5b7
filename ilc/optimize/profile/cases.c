#include "ilc/optimize/profile/cases.h"

#include <math.h>

typedef struct {
    uint32_t cases; // that lead to it
    bool is_shared; // another block leads to it too
} Target;

// A block that only jumps on is never counted.
static bool tells_its_cases(const IrFunction *body, const IlcProfileBlock *counts, IrBlockId block, Target target) {
    if (counts[block].entered)
        return !target.is_shared;
    ir_each_instr (value, body, block) {
        IrOp op = ir_instr(body, value)->op;
        if (op != IR_JUMP && !(ir_op_traits[op] & IR_FLOATS))
            return true;
    }
    return false;
}

// The other targets share evenly what those that tell have left over.
IrCaseOdds *count_cases(Arena *arena, const IrFunction *body, const IlcProfileBlock *counts, IrBlockId block) {
    Target *targets = allocate(body->blocks.count, sizeof *targets);
    for (IrBlockId from = IR_ENTRY; from < body->blocks.count; from++) {
        const IrInstr *end = ir_terminator(body, from);
        for (uint32_t i = 0; i < end->block_count; i++) {
            targets[ir_blocks(body, end)[i]].cases += from == block;
            targets[ir_blocks(body, end)[i]].is_shared |= from != block;
        }
    }
    float entered = (float)counts[block].entered, left = entered, others = 0;
    for (IrBlockId to = IR_ENTRY; to < body->blocks.count; to++) {
        if (targets[to].cases && tells_its_cases(body, counts, to, targets[to]))
            left -= (float)counts[to].entered;
        else if (targets[to].cases)
            others++;
    }
    const IrInstr *end = ir_terminator(body, block);
    IrCaseOdds *odds = (IrCaseOdds *)arena_new(arena, uint32_t, 1 + end->block_count);
    odds->count = end->block_count;
    for (uint32_t i = 0; i < odds->count; i++) {
        IrBlockId to = ir_blocks(body, end)[i];
        float taken =
            tells_its_cases(body, counts, to, targets[to]) ? (float)counts[to].entered : fmaxf(0, left) / others;
        odds->shares[i] = (uint32_t)ceilf(fminf(1, taken / entered) * IR_ALL_CASES / (float)targets[to].cases);
    }
    free(targets);
    return odds;
}
