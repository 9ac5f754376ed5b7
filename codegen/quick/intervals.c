// Gives each value one interval of points that covers every place where it is live.
//
// No data flow is solved. A value is live only after its definition, since a block comes after its dominators. It can
// be live beyond its last use only if an edge leads from there back to a block between the two. So an interval runs to
// the last use, and on to the end of the outermost cycle that holds that use but not the definition. This needs no
// proper loops: a cycle is just the span of an edge that goes backwards, and spans that overlap are joined.
#include "codegen/quick/internal.h"

// ---- Definitions and uses

static void define(Quick *q, IrValue id, Point point, float frequency) {
    Value *value = &q->values[id];
    if (!value->uses)
        return;
    value->start = point;
    value->end = point + 1;
    value->weight += frequency;
    vec_push(&q->defined, id);
}

static void use(Quick *q, IrValue id, IrBlockId block, Point point);

static void use_inputs(Quick *q, IrValue user, IrBlockId block, Point point) {
    const IrInstr *instr = instr_of(q, user);
    for (uint32_t i = 0; i < instr->value_count; i++)
        use(q, input_of(q, instr, i), block, point);
}

static void use(Quick *q, IrValue id, IrBlockId block, Point point) {
    Value *value = &q->values[id];
    if (value->is_folded) {
        use_inputs(q, id, block, point);
    } else if (!is_constant(value->place)) {
        value->end = point;
        value->weight += q->blocks[block].frequency;
        if (is_exit(q, block))
            vec_push(&q->last_uses, (Use){id, point});
    }
}

// `sums` holds what the earlier points add up to.
static Point add_point(Quick *q, PointFacts *sums, bool calls, bool is_safepoint) {
    q->points[q->point_count] = *sums;
    q->points[q->point_count].calls = calls;
    sums->call_cost += calls ? q->blocks[sums->block].frequency : 0;
    sums->safepoints += calls || is_safepoint;
    return q->point_count++;
}

static void number_instr(Quick *q, IrValue id, PointFacts *sums) {
    const IrInstr *instr = instr_of(q, id);
    Value *value = &q->values[id];
    float frequency = q->blocks[sums->block].frequency;
    if (q->twins[id])
        number_instr(q, q->twins[id], sums);
    bool comes_back =
        !value->is_tail_call && instr->op != IR_RESUME && !(instr->op == IR_CALL && instr->flags & IR_NO_RETURN);
    Point point =
        add_point(q, sums, value->calls && comes_back, instr->op == IR_POLL || ir_has_trait(instr, IR_THROWS));
    use_inputs(q, id, sums->block, point);
    value->start = point;
    if (instr->op != IR_CALL) {
        define(q, id, point, frequency);
        return;
    }
    for (uint32_t i = 0; i < ir_result_count(instr->results); i++)
        define(q, value->results + i, point, frequency);
}

// A phi and its inputs are partners. The input that comes last in the order thus takes the phi's register if it can.
static void use_on_edge(Quick *q, const Edge *edge, IrBlockId from) {
    const IrValue *input = edge->inputs;
    ir_each_phi (phi, q->function, edge->to) {
        use(q, *input, from, q->blocks[from].end);
        q->values[phi].weight += (*input == phi ? -1.0F : 1.0F) * q->blocks[from].frequency; // no move is no use
        q->values[*input].partner = phi;
        input++;
    }
}

static void number_block(Quick *q, IrBlockId id, PointFacts *sums) {
    Block *block = &q->blocks[id];
    double cost_before = sums->call_cost;
    sums->block = id;
    block->start = add_point(q, sums, id == IR_ENTRY && q->frame.keeps_thread_block, block->polls);
    sums->handlers += block->is_handler;
    ir_each_phi (phi, q->function, id)
        define(q, phi, block->start, 0);
    ir_each_instr (value, q->function, id)
        if (q->values[value].is_emitted)
            number_instr(q, value, sums);
    block->end = add_point(q, sums, false, false);
    for (const Edge *edge = block->edges; edge; edge = edge->next)
        use_on_edge(q, edge, id);
    if (is_exit(q, id)) // an interval that reaches beyond an exit does not pay for the calls in it
        sums->call_cost = cost_before;
}

