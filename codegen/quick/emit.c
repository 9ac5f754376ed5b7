// Walks the blocks, and has the processor's side emit each instruction. The blocks that run often come first, then the
// cold ones, and last the stubs.
#include "codegen/quick/isa.h"

// ---- Edges

static bool has_moves(const Quick *q, const Edge *edge) {
    const IrValue *input = edge->inputs;
    ir_each_phi (phi, q->function, edge->to) {
        if (q->values[phi].uses && !same_place(q->values[phi].place, q->values[*input].place))
            return true;
        input++;
    }
    return false;
}

// NULL if the edge needs no code. Only for a block with few successors.
static const Edge *edge_between(const Quick *q, IrBlockId from, IrBlockId to) {
    const Edge *edge = q->blocks[from].edges;
    while (edge && edge->to != to)
        edge = edge->next;
    return edge && has_moves(q, edge) ? edge : NULL;
}

static void take_edge(Quick *q, const Edge *edge, IrBlockId to, IrBlockId next) {
    if (edge) {
        const IrValue *input = edge->inputs;
        ir_each_phi (phi, q->function, to)
            quick_add_move(q, q->values[phi].place, q->values[*input++].place, q->values[phi].type);
        quick_flush_moves(q);
    }
    if (to != next)
        q->isa->jump(q, to);
}

static Label add_stub(Quick *q, Stub stub) {
    stub.label = quick_new_label(q);
    vec_push(&q->stubs, stub);
    return stub.label;
}

// The code of one edge follows the conditional jump, which takes the other. It is best given to an edge that has moves
// and is often taken, and else to the one that falls through.
static void emit_branch(Quick *q, IrBlockId block, const IrInstr *instr, IrBlockId next) {
    const IrBlockId *targets = ir_blocks(q->function, instr);
    const Edge *edges[2] = {NULL, NULL};
    int merits[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        edges[i] = edge_between(q, block, targets[i]);
        bool is_rare = q->blocks[targets[i]].frequency < q->blocks[targets[!i]].frequency;
        merits[i] = 4 * (edges[i] && !is_rare) + 2 * (targets[i] == next) + is_rare;
    }
    int jumped = merits[0] > merits[1];
    Label label = edges[jumped] ? add_stub(q, (Stub){STUB_EDGE, .edge = edges[jumped]}) : targets[jumped];
    q->isa->jump_if(q, input_of(q, instr, 0), jumped == 0, label);
    take_edge(q, edges[!jumped], targets[!jumped], next);
}

// `detours` is all zeros, before and after.
static void emit_switch(Quick *q, IrBlockId block, const IrInstr *instr, Label *detours) {
    for (const Edge *edge = q->blocks[block].edges; edge; edge = edge->next)
        if (has_moves(q, edge))
            detours[edge->to] = add_stub(q, (Stub){STUB_EDGE, .edge = edge});
    Label *labels = arena_new(&q->arena, Label, instr->block_count);
    for (uint32_t i = 0; i < instr->block_count; i++) {
        IrBlockId target = ir_blocks(q->function, instr)[i];
        labels[i] = detours[target] ? detours[target] : target;
    }
    q->isa->jump_by_index(q, input_place(q, instr, 0), labels, instr->block_count);
    for (const Edge *edge = q->blocks[block].edges; edge; edge = edge->next)
        detours[edge->to] = 0;
}

// ---- Checks and polls

static bool fails_alike(const Quick *q, const Stub *stub, IrBlockId block, const IrInstr *check) {
    const IrInstr *other = instr_of(q, stub->check);
    const IrBlock *blocks = q->function->blocks.items;
    return stub->kind == STUB_FAILURE && check->value_count == 2 && other->value_count == 2 &&
           check->position == other->position && blocks[block].region == blocks[stub->block].region &&
           input_of(q, check, 1) == input_of(q, other, 1);
}

// Checks that make the same call share a stub, if they are near each other.
static Label failure_of(Quick *q, IrBlockId block, IrValue check) {
    enum { MOST_COMPARED = 8 };
    for (uint32_t i = q->stubs.count > MOST_COMPARED ? q->stubs.count - MOST_COMPARED : 0; i < q->stubs.count; i++)
        if (fails_alike(q, &q->stubs.items[i], block, instr_of(q, check)))
            return q->stubs.items[i].label;
    return add_stub(q, (Stub){STUB_FAILURE, .block = block, .check = check});
}

