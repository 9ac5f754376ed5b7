// Copies blocks in reverse postorder. Each edge that is copied is recorded as an arrival at its target, with the values
// for the target's phis. So when a block's turn comes all its forward edges are known: with none it is dead, and with
// one it needs no phis. A jump that is the only arrival at a block that waits for nothing else is never emitted, and
// that block is copied at once. Loop headers keep their phis, which are filled in at the end.
#include <string.h>

#include "codegen/ir/copier.h"

static IrValue copy_floating(Copier *copier, IrInstr shape) {
    if (shape.op == IR_PARAM && copier->is_inlining)
        return copier->arguments[shape.number];
    if (shape.op == IR_SLOT)
        shape.number += copier->slot_base;
    return ir_emit(copier->rewrite.builder, shape, NULL);
}

IrValue ir_copy_of(IrRewrite *rewrite, IrValue value) {
    Copier *copier = (Copier *)rewrite;
    if (copier->values[value])
        return copier->values[value];
    const IrInstr *instr = ir_instr(rewrite->source, value);
    // Only a dead irreducible loop, which is copied before it is known to be dead, uses a value that has no copy.
    if (!ir_has_trait(instr, IR_FLOATS) || instr->op == IR_PHI)
        return ir_const(rewrite->builder, instr->type ? instr->type : IR_PTR, 0);
    copier->values[value] = copy_floating(copier, *instr);
    return copier->values[value];
}

void copier_set_position(Copier *copier, IrPositionId position) {
    copier->rewrite.builder->position = position ? position + copier->position_base : copier->outer_position;
}

// Lists in `scratch` the arrivals' values for one phi, followed by their blocks.
static void gather_arrivals(Copier *copier, const CopiedBlock *block, uint32_t phi_index) {
    uint32_t count = block->arrival_count, place = count;
    copier->scratch.count = 0;
    vec_reserve(&copier->scratch, (size_t)count * 2);
    for (uint32_t at = block->last_arrival; at; at = copier->arrivals.items[at].next) {
        const Arrival *arrival = &copier->arrivals.items[at];
        copier->scratch.items[--place] = copier->carried.items[arrival->values + phi_index];
        copier->scratch.items[count + place] = arrival->from;
    }
}

static IrValue merge_arrivals(Copier *copier, const CopiedBlock *block, uint32_t phi_index, IrType type) {
    gather_arrivals(copier, block, phi_index);
    const uint32_t *items = copier->scratch.items;
    return ir_phi(copier->rewrite.builder, type, items, items + block->arrival_count, block->arrival_count);
}

static void copy_phis(Copier *copier, IrBlockId block) {
    const IrFunction *source = copier->rewrite.source;
    IrBuilder *builder = copier->rewrite.builder;
    uint32_t index = 0;
    ir_each_phi (phi, source, block) {
        const IrInstr *instr = ir_instr(source, phi);
        if (!copier->live[phi])
            continue;
        if (copier->flow.blocks[block].is_loop_header) {
            copier->values[phi] = ir_add_phi(builder->function, builder->block, instr->type);
            ir_instr(builder->function, copier->values[phi])->flags = instr->flags;
        } else {
            copier->values[phi] = merge_arrivals(copier, &copier->blocks[block], index++, instr->type);
        }
    }
}

static void fill_loop_phis(Copier *copier, IrBlockId id) {
    const CopiedBlock *block = &copier->blocks[id];
    uint32_t index = 0;
    ir_each_phi (phi, copier->rewrite.source, id) {
        if (!copier->live[phi] || !copier->values[phi])
            continue;
        gather_arrivals(copier, block, index++);
        ir_set_phi(copier->rewrite.builder->function, copier->values[phi], copier->scratch.items,
                   copier->scratch.items + block->arrival_count, block->arrival_count);
    }
}

static bool never_returns(const IrFunction *function, const IrInstr *shape, const IrValue *values) {
    int64_t holds = 0;
    if (shape->op == IR_CHECK)
        return ir_is_const(function, values[0], &holds) && !holds;
    return shape->op == IR_CALL && (shape->flags & IR_NO_RETURN);
}