// ---- Cycles

// Indexed by block. A cycle is named by its first block.
typedef struct {
    Point end;           // of the cycle that starts here, or zero
    IrBlockId outer;     // the cycle around that one
    IrBlockId innermost; // the cycle that holds the block
} Cycle;

static void note_edge(const Quick *q, Cycle *cycles, IrBlockId from, IrBlockId to) {
    if (q->blocks[to].start <= q->blocks[from].start)
        cycles[to].end = q->blocks[from].end;
}

static Cycle *find_cycles(Quick *q) {
    const IrFunction *function = q->function;
    Cycle *cycles = arena_new(&q->arena, Cycle, function->blocks.count);
    for (uint32_t i = 0; i < q->flow.count; i++) {
        IrBlockId block = q->order[i];
        const IrInstr *end = ir_terminator(function, block);
        for (uint32_t j = 0; j < end->block_count; j++)
            note_edge(q, cycles, block, ir_blocks(function, end)[j]);
        if (function->blocks.items[block].region)
            note_edge(q, cycles, block, function->regions.items[function->blocks.items[block].region].handler);
    }
    // The cycles that no other holds yet form a stack, with the earliest on top.
    IrBlockId *stack = arena_new(&q->arena, IrBlockId, q->flow.count);
    for (uint32_t i = q->flow.count, depth = 0; i-- > 0;) {
        Cycle *cycle = &cycles[q->order[i]];
        if (!cycle->end)
            continue;
        while (depth && q->blocks[stack[depth - 1]].start < cycle->end) {
            Cycle *inner = &cycles[stack[--depth]];
            inner->outer = q->order[i];
            cycle->end = inner->end > cycle->end ? inner->end : cycle->end;
        }
        stack[depth++] = q->order[i];
    }
    IrBlockId current = 0;
    for (uint32_t i = 0; i < q->flow.count; i++) {
        IrBlockId block = q->order[i];
        while (current && cycles[current].end < q->blocks[block].start)
            current = cycles[current].outer;
        cycles[block].innermost = current = cycles[block].end ? block : current;
    }
    return cycles;
}

// Values come by falling start, so a later one climbs at least as far, and the way can be shortened for it.
static void extend_over_cycles(const Quick *q, Cycle *cycles, Value *value) {
    IrBlockId first = cycles[q->points[value->end].block].innermost, outermost = 0;
    for (IrBlockId cycle = first; cycle && q->blocks[cycle].start > value->start; cycle = cycles[cycle].outer)
        outermost = cycle;
    if (!outermost)
        return;
    value->end = cycles[outermost].end;
    for (IrBlockId cycle = first, next = 0; cycle != outermost; cycle = next) {
        next = cycles[cycle].outer;
        cycles[cycle].outer = outermost;
    }
}

// See bases.c. A root is defined before what is derived from it, so its own turn is still to come.
static void keep_root_alive(const Quick *q, const Value *value) {
    Value *root = &q->values[value->root];
    if (is_constant(root->place) || q->points[value->end].safepoints == q->points[value->start].safepoints)
        return;
    root->is_base = true;
    root->end = root->end > value->end ? root->end : value->end;
}

void quick_find_intervals(Quick *q) {
    q->points = arena_new(&q->arena, PointFacts, 1 + 2 * q->flow.count + q->function->instrs.count);
    PointFacts sums = {.block = IR_ENTRY};
    add_point(q, &sums, false, false);
    for (uint32_t i = 0; i < q->function->params.count; i++)
        define(q, q->params[i], 0, 1);
    for (uint32_t i = 0; i < q->flow.count; i++)
        number_block(q, q->order[i], &sums);

    Cycle *cycles = find_cycles(q);
    for (uint32_t i = q->defined.count; i-- > 0;) {
        Value *value = &q->values[q->defined.items[i]];
        extend_over_cycles(q, cycles, value);
        if (value->may_stray)
            keep_root_alive(q, value);
    }
}
