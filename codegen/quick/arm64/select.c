// Hands each instruction to the file that emits its kind, and describes the processor to the common code.
#include "codegen/quick/arm64/internal.h"

static void emit_step(Quick *q, const Step *step) {
    if (ir_is_vector(step->type) || ir_is_vector(step->types[0]))
        arm64_vector_step(q, step);
    else if (sets_flags(step->operation))
        arm64_set_if(q, step->to, arm64_compare(q, step));
    else if (ir_is_float(step->type) || ir_is_float(step->types[0]))
        arm64_float_step(q, step);
    else
        arm64_integer_step(q, step);
}

static void emit_instruction(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Step step = quick_step_of(q, value);
    switch (instr->op) {
    case IR_OFFSET: arm64_offset(q, value); break;
    case IR_BITCAST: arm64_move(q, step.to, step.inputs[0], step.type); break;
    case IR_SHUFFLE: arm64_shuffle(q, value); break;
    case IR_CALL:
    case IR_CATCH:
    case IR_RESUME: arm64_call(q, value); break;
    case IR_LANDING: arm64_put(q, step.to, X0, IR_PTR); break;
    case IR_RETURN: arm64_return(q, instr); break;
    case IR_UNREACHABLE: arm64_trap(q); break;
    default:
        if (instr->op >= IR_LOAD && instr->op <= IR_KEEP_ALIVE)
            arm64_memory_access(q, value);
        else if (instr->op == IR_SELECT && step.types[0] == IR_BOOL)
            arm64_select(q, &step, input_of(q, instr, 0));
        else if (step.operation >= OP_PREFETCH)
            arm64_intrinsic(q, value);
        else
            emit_step(q, &step);
    }
}

// ---- The description

static uint32_t vector_size(uint32_t features) {
    (void)features;
    return BLOCK_SIZE;
}

static bool has_math_instruction(const Quick *q, Operation operation) {
    (void)q;
    return operation >= OP_FMA && operation <= OP_TRUNC;
}

#define FROM(first, end) (BIT(end) - BIT(first))
#define PRESERVED (FROM(X19, FP) | FROM(V8, V16))

// It needs no features: only an intrinsic uses an extension, and the program has tested for that.
const QuickIsa quick_arm64 = {
    .registers =
        {.of_bank = {FROM(X0, XA) | BIT(X15) | FROM(X19, FP), FROM(V0, VA)},
         .preserved = PRESERVED,
         .spare = {XA, VE},
         .for_copies = {BIT(XC) | BIT(XD), FROM(VA, V_MOVER) | BIT(V_MOVER)},
         .dwarf_numbers = {[X19] = 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, [V8] = 72, 73, 74, 75, 76, 77, 78, 79}},
    .convention = {{0, 1, 2, 3, 4, 5, 6, 7},
                   V0,
                   .integer_count = 8,
                   .least_vector_room = WORD,
                   .least_vector_size = WORD,
                   .selector = X15,
                   .result_address = X8,
                   .callee = XB},
    .features = (const IsaFeature[]){{0}},
    .vector_size = vector_size,
    .find_intrinsic = arm64_find_intrinsic,
    .fill_field = arm64_fill_field,
    .fill_distance = arm64_fill_distance,
    .has_thread_descriptors = true,
    .has_math_instruction = has_math_instruction,
    .pass_results = arm64_pass_results,
    .enter = arm64_enter,
    .find_thread_block = arm64_find_thread_block,
    .instruction = emit_instruction,
    .step = emit_step,
    .packed_step = arm64_packed_step,
    .move = arm64_move,
    .jump = arm64_jump,
    .jump_if = arm64_jump_if,
    .jump_by_index = arm64_jump_by_index,
    .fail_check = arm64_fail_check,
    .jump_if_stopping = arm64_jump_if_stopping,
    .stop = arm64_stop,
    .trap = arm64_trap,
    .locator = arm64_locator};