static void emit_poll(Quick *q) {
    Label back = quick_new_label(q);
    q->isa->jump_if_stopping(q, add_stub(q, (Stub){STUB_STOP, .back = back}));
    quick_bind(q, back);
}

static void emit_stub(Quick *q, const Stub *stub) {
    quick_bind(q, stub->label);
    if (stub->kind == STUB_EDGE) {
        take_edge(q, stub->edge, stub->edge->to, 0);
    } else if (stub->kind == STUB_FAILURE) {
        quick_begin_site(q, instr_of(q, stub->check)->position, q->function->blocks.items[stub->block].region);
        q->isa->fail_check(q, instr_of(q, stub->check));
    } else {
        q->isa->stop(q);
        q->isa->jump(q, stub->back);
    }
}

// ---- Blocks

static void move_sheltered(Quick *q, Point point, bool is_back) {
    each_register (reg, q->points[point].saves) {
        bool is_wide = q->isa->registers.of_bank[BANK_VECTOR] >> reg & 1 && q->widest_vector;
        IrType type = is_wide
                          ? ir_vector_type(IR_I64, (q->widest_vector < q->register_size ? 16 : q->register_size) / WORD)
                          : IR_I64;
        Place own = in_register((Register)reg), shelter = in_frame(q->frame.shelters[reg]);
        q->isa->move(q, is_back ? own : shelter, is_back ? shelter : own, type);
    }
}

// A fault never lands in its own function: inside a region, lowering has put a check before the access.
static void locate(Quick *q, IrBlockId block, const IrInstr *instr) {
    bool throws = ir_has_trait(instr, IR_THROWS) && instr->op != IR_CHECK;
    if (throws || instr->flags & IR_MAY_FAULT || q->options.locates_everything)
        quick_begin_site(q, instr->position,
                         throws && ir_may_throw(instr) ? q->function->blocks.items[block].region : 0);
}

static void emit_block(Quick *q, IrBlockId block, IrBlockId next, Label *detours) {
    quick_bind(q, block);
    if (q->blocks[block].polls)
        emit_poll(q);
    ir_each_instr (id, q->function, block) {
        const Value *value = &q->values[id];
        const IrInstr *instr = instr_of(q, id);
        if (!value->is_emitted)
            continue;
        locate(q, block, instr);
        if (q->twins[id])
            q->isa->instruction(q, q->twins[id]);
        switch (instr->op) {
        case IR_CHECK: q->isa->jump_if(q, input_of(q, instr, 0), false, failure_of(q, block, id)); break;
        case IR_POLL: emit_poll(q); break;
        case IR_BRANCH: emit_branch(q, block, instr, next); break;
        case IR_SWITCH: emit_switch(q, block, instr, detours); break;
        case IR_TRY:
        case IR_JUMP: {
            IrBlockId target = ir_blocks(q->function, instr)[0];
            take_edge(q, edge_between(q, block, target), target, next);
            break;
        }
        default:
            move_sheltered(q, value->start, false);
            q->isa->instruction(q, id);
            move_sheltered(q, value->start, true);
        }
        if (value->is_tail_call)
            return;
    }
}

static void emit_function(Quick *q) {
    uint32_t count = 0;
    IrBlockId *layout = arena_new(&q->arena, IrBlockId, q->flow.count + 1);
    for (int wants_cold = 0; wants_cold < 2; wants_cold++)
        for (uint32_t i = 0; i < q->flow.count; i++)
            if (q->blocks[q->order[i]].is_cold == wants_cold)
                layout[count++] = q->order[i];
    while (q->labels.count < q->function->blocks.count)
        quick_new_label(q);

    q->isa->enter(q);
    if (q->frame.keeps_thread_block) {
        move_sheltered(q, q->blocks[IR_ENTRY].start, false);
        q->isa->find_thread_block(q);
        move_sheltered(q, q->blocks[IR_ENTRY].start, true);
    }
    Label *detours = arena_new(&q->arena, Label, q->function->blocks.count);
    for (uint32_t i = 0; i < count; i++)
        emit_block(q, layout[i], layout[i + 1], detours);
    vec_each (stub, &q->stubs)
        emit_stub(q, stub);
    if (q->stubs.count) // the return address of the last call must lie inside the function
        q->isa->trap(q);
}

void quick_emit(Quick *q) {
    emit_function(q);
    if (q->error || quick_finish_output(q))
        return;
    q->is_far = true;
    emit_function(q);
    if (!quick_finish_output(q))
        quick_fail(q, "is too long for the processor's jumps");
}
