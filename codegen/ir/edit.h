// Queries and edits shared by the passes that work on a function in place.
#ifndef CODEGEN_IR_EDIT_H
#define CODEGEN_IR_EDIT_H

#include "codegen/ir/flow.h"

static inline bool ir_has_trait(const IrInstr *instr, unsigned traits) {
    return (ir_op_traits[instr->op] & traits) != 0;
}

static inline IrValue ir_operand(const IrFunction *function, const IrInstr *instr, uint32_t index) {
    return ir_values(function, instr)[index];
}

static inline bool ir_is_null(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    return instr->op == IR_CONST && instr->type == IR_PTR && instr->number == 0;
}

static inline bool ir_is_comparison(IrOp op) {
    return op >= IR_EQ && op <= IR_ULE;
}

static inline bool ir_is_integer(IrType type) {
    return ir_lane_type(type) >= IR_BOOL && ir_lane_type(type) <= IR_I64;
}

static inline bool ir_is_vector(IrType type) {
    return ir_lane_count(type) > 1;
}

// Whether it could land in a handler, if it lay in a region.
static inline bool ir_may_throw(const IrInstr *instr) {
    if (instr->op == IR_CALL)
        return !(instr->flags & IR_NO_THROW);
    return ir_has_trait(instr, IR_THROWS) || (instr->flags & IR_MAY_FAULT);
}

static inline void ir_remove(IrInstr *instr) {
    *instr = (IrInstr){.op = IR_NOP};
}

// Turns an instruction that has operands into an IR_SAME of `value`.
static inline void ir_replace(IrFunction *function, IrInstr *instr, IrValue value) {
    *instr = (IrInstr){.op = IR_SAME, .type = instr->type, .operands = instr->operands, .value_count = 1};
    ir_values(function, instr)[0] = value;
}

// Looks through IR_SAME.
static inline IrValue ir_original(const IrFunction *function, IrValue value) {
    while (ir_instr(function, value)->op == IR_SAME)
        value = ir_operand(function, ir_instr(function, value), 0);
    return value;
}

// Strips constant offsets from an address, and gives their sum in `offset`.
IrValue ir_base_of(const IrFunction *function, IrValue address, int64_t *offset);
// Strips all offsets.
IrValue ir_root_of(const IrFunction *function, IrValue address);

// Whether an access is what throws if its pointer is null, so that it must happen where it stands, even if its value is
// unused. An address computed by indexing or walking, as in a span, is not null, and needs no such care.
bool ir_tests_for_null(const IrFunction *function, const IrInstr *access);

// Adds a phi with no entries to any block. ir_set_phi gives it one for each distinct predecessor.
IrValue ir_add_phi(IrFunction *function, IrBlockId block, IrType type);
void ir_set_phi(IrFunction *function, IrValue phi, const IrValue *values, const IrBlockId *blocks, uint32_t count);

// Gives an array, to free, of how often each value is an operand.
uint32_t *ir_count_uses(const IrFunction *function);
// Gives an array, to free, that says of each value whether reachable code needs it.
bool *ir_find_live(const IrFunction *function, const IrFlow *flow);

// These return whether they changed anything. The function stays valid, but is no longer compact.
bool ir_promote_slots(IrFunction *function);
bool ir_drop_needless_regions(IrFunction *function);
// Also removes every IR_SAME.
bool ir_drop_trivial_phis(IrFunction *function);

// Frees its code and tables, and leaves its parameters.
void ir_free_body(IrFunction *function);

// Makes the function compact, without folding.
void ir_sweep(IrFunction *function);

#endif
