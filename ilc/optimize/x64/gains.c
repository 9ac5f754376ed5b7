// What x86-64-v3 adds to x86-64-v2: wide vectors, three operands for floats, and instructions that work on bits.
#include "codegen/ir/halves.h"
#include "ilc/optimize/two_bodies.h"

// Each such operation saves a move or two, so a few do not pay for a second body.
enum { LEAST_SMALL_GAINS = 4 };

static bool gains_a_little(const IrFunction *function, const IrInstr *instr) {
    switch (instr->op) {
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return ir_instr(function, ir_operand(function, instr, 1))->op != IR_CONST;
    case IR_OR:
        return ir_instr(function, ir_operand(function, instr, 0))->op == IR_SHL || // may be a rotation
               ir_instr(function, ir_operand(function, instr, 0))->op == IR_USHR;
    case IR_UMUL_HIGH:
    case IR_INTRINSIC: return true;
    default: return ir_has_trait(instr, IR_PURE) && (ir_is_vector(instr->type) || ir_is_float(instr->type));
    }
}

// LLVM may vectorise a loop that calls nothing, or unroll it until a few small gains add up.
static bool has_plain_loop(const IrFunction *function) {
    IrFlow flow = ir_flow(function);
    ir_find_dominators(&flow);
    ir_find_loops(&flow);
    bool *calls = allocate(function->blocks.count, sizeof *calls), has_one = false;
    for (uint32_t i = 0; i < flow.count; i++)
        ir_each_instr (value, function, flow.order[i]) {
            const IrInstr *instr = ir_instr(function, value);
            calls[flow.blocks[flow.order[i]].loop] |= instr->op == IR_CALL || instr->op == IR_NEW;
        }
    for (uint32_t i = 0; i < flow.count; i++)
        has_one |= flow.blocks[flow.order[i]].loop_depth && !calls[flow.blocks[flow.order[i]].loop];
    free(calls);
    ir_flow_free(&flow);
    return has_one;
}

UpperGain upper_gain(const IrFunction *function) {
    uint32_t small_gains = 0;
    vec_each (instr, &function->instrs) {
        // Without the instruction, a fused multiply-add is a call of the C library.
        if ((ir_has_trait(instr, IR_PURE) && ir_type_size(instr->type) >= IR_HALVED_SIZE) ||
            (instr->op == IR_INTRINSIC && starts_with(instr->text, "llvm.fma.")))
            return GAINS_MUCH;
        small_gains += gains_a_little(function, instr);
    }
    if (small_gains >= LEAST_SMALL_GAINS)
        return GAINS_IF_TUNED;
    return function_has_loops(function) && (small_gains || has_plain_loop(function)) ? GAINS_IF_TUNED : GAINS_NOTHING;
}