// The last return of a callee, if it is the only one, leaves its block open.
static void return_to_caller(Copier *copier, const IrValue *values, uint32_t count) {
    IrBuilder *builder = copier->rewrite.builder;
    copier_add_arrival(copier, EXIT_BLOCK, copier->carried.count);
    for (uint32_t i = 0; i < count; i++)
        vec_push(&copier->carried, values[i]);
    if (copier->blocks_left || copier->blocks[EXIT_BLOCK].copy || ir_open_region(builder) != copier->outer_region)
        ir_jump(builder, copier_block_for(copier, EXIT_BLOCK));
}

static bool is_replaced(Copier *copier, IrInstr *shape, IrValue *values) {
    IrValue results[IR_MAX_RESULTS] = {0}, value = copier->rewrite.value;
    if (!copier->hooks.replace || !copier->hooks.replace(&copier->rewrite, shape, values, results))
        return false;
    copier->values[value] = results[0];
    for (uint32_t i = 0; results[1] && i < IR_MAX_RESULTS; i++)
        map_at(&copier->results, (Key){value, i})->number = results[i];
    if (!results[0] && shape->type != IR_VOID && copier->rewrite.builder->block)
        internal_error("%s was replaced by no value", ir_op_names[shape->op]);
    return true;
}

// A RESULT needs no instruction if its call was replaced by values, or was never copied.
static IrValue known_result(Copier *copier, const IrInstr *instr) {
    IrValue call = ir_operand(copier->rewrite.source, instr, 0);
    if (!copier->values[call])
        return ir_const(copier->rewrite.builder, instr->type, 0);
    if (ir_type_of(copier->rewrite.source, call) != IR_VOID)
        return copier->values[call];
    return (IrValue)map_get(&copier->results, (Key){call, (uint64_t)instr->number}).number;
}

// Gives the source block that a jump is still to be emitted to, if there is one.
static IrBlockId copy_instr(Copier *copier, IrValue value) {
    const IrFunction *source = copier->rewrite.source;
    IrBuilder *builder = copier->rewrite.builder;
    IrInstr shape = *ir_instr(source, value);
    copier->rewrite.value = value;
    copier->values[value] = shape.op == IR_RESULT ? known_result(copier, &shape) : 0;
    if (copier->values[value])
        return 0;
    copier->scratch.count = 0;
    vec_reserve(&copier->scratch, shape.value_count + 1);
    IrValue *values = copier->scratch.items;
    values[0] = 0;
    for (uint32_t i = 0; i < shape.value_count; i++)
        values[i] = ir_copy_of(&copier->rewrite, ir_operand(source, &shape, i));
    if (copier->is_inlining)
        shape.flags &= ~IR_TAIL;
    copier_set_position(copier, shape.position);
    if (is_replaced(copier, &shape, values) || !builder->block)
        return 0;
    if (shape.block_count)
        return copier_copy_edges(copier, &shape, values[0]);
    if (shape.op == IR_RETURN && copier->is_inlining) {
        return_to_caller(copier, values, shape.value_count);
        return 0;
    }
    copier->values[value] = ir_emit(builder, shape, values);
    if (never_returns(builder->function, &shape, values))
        ir_unreachable(builder);
    return 0;
}

static void enter_block(Copier *copier, IrBlockId block) {
    const IrFunction *source = copier->rewrite.source;
    IrValue first = source->blocks.items[block].first;
    while (!copier->live[first] || ir_has_trait(ir_instr(source, first), IR_FLOATS))
        first++;
    copier->rewrite.value = first;
    copier_set_position(copier, ir_instr(source, first)->position);
    if (ir_instr(source, first)->op != IR_LANDING)
        copier->hooks.enter(&copier->rewrite);
}

static void mark_done(Copier *copier, IrBlockId block) {
    copier->blocks[block].is_done = true;
    copier->blocks_left--;
}

