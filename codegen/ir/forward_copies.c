// IL moves a large struct through a temporary: `items[i] = value` copies it to a slot, and from there to the array. If
// the slot serves nothing else, and nothing is written in between, the second copy can read the source itself.
#include "codegen/ir/builder.h"
#include "codegen/ir/contents.h"
#include "codegen/ir/passes.h"

enum { MOST_DISTANCE = 64 }; // in instructions; it bounds the search

// The next instruction that may write memory, or else the last one looked at.
static IrInstr *next_write(const IrFunction *function, IrBlockId block, IrValue value) {
    IrValue last = function->blocks.items[block].end - 1, next = value + 1;
    while (next < last && next - value < MOST_DISTANCE && ir_leaves_memory_alone(ir_instr(function, next)))
        next++;
    return ir_instr(function, next);
}

// The second copy tests its own pointers. Where the first could fault, a read of one byte is left to do so.
static bool forward_copy(IrFunction *function, IrBlockId block, IrValue value, const uint32_t *uses) {
    IrInstr *first = ir_instr(function, value), *second = next_write(function, block, value);
    IrValue slot = ir_operand(function, first, 0), source = ir_operand(function, first, 1);
    int64_t size = 0;
    if (ir_instr(function, slot)->op != IR_SLOT || uses[slot] != 2 ||
        ir_instr(function, slot)->number == function->shared_slot || second->op != IR_COPY ||
        (first->flags | second->flags) & IR_VOLATILE || ir_operand(function, second, 1) != slot ||
        ir_operand(function, second, 2) != ir_operand(function, first, 2) ||
        !ir_is_const(function, ir_operand(function, first, 2), &size) || size == 0)
        return false;
    ir_values(function, second)[1] = source;
    if (!(first->flags & IR_MAY_FAULT)) {
        ir_remove(first);
        return true;
    }
    ir_values(function, first)[0] = source;
    *first = (IrInstr){IR_LOAD, IR_I8, IR_MAY_FAULT | IR_VOLATILE, first->position, first->operands, .value_count = 1};
    return true;
}

bool ir_forward_copies(IrFunction *function) {
    uint32_t *uses = NULL;
    bool changed = false;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        ir_each_instr (value, function, block) {
            if (ir_instr(function, value)->op != IR_COPY)
                continue;
            uses = uses ? uses : ir_count_uses(function);
            changed |= forward_copy(function, block, value, uses);
        }
    }
    free(uses);
    return changed;
}
