// Walks the dominator tree in preorder, with three kinds of knowledge: the pure values made so far, the conditions that
// hold (facts.h) and the contents of memory (contents.h). In that order of blocks, an entry that does not dominate the
// current block never will again, so it is simply overwritten.
#include "codegen/ir/contents.h"
#include "codegen/ir/facts.h"
#include "codegen/ir/passes.h"

enum {
    MOST_NUMBERED_OPERANDS = 3, // those of a SELECT; the key of a value has room for no more
    ADDED_VALUES = 2            // the constants true and false, which are all that the walk emits
};

typedef struct {
    uint32_t first, count;
} SavedCells;

typedef struct {
    IrFunction *function;
    IrBuilder builder; // for true and false only
    IrFlow flow;
    IrFacts facts;
    Map made; // the block in the high half, and the value in the low
    IrContents contents;
    VEC(IrCell) cells;
    SavedCells *at_end; // by block
    bool changed;
} Walk;

// The dominating instruction that was noted under this key, or else zero after noting `value`.
static IrValue find_earlier(Walk *walk, Key key, IrValue value) {
    uint64_t *entry = &map_at(&walk->made, key)->number;
    if (*entry && ir_dominates(&walk->flow, (IrBlockId)(*entry >> 32), walk->facts.block))
        return (IrValue)*entry;
    *entry = (uint64_t)walk->facts.block << 32 | value;
    return 0;
}

// An earlier instruction that does the same, or zero.
static IrValue find_equal(Walk *walk, IrValue value) {
    const IrInstr *instr = ir_instr(walk->function, value);
    if (instr->value_count > MOST_NUMBERED_OPERANDS || (instr->flags & IR_VOLATILE))
        return 0;
    uint64_t words[2 + MOST_NUMBERED_OPERANDS] = {(uint64_t)instr->op << 8 | instr->type, (uint64_t)instr->number};
    if (instr->op == IR_VIRTUAL)
        words[0] |= (uint64_t)(instr->flags & IR_GUARDED) << 16;
    for (uint32_t i = 0; i < instr->value_count; i++)
        words[2 + i] = ir_operand(walk->function, instr, i);
    return find_earlier(walk, key_of_bytes(words, sizeof words, 0), value);
}

// Only the first access through a pointer has to find out whether it is null.
static void note_access(Walk *walk, IrValue access) {
    IrInstr *instr = ir_instr(walk->function, access);
    int64_t offset = 0;
    IrValue pointer = ir_base_of(walk->function, ir_operand(walk->function, instr, 0), &offset);
    if (find_earlier(walk, (Key){pointer, 0}, access)) {
        instr->flags |= IR_NULL_TESTED;
        walk->changed |= instr->op == IR_LOAD; // which can go now, if it is unused
    }
}

// A load's field says what class its value has. That must not pass to a load of another field that overlaps it.
static void merge_loads(const IrFunction *function, IrInstr *kept, const IrInstr *dropped) {
    if (kept->op != IR_LOAD || kept->type != IR_PTR || kept->handle == dropped->handle)
        return;
    int64_t offset = 0;
    if (ir_base_of(function, ir_operand(function, kept, 0), &offset) ==
        ir_base_of(function, ir_operand(function, dropped, 0), &offset))
        kept->handle = NULL;
}

static IrValue known_truth(Walk *walk, IrValue condition) {
    if (ir_type_of(walk->function, condition) != IR_BOOL || ir_is_const(walk->function, condition, NULL))
        return 0;
    IrAnswer answer = ir_facts_decide(&walk->facts, condition);
    return answer == IR_UNKNOWN ? 0 : ir_const(&walk->builder, IR_BOOL, answer == IR_TRUE);
}

static void update_operands(Walk *walk, const IrInstr *instr) {
    IrValue *values = ir_values(walk->function, instr);
    for (uint32_t i = 0; i < instr->value_count; i++) {
        values[i] = ir_original(walk->function, values[i]);
        IrValue truth = known_truth(walk, values[i]);
        if (truth) {
            values[i] = truth;
            walk->changed = true;
        }
    }
}

// The flag lets a later walk prove that a counter is never negative.
static void bound_sum(Walk *walk, IrValue sum) {
    IrInstr *instr = ir_instr(walk->function, sum);
    if ((instr->type != IR_I32 && instr->type != IR_I64) || !ir_facts_bound_sum(&walk->facts, sum))
        return;
    walk->changed |= !(instr->flags & IR_NO_WRAP) && walk->flow.has_loops;
    instr->flags |= IR_NO_WRAP;
}

