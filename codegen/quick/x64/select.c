// Hands each instruction to the file that emits its kind, and describes the processor to the common code.
#include "codegen/quick/x64/internal.h"

static Condition compare(Quick *q, const Step *step) {
    return ir_is_float(step->types[0]) ? x64_compare_floats(q, step) : x64_compare_integers(q, step);
}

Condition x64_test(Quick *q, IrValue condition) {
    bool is_negated = false;
    Step step = quick_test_of(q, condition, &is_negated);
    return compare(q, &step) ^ is_negated;
}

void x64_step(Quick *q, const Step *step) {
    if (ir_is_vector(step->type) || ir_is_vector(step->types[0]))
        x64_vector_step(q, step);
    else if (sets_flags(step->operation))
        x64_set_if(q, step->to, compare(q, step));
    else if (ir_is_float(step->type) || ir_is_float(step->types[0]))
        x64_float_step(q, step);
    else
        x64_integer_step(q, step);
}

static void emit_selection(Quick *q, const Step *step, Condition condition) {
    Place chosen = step->inputs[1], other = step->inputs[2];
    if (same_place(step->to, chosen)) {
        chosen = other;
        other = step->to;
        condition ^= 1;
    }
    if (is_scalar_integer(step->type)) {
        Register reg = result_register(step->to, RAX);
        x64_load(q, reg, other);
        x64_op(q, CMOV + condition, WORD, reg, x64_operand(q, chosen, RCX));
        x64_put(q, step->to, reg);
        return;
    }
    Label done = quick_new_label(q);
    x64_move(q, step->to, other, step->type); // which changes the flags only for integers
    x64_jump(q, condition ^ 1, done);
    x64_move(q, step->to, chosen, step->type);
    quick_bind(q, done);
}

static void emit_computation(Quick *q, IrValue value, const IrInstr *instr) {
    Step step = quick_step_of(q, value);
    if (instr->op == IR_BITCAST)
        x64_move(q, step.to, step.inputs[0], step.type);
    else if (instr->op == IR_SELECT && step.types[0] == IR_BOOL)
        emit_selection(q, &step, x64_test(q, input_of(q, instr, 0)));
    else if (step.operation >= OP_PREFETCH)
        x64_intrinsic(q, value);
    else
        x64_step(q, &step);
}

static void emit_instruction(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    switch (instr->op) {
    case IR_OFFSET: x64_offset(q, value); break;
    case IR_SHUFFLE: x64_shuffle(q, value); break;
    case IR_CALL:
    case IR_CATCH:
    case IR_RESUME: x64_call(q, value); break;
    case IR_LANDING: x64_put(q, q->values[value].place, RAX); break;
    case IR_RETURN: x64_return(q, instr); break;
    case IR_UNREACHABLE: x64_trap(q); break;
    default:
        if (instr->op >= IR_LOAD && instr->op <= IR_KEEP_ALIVE)
            x64_memory_access(q, value);
        else
            emit_computation(q, value, instr);
    }
}

// ---- The description

#define PRESERVED (BIT(RBX) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15))

static const IsaFeature known_features[] = {{"ssse3", SSSE3},
                                            {"sse4.1", SSE41},
                                            {"sse4.2", SSE42},
                                            {"popcnt", POPCNT},
                                            {"lzcnt", LZCNT},
                                            {"bmi", BMI},
                                            {"avx", AVX},
                                            {"avx2", AVX2},
                                            {"fma", FMA},
                                            {"avx512vl", AVX512},
                                            {0}};

static uint32_t vector_size(uint32_t features) {
    return features & AVX ? AVX_SIZE : SSE_SIZE;
}

const QuickIsa quick_x64 = {
    .registers = {.of_bank = {PRESERVED | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) | BIT(R10), BIT(XMM12) - BIT(XMM0)},
                  .preserved = PRESERVED,
                  .spare = {RAX, XMM14},
                  .for_copies = {BIT(RAX) | BIT(RCX), BIT(XMM15 + 1) - BIT(XMM12)},
                  .dwarf_numbers = {[RBX] = 3, [R12] = 12, [R13] = 13, [R14] = 14, [R15] = 15}},
    .convention = {{RDI, RSI, RDX, RCX, R8, R9},
                   XMM0,
                   .integer_count = 6,
                   .least_vector_room = SSE_SIZE,
                   .selector = R10,
                   .callee = R11},
    .features = known_features,
    .vector_size = vector_size,
    .find_intrinsic = x64_find_intrinsic,
    .has_math_instruction = x64_has_math_instruction,
    .pass_results = x64_pass_results,
    .enter = x64_enter,
    .find_thread_block = x64_find_thread_block,
    .instruction = emit_instruction,
    .step = x64_step,
    .packed_step = x64_packed_step,
    .move = x64_move,
    .jump = x64_go_to,
    .jump_if = x64_jump_if,
    .jump_by_index = x64_jump_by_index,
    .fail_check = x64_fail_check,
    .jump_if_stopping = x64_jump_if_stopping,
    .stop = x64_stop,
    .trap = x64_trap,
    .locator = x64_locator};