static IrBlockId copy_block(Copier *copier, IrBlockId block) {
    const IrFunction *source = copier->rewrite.source;
    IrBlockId target = 0;
    mark_done(copier, block);
    copier->rewrite.block = block;
    copier->rewrite.is_loop_header = copier->flow.blocks[block].is_loop_header;
    copy_phis(copier, block);
    if (copier->hooks.enter)
        enter_block(copier, block);
    ir_each_instr (value, source, block)
        if (copier->rewrite.builder->block && copier->live[value] && !ir_has_trait(ir_instr(source, value), IR_FLOATS))
            target = copy_instr(copier, value);
    return target;
}

// Tells the successors that a block is finished, and finishes those that are thereby known to be dead.
static void release_successors(Copier *copier, IrBlockId finished) {
    const IrFunction *source = copier->rewrite.source;
    copier->scratch.count = 0;
    vec_push(&copier->scratch, finished);
    while (copier->scratch.count) {
        IrBlockId from = vec_pop(&copier->scratch);
        const IrInstr *end = ir_terminator(source, from);
        for (uint32_t i = 0; i < end->block_count; i++) {
            IrBlockId to = ir_blocks(source, end)[i];
            CopiedBlock *block = &copier->blocks[to];
            if (ir_is_back_edge(&copier->flow, from, to))
                continue;
            if (--block->waiting == 0 && !block->arrival_count && !block->is_irreducible) {
                mark_done(copier, to);
                vec_push(&copier->scratch, to);
            }
        }
    }
}

static bool can_merge(const Copier *copier, IrBlockId target) {
    const CopiedBlock *block = &copier->blocks[target];
    IrRegionId region = copied_region(copier, copier->rewrite.source->blocks.items[target].region);
    return block->waiting == 0 && block->arrival_count == 1 && !copier->flow.blocks[target].is_loop_header &&
           region == ir_open_region(copier->rewrite.builder);
}

static void copy_chain(Copier *copier, IrBlockId block) {
    while (block) {
        IrBlockId target = copy_block(copier, block);
        release_successors(copier, block);
        block = target && can_merge(copier, target) ? target : 0;
        if (target && !block)
            ir_jump(copier->rewrite.builder, copier_block_for(copier, target));
    }
}

static void survey_blocks(Copier *copier) {
    const IrFunction *source = copier->rewrite.source;
    if (copier->flow.has_loops)
        ir_find_dominators(&copier->flow);
    for (uint32_t i = 0; i < copier->flow.count; i++) {
        IrBlockId from = copier->flow.order[i];
        const IrInstr *end = ir_terminator(source, from);
        ir_each_phi (phi, source, from)
            copier->blocks[from].phi_count += copier->live[phi];
        for (uint32_t j = 0; j < end->block_count; j++) {
            IrBlockId to = ir_blocks(source, end)[j];
            if (!ir_is_back_edge(&copier->flow, from, to))
                copier->blocks[to].waiting++;
            else if (!ir_dominates(&copier->flow, to, from))
                copier->blocks[to].is_irreducible = true;
        }
    }
    copier_find_passable_blocks(copier);
}

static void copy_tables(Copier *copier) {
    const IrFunction *source = copier->rewrite.source;
    IrFunction *function = copier->rewrite.builder->function;
    copier->slot_base = function->slots.count - 1;
    copier->region_base = function->regions.count - 1;
    copier->position_base = function->positions.count - 1;
    vec_reserve(&function->slots, source->slots.count - 1);
    vec_reserve(&function->positions, source->positions.count - 1);
    vec_reserve(&function->instrs, source->instrs.count);
    vec_reserve(&function->operands, source->operands.count);
    for (uint32_t i = 1; i < source->slots.count; i++)
        vec_push(&function->slots, source->slots.items[i]);
    for (uint32_t i = 1; i < source->regions.count; i++) {
        const IrRegion *region = &source->regions.items[i];
        ir_add_region(function, (IrRegion){region->kind, copied_region(copier, region->parent), 0, region->symbol});
    }
    for (uint32_t i = 1; i < source->positions.count; i++) {
        IrPosition position = source->positions.items[i];
        position.inlined_at =
            position.inlined_at ? position.inlined_at + copier->position_base : copier->outer_position;
        vec_push(&function->positions, position);
    }
}

