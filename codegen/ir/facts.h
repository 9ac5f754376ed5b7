// What branches and checks have established, during a preorder walk of the dominator tree. Each fact is stored with
// the block that learned it, and holds while that block dominates the current one.
#ifndef CODEGEN_IR_FACTS_H
#define CODEGEN_IR_FACTS_H

#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"

typedef struct {
    IrRange range;
    IrBlockId block;
    uint32_t previous; // the earlier bound of the same value
} IrBound;

typedef struct {
    const IrFunction *function;
    const IrFlow *flow;
    IrBlockId block; // the current one
    Map relations;
    VEC(IrBound) bounds;
    uint32_t *last_bound; // by value
} IrFacts;

// `value_count` allows for values that the walk will add.
IrFacts ir_facts_new(const IrFunction *function, const IrFlow *flow, uint32_t value_count);
void ir_facts_free(IrFacts *facts);

void ir_facts_learn(IrFacts *facts, IrValue condition, bool holds);
IrAnswer ir_facts_decide(IrFacts *facts, IrValue condition);
// Bounds the result of an ADD of scalar integers, and returns true, if it cannot overflow.
bool ir_facts_bound_sum(IrFacts *facts, IrValue sum);

#endif
