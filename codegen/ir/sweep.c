// Finds what is live, and copies just that into arrays of the exact size.
#include <string.h>

#include "codegen/ir/edit.h"

static bool has_effect(const IrFunction *function, const IrInstr *instr, IrRegionId region) {
    if (instr->op == IR_NOP || ir_has_trait(instr, IR_FLOATS))
        return false;
    if (!ir_has_trait(instr, IR_PURE | IR_READS))
        return true;
    return (instr->flags & IR_VOLATILE) || (region && ir_may_throw(instr)) || ir_tests_for_null(function, instr);
}

static bool is_reached_entry(const IrFunction *function, const IrFlow *flow, const IrInstr *instr, uint32_t index) {
    return instr->op != IR_PHI || flow->blocks[ir_blocks(function, instr)[index]].rank;
}

bool *ir_find_live(const IrFunction *function, const IrFlow *flow) {
    bool *live = allocate(function->instrs.count, sizeof *live);
    IrValue *stack = reallocate(NULL, function->instrs.count, sizeof *stack);
    uint32_t depth = 0;
    for (uint32_t i = 0; i < flow->count; i++) {
        IrRegionId region = function->blocks.items[flow->order[i]].region;
        ir_each_instr (value, function, flow->order[i]) {
            live[value] = has_effect(function, ir_instr(function, value), region);
            if (live[value])
                stack[depth++] = value;
        }
    }
    while (depth) {
        const IrInstr *instr = ir_instr(function, stack[--depth]);
        for (uint32_t i = 0; i < instr->value_count; i++) {
            IrValue operand = ir_operand(function, instr, i);
            if (!live[operand] && is_reached_entry(function, flow, instr, i)) {
                live[operand] = true;
                stack[depth++] = operand;
            }
        }
    }
    free(stack);
    return live;
}

// Each array first says whether an item is used, and then gives its new number. A block's new number is its rank.
typedef struct {
    const IrFunction *old;
    IrFunction new;
    IrFlow flow;
    bool *live;
    uint32_t *values, *slots, *regions, *positions;
} Sweep;

// Sizes a vector for `wanted` items after the unused item 0.
#define START(vec, wanted)                             \
    ((vec)->capacity = (wanted) + 1, (vec)->count = 1, \
     (vec)->items = (__typeof__((vec)->items))allocate((vec)->capacity, sizeof(*(vec)->items)))

static uint32_t number_used(uint32_t *numbers, uint32_t count) {
    uint32_t used = 0;
    numbers[0] = 0;
    for (uint32_t i = 1; i < count; i++)
        if (numbers[i])
            numbers[i] = ++used;
    return used;
}

static void use_position(Sweep *sweep, IrPositionId position) {
    for (; position && !sweep->positions[position]; position = sweep->old->positions.items[position].inlined_at)
        sweep->positions[position] = 1;
}

static void find_uses(Sweep *sweep) {
    const IrFunction *old = sweep->old;
    uint32_t instrs = 0, operands = 0;
    bool has_filter = false;
    use_position(sweep, old->positions.count > 1);
    for (IrValue value = 1; value < old->instrs.count; value++) {
        const IrInstr *instr = ir_instr(old, value);
        if (!sweep->live[value])
            continue;
        instrs++;
        operands += instr->value_count + instr->block_count;
        use_position(sweep, instr->position);
        if (instr->op == IR_SLOT)
            sweep->slots[instr->number] = 1;
        if (instr->op == IR_TRY) {
            sweep->regions[instr->number] = 1;
            has_filter |= old->regions.items[instr->number].kind == IR_REGION_FILTER;
        }
    }
    sweep->new.shows_variables = old->shows_variables;
    sweep->new.has_positive_nan = old->has_positive_nan;
    sweep->new.assumptions = old->assumptions;
    if (has_filter || old->shows_variables) {
        sweep->new.shared_slot = old->shared_slot;
        sweep->slots[old->shared_slot] = 1;
    }
    START(&sweep->new.instrs, instrs);
    START(&sweep->new.operands, operands);
    START(&sweep->new.blocks, sweep->flow.count);
    START(&sweep->new.slots, number_used(sweep->slots, old->slots.count));
    START(&sweep->new.regions, number_used(sweep->regions, old->regions.count));
    START(&sweep->new.positions, number_used(sweep->positions, old->positions.count));
}

