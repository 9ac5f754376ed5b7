// An object that does not escape becomes a slot, whose fields simplifying then turns into values. One that is shown to
// other code keeps its header. The collector scans slots conservatively, so it needs to be told nothing.
#include "codegen/ir/rewrite.h"
#include "ilc/front/types/object_sizes.h"
#include "ilc/optimize/internal.h"
#include "runtime/format/abi.h"

// In bytes. Enumerators, closures and short parameter arrays fit. The limit on the frame keeps deep recursion from
// overflowing a stack that is large enough on the JIT.
enum { MOST_OBJECT_SIZE = 192, MOST_FRAME_SIZE = 1024 };

typedef struct {
    uint8_t *escapes;
    uint32_t *sizes; // by value; zero for an object that stays on the heap
} Mover;

static Type *allocated_type(const IrFunction *function, const IrInstr *instr) {
    const Symbol *symbol = symbol_from_ir(ir_symbol_of(function, ir_operand(function, instr, 0)));
    return symbol && symbol->kind == SYMBOL_TYPE ? symbol->type : NULL;
}

// Zero if it cannot lie on the stack.
static uint32_t size_on_stack(const IrFunction *function, const IrInstr *instr) {
    Type *type = instr->op == IR_NEW || instr->op == IR_NEW_ARRAY ? allocated_type(function, instr) : NULL;
    if (!type || (type->kind == TYPE_CLASS && type_finalizer(type)))
        return 0;
    uint64_t size = type_base_size(type);
    if (instr->op == IR_NEW_ARRAY) {
        int64_t length = 0;
        if (!ir_is_const(function, ir_operand(function, instr, 1), &length) || (uint64_t)length > MOST_OBJECT_SIZE)
            return 0;
        size = align_up(size + (uint64_t)length * type_element_size(type), WORD);
    }
    return size <= MOST_OBJECT_SIZE ? (uint32_t)size : 0;
}

static bool move_object(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    const Mover *mover = rewrite->context;
    IrBuilder *builder = rewrite->builder;
    uint32_t size = mover->sizes[rewrite->value];
    if (!size)
        return false;
    IrValue slot = ir_slot(builder, ir_add_slot(builder->function, size, WORD));
    IR_EMIT(builder, ((IrInstr){.op = IR_FILL}), slot, ir_const(builder, IR_I8, 0), ir_const(builder, IR_I64, size));
    IrValue object = results[0] = ir_offset(builder, slot, ILC_HEADER_SIZE);
    if (shape->op == IR_NEW_ARRAY)
        ir_store(builder, ir_offset(builder, object, ILC_LENGTH_OFFSET),
                 ir_unary(builder, IR_TRUNCATE, IR_I32, values[1]), IR_ALIAS_HEADER, 0);
    if (mover->escapes[rewrite->value] == IR_SHOWN) {
        Type *type = allocated_type(rewrite->source, ir_instr(rewrite->source, rewrite->value));
        ir_store(builder, object, values[0], IR_ALIAS_HEADER, 0);
        ir_emit(builder, (IrInstr){.op = IR_NEED, .handle = symbol_for_type(SYMBOL_CONSTRUCTED, type)}, NULL);
    }
    return true;
}

static bool allocates(const IrFunction *function) {
    vec_each (instr, &function->instrs)
        if (instr->op == IR_NEW || instr->op == IR_NEW_ARRAY)
            return true;
    return false;
}

static uint64_t frame_size(const IrFunction *function) {
    uint64_t size = 0;
    vec_each (slot, &function->slots)
        size += slot->size;
    return size;
}

bool fits_in_frame(const IrFunction *function, uint32_t object_size) {
    return object_size <= MOST_OBJECT_SIZE && frame_size(function) <= MOST_FRAME_SIZE;
}

// A light body leaves on the heap the objects that it lends to callees. Once it is inlined into a hot body, with those
// callees, the objects may vanish altogether.
IrFunction *allocate_on_stack(const Optimized *program, const IrFunction *function, bool is_hot) {
    if (!allocates(function))
        return NULL;
    Mover mover = {ir_find_escapes(function, borrowed_arguments, (void *)program),
                   allocate(function->instrs.count, sizeof(uint32_t))};
    uint64_t frame = frame_size(function);
    bool any = false;
    for (IrValue value = 1; value < function->instrs.count; value++) {
        bool is_shown = mover.escapes[value] == IR_SHOWN;
        if (mover.escapes[value] == IR_ESCAPED || (is_shown && (!is_hot || frame > MOST_FRAME_SIZE)))
            continue;
        mover.sizes[value] = size_on_stack(function, ir_instr(function, value));
        frame += is_shown ? mover.sizes[value] : 0;
        any |= mover.sizes[value] != 0;
    }
    IrFunction *result = any ? ir_rewrite(function, &(IrHooks){.replace = move_object, .context = &mover}) : NULL;
    free(mover.escapes);
    free(mover.sizes);
    return result;
}