// The source's entry continues the open block.
static void copy_body(Copier *copier, const IrHooks *hooks) {
    const IrFunction *source = copier->rewrite.source;
    copier->hooks = hooks ? *hooks : (IrHooks){0};
    copier->rewrite.context = copier->hooks.context;
    copier->flow = ir_flow(source);
    copier->live = ir_find_live(source, &copier->flow);
    copier->values = allocate(source->instrs.count, sizeof *copier->values);
    copier->blocks = allocate(source->blocks.count, sizeof *copier->blocks);
    copier->blocks_left = copier->flow.count;
    vec_push(&copier->arrivals, (Arrival){0});
    vec_reserve(&copier->carried, 1);
    copy_tables(copier);
    survey_blocks(copier);
    copy_chain(copier, IR_ENTRY);
    for (uint32_t i = 1; i < copier->flow.count; i++) {
        IrBlockId block = copier->flow.order[i];
        if (!copier->blocks[block].is_done) {
            ir_begin(copier->rewrite.builder, copier_block_for(copier, block));
            copy_chain(copier, block);
        }
    }
    for (uint32_t i = 1; i < copier->flow.count; i++)
        if (copier->flow.blocks[copier->flow.order[i]].is_loop_header)
            fill_loop_phis(copier, copier->flow.order[i]);
}

static void free_copier(Copier *copier) {
    ir_flow_free(&copier->flow);
    free(copier->live);
    free(copier->values);
    free(copier->blocks);
    vec_free(&copier->arrivals);
    vec_free(&copier->carried);
    vec_free(&copier->scratch);
    map_free(&copier->results);
}

IrFunction *ir_rewrite_once(const IrFunction *source, const IrHooks *hooks, bool *is_unsettled) {
    IrFunction *function = ir_new_function(source->symbol);
    function->results = source->results;
    function->shared_slot = source->shared_slot;
    function->shows_variables = source->shows_variables;
    function->has_positive_nan = source->has_positive_nan;
    function->assumptions = source->assumptions;
    for (uint32_t i = 0; i < source->params.count; i++)
        vec_push(&function->params, source->params.items[i]);
    IrBuilder builder = {.function = function};
    Copier copier = {.rewrite = {.builder = &builder, .source = source}};
    ir_begin(&builder, IR_ENTRY);
    copy_body(&copier, hooks);
    *is_unsettled = ir_drop_needless_regions(function);
    if (copier.flow.has_loops)
        *is_unsettled |= ir_drop_trivial_phis(function);
    ir_sweep(function);
    uint32_t blocks = function->blocks.count - 1;
    *is_unsettled |= blocks > 1 && blocks < copier.flow.count;
    free_copier(&copier);
    ir_builder_free(&builder);
    return function;
}

IrFunction *ir_rewrite(const IrFunction *source, const IrHooks *hooks) {
    bool is_unsettled = false;
    return ir_rewrite_once(source, hooks, &is_unsettled);
}

void ir_inline(IrBuilder *builder, const IrFunction *callee, const IrValue *arguments, IrValue results[IR_MAX_RESULTS],
               const IrHooks *hooks) {
    if (callee->shared_slot)
        internal_error("a function with filters cannot be inlined");
    builder->function->assumptions |= callee->assumptions;
    Copier copier = {.rewrite = {.builder = builder, .source = callee},
                     .outer_region = ir_open_region(builder),
                     .outer_position = builder->position,
                     .is_inlining = true,
                     .arguments = arguments};
    copy_body(&copier, hooks);
    const CopiedBlock *exit = &copier.blocks[EXIT_BLOCK];
    builder->position = copier.outer_position;
    if (exit->copy)
        ir_begin(builder, exit->copy);
    for (uint32_t i = 0; exit->arrival_count && i < ir_result_count(callee->results); i++)
        results[i] = merge_arrivals(&copier, exit, i, callee->results.types[i]);
    free_copier(&copier);
}
