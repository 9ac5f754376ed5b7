// Copies terminators. Each edge is first followed through the blocks that it can skip: those that only jump, and those
// that only test a phi whose value on this edge decides the test.
#include <string.h>

#include "codegen/ir/copier.h"

enum {
    MOST_SKIPPED_BLOCKS = 8, // for one edge, so that many edges into one long chain take linear time
    MOST_SKIPPED_INSTRS = 3, // a comparison and its conversions, which are copied once for each edge
    MOST_SELECTS = 2,        // a branch becomes selects only if they are few, since each is computed on both paths
    MOST_CHECK_OPERANDS = 6  // a condition, a method that throws, and up to four arguments for its message
};

typedef struct {
    IrBlockId target; // in the source
    uint32_t values;  // where the values for its phis start in Copier.carried
} Edge;

static bool is_test(const IrInstr *instr) {
    return ir_is_comparison(instr->op) || (instr->op >= IR_TRUNCATE && instr->op <= IR_SIGN_EXTEND);
}

static bool is_copied(const Copier *copier, IrValue value) {
    return copier->live[value] && !ir_has_trait(ir_instr(copier->rewrite.source, value), IR_FLOATS);
}

static bool only_steers(const Copier *copier, IrBlockId block) {
    const IrFunction *source = copier->rewrite.source;
    const IrInstr *end = ir_terminator(source, block);
    bool tests_phi = (end->op == IR_BRANCH || end->op == IR_SWITCH) && copier->blocks[block].phi_count;
    if (block == IR_ENTRY || copier->flow.blocks[block].is_loop_header || (end->op != IR_JUMP && !tests_phi))
        return false;
    uint32_t allowed = tests_phi ? MOST_SKIPPED_INSTRS : 0;
    ir_each_instr (value, source, block)
        if (is_copied(copier, value) && ir_instr(source, value) != end &&
            (!is_test(ir_instr(source, value)) || allowed-- == 0))
            return false;
    return true;
}

// A block cannot be skipped if another uses its values, except in phis on its own edges.
static void note_foreign_uses(Copier *copier, const IrBlockId *owner, IrBlockId block, IrValue user) {
    const IrFunction *source = copier->rewrite.source;
    const IrInstr *instr = ir_instr(source, user);
    for (uint32_t i = 0; copier->live[user] && i < instr->value_count; i++) {
        IrBlockId made_in = owner[ir_operand(source, instr, i)];
        if (made_in != (instr->op == IR_PHI ? ir_blocks(source, instr)[i] : block))
            copier->blocks[made_in].is_passable = false;
    }
}

void copier_find_passable_blocks(Copier *copier) {
    const IrFunction *source = copier->rewrite.source;
    IrBlockId *owner = NULL;
    for (uint32_t i = 0; i < copier->flow.count; i++) {
        IrBlockId block = copier->flow.order[i];
        copier->blocks[block].is_passable = only_steers(copier, block);
        if (!copier->blocks[block].is_passable || !copier->blocks[block].phi_count)
            continue;
        if (!owner)
            owner = allocate(source->instrs.count, sizeof *owner);
        ir_each_phi (phi, source, block)
            owner[phi] = block;
        ir_each_instr (value, source, block)
            if (is_copied(copier, value))
                owner[value] = block;
    }
    for (uint32_t i = 0; owner && i < copier->flow.count; i++) {
        IrBlockId block = copier->flow.order[i];
        ir_each_phi (phi, source, block)
            note_foreign_uses(copier, owner, block, phi);
        ir_each_instr (value, source, block)
            if (is_copied(copier, value))
                note_foreign_uses(copier, owner, block, value);
    }
    free(owner);
}

IrBlockId copier_block_for(Copier *copier, IrBlockId block) {
    if (!copier->blocks[block].copy) {
        IrRegionId region = copied_region(copier, copier->rewrite.source->blocks.items[block].region);
        copier->blocks[block].copy = ir_add_block(copier->rewrite.builder->function, region);
    }
    return copier->blocks[block].copy;
}

static void arrive_from(Copier *copier, IrBlockId from, Edge edge) {
    CopiedBlock *target = &copier->blocks[edge.target];
    vec_push(&copier->arrivals, (Arrival){from, edge.values, target->last_arrival});
    target->last_arrival = copier->arrivals.count - 1;
    target->arrival_count++;
}

void copier_add_arrival(Copier *copier, IrBlockId block, uint32_t values) {
    arrive_from(copier, copier->rewrite.builder->block, (Edge){block, values});
}

