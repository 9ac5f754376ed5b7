// Turns stack slots into values, in place.
//
// A slot qualifies if its address is only read and written through, at constant offsets. Its accesses are sorted, so
// that those with one offset and size form a piece. A piece that overlaps no other is promoted on its own:
//  1. A walk backwards from its loads finds the blocks that it is live into. If one is a handler whose region stores
//     to the piece, it stays in memory, because no edge carries a value from the place that threw.
//  2. Those blocks are given their incoming values in reverse postorder: a phi where predecessors differ, and at every
//     loop header. Phis that prove trivial are removed at the end.
//  3. Loads become copies of values, and stores vanish.
// Filling with zero counts as a store to each piece that it covers. A piece that is never set reads as zero.
#include "codegen/ir/builder.h"
#include "codegen/ir/edit.h"

typedef struct {
    uint32_t slot, offset, size;
    uint32_t sequence; // its place in the function, with blocks in reverse postorder
    IrValue value;
    IrBlockId block;
    IrType type; // IR_VOID if it is not a plain load or store
    bool reads;
} Access;

typedef VEC(Access) Accesses;

// What is known of the current piece in one block. A field counts only if its stamp is that piece's number.
typedef struct {
    uint32_t live_stamp, store_stamp;
    IrValue at_start, at_end;
    IrRegionId handles; // the region whose handler this is
} BlockState;

typedef struct {
    IrFunction *function;
    IrBuilder builder; // for constants only
    IrFlow flow;
    bool *escapes;    // by slot
    Accesses scalars; // everything but fills of zero
    Accesses fills;
    Accesses piece; // the accesses of the current piece, in sequence
    IrType type;
    uint32_t stamp, sequence;
    BlockState *blocks;
    uint32_t *region_stamps; // of the last piece stored within each region
    VEC(uint32_t) live;      // ranks of the blocks that the piece is live into
    VEC(IrValue) inputs;
    bool changed;
} Promoter;

static bool is_zero_fill(const IrFunction *function, const IrInstr *instr) {
    int64_t byte = 0;
    return instr->op == IR_FILL && ir_is_const(function, ir_operand(function, instr, 1), &byte) && byte == 0;
}

// Describes how an instruction uses the slot address that is its operand `index`, or returns false if it escapes.
static bool describe_access(const IrFunction *function, const IrInstr *instr, uint32_t index, Access *access) {
    int64_t size = 0;
    if (instr->flags & IR_VOLATILE)
        return false;
    if (index == 0 && (instr->op == IR_LOAD || instr->op == IR_STORE)) {
        access->reads = instr->op == IR_LOAD;
        access->type = access->reads ? instr->type : ir_type_of(function, ir_operand(function, instr, 1));
        access->size = ir_type_size(access->type);
        return true;
    }
    if ((instr->op != IR_COPY && instr->op != IR_FILL) || !ir_is_const(function, ir_operand(function, instr, 2), &size))
        return false;
    access->reads = index == 1 || ir_may_throw(instr);
    access->size = (uint32_t)size;
    return size == access->size;
}

static void note_uses(Promoter *promoter, IrBlockId block, IrValue value) {
    const IrFunction *function = promoter->function;
    const IrInstr *instr = ir_instr(function, value);
    if (instr->op == IR_SAME || (instr->op == IR_OFFSET && ir_is_const(function, ir_operand(function, instr, 1), NULL)))
        return;
    for (uint32_t i = 0; i < instr->value_count; i++) {
        int64_t offset = 0;
        const IrInstr *base = ir_instr(function, ir_base_of(function, ir_operand(function, instr, i), &offset));
        if (base->op != IR_SLOT)
            continue;
        Access access = {.slot = (uint32_t)base->number, .offset = (uint32_t)offset, .value = value, .block = block};
        access.sequence = promoter->sequence++;
        if (!describe_access(function, instr, i, &access) || offset != access.offset ||
            offset + access.size > function->slots.items[access.slot].size)
            promoter->escapes[access.slot] = true;
        else if (is_zero_fill(function, instr))
            vec_push(&promoter->fills, access);
        else
            vec_push(&promoter->scalars, access);
    }
}

