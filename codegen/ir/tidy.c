// Removes phis and regions that do nothing, in place.
#include "codegen/ir/edit.h"

// Looks through IR_SAME, and shortens the chain for next time.
static IrValue resolve(IrFunction *function, IrValue value) {
    IrValue original = ir_original(function, value);
    while (value != original) {
        IrValue *link = ir_values(function, ir_instr(function, value));
        value = *link;
        *link = original;
    }
    return original;
}

// The one value besides itself that the phi merges, or zero.
static IrValue only_input(IrFunction *function, IrValue phi) {
    const IrInstr *instr = ir_instr(function, phi);
    IrValue only = 0;
    for (uint32_t i = 0; i < instr->value_count; i++) {
        IrValue input = resolve(function, ir_operand(function, instr, i));
        if (input == phi || input == only)
            continue;
        if (only)
            return 0;
        only = input;
    }
    return only;
}

static bool drop_phis_of(IrFunction *function, IrBlock *block) {
    bool dropped = false;
    IrValue previous = 0, next = 0;
    for (IrValue phi = block->first_phi; phi; phi = next) {
        next = (IrValue)ir_instr(function, phi)->number;
        IrValue only = only_input(function, phi);
        if (!only) {
            previous = phi;
            continue;
        }
        if (previous)
            ir_instr(function, previous)->number = next;
        else
            block->first_phi = next;
        ir_replace(function, ir_instr(function, phi), only);
        dropped = true;
    }
    return dropped;
}

static void drop_copies(IrFunction *function) {
    bool any = false;
    vec_each (instr, &function->instrs)
        any |= instr->op == IR_SAME;
    if (!any)
        return;
    vec_each (instr, &function->instrs) {
        IrValue *values = ir_values(function, instr);
        for (uint32_t i = 0; i < instr->value_count; i++)
            values[i] = resolve(function, values[i]);
    }
    vec_each (instr, &function->instrs)
        if (instr->op == IR_SAME)
            ir_remove(instr);
}

bool ir_drop_trivial_phis(IrFunction *function) {
    bool changed = false;
    for (bool dropped = true; dropped; changed |= dropped) {
        dropped = false;
        vec_each (block, &function->blocks)
            dropped |= drop_phis_of(function, block);
    }
    drop_copies(function);
    return changed;
}

// Regions are found by a search from the entry that goes to a handler only once something in its region throws.
typedef struct {
    IrFunction *function;
    bool *reached; // by block
    bool *throws;  // by region
    VEC(IrBlockId) stack;
} RegionSearch;

static void reach(RegionSearch *search, IrBlockId block) {
    if (block && !search->reached[block]) {
        search->reached[block] = true;
        vec_push(&search->stack, block);
    }
}

static bool only_resumes(const IrFunction *function, const IrRegion *region) {
    if (region->kind != IR_REGION_CLEANUP || !region->handler)
        return false;
    ir_each_instr (value, function, region->handler) {
        const IrInstr *instr = ir_instr(function, value);
        if (instr->op == IR_RESUME)
            return ir_instr(function, ir_operand(function, instr, 0))->op == IR_LANDING;
        bool is_inert = ir_has_trait(instr, IR_FLOATS | IR_PURE) && !(instr->flags & IR_VOLATILE);
        if (!is_inert && instr->op != IR_LANDING && instr->op != IR_NOP)
            return false;
    }
    return false;
}

// Enclosing regions count too: the search for a catch sees them before any handler has run.
static void note_throw(RegionSearch *search, IrRegionId id) {
    const IrRegion *regions = search->function->regions.items;
    for (; id && !search->throws[id]; id = regions[id].parent) {
        search->throws[id] = true;
        if (!only_resumes(search->function, &regions[id]))
            reach(search, regions[id].handler);
    }
}

static void search_block(RegionSearch *search, IrBlockId block) {
    const IrFunction *function = search->function;
    ir_each_instr (value, function, block)
        if (ir_may_throw(ir_instr(function, value)))
            note_throw(search, function->blocks.items[block].region);
    const IrInstr *end = ir_terminator(function, block);
    for (uint32_t i = 0; i < (end->op == IR_TRY ? 1 : end->block_count); i++)
        reach(search, ir_blocks(function, end)[i]);
}

static IrRegionId nearest_needed(const RegionSearch *search, IrRegionId id) {
    const IrRegion *regions = search->function->regions.items;
    while (id && !search->reached[regions[id].handler])
        id = regions[id].parent;
    return id;
}

bool ir_drop_needless_regions(IrFunction *function) {
    if (function->regions.count == 1)
        return false;
    RegionSearch search = {.function = function,
                           .reached = allocate(function->blocks.count, sizeof(bool)),
                           .throws = allocate(function->regions.count, sizeof(bool))};
    reach(&search, IR_ENTRY);
    while (search.stack.count)
        search_block(&search, vec_pop(&search.stack));
    vec_each (region, &function->regions)
        region->parent = nearest_needed(&search, region->parent);
    bool changed = false;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        if (!search.reached[block])
            continue;
        function->blocks.items[block].region = nearest_needed(&search, function->blocks.items[block].region);
        IrInstr *end = ir_terminator(function, block);
        if (end->op == IR_TRY && !search.reached[ir_blocks(function, end)[1]]) {
            *end = (IrInstr){.op = IR_JUMP, .position = end->position, .operands = end->operands, .block_count = 1};
            changed = true;
        }
    }
    free(search.reached);
    free(search.throws);
    vec_free(&search.stack);
    return changed;
}
