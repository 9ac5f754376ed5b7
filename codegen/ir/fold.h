// The builder's knowledge of arithmetic.
#ifndef CODEGEN_IR_FOLD_H
#define CODEGEN_IR_FOLD_H

#include "codegen/ir/builder.h"

static inline uint32_t ir_lane_bits(IrType type) {
    return ir_lane_type(type) == IR_BOOL ? 1 : ir_type_size(ir_lane_type(type)) * 8;
}

static inline uint64_t ir_as_unsigned(IrType type, int64_t number) {
    uint32_t bits = ir_lane_bits(type);
    return bits >= 64 ? (uint64_t)number : (uint64_t)number & ((UINT64_C(1) << bits) - 1);
}

static inline int64_t ir_as_signed(IrType type, int64_t number) {
    uint32_t spare = (64 - ir_lane_bits(type)) & 63;
    return (int64_t)((uint64_t)number << spare) >> spare;
}

// The form in which a constant is held.
static inline int64_t ir_normalize(IrType type, int64_t number) {
    bool is_signed = ir_lane_type(type) != IR_BOOL && ir_lane_type(type) != IR_F32;
    return is_signed ? ir_as_signed(type, number) : (int64_t)ir_as_unsigned(type, number);
}

int64_t ir_float_bits(IrType type, double number);

// These compute one lane from constants. They return false for an operation that they do not know or that is
// undefined on these operands. `type` is the operands' type. A true comparison gives all ones.
bool ir_evaluate_binary(IrOp op, IrType type, int64_t left, int64_t right, int64_t *result);
bool ir_evaluate_unary(IrOp op, IrType type, IrType result_type, int64_t operand, int64_t *result);
// Like the first, but an invalid operation such as 0/0 gives the NaN of the function's processor.
bool ir_evaluate_in(const IrFunction *function, IrOp op, IrType type, int64_t left, int64_t right, int64_t *result);

// Signed bounds, both included.
typedef struct {
    int64_t low, high;
} IrRange;

// What the instructions that make an integer say of each of its lanes.
IrRange ir_range_of(const IrFunction *function, IrValue value);
IrRange ir_whole_range(IrType type);

typedef enum { IR_UNKNOWN, IR_FALSE, IR_TRUE } IrAnswer;

IrAnswer ir_compare_ranges(IrOp op, IrRange a, IrRange b);

// Gives a simpler value equal to a pure instruction of one to three operands, or else zero. It may reorder `values`.
IrValue ir_fold(IrBuilder *builder, IrInstr *shape, IrValue *values);
IrValue ir_fold_comparison(IrBuilder *builder, IrOp op, IrValue left, IrValue right);

#endif