static int compare_numbers(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

static int by_rank(const void *a, const void *b) {
    return compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

static int by_sequence(const void *a, const void *b) {
    return compare_numbers(((const Access *)a)->sequence, ((const Access *)b)->sequence);
}

static int by_place(const void *first, const void *second) {
    const Access *a = first, *b = second;
    if (a->slot != b->slot)
        return compare_numbers(a->slot, b->slot);
    return a->offset != b->offset ? compare_numbers(a->offset, b->offset) : by_sequence(a, b);
}

static void keep_and_sort(const Promoter *promoter, Accesses *accesses) {
    uint32_t kept = 0;
    vec_each (access, accesses)
        if (!promoter->escapes[access->slot])
            accesses->items[kept++] = *access;
    accesses->count = kept;
    vec_sort(accesses, by_place);
}

static void find_accesses(Promoter *promoter) {
    const IrFunction *function = promoter->function;
    promoter->escapes[function->shared_slot] = true;
    for (uint32_t i = 0; i < promoter->flow.count; i++) {
        IrBlockId block = promoter->flow.order[i];
        ir_each_phi (phi, function, block)
            note_uses(promoter, block, phi);
        ir_each_instr (value, function, block)
            if (!ir_has_trait(ir_instr(function, value), IR_FLOATS))
                note_uses(promoter, block, value);
        const IrInstr *end = ir_terminator(function, block);
        if (end->op == IR_TRY)
            promoter->blocks[ir_blocks(function, end)[1]].handles = (IrRegionId)end->number;
    }
    keep_and_sort(promoter, &promoter->scalars);
    keep_and_sort(promoter, &promoter->fills);
}

static void mark_live(Promoter *promoter, IrBlockId block) {
    if (promoter->blocks[block].live_stamp != promoter->stamp) {
        promoter->blocks[block].live_stamp = promoter->stamp;
        vec_push(&promoter->live, promoter->flow.blocks[block].rank);
    }
}

static void mark_stored(Promoter *promoter, IrBlockId block) {
    const IrFunction *function = promoter->function;
    promoter->blocks[block].store_stamp = promoter->stamp;
    IrRegionId region = function->blocks.items[block].region;
    for (; region && promoter->region_stamps[region] != promoter->stamp;
         region = function->regions.items[region].parent)
        promoter->region_stamps[region] = promoter->stamp;
}

static bool is_stored_in(const Promoter *promoter, IrBlockId block) {
    return promoter->blocks[block].store_stamp == promoter->stamp;
}

// Returns false if a handler needs the piece in memory.
static bool find_live_blocks(Promoter *promoter) {
    promoter->stamp++;
    promoter->live.count = 0;
    vec_each (access, &promoter->piece) {
        if (!access->reads)
            mark_stored(promoter, access->block);
        else if (!is_stored_in(promoter, access->block))
            mark_live(promoter, access->block);
    }
    for (uint32_t i = 0; i < promoter->live.count; i++) {
        IrBlockId id = promoter->flow.order[promoter->live.items[i] - 1];
        const IrFlowBlock *block = &promoter->flow.blocks[id];
        if (promoter->region_stamps[promoter->blocks[id].handles] == promoter->stamp)
            return false;
        for (uint32_t j = 0; j < block->predecessor_count; j++)
            if (!is_stored_in(promoter, block->predecessors[j]))
                mark_live(promoter, block->predecessors[j]);
    }
    return true;
}

static void make_bitcast(IrFunction *function, IrInstr *instr, IrType type, IrValue value) {
    ir_replace(function, instr, value);
    instr->op = IR_BITCAST;
    instr->type = type;
}

// Removes a store, or makes it the cast to the piece's type, and gives the value that it stored.
static IrValue take_store(Promoter *promoter, const Access *access) {
    IrInstr *instr = ir_instr(promoter->function, access->value);
    if (instr->op == IR_FILL)
        return ir_const(&promoter->builder, promoter->type, 0);
    IrValue stored = ir_operand(promoter->function, instr, 1);
    if (access->type == promoter->type) {
        ir_remove(instr);
        return stored;
    }
    make_bitcast(promoter->function, instr, promoter->type, stored);
    return access->value;
}

static void replace_load(Promoter *promoter, const Access *access, IrValue value) {
    IrInstr *instr = ir_instr(promoter->function, access->value);
    if (access->type == promoter->type)
        ir_replace(promoter->function, instr, value);
    else
        make_bitcast(promoter->function, instr, access->type, value);
}

// Removes the stores and the loads that follow one in the same block, and keeps the other loads in the piece.
static void promote_within_blocks(Promoter *promoter) {
    IrBlockId stored_in = 0;
    uint32_t kept = 0;
    vec_each (access, &promoter->piece) {
        if (!access->reads) {
            stored_in = access->block;
            promoter->blocks[stored_in].at_end = take_store(promoter, access);
        } else if (stored_in == access->block) {
            replace_load(promoter, access, promoter->blocks[stored_in].at_end);
        } else {
            promoter->piece.items[kept++] = *access;
        }
    }
    promoter->piece.count = kept;
}

static void fill_phi(Promoter *promoter, IrBlockId id) {
    const IrFlowBlock *block = &promoter->flow.blocks[id];
    promoter->inputs.count = 0;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        vec_push(&promoter->inputs, promoter->blocks[block->predecessors[i]].at_end);
    ir_set_phi(promoter->function, promoter->blocks[id].at_start, promoter->inputs.items, block->predecessors,
               block->predecessor_count);
}

static void find_value_at_start(Promoter *promoter, IrBlockId id) {
    const IrFlowBlock *block = &promoter->flow.blocks[id];
    BlockState *state = &promoter->blocks[id];
    bool needs_phi = block->is_loop_header;
    state->at_start = id == IR_ENTRY ? ir_const(&promoter->builder, promoter->type, 0)
                                     : promoter->blocks[block->predecessors[0]].at_end;
    for (uint32_t i = 1; i < block->predecessor_count && !needs_phi; i++)
        needs_phi = promoter->blocks[block->predecessors[i]].at_end != state->at_start;
    if (needs_phi)
        state->at_start = ir_add_phi(promoter->function, id, promoter->type);
    if (needs_phi && !block->is_loop_header)
        fill_phi(promoter, id);
    if (!is_stored_in(promoter, id))
        state->at_end = state->at_start;
}

// The one block that stores to the piece, if every load comes after it.
static IrBlockId only_storing_block(Promoter *promoter) {
    IrBlockId only = 0;
    vec_each (access, &promoter->piece) {
        if (!access->reads && only && only != access->block)
            return 0;
        only = access->reads ? only : access->block;
    }
    return promoter->blocks[IR_ENTRY].live_stamp == promoter->stamp ? 0 : only;
}

static bool promote_piece(Promoter *promoter) {
    if (!find_live_blocks(promoter))
        return false;
    IrBlockId only = only_storing_block(promoter);
    promote_within_blocks(promoter);
    if (!only) {
        const IrBlockId *order = promoter->flow.order;
        vec_sort(&promoter->live, by_rank);
        vec_each (rank, &promoter->live)
            find_value_at_start(promoter, order[*rank - 1]);
        vec_each (rank, &promoter->live)
            if (promoter->flow.blocks[order[*rank - 1]].is_loop_header)
                fill_phi(promoter, order[*rank - 1]);
    }
    vec_each (access, &promoter->piece)
        replace_load(promoter, access, only ? promoter->blocks[only].at_end : promoter->blocks[access->block].at_start);
    promoter->changed = true;
    return true;
}

typedef struct {
    Access *first, *end;
} Run;

static bool overlap(const Access *a, uint32_t start, uint32_t end) {
    return a->offset < end && start < a->offset + a->size;
}

// Makes a run of overlapping accesses the current piece, if they all have one place and size.
static bool gather_piece(Promoter *promoter, Run run, Run fills) {
    uint32_t start = run.first->offset, size = run.first->size;
    promoter->piece.count = 0;
    promoter->type = run.first->type;
    for (const Access *access = run.first; access < run.end; access++) {
        if (access->type == IR_VOID || access->offset != start || access->size != size ||
            (access->type == IR_BOOL) != (run.first->type == IR_BOOL))
            return false;
        if (access->type == IR_PTR)
            promoter->type = IR_PTR;
        vec_push(&promoter->piece, *access);
    }
    for (const Access *fill = fills.first; fill < fills.end; fill++) {
        if (!overlap(fill, start, start + size))
            continue;
        if (fill->offset > start || fill->offset + fill->size < start + size)
            return false;
        vec_push(&promoter->piece, *fill);
        vec_last(&promoter->piece).reads = false;
    }
    if (fills.first != fills.end)
        vec_sort(&promoter->piece, by_sequence);
    return true;
}

static void remove_accesses(Promoter *promoter, const Access *first, const Access *end) {
    for (const Access *access = first; access < end; access++) {
        if (!access->reads) {
            ir_remove(ir_instr(promoter->function, access->value));
            promoter->changed = true;
        }
    }
}

// A fill is marked as read if it sets something that stays in memory.
static void promote_slot(Promoter *promoter, Run scalars, Run fills) {
    for (Run run = {scalars.first, scalars.first}; run.first < scalars.end; run.first = run.end) {
        uint32_t end = run.first->offset + 1;
        bool is_read = false;
        for (; run.end < scalars.end && run.end->offset < end; run.end++) {
            if (run.end->offset + run.end->size > end)
                end = run.end->offset + run.end->size;
            is_read |= run.end->reads;
        }
        if (!is_read)
            remove_accesses(promoter, run.first, run.end);
        else if (!gather_piece(promoter, run, fills) || !promote_piece(promoter))
            for (Access *fill = fills.first; fill < fills.end; fill++)
                fill->reads |= overlap(fill, run.first->offset, end);
    }
    remove_accesses(promoter, fills.first, fills.end);
}

static Run next_slot(Run previous, const Accesses *accesses, uint32_t slot) {
    Run run = {previous.end, previous.end};
    while (run.end < accesses->items + accesses->count && run.end->slot == slot)
        run.end++;
    return run;
}

bool ir_promote_slots(IrFunction *function) {
    if (function->slots.count == 1)
        return false;
    Promoter promoter = {.function = function,
                         .builder = {.function = function},
                         .flow = ir_flow(function),
                         .escapes = allocate(function->slots.count, sizeof(bool)),
                         .blocks = allocate(function->blocks.count, sizeof(BlockState)),
                         .region_stamps = allocate(function->regions.count, sizeof(uint32_t))};
    vec_reserve(&promoter.scalars, function->instrs.count / 2);
    vec_reserve(&promoter.fills, 1);
    find_accesses(&promoter);
    Run scalars = {.end = promoter.scalars.items}, fills = {.end = promoter.fills.items};
    for (uint32_t slot = 1; slot < function->slots.count; slot++) {
        scalars = next_slot(scalars, &promoter.scalars, slot);
        fills = next_slot(fills, &promoter.fills, slot);
        promote_slot(&promoter, scalars, fills);
    }
    if (promoter.changed)
        ir_drop_trivial_phis(function);
    ir_builder_free(&promoter.builder);
    ir_flow_free(&promoter.flow);
    free(promoter.escapes);
    free(promoter.blocks);
    free(promoter.region_stamps);
    vec_free(&promoter.scalars);
    vec_free(&promoter.fills);
    vec_free(&promoter.piece);
    vec_free(&promoter.live);
    vec_free(&promoter.inputs);
    return promoter.changed;
}
