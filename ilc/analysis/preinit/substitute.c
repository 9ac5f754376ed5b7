// Rewrites a method for the static constructors that have run.
#include "codegen/ir/edit.h"
#include "codegen/ir/rewrite.h"
#include "ilc/analysis/preinit/internal.h"
#include "runtime/format/abi.h"

// Zero if the bytes are no one constant.
static IrValue constant_in(IrBuilder *builder, const Frozen *frozen, int64_t offset, IrType type) {
    int64_t size = ir_type_size(type), bits = 0;
    if (ir_is_vector(type) || offset < 0 || offset + size > frozen->size)
        return 0;
    memcpy(&bits, frozen->bytes + offset, (size_t)size);
    for (uint32_t i = 0; i < frozen->pointer_count; i++) {
        const FrozenPointer *pointer = &frozen->pointers[i];
        if (pointer->offset == offset && type == IR_PTR)
            return ir_offset(builder, ir_symbol(builder, &pointer->target->ir), bits);
        if (pointer->offset < offset + size && offset < pointer->offset + WORD)
            return 0;
    }
    return ir_const(builder, type, bits);
}

static IrValue fold_load(const Preinit *preinit, IrBuilder *builder, IrType type, IrValue address) {
    int64_t offset = 0;
    const Symbol *symbol =
        symbol_of_kind(builder->function, ir_base_of(builder->function, address, &offset), SYMBOL_STATIC);
    const Frozen *frozen =
        symbol && symbol->field->attributes & FIELD_READ_ONLY ? preinit_static(preinit, symbol->field) : NULL;
    return frozen ? constant_in(builder, frozen, offset, type) : 0;
}

static bool replace(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    const Preinit *preinit = rewrite->context;
    IrBuilder *builder = rewrite->builder;
    const Symbol *symbol = NULL;
    switch (shape->op) {
    case IR_INITIALIZE:
        symbol = symbol_of_kind(builder->function, values[0], SYMBOL_INIT_STATE);
        return symbol && preinit_has_run(preinit, symbol->type);
    case IR_LOAD:
        results[0] = shape->flags & IR_VOLATILE ? 0 : fold_load(preinit, builder, shape->type, values[0]);
        return results[0];
    case IR_LENGTH:
        symbol = symbol_of_kind(builder->function, values[0], SYMBOL_FROZEN);
        results[0] = symbol ? constant_in(builder, symbol->frozen, ILC_LENGTH_OFFSET, IR_I32) : 0;
        return results[0];
    default: return false;
    }
}

static bool starts_finished_constructor(const Preinit *preinit, const IrFunction *function) {
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const Symbol *symbol = symbol_of_kind(function, value, SYMBOL_INIT_STATE);
        if (symbol && preinit_has_run(preinit, symbol->type))
            return true;
    }
    return false;
}

IrFunction *preinit_substitute(const Preinit *preinit, IrFunction *function) {
    if (!preinit || !starts_finished_constructor(preinit, function))
        return function;
    IrFunction *folded = ir_rewrite(function, &(IrHooks){.replace = replace, .context = (void *)preinit});
    ir_free_function(function);
    return ir_simplify(folded);
}
