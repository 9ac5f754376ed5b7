// The collector keeps an object only for a word that points into it, and a derived pointer such as `items - 8 * k` need
// not. So its base lives as long as it does (intervals.c). Where derived pointers merge, in a phi or a selection, a
// twin of the merge chooses among their bases. This pass adds those twins, to a copy of the function.
#include <string.h>

#include "codegen/quick/internal.h"

static uint32_t first_pointer(const IrInstr *merge) {
    return merge->op == IR_SELECT ? 1 : 0;
}

static bool is_derived(const Quick *q, IrValue pointer) {
    bool may_leave = false;
    const IrInstr *instr = instr_of(q, pointer);
    for (; instr->op == IR_OFFSET || instr->op == IR_SAME; instr = instr_of(q, pointer)) {
        may_leave |= instr->op == IR_OFFSET && !(instr->flags & IR_NO_WRAP);
        pointer = ir_operand(q->function, instr, 0);
    }
    bool is_in_heap = instr->op != IR_SLOT && instr->op != IR_SYMBOL && instr->op != IR_CONST;
    return q->twins[pointer] || (may_leave && is_in_heap);
}

// Marks the merge as its own twin, if it has a derived input. Gives whether that is news.
static bool mark_if_derived(Quick *q, IrValue merge) {
    const IrInstr *instr = instr_of(q, merge);
    if (instr->type != IR_PTR || q->twins[merge])
        return false;
    for (uint32_t i = first_pointer(instr); i < instr->value_count; i++)
        if (is_derived(q, ir_operand(q->function, instr, i)))
            q->twins[merge] = merge;
    return q->twins[merge] != 0;
}

static bool mark_derived_merges(Quick *q) {
    bool has_news = false;
    for (uint32_t i = 0; i < q->flow.count; i++) {
        ir_each_phi (phi, q->function, q->order[i])
            has_news |= mark_if_derived(q, phi);
        ir_each_instr (value, q->function, q->order[i])
            if (instr_of(q, value)->op == IR_SELECT)
                has_news |= mark_if_derived(q, value);
    }
    return has_news;
}

// The twin starts with the merge's own operands. That of a selection lies in no block, and is emitted just before it.
static void add_twin(Quick *q, IrValue merge, IrBlockId block) {
    IrFunction *function = q->copy;
    IrInstr twin = *ir_instr(function, merge);
    uint32_t count = twin.value_count + twin.block_count;
    vec_reserve(&function->operands, count);
    memcpy(function->operands.items + function->operands.count, ir_values(function, &twin), count * sizeof(uint32_t));
    twin.operands = function->operands.count;
    function->operands.count += count;
    q->twins[merge] = function->instrs.count;
    if (twin.op == IR_PHI) {
        twin.number = function->blocks.items[block].first_phi;
        function->blocks.items[block].first_phi = q->twins[merge];
    }
    vec_push(&function->instrs, twin);
}

void quick_add_twins(Quick *q) {
    const IrFunction *original = q->function;
    q->twins = arena_new(&q->arena, IrValue, 2 * original->instrs.count);
    if (!mark_derived_merges(q))
        return;
    while (q->flow.has_loops && mark_derived_merges(q)) {
    }
    q->function = q->copy = ir_clone(original);
    for (uint32_t i = 0; i < q->flow.count; i++) {
        ir_each_phi (phi, original, q->order[i])
            if (q->twins[phi])
                add_twin(q, phi, q->order[i]);
        ir_each_instr (value, original, q->order[i])
            if (q->twins[value] && ir_instr(original, value)->op == IR_SELECT)
                add_twin(q, value, q->order[i]);
    }
    for (IrValue twin = original->instrs.count; twin < q->copy->instrs.count; twin++) {
        const IrInstr *instr = instr_of(q, twin);
        IrValue *inputs = ir_values(q->copy, instr);
        for (uint32_t i = first_pointer(instr); i < instr->value_count; i++) {
            IrValue root = ir_root_of(q->copy, inputs[i]);
            inputs[i] = q->twins[root] ? q->twins[root] : root;
        }
    }
}
