// Appends instructions to a function, one block at a time, and folds what it can: any call here may give back a
// constant or an older value. A branch on a constant becomes a jump, and a check that always passes is dropped.
#ifndef CODEGEN_IR_BUILDER_H
#define CODEGEN_IR_BUILDER_H

#include "codegen/ir/ir.h"
#include "support/map.h"

// Start one as (IrBuilder){.function = function}.
typedef struct {
    IrFunction *function;
    IrBlockId block;       // the open block; zero after a terminator
    IrPositionId position; // given to each new instruction
    Map floating;          // equal constants, symbols, slot addresses and parameters are one value
} IrBuilder;

void ir_builder_free(IrBuilder *builder);

IrBlockId ir_add_block(IrFunction *function, IrRegionId region);
IrRegionId ir_add_region(IrFunction *function, IrRegion region);
uint32_t ir_add_slot(IrFunction *function, uint32_t size, uint32_t alignment);
IrPositionId ir_add_position(IrFunction *function, IrPosition position);
// No block may be open, and each block is begun once.
void ir_begin(IrBuilder *builder, IrBlockId block);

// The general form. `shape` gives the op, type, flags, value_count, alias or results, and number or handle.
IrValue ir_emit(IrBuilder *builder, IrInstr shape, const IrValue *values);
// The same with the values listed, as in IR_EMIT(builder, ((IrInstr){.op = IR_LENGTH, .type = IR_I32}), array).
#define IR_EMIT(builder, shape, ...) \
    ir_emit_counted(builder, shape, (const IrValue[]){__VA_ARGS__}, COUNT_OF(((const IrValue[]){__VA_ARGS__})))

static inline IrValue ir_emit_counted(IrBuilder *builder, IrInstr shape, const IrValue *values, size_t count) {
    shape.value_count = (uint32_t)count;
    return ir_emit(builder, shape, values);
}

// `number` is cut to the lane's size. Zero of IR_PTR is null.
IrValue ir_const(IrBuilder *builder, IrType type, int64_t number);
IrValue ir_float(IrBuilder *builder, IrType type, double number);
IrValue ir_symbol(IrBuilder *builder, IrSymbol *symbol);
IrValue ir_slot(IrBuilder *builder, uint32_t slot);
// Adds a parameter to the function. `flags` may be IR_NOT_NULL.
IrValue ir_add_param(IrBuilder *builder, IrType type, uint16_t flags);
bool ir_is_const(const IrFunction *function, IrValue value, int64_t *number);
bool ir_is_not_null(const IrFunction *function, IrValue value);

// Arithmetic, comparisons and the FITS tests. The result's type follows from the operands'.
IrValue ir_binary(IrBuilder *builder, IrOp op, IrValue left, IrValue right);
// NEG, conversions and other instructions of one operand. A conversion to the value's own type gives the value.
IrValue ir_unary(IrBuilder *builder, IrOp op, IrType type, IrValue value);
IrValue ir_not(IrBuilder *builder, IrValue condition);
IrValue ir_select(IrBuilder *builder, IrValue condition, IrValue if_true, IrValue if_false);
IrValue ir_offset(IrBuilder *builder, IrValue pointer, int64_t bytes);
IrValue ir_load(IrBuilder *builder, IrType type, IrValue address, uint32_t alias, uint16_t flags);
void ir_store(IrBuilder *builder, IrValue address, IrValue value, uint32_t alias, uint16_t flags);
// Gives the call itself. ir_result gives each result, however many there are.
IrValue ir_call(IrBuilder *builder, IrValue code, const IrValue *arguments, uint32_t count, IrResults results,
                uint16_t flags);
IrValue ir_result(IrBuilder *builder, IrValue call, uint32_t index);
// The block stays open even if the check always fails; simplifying cuts what follows.
void ir_check(IrBuilder *builder, IrValue condition, IrSymbol *thrower);
// Adds a phi to the open block, which may already hold instructions.
IrValue ir_phi(IrBuilder *builder, IrType type, const IrValue *values, const IrBlockId *blocks, uint32_t count);

void ir_jump(IrBuilder *builder, IrBlockId target);
void ir_branch(IrBuilder *builder, IrValue condition, IrBlockId if_true, IrBlockId if_false, uint16_t flags);
// The last of the `count` targets is the default.
void ir_switch(IrBuilder *builder, IrValue index, const IrBlockId *targets, uint32_t count);
void ir_try(IrBuilder *builder, IrRegionId region, IrBlockId body);
void ir_return(IrBuilder *builder, const IrValue *values, uint32_t count);
void ir_resume(IrBuilder *builder, IrValue record);
void ir_unreachable(IrBuilder *builder);

#endif