static Edge carry(Copier *copier, IrBlockId from, IrBlockId to) {
    const IrFunction *source = copier->rewrite.source;
    Edge edge = {to, copier->carried.count};
    uint32_t index = 0; // phis of one block mostly list its predecessors in one order
    ir_each_phi (phi, source, to) {
        if (!copier->live[phi])
            continue;
        const IrInstr *instr = ir_instr(source, phi);
        const IrBlockId *blocks = ir_blocks(source, instr);
        if (index >= instr->block_count || blocks[index] != from)
            for (index = 0; index < instr->block_count && blocks[index] != from;)
                index++;
        if (index == instr->block_count)
            internal_error("a phi of block %u has no entry for block %u", to, from);
        vec_push(&copier->carried, ir_copy_of(&copier->rewrite, ir_operand(source, instr, index)));
    }
    return edge;
}

// The successor that a constant operand chooses, or zero.
static IrBlockId chosen_successor(const Copier *copier, const IrInstr *end, IrValue operand) {
    const IrBlockId *targets = ir_blocks(copier->rewrite.source, end);
    int64_t number = 0;
    if (end->op == IR_JUMP)
        return targets[0];
    if (!ir_is_const(copier->rewrite.builder->function, operand, &number))
        return 0;
    if (end->op == IR_BRANCH)
        return targets[!number];
    return targets[(uint32_t)number < end->block_count ? (uint32_t)number : end->block_count - 1];
}

// Where a passable block goes when it is entered by this edge, or zero. Its tests are tried out in the open block,
// where they are harmless and, if they do not fold, unused.
static IrBlockId pass_through(Copier *copier, Edge edge) {
    const IrFunction *source = copier->rewrite.source;
    IrBuilder *builder = copier->rewrite.builder;
    const IrInstr *end = ir_terminator(source, edge.target);
    bool knows_something = false;
    ir_each_phi (phi, source, edge.target) {
        if (!copier->live[phi])
            continue;
        IrValue value = copier->values[phi] = copier->carried.items[edge.values++];
        knows_something |= ir_is_const(builder->function, value, NULL) || ir_is_not_null(builder->function, value);
    }
    if (end->op == IR_JUMP)
        return ir_blocks(source, end)[0];
    if (!knows_something)
        return 0;
    ir_each_instr (value, source, edge.target) {
        const IrInstr *instr = ir_instr(source, value);
        if (!is_copied(copier, value) || instr == end)
            continue;
        IrValue operands[2] = {0};
        for (uint32_t i = 0; i < instr->value_count; i++)
            operands[i] = ir_copy_of(&copier->rewrite, ir_operand(source, instr, i));
        copier->values[value] = ir_emit(builder, *instr, operands);
    }
    return chosen_successor(copier, end, ir_copy_of(&copier->rewrite, ir_operand(source, end, 0)));
}

static Edge follow(Copier *copier, IrBlockId target) {
    Edge edge = carry(copier, copier->rewrite.block, target);
    for (int skipped = 0; skipped < MOST_SKIPPED_BLOCKS && copier->blocks[edge.target].is_passable; skipped++) {
        IrBlockId next = pass_through(copier, edge);
        if (!next)
            break;
        copier->carried.count = edge.values;
        edge = carry(copier, edge.target, next);
    }
    return edge;
}

static IrBlockId take(Copier *copier, Edge edge) {
    copier_add_arrival(copier, edge.target, edge.values);
    return copier_block_for(copier, edge.target);
}

static IrBlockId jump(Copier *copier, Edge edge) {
    copier_add_arrival(copier, edge.target, edge.values);
    return edge.target;
}

// Ends a block that was put on an edge to keep it apart from another edge to the same phis.
static void finish_detour(Copier *copier, IrBlockId detour, Edge edge) {
    ir_begin(copier->rewrite.builder, detour);
    ir_jump(copier->rewrite.builder, take(copier, edge));
}

// Makes `a` stand for both edges of a branch to one block, if few of their values differ.
static bool join_edges(Copier *copier, IrValue condition, Edge a, Edge b) {
    IrValue *if_true = copier->carried.items + a.values, *if_false = copier->carried.items + b.values;
    uint32_t count = copier->blocks[a.target].phi_count, differing = 0;
    for (uint32_t i = 0; i < count; i++)
        differing += if_true[i] != if_false[i];
    if (differing > MOST_SELECTS)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if_true[i] = ir_select(copier->rewrite.builder, condition, if_true[i], if_false[i]);
    return true;
}

static IrBlockId copy_branch(Copier *copier, const IrBlockId *targets, IrValue condition, uint16_t flags) {
    IrBuilder *builder = copier->rewrite.builder;
    Edge a = follow(copier, targets[0]), b = follow(copier, targets[1]);
    if (a.target == b.target && join_edges(copier, condition, a, b))
        return jump(copier, a);
    IrBlockId if_true = take(copier, a);
    IrBlockId if_false =
        a.target == b.target ? ir_add_block(builder->function, ir_open_region(builder)) : take(copier, b);
    ir_branch(builder, condition, if_true, if_false, flags);
    if (a.target == b.target)
        finish_detour(copier, if_false, b);
    return 0;
}

