// Each pointer that a loop indexes belongs to the outermost loop that does not change it. If that loop has a safepoint,
// each edge out of it is split by a block that uses the pointer. Inside the loop such a use would be hoisted, so a loop
// that never ends takes an opaque use on its back edges instead.
#include "codegen/ir/builder.h"
#include "ilc/lower/safepoints.h"

typedef struct {
    IrBlockId from, to;
} Edge;

typedef struct {
    bool has_safepoint;
    VEC(IrValue) bases;
    VEC(Edge) exits;
} LoopUses;

typedef struct {
    IrFunction *function;
    Loops loops;
    LoopUses *uses; // by header
    Map known;      // the pairs of a loop and a base that are listed
    Map splits;     // from an edge to the first block that was put on it
} Keeper;

static void note_index(Keeper *keeper, IrBlockId loop, IrValue address) {
    const IrFunction *function = keeper->function;
    IrValue base = ir_root_of(function, address);
    const IrInstr *instr = ir_instr(function, base);
    if (instr->op == IR_CONST || instr->op == IR_SYMBOL || instr->op == IR_SLOT || instr->op == IR_STACK_ALLOCATE)
        return;
    IrBlockId outermost = 0;
    for (; loop && !loop_holds(&keeper->loops, loop, keeper->loops.made_in[base]); loop = keeper->loops.outer[loop])
        outermost = loop;
    if (outermost && !map_at(&keeper->known, (Key){outermost, base})->number++)
        vec_push(&keeper->uses[outermost].bases, base);
}

// An edge to a handler cannot be split, and one that only throws is not worth it.
static void note_exits(Keeper *keeper, IrBlockId block) {
    const IrFunction *function = keeper->function;
    const IrInstr *end = ir_terminator(function, block);
    uint32_t count = end->op == IR_TRY ? 1 : end->block_count;
    for (uint32_t i = 0; i < count; i++) {
        Edge edge = {block, ir_blocks(function, end)[i]};
        if (ir_terminator(function, edge.to)->op == IR_UNREACHABLE)
            continue;
        for (IrBlockId loop = keeper->loops.flow.blocks[block].loop; loop && !loop_holds(&keeper->loops, loop, edge.to);
             loop = keeper->loops.outer[loop])
            if (!map_at(&keeper->known, (Key){(uint64_t)edge.from << 32 | loop, edge.to})->number++)
                vec_push(&keeper->uses[loop].exits, edge);
    }
}

static void survey_block(Keeper *keeper, IrBlockId block) {
    const IrFunction *function = keeper->function;
    IrBlockId loop = keeper->loops.flow.blocks[block].loop;
    bool has_safepoint = false;
    ir_each_instr (value, function, block) {
        const IrInstr *instr = ir_instr(function, value);
        has_safepoint |= instr->op == IR_POLL || (instr->op == IR_CALL && !(instr->flags & IR_NO_THROW));
        if (instr->op == IR_OFFSET && !ir_is_const(function, ir_operand(function, instr, 1), NULL))
            note_index(keeper, loop, value);
    }
    for (; has_safepoint && loop; loop = keeper->loops.outer[loop])
        keeper->uses[loop].has_safepoint = true;
    note_exits(keeper, block);
}

static void rename_block(const IrFunction *function, const IrInstr *instr, IrBlockId old_name, IrBlockId new_name) {
    for (uint32_t i = 0; i < instr->block_count; i++)
        if (ir_blocks(function, instr)[i] == old_name)
            ir_blocks(function, instr)[i] = new_name;
}

static void use_on_edge(Keeper *keeper, const LoopUses *uses, Edge edge, uint16_t flags) {
    IrFunction *function = keeper->function;
    MapValue *split = map_at(&keeper->splits, (Key){edge.from, edge.to});
    IrBlockId next = split->number ? (IrBlockId)split->number : edge.to;
    IrBlockId block = ir_add_block(function, function->blocks.items[next].region);
    split->number = block;
    rename_block(function, ir_terminator(function, edge.from), next, block);
    ir_each_phi (phi, function, next)
        rename_block(function, ir_instr(function, phi), edge.from, block);

    IrBuilder builder = {.function = function, .position = ir_terminator(function, edge.from)->position};
    ir_begin(&builder, block);
    for (uint32_t i = 0; i < uses->bases.count; i++) {
        IrValue base = uses->bases.items[i];
        IrBlockId home = keeper->loops.made_in[base];
        if (!home || ir_dominates(&keeper->loops.flow, home, edge.from)) // it does unless the loop is irreducible
            IR_EMIT(&builder, ((IrInstr){.op = IR_KEEP_ALIVE, .flags = flags}), base);
    }
    ir_jump(&builder, next);
    ir_builder_free(&builder);
}

static void use_after_loop(Keeper *keeper, IrBlockId loop) {
    LoopUses *uses = &keeper->uses[loop];
    if (!uses->has_safepoint || !uses->bases.count)
        return;
    vec_each (edge, &uses->exits)
        use_on_edge(keeper, uses, *edge, 0);
    const IrFlowBlock *header = &keeper->loops.flow.blocks[loop];
    for (uint32_t i = 0; !uses->exits.count && i < header->predecessor_count; i++)
        if (ir_is_back_edge(&keeper->loops.flow, header->predecessors[i], loop))
            use_on_edge(keeper, uses, (Edge){header->predecessors[i], loop}, IR_VOLATILE);
}

void keep_bases_alive(IrFunction *function) {
    uint32_t block_count = function->blocks.count;
    Keeper keeper = {function, loops_find(function), .uses = allocate(block_count, sizeof(LoopUses))};
    const IrFlow *flow = &keeper.loops.flow;
    for (uint32_t i = 0; i < flow->count; i++)
        if (flow->blocks[flow->order[i]].loop)
            survey_block(&keeper, flow->order[i]);
    for (IrBlockId block = IR_ENTRY; block < block_count; block++) {
        use_after_loop(&keeper, block);
        vec_free(&keeper.uses[block].bases);
        vec_free(&keeper.uses[block].exits);
    }
    if (function->blocks.count > block_count)
        ir_sweep(function);
    free(keeper.uses);
    map_free(&keeper.known);
    map_free(&keeper.splits);
    loops_free(&keeper.loops);
}