static void copy_tables(Sweep *sweep) {
    const IrFunction *old = sweep->old;
    IrFunction *new = &sweep->new;
    new->shared_slot = sweep->slots[new->shared_slot];
    for (uint32_t i = 1; i < old->slots.count; i++)
        if (sweep->slots[i])
            vec_push(&new->slots, old->slots.items[i]);
    for (uint32_t i = 1; i < old->regions.count; i++) {
        IrRegion region = old->regions.items[i];
        region.parent = sweep->regions[region.parent];
        region.handler = sweep->flow.blocks[region.handler].rank;
        if (sweep->regions[i])
            vec_push(&new->regions, region);
    }
    for (uint32_t i = 1; i < old->positions.count; i++) {
        IrPosition position = old->positions.items[i];
        position.inlined_at = sweep->positions[position.inlined_at];
        if (sweep->positions[i])
            vec_push(&new->positions, position);
    }
}

// Its values keep their old numbers until all are placed.
static IrValue place(Sweep *sweep, IrValue value) {
    const IrFunction *old = sweep->old;
    IrFunction *new = &sweep->new;
    const IrInstr *instr = ir_instr(old, value);
    IrInstr *copy = &new->instrs.items[new->instrs.count];
    *copy = *instr;
    copy->position = sweep->positions[instr->position];
    copy->operands = new->operands.count;
    copy->value_count = copy->block_count = 0;
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (is_reached_entry(old, &sweep->flow, instr, i))
            ir_values(new, copy)[copy->value_count++] = ir_operand(old, instr, i);
    for (uint32_t i = 0; i < instr->block_count; i++)
        if (is_reached_entry(old, &sweep->flow, instr, i))
            ir_blocks(new, copy)[copy->block_count++] = sweep->flow.blocks[ir_blocks(old, instr)[i]].rank;
    new->operands.count += copy->value_count + copy->block_count;
    if (instr->op == IR_SLOT)
        copy->number = sweep->slots[instr->number];
    if (instr->op == IR_TRY)
        copy->number = sweep->regions[instr->number];
    sweep->values[value] = new->instrs.count++;
    return sweep->values[value];
}

static void place_block(Sweep *sweep, IrBlockId id) {
    const IrFunction *old = sweep->old;
    IrBlock block = {.region = sweep->regions[old->blocks.items[id].region]};
    ir_each_phi (phi, old, id) {
        if (!sweep->live[phi])
            continue;
        IrValue copy = place(sweep, phi);
        ir_instr(&sweep->new, copy)->number = block.first_phi;
        block.first_phi = copy;
    }
    block.first = sweep->new.instrs.count;
    ir_each_instr (value, old, id)
        if (sweep->live[value] && !ir_has_trait(ir_instr(old, value), IR_FLOATS))
            place(sweep, value);
    block.end = sweep->new.instrs.count;
    vec_push(&sweep->new.blocks, block);
}

static void copy_code(Sweep *sweep) {
    const IrFunction *old = sweep->old;
    for (IrValue value = 1; value < old->instrs.count; value++)
        if (sweep->live[value] && ir_has_trait(ir_instr(old, value), IR_FLOATS) && ir_instr(old, value)->op != IR_PHI)
            place(sweep, value);
    for (uint32_t i = 0; i < sweep->flow.count; i++)
        place_block(sweep, sweep->flow.order[i]);
    vec_each (instr, &sweep->new.instrs) {
        IrValue *values = ir_values(&sweep->new, instr);
        for (uint32_t i = 0; i < instr->value_count; i++)
            values[i] = sweep->values[values[i]];
    }
}

void ir_sweep(IrFunction *function) {
    Sweep sweep = {.old = function, .flow = ir_flow(function)};
    sweep.new = (IrFunction){.symbol = function->symbol, .params = function->params, .results = function->results};
    sweep.live = ir_find_live(function, &sweep.flow);
    sweep.values = allocate((size_t)function->instrs.count + function->slots.count + function->regions.count +
                                function->positions.count,
                            sizeof(uint32_t));
    sweep.slots = sweep.values + function->instrs.count;
    sweep.regions = sweep.slots + function->slots.count;
    sweep.positions = sweep.regions + function->regions.count;
    find_uses(&sweep);
    copy_tables(&sweep);
    copy_code(&sweep);
    free(sweep.values);
    free(sweep.live);
    ir_flow_free(&sweep.flow);
    ir_free_body(function);
    sweep.new.base = function->base;
    *function = sweep.new;
}