// Every edge of a switch that leads to phis has a detour, which is simpler than finding those that need one.
static void copy_switch(Copier *copier, const IrInstr *end, IrValue index) {
    IrBuilder *builder = copier->rewrite.builder;
    IrBlockId *targets = allocate(end->block_count, sizeof *targets);
    Edge *edges = allocate(end->block_count, sizeof *edges);
    for (uint32_t i = 0; i < end->block_count; i++) {
        IrBlockId target = ir_blocks(copier->rewrite.source, end)[i];
        CopiedBlock *block = &copier->blocks[target];
        if (block->switch_use != copier->rewrite.value) {
            Edge edge = follow(copier, target);
            block->switch_use = copier->rewrite.value;
            if (copier->blocks[edge.target].phi_count) {
                edges[i] = edge;
                block->switch_target = ir_add_block(builder->function, ir_open_region(builder));
            } else {
                block->switch_target = take(copier, edge);
            }
        }
        targets[i] = block->switch_target;
    }
    IrBlockId from = builder->block;
    ir_switch(builder, index, targets, end->block_count);
    if (ir_terminator(builder->function, from)->op == IR_SWITCH)
        ir_terminator(builder->function, from)->handle = end->handle;
    for (uint32_t i = 0; i < end->block_count; i++)
        if (edges[i].target)
            finish_detour(copier, targets[i], edges[i]);
    free(targets);
    free(edges);
}

static void copy_try(Copier *copier, const IrInstr *end) {
    IrBuilder *builder = copier->rewrite.builder;
    const IrBlockId *targets = ir_blocks(copier->rewrite.source, end);
    IrRegionId region = copied_region(copier, (IrRegionId)end->number);
    IrBlockId body = take(copier, follow(copier, targets[0]));
    IrBlockId handler = take(copier, carry(copier, copier->rewrite.block, targets[1]));
    builder->function->regions.items[region].handler = handler;
    ir_try(builder, region, body);
}

// The call of a block that does nothing but make one that never returns, or NULL.
static const IrInstr *only_throws(const Copier *copier, IrBlockId block) {
    const IrFunction *source = copier->rewrite.source;
    if (ir_terminator(source, block)->op != IR_UNREACHABLE || copier->blocks[block].phi_count ||
        source->blocks.items[block].region != source->blocks.items[copier->rewrite.block].region)
        return NULL;
    const IrInstr *call = NULL;
    for (IrValue value = source->blocks.items[block].first; value + 1 < source->blocks.items[block].end; value++) {
        if (is_copied(copier, value) && call)
            return NULL;
        call = is_copied(copier, value) ? ir_instr(source, value) : call;
    }
    bool throws = call && call->op == IR_CALL && (call->flags & (IR_NO_RETURN | IR_NO_THROW)) == IR_NO_RETURN;
    return throws && call->value_count < MOST_CHECK_OPERANDS && !ir_result_count(call->results) &&
                   ir_symbol_of(source, ir_operand(source, call, 0))
               ? call
               : NULL;
}

// Turns `if (condition) Throw()` into a check, and gives the other successor; or else zero.
static IrBlockId check_instead(Copier *copier, const IrBlockId *targets, IrValue condition) {
    IrBuilder *builder = copier->rewrite.builder;
    bool fails_if = only_throws(copier, targets[0]);
    const IrInstr *call = only_throws(copier, targets[!fails_if]);
    if (!call || copier->hooks.replace)
        return 0;
    IrValue values[MOST_CHECK_OPERANDS] = {fails_if ? ir_not(builder, condition) : condition};
    for (uint32_t i = 0; i < call->value_count; i++)
        values[i + 1] = ir_copy_of(&copier->rewrite, ir_operand(copier->rewrite.source, call, i));
    copier_set_position(copier, call->position);
    ir_emit(builder, (IrInstr){.op = IR_CHECK, .value_count = call->value_count + 1}, values);
    return targets[fails_if];
}

IrBlockId copier_copy_edges(Copier *copier, const IrInstr *shape, IrValue operand) {
    if (shape->op == IR_TRY) {
        copy_try(copier, shape);
        return 0;
    }
    IrBlockId chosen = chosen_successor(copier, shape, operand);
    if (!chosen && shape->op == IR_BRANCH)
        chosen = check_instead(copier, ir_blocks(copier->rewrite.source, shape), operand);
    if (chosen)
        return jump(copier, follow(copier, chosen));
    if (shape->op == IR_BRANCH)
        return copy_branch(copier, ir_blocks(copier->rewrite.source, shape), operand, shape->flags);
    copy_switch(copier, shape, operand);
    return 0;
}