static bool loads_constant(const IrFunction *function, const IrInstr *instr) {
    const IrSymbol *symbol = instr->op == IR_LOAD ? ir_symbol_of(function, ir_operand(function, instr, 0)) : NULL;
    return symbol && symbol->is_constant && symbol->is_native;
}

static void visit_instr(Walk *walk, IrValue value) {
    IrInstr *instr = ir_instr(walk->function, value);
    update_operands(walk, instr);
    if (instr->op == IR_INITIALIZE && find_equal(walk, value)) {
        ir_remove(instr);
        walk->changed = true;
    }
    IrValue same = ir_contents_step(&walk->contents, walk->function, value);
    if ((ir_has_trait(instr, IR_PURE) && instr->value_count) || loads_constant(walk->function, instr))
        same = find_equal(walk, value);
    if (same) {
        if (instr->op == IR_LOAD)
            merge_loads(walk->function, ir_instr(walk->function, same), instr);
        ir_replace(walk->function, instr, same);
        walk->changed = true;
    } else if (ir_tests_for_null(walk->function, instr)) {
        note_access(walk, value);
    } else if (instr->op == IR_CHECK) {
        ir_facts_learn(&walk->facts, ir_operand(walk->function, instr, 0), true);
    } else if (instr->op == IR_ADD) {
        bound_sum(walk, value);
    }
}

// A predecessor that has not been visited, as on a back edge, has no cells.
static void meet_predecessors(Walk *walk, const IrFlowBlock *block) {
    SavedCells saved = walk->at_end[block->predecessors[0]];
    for (uint32_t i = 0; i < saved.count; i++)
        walk->contents.cells[walk->contents.count++] = walk->cells.items[saved.first + i];
    for (uint32_t i = 1; i < block->predecessor_count && walk->contents.count; i++) {
        saved = walk->at_end[block->predecessors[i]];
        ir_contents_meet(&walk->contents, walk->cells.items + saved.first, saved.count);
    }
}

static void enter_block(Walk *walk, IrBlockId block) {
    const IrFunction *function = walk->function;
    const IrFlowBlock *flow = &walk->flow.blocks[block];
    walk->facts.block = block;
    walk->contents.count = 0;
    if (block == IR_ENTRY)
        return;
    const IrInstr *end = ir_terminator(function, flow->predecessors[0]);
    const IrBlockId *targets = ir_blocks(function, end);
    if (flow->predecessor_count == 1 && end->op == IR_BRANCH && targets[0] != targets[1])
        ir_facts_learn(&walk->facts, ir_operand(function, end, 0), block == targets[0]);
    if (end->op != IR_TRY || block != targets[1])
        meet_predecessors(walk, flow);
}

static void visit_block(Walk *walk, IrBlockId block) {
    enter_block(walk, block);
    ir_each_instr (value, walk->function, block)
        if (!ir_has_trait(ir_instr(walk->function, value), IR_FLOATS))
            visit_instr(walk, value);
    walk->at_end[block] = (SavedCells){walk->cells.count, walk->contents.count};
    for (uint32_t i = 0; i < walk->contents.count; i++)
        vec_push(&walk->cells, walk->contents.cells[i]);
}

bool ir_remove_redundancy(IrFunction *function) {
    Walk walk = {.function = function, .builder = {.function = function}, .flow = ir_flow(function)};
    vec_reserve(&function->instrs, ADDED_VALUES); // so that no instruction moves during the walk
    ir_find_dominators(&walk.flow);
    walk.facts = ir_facts_new(function, &walk.flow, function->instrs.count + ADDED_VALUES);
    walk.at_end = allocate(function->blocks.count, sizeof *walk.at_end);
    IrBlockId *preorder = allocate(walk.flow.count, sizeof *preorder);
    for (uint32_t i = 0; i < walk.flow.count; i++)
        preorder[walk.flow.blocks[walk.flow.order[i]].tree_first] = walk.flow.order[i];
    for (uint32_t i = 0; i < walk.flow.count; i++)
        visit_block(&walk, preorder[i]);
    free(preorder);
    free(walk.at_end);
    vec_free(&walk.cells);
    map_free(&walk.made);
    ir_facts_free(&walk.facts);
    ir_flow_free(&walk.flow);
    ir_builder_free(&walk.builder);
    return walk.changed;
}
