// Where pointers go. A pointer is followed through offsets only: one that is stored, merged or cast has escaped. So an
// object that does not escape is dead by the time its NEW runs again.
#include "codegen/ir/edit.h"
#include "codegen/ir/passes.h"

static IrEscape access_escape(const IrFunction *function, IrValue address) {
    int64_t offset = 0;
    IrValue base = ir_base_of(function, address, &offset);
    return offset > 0 && ir_instr(function, base)->op != IR_OFFSET ? IR_PRIVATE : IR_SHOWN;
}

static IrEscape use_escape(const IrFunction *function, const IrInstr *user, uint32_t index, uint64_t borrowed) {
    if (ir_is_comparison(user->op))
        return IR_SHOWN;
    switch (user->op) {
    case IR_OFFSET:
    case IR_SAME: return IR_PRIVATE;
    case IR_LOAD:
    case IR_STORE: return index == 0 ? access_escape(function, ir_operand(function, user, 0)) : IR_ESCAPED;
    case IR_COPY:
    case IR_FILL: return access_escape(function, ir_operand(function, user, index));
    case IR_LENGTH:
    case IR_TYPE_OF:
    case IR_IS_INSTANCE:
    case IR_VIRTUAL: return IR_SHOWN;
    case IR_CALL: return index > 0 && index <= 64 && (borrowed >> (index - 1) & 1) ? IR_SHOWN : IR_ESCAPED;
    default: return IR_ESCAPED;
    }
}

uint8_t *ir_find_escapes(const IrFunction *function, IrBorrowedArguments *borrowed, void *context) {
    uint8_t *escapes = allocate(function->instrs.count, sizeof *escapes);
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const IrInstr *user = ir_instr(function, value);
        bool lends = borrowed && user->op == IR_CALL && !(user->flags & IR_TAIL);
        uint64_t arguments = lends ? borrowed(context, function, user) : 0;
        for (uint32_t i = 0; i < user->value_count; i++) {
            IrValue operand = ir_operand(function, user, i);
            if (ir_type_of(function, operand) != IR_PTR)
                continue;
            uint8_t *known = &escapes[ir_root_of(function, operand)];
            IrEscape escape = use_escape(function, user, i, arguments);
            if (escape > *known)
                *known = escape;
        }
    }
    return escapes;
}

// A type test or a virtual lookup may be lowered to a call.
static bool may_be_safepoint(const IrInstr *instr) {
    if (instr->op == IR_IS_INSTANCE || instr->op == IR_VIRTUAL || instr->op == IR_POLL)
        return true;
    return ir_has_trait(instr, IR_THROWS) && instr->op != IR_CHECK;
}

// Polls are added later, between blocks, so an object is only known to be fresh within its own block.
void ir_drop_fresh_barriers(IrFunction *function) {
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        IrValue fresh = 0;
        ir_each_instr (value, function, block) {
            IrInstr *instr = ir_instr(function, value);
            if (may_be_safepoint(instr))
                fresh = instr->op == IR_NEW || instr->op == IR_NEW_ARRAY ? value : 0;
            else if (instr->op == IR_STORE && ir_root_of(function, ir_operand(function, instr, 0)) == fresh)
                instr->flags &= ~IR_BARRIER;
        }
    }
}
