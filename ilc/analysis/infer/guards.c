// What a branch on a type test, or on null, says of an object in the blocks behind it.
#include "codegen/ir/edit.h"
#include "ilc/analysis/infer/internal.h"

// The guard for the side on which the condition holds; its object is zero if there is none.
static Guard guard_of(const IrFunction *function, IrValue condition) {
    const IrInstr *test = ir_instr(function, condition);
    if (test->op == IR_IS_INSTANCE)
        return (Guard){.object = ir_operand(function, test, 0), .type = test->handle, .passes = true};
    if ((test->op == IR_EQ || test->op == IR_NE) && ir_is_null(function, ir_operand(function, test, 1)))
        return (Guard){.object = ir_operand(function, test, 0), .passes = test->op == IR_NE};
    return (Guard){0};
}

static void add_guard(Guards *guards, Guard guard) {
    guard.previous = guards->last[guard.object];
    vec_push(&guards->items, guard);
    guards->last[guard.object] = guards->items.count;
}

static void find_guards(Guards *guards, const IrFunction *function) {
    guards->last = allocate(function->instrs.count, sizeof *guards->last);
    guards->flow = ir_flow(function);
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        const IrInstr *end = ir_terminator(function, block);
        Guard guard = end->op == IR_BRANCH ? guard_of(function, ir_operand(function, end, 0)) : (Guard){0};
        for (uint32_t side = 0; guard.object && side < 2; side++) {
            guard.block = ir_block_behind(&guards->flow, function, end, side);
            if (guard.block)
                add_guard(guards, guard);
            guard.passes = !guard.passes;
        }
    }
    if (guards->items.count)
        ir_find_dominators(&guards->flow);
}

static bool gets_past(const Inference *inference, const Guard *guard, Atom atom) {
    Type *type = class_of_atom(inference, atom);
    if (atom.kind == ATOM_NUMBER && atom.number == 0)
        return !guard->passes;
    if (!guard->type)
        return guard->passes;
    return !type || type_is_assignable(type, guard->type) == guard->passes;
}

void apply_guards(const Inference *inference, Guards *guards, const IrFunction *function, IrBlockId block,
                  IrValue object, Fact *fact) {
    enum { MOST_TRIED = 32 }; // so that a long chain of tests takes linear time
    if (fact->count + fact->is_any < 2 || ir_type_of(function, object) != IR_PTR)
        return;
    if (!guards->last)
        find_guards(guards, function);
    uint32_t tried = 0;
    for (uint32_t at = guards->last[object]; at && tried++ < MOST_TRIED; at = guards->items.items[at - 1].previous) {
        const Guard *guard = &guards->items.items[at - 1];
        if (!ir_dominates(&guards->flow, guard->block, block))
            continue;
        uint8_t kept = 0;
        each_atom (atom, fact)
            if (gets_past(inference, guard, *atom))
                fact->atoms[kept++] = *atom;
        fact->count = kept;
    }
}

void free_guards(Guards *guards) {
    ir_flow_free(&guards->flow);
    vec_free(&guards->items);
    free(guards->last);
}
