// Arithmetic on the interpreter's values. Of a pointer, only its offset within its block may be known.
#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"
#include "ilc/analysis/preinit/internal.h"

int64_t number_in(const Machine *machine, Value value) {
    if (value.block)
        refuse(machine, "depends on an address");
    return value.bits;
}

static bool is_null(Value value) {
    return !value.block && !value.bits;
}

// A pointer past the end of one block may equal a pointer to the next.
static bool is_inside(Value pointer) {
    return pointer.block && pointer.bits >= 0 && (pointer.bits == 0 || pointer.bits < pointer.block->size);
}

static bool surely_differ(Value left, Value right) {
    if (is_null(left) || is_null(right))
        return true;
    return is_inside(left) && is_inside(right);
}

static Value compute_on_pointers(const Machine *machine, IrOp op, Value left, Value right) {
    int64_t sum = (int64_t)((uint64_t)left.bits + (uint64_t)right.bits);
    int64_t difference = (int64_t)((uint64_t)left.bits - (uint64_t)right.bits);
    if ((op == IR_OFFSET || op == IR_ADD) && !(left.block && right.block))
        return (Value){sum, left.block ? left.block : right.block};
    if (op == IR_SUB && (!right.block || right.block == left.block))
        return (Value){difference, right.block ? NULL : left.block};
    if (op == IR_EQ || op == IR_NE) {
        if (left.block == right.block || surely_differ(left, right))
            return (Value){.bits = (left.block == right.block && difference == 0) == (op == IR_EQ)};
    } else if (ir_is_comparison(op) && left.block == right.block) {
        return (Value){.bits = op == IR_LT || op == IR_ULT ? difference < 0 : difference <= 0};
    }
    refuse(machine, "depends on an address");
}

static uint64_t funnel_left(uint64_t high, uint64_t low, uint64_t count, uint32_t width) {
    return count % width ? high << count % width | low >> (width - count % width) : high;
}

// Those whose result is exact. The others come from the C library of the machine that runs the program.
static int64_t compute_intrinsic(const Machine *machine, const IrInstr *instr, const Value *operands) {
    uint32_t width = ir_lane_bits(instr->type);
    uint64_t bits[3] = {0};
    for (uint32_t i = 0; i < instr->value_count && i < COUNT_OF(bits); i++)
        bits[i] = ir_as_unsigned(instr->type, number_in(machine, operands[i]));
    if (starts_with(instr->text, "llvm.ctpop."))
        return __builtin_popcountll(bits[0]);
    if (starts_with(instr->text, "llvm.ctlz."))
        return bits[0] ? __builtin_clzll(bits[0]) - 64 + width : width;
    if (starts_with(instr->text, "llvm.cttz."))
        return bits[0] ? (uint32_t)__builtin_ctzll(bits[0]) : width;
    if (starts_with(instr->text, "llvm.bswap."))
        return (int64_t)(__builtin_bswap64(bits[0]) >> (64 - width));
    if (starts_with(instr->text, "llvm.fshl."))
        return (int64_t)funnel_left(bits[0], bits[1], bits[2], width);
    if (starts_with(instr->text, "llvm.fabs."))
        return (int64_t)(bits[0] & ~(UINT64_C(1) << (width - 1)));
    refuse(machine, "needs the processor or the C library");
}

Value compute(const Machine *machine, const IrFunction *function, const IrInstr *instr, const Value *operands) {
    IrOp op = instr->op;
    if (op == IR_INTRINSIC)
        return (Value){.bits = ir_normalize(instr->type, compute_intrinsic(machine, instr, operands))};
    if (op == IR_SELECT)
        return operands[0].bits ? operands[1] : operands[2];
    if (op == IR_SAME || (op == IR_BITCAST && operands[0].block && !ir_is_float(instr->type)))
        return operands[0];
    if (instr->value_count == 2 && (operands[0].block || operands[1].block))
        return compute_on_pointers(machine, op, operands[0], operands[1]);

    IrType type = ir_type_of(function, ir_operand(function, instr, 0));
    int64_t first = number_in(machine, operands[0]), result = 0;
    if (instr->value_count == 2 ? !ir_evaluate_in(function, op, type, first, operands[1].bits, &result)
                                : !ir_evaluate_unary(op, type, instr->type, first, &result))
        refuse(machine, "needs the processor or the C library");
    return (Value){.bits = ir_normalize(instr->type, result)};
}
