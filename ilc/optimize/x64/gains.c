// What x86-64-v3 adds to x86-64-v2: wide vectors, three operands for floats, and instructions that work on bits.
#include "codegen/ir/halves.h"
#include "ilc/optimize/two_bodies.h"

// One in this many of the operations that a function runs must gain, if it is to be worth a second body.
enum { LEAST_GAINING_PART = 25 };

static IrOp op_of_operand(const IrFunction *function, const IrInstr *instr, uint32_t index) {
    return ir_instr(function, ir_operand(function, instr, index))->op;
}

// Without the instruction, a fused multiply-add is a call of the C library.
static bool gains_much(const IrInstr *instr) {
    return (ir_has_trait(instr, IR_PURE) && ir_type_size(instr->type) >= IR_HALVED_SIZE) ||
           (instr->op == IR_INTRINSIC && starts_with(instr->text, "llvm.fma."));
}

// One instruction does `a & ~b`, and one `a & (a - 1)`.
static bool joins_with_and(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    int64_t number = 0;
    return (instr->op == IR_XOR || instr->op == IR_ADD || instr->op == IR_SUB) &&
           ir_is_const(function, ir_operand(function, instr, 1), &number) && number == (instr->op == IR_SUB ? 1 : -1);
}

// Each of these saves a move or two. Two shifts that are joined may be a rotation.
static bool gains_a_little(const IrFunction *function, const IrInstr *instr) {
    if (ir_is_vector(instr->type) || ir_is_float(instr->type))
        return ir_has_trait(instr, IR_PURE);
    switch (instr->op) {
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return op_of_operand(function, instr, 1) != IR_CONST;
    case IR_AND:
        return joins_with_and(function, ir_operand(function, instr, 0)) ||
               joins_with_and(function, ir_operand(function, instr, 1));
    case IR_OR: return op_of_operand(function, instr, 0) == IR_USHR || op_of_operand(function, instr, 1) == IR_USHR;
    default: return instr->op == IR_UMUL_HIGH || instr->op == IR_INTRINSIC;
    }
}

// ---- Loops that LLVM may vectorise: they call nothing, hold no other loop, and end only by counting

static IrValue before_steps(const IrFunction *function, IrValue value) {
    for (;;) {
        const IrInstr *instr = ir_instr(function, value);
        if (instr->op != IR_ADD && instr->op != IR_SUB && instr->op != IR_OFFSET && instr->op != IR_ZERO_EXTEND &&
            instr->op != IR_SIGN_EXTEND)
            return value;
        value = ir_operand(function, instr, 0);
    }
}

static bool is_counter(const IrFunction *function, IrValue value) {
    IrValue start = before_steps(function, value);
    const IrInstr *phi = ir_instr(function, start);
    for (uint32_t i = 0; phi->op == IR_PHI && i < phi->value_count; i++)
        if (before_steps(function, ir_operand(function, phi, i)) == start)
            return true;
    return false;
}

static bool tests_counter(const IrFunction *function, const IrInstr *end) {
    if (end->op != IR_BRANCH || !ir_is_comparison(op_of_operand(function, end, 0)))
        return false;
    const IrInstr *test = ir_instr(function, ir_operand(function, end, 0));
    return is_counter(function, ir_operand(function, test, 0)) || is_counter(function, ir_operand(function, test, 1));
}

static bool hinders_vectors(const IrFunction *function, const IrFlow *flow, const float *weights, IrBlockId block) {
    ir_each_instr (value, function, block) {
        const IrInstr *instr = ir_instr(function, value);
        if ((ir_has_trait(instr, IR_THROWS) && instr->op != IR_CHECK) || instr->flags & (IR_BARRIER | IR_VOLATILE))
            return true;
    }
    const IrInstr *end = ir_terminator(function, block);
    for (uint32_t i = 0; i < end->block_count; i++) {
        const IrFlowBlock *own = &flow->blocks[block], *next = &flow->blocks[ir_blocks(function, end)[i]];
        if (next->loop != own->loop && weights[ir_blocks(function, end)[i]] > 0 &&
            (next->loop_depth > own->loop_depth || !tests_counter(function, end)))
            return true;
    }
    return false;
}

// Gives an array, to free, that says of each loop's header whether the loop stays scalar. So does the code in no loop.
static bool *find_scalar_loops(const IrFunction *function, const IrFlow *flow, const float *weights) {
    bool *is_scalar = allocate(function->blocks.count, sizeof *is_scalar);
    is_scalar[0] = true;
    for (uint32_t i = 0; i < flow->count; i++) {
        IrBlockId block = flow->order[i], loop = flow->blocks[block].loop;
        is_scalar[loop] = is_scalar[loop] || hinders_vectors(function, flow, weights, block);
    }
    return is_scalar;
}

bool gains_at_any_tier(const IrFunction *function) {
    vec_each (instr, &function->instrs)
        if (gains_much(instr))
            return true;
    return false;
}

bool gains_when_tuned(const Optimized *program, const IrFunction *function) {
    IrFlow flow = ir_flow(function);
    ir_find_dominators(&flow);
    ir_find_loops(&flow);
    float *weights = block_weights(program, function), all = 0, gaining = 0;
    bool *is_scalar = find_scalar_loops(function, &flow, weights);
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        ir_each_instr (value, function, block) {
            const IrInstr *instr = ir_instr(function, value);
            float weight = ir_has_trait(instr, IR_FLOATS) ? 0 : weights[block];
            all += weight;
            gaining += !is_scalar[flow.blocks[block].loop] || gains_a_little(function, instr) ? weight : 0;
        }
    }
    free(is_scalar);
    free(weights);
    ir_flow_free(&flow);
    return gaining * LEAST_GAINING_PART > all;
}
