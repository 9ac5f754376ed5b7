// Conditional jumps, selections, switches, polls and traps.
#include "codegen/quick/arm64/internal.h"

Condition arm64_compare(Quick *q, const Step *step) {
    return ir_is_float(step->types[0]) ? arm64_compare_floats(q, step) : arm64_compare_integers(q, step);
}

// Sets the flags from an IR_BOOL, and gives the condition that holds if it is true.
static Condition test(Quick *q, IrValue condition) {
    bool is_negated = false;
    Step step = quick_test_of(q, condition, &is_negated);
    return arm64_compare(q, &step) ^ is_negated;
}

void arm64_jump_if(Quick *q, IrValue condition, bool truth, Label target) {
    bool is_negated = !truth;
    Step step = quick_test_of(q, condition, &is_negated);
    bool tests_for_zero = (step.operation == IR_EQ || step.operation == IR_NE) && !ir_is_float(step.types[0]) &&
                          bits_of(step.types[0]) >= 32 && same_place(step.inputs[1], number_place(0));
    if (tests_for_zero) {
        Opcode opcode = (step.operation == IR_EQ) != is_negated ? JUMP_IF_ZERO : JUMP_UNLESS_ZERO;
        arm64_branch(q, opcode | width_of(step.types[0]) | arm64_input(q, &step, 0, XA), target);
    } else {
        arm64_branch(q, JUMP_IF | (arm64_compare(q, &step) ^ is_negated), target);
    }
}

// The two values are loaded before the test, since that may change the flags.
void arm64_select(Quick *q, const Step *step, IrValue condition) {
    enum { CHOOSE_DOUBLE = 0x1E600C00 };
    if (ir_type_size(step->type) <= WORD) {
        bool is_integer = is_scalar_integer(step->type);
        Register chosen = arm64_input(q, step, 1, is_integer ? XC : VC),
                 other = arm64_input(q, step, 2, is_integer ? XD : VD);
        Register reg = result_register(step->to, is_integer ? XA : VA);
        arm64_op(q, (is_integer ? WIDE | CHOOSE : CHOOSE_DOUBLE) | test(q, condition) << 12, reg, chosen, other);
        arm64_put(q, step->to, reg, step->type);
        return;
    }
    Label otherwise = quick_new_label(q), done = quick_new_label(q);
    arm64_jump_if(q, condition, false, otherwise);
    arm64_move(q, step->to, step->inputs[1], step->type);
    arm64_jump(q, done);
    quick_bind(q, otherwise);
    arm64_move(q, step->to, step->inputs[2], step->type);
    quick_bind(q, done);
}

static void jump_by_comparing(Quick *q, Operation operation, Register reg, uint32_t number, bool truth, Label target) {
    Step step = {operation, .types = {IR_I32, IR_I32}, .inputs = {in_register(reg), number_place(number)}};
    arm64_branch(q, JUMP_IF | (arm64_compare_integers(q, &step) ^ !truth), target);
}

void arm64_jump_by_index(Quick *q, Place index, const Label *targets, uint32_t count) {
    enum { MOST_COMPARISONS = 3 };
    const Opcode load_entry = 0xB8A05800; // ldrsw, with an unsigned index of 32 bits that counts entries
    uint32_t cases = count - 1;
    Register reg = arm64_in_register(q, index, IR_I32, XC);
    if (cases <= MOST_COMPARISONS) {
        for (uint32_t i = 0; i < cases; i++)
            jump_by_comparing(q, IR_EQ, reg, i, true, targets[i]);
        arm64_jump(q, targets[cases]);
        return;
    }
    jump_by_comparing(q, IR_ULT, reg, cases, false, targets[cases]);
    arm64_label_address(q, XA, quick_add_jump_table(q, targets, cases));
    arm64_op(q, load_entry, XB, XA, reg);
    arm64_op(q, WIDE | ADD, XA, XA, XB);
    arm64_op(q, JUMP_TO_REGISTER, 0, XA, 0);
}

void arm64_jump_if_stopping(Quick *q, Label target) {
    static const IrSymbol request = {.name = "ilc_stop_requested", .is_native = true};
    arm64_move(q, in_register(XA), (Place){.kind = PLACE_SYMBOL, .symbol = &request}, IR_PTR);
    arm64_read(q, XA, (Memory){XA, 0}, 1);
    arm64_branch(q, JUMP_UNLESS_ZERO | XA, target);
}

void arm64_trap(Quick *q) {
    arm64_word(q, 0); // udf
}
