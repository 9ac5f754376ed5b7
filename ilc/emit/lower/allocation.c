#include "ilc/emit/lower/internal.h"
#include "ilc/front/types/object_sizes.h"
#include "runtime/format/abi.h"

static Type *allocated_type(const Lowering *lowering, IrValue value) {
    IrSymbol *symbol = ir_symbol_of(lowering->builder->function, value);
    if (!symbol || symbol_from_ir(symbol)->kind != SYMBOL_TYPE)
        internal_error("%s allocates an object whose type is not known", lowering->builder->function->symbol->name);
    return symbol_from_ir(symbol)->type;
}

static IrValue call_allocator(Lowering *lowering, const char *name, const IrValue *arguments, uint32_t count,
                              uint16_t flags) {
    IrValue code = runtime_symbol(lowering, name, NATIVE_FUNCTION);
    return ir_call(lowering->builder, code, arguments, count, (IrResults){{IR_PTR}},
                   flags | IR_NOT_NULL | IR_ALLOCATES);
}

// Takes `size` bytes at the thread's cursor, if they fit and `is_small` holds, and else calls the runtime. The
// arguments are the type and, if there are two, the length.
static IrValue allocate_inline(Lowering *lowering, const char *slow_path, const IrValue *arguments, uint32_t count,
                               IrValue size, IrValue is_small) {
    IrBuilder *builder = lowering->builder;
    IrValue allocator = runtime_symbol(lowering, "ilc_allocator", NATIVE_THREAD_LOCAL);
    IrValue cursor_address = ir_offset(builder, allocator, offsetof(IlcAllocator, cursor));
    IrValue limit_address = ir_offset(builder, allocator, offsetof(IlcAllocator, limit));
    IrValue object = ir_load(builder, IR_PTR, cursor_address, IR_ALIAS_RUNTIME, 0);
    IrValue limit = ir_load(builder, IR_PTR, limit_address, IR_ALIAS_RUNTIME, 0);
    IrValue end = ir_binary(builder, IR_OFFSET, object, size);
    IrValue fits = ir_binary(builder, IR_AND, ir_binary(builder, IR_ULE, end, limit), is_small);
    IrBlockId fast = ir_add_block(builder->function, ir_open_region(builder));
    IrBlockId slow = ir_add_block(builder->function, ir_open_region(builder));
    ir_branch(builder, fits, fast, slow, IR_LIKELY);

    Join join = {.type = IR_PTR};
    ir_begin(builder, fast);
    ir_store(builder, cursor_address, end, IR_ALIAS_RUNTIME, 0);
    ir_store(builder, object, arguments[0], IR_ALIAS_HEADER, 0);
    if (count > 1)
        ir_store(builder, ir_offset(builder, object, ILC_LENGTH_OFFSET),
                 ir_unary(builder, IR_TRUNCATE, IR_I32, arguments[1]), IR_ALIAS_HEADER, 0);
    join_leave(builder, &join, object);
    ir_begin(builder, slow);
    join_leave(builder, &join, call_allocator(lowering, slow_path, arguments, count, IR_UNLIKELY));
    IrValue result = join_finish(builder, &join);
    ir_instr(builder->function, result)->flags |= IR_NOT_NULL;
    return result;
}

IrValue lower_new(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    (void)shape;
    IrBuilder *builder = lowering->builder;
    Type *type = allocated_type(lowering, values[0]);
    if (type->kind == TYPE_CLASS && type_finalizer(type))
        return call_allocator(lowering, "ilc_new_finalizable", values, 1, 0);
    if (!lowering->wants_speed || type_base_size(type) > ILC_MAX_INLINE_SIZE)
        return call_allocator(lowering, "ilc_new", values, 1, 0);
    IrValue size = ir_const(builder, IR_I64, type_base_size(type));
    return allocate_inline(lowering, "ilc_new", values, 1, size, ir_const(builder, IR_BOOL, 1));
}

IrValue lower_new_array(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    (void)shape;
    IrBuilder *builder = lowering->builder;
    if (!lowering->wants_speed)
        return call_allocator(lowering, "ilc_new_array", values, 2, 0);
    Type *type = allocated_type(lowering, values[0]);
    uint32_t base_size = type_base_size(type);
    uint32_t element_size = type_element_size(type);
    IrValue most = ir_const(builder, IR_I64, (ILC_MAX_INLINE_SIZE - base_size) / element_size);
    IrValue is_small = ir_binary(builder, IR_ULE, values[1], most);
    int64_t holds = 0;
    if (ir_is_const(builder->function, is_small, &holds) && !holds)
        return call_allocator(lowering, "ilc_new_array", values, 2, 0);

    IrValue size = ir_binary(builder, IR_MUL, values[1], ir_const(builder, IR_I64, element_size));
    size = ir_binary(builder, IR_ADD, size, ir_const(builder, IR_I64, base_size + WORD - 1));
    size = ir_binary(builder, IR_AND, size, ir_const(builder, IR_I64, -WORD));
    return allocate_inline(lowering, "ilc_new_array", values, 2, size, is_small);
}
