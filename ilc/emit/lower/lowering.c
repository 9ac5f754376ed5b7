#include "ilc/emit/lower/internal.h"

static void add_path(IrBuilder *builder, Join *join, IrValue value) {
    if (!join->block)
        join->block = ir_add_block(builder->function, ir_open_region(builder));
    if (join->count == MAX_JOINED_PATHS)
        internal_error("more than %d paths meet in one lowered operation", MAX_JOINED_PATHS);
    join->values[join->count] = value;
    join->sources[join->count++] = builder->block;
}

void join_leave(IrBuilder *builder, Join *join, IrValue value) {
    add_path(builder, join, value);
    ir_jump(builder, join->block);
}

bool join_leave_if(IrBuilder *builder, Join *join, IrValue condition, IrValue value, uint16_t branch_flags) {
    int64_t holds = 0;
    if (ir_is_const(builder->function, condition, &holds)) {
        if (holds)
            join_leave(builder, join, value);
        return !holds;
    }
    add_path(builder, join, value);
    IrBlockId rest = ir_add_block(builder->function, ir_open_region(builder));
    ir_branch(builder, condition, join->block, rest, branch_flags);
    ir_begin(builder, rest);
    return true;
}

IrValue join_finish(IrBuilder *builder, Join *join) {
    ir_begin(builder, join->block);
    return join->type == IR_VOID ? 0 : ir_phi(builder, join->type, join->values, join->sources, join->count);
}

IrValue runtime_symbol(Lowering *lowering, const char *name, NativeKind kind) {
    return ir_symbol(lowering->builder, &symbol_for_native(lowering->plan->universe, name, kind)->ir);
}
