// Memory accesses that need a null check or the write barrier.
#include "codegen/ir/checks.h"
#include "ilc/emit/lower/internal.h"
#include "runtime/format/abi.h"

// In bytes. It is no more than a card, so that marking the cards of its two ends covers a copy.
enum { MOST_INLINE_COPY = 128 };

// ---- Null checks. A fault cannot land in a handler of its own function, so inside a region the check is explicit.
// Hot code checks explicitly too, since only a branch keeps LLVM from moving the access, or others past it.

static IrSymbol *null_thrower(Lowering *lowering) {
    if (lowering->null_thrower)
        return lowering->null_thrower;
    Module *corelib = universe_corelib(lowering->plan->universe);
    Type *helpers = module_find_type(corelib, "Internal.Runtime.CompilerHelpers.ThrowHelpers");
    Method *thrower = helpers ? type_find_method(helpers, "ThrowNullReferenceException", 0) : NULL;
    if (!thrower)
        internal_error("the class library lacks ThrowHelpers.ThrowNullReferenceException");
    return lowering->null_thrower = &symbol_for_method(SYMBOL_CODE, thrower)->ir;
}

void mark_null_check(Lowering *lowering, IrInstr *check, const IrValue *values) {
    if (ir_symbol_of(lowering->builder->function, values[1]) == null_thrower(lowering))
        check->flags |= IR_THROWS_FOR_NULL;
}

// Throws if the pointer is null, unless a check of the same base dominates this one. `is_empty` says that the access
// touches no bytes, and so cannot fault.
static void check_operand(Lowering *lowering, uint32_t index, IrValue is_empty) {
    IrBuilder *builder = lowering->builder;
    const IrFunction *source = lowering->rewrite->source;
    IrBlockId block = lowering->rewrite->block;
    int64_t offset = 0;
    IrValue base = ir_base_of(source, ir_operand(source, ir_instr(source, lowering->rewrite->value), index), &offset);
    MapValue *checked_in = map_at(&lowering->null_checks, (Key){base, 0});
    if (checked_in->number && ir_dominates(&lowering->loops.flow, (IrBlockId)checked_in->number, block))
        return;
    int64_t empty = 0;
    if (ir_is_const(builder->function, is_empty, &empty) && !empty)
        checked_in->number = block;

    IrValue pointer = ir_copy_of(lowering->rewrite, base);
    bool is_computed = ir_instr(source, base)->op == IR_OFFSET && !ir_is_not_null(source, base);
    IrValue is_valid = is_computed ? ir_binary(builder, IR_ULE, ir_const(builder, IR_I64, ILC_NULL_PAGES_SIZE),
                                               ir_unary(builder, IR_BITCAST, IR_I64, pointer))
                                   : ir_binary(builder, IR_NE, pointer, ir_const(builder, IR_PTR, 0));
    IR_EMIT(builder, ((IrInstr){.op = IR_CHECK, .flags = IR_THROWS_FOR_NULL | IR_TESTS_ADDRESS}),
            ir_binary(builder, IR_OR, is_valid, is_empty), ir_symbol(builder, null_thrower(lowering)));
}

static void check_pointers(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    IrBuilder *builder = lowering->builder;
    IrValue is_empty = ir_const(builder, IR_BOOL, 0);
    if (shape->op == IR_COPY || shape->op == IR_FILL)
        is_empty = ir_binary(builder, IR_EQ, values[2], ir_const(builder, IR_I64, 0));
    check_operand(lowering, 0, is_empty);
    if (shape->op == IR_COPY)
        check_operand(lowering, 1, is_empty);
}

// ---- The barrier

static void mark_card(Lowering *lowering, IrValue address) {
    IrBuilder *builder = lowering->builder;
    IrValue card = ir_unary(builder, IR_BITCAST, IR_I64, address);
    card = ir_binary(builder, IR_USHR, card, ir_const(builder, IR_I64, ILC_CARD_SHIFT));
    card = ir_binary(builder, IR_AND, card, ir_const(builder, IR_I64, ILC_CARD_COUNT - 1));
    IrValue mark = ir_binary(builder, IR_OFFSET, runtime_symbol(lowering, "ilc_cards", NATIVE_DATA), card);
    ir_store(builder, mark, ir_const(builder, IR_I8, ILC_CARD_DIRTY), IR_ALIAS_CARD, 0);
}

// How many bytes the access writes, or zero if that is not a constant.
static int64_t written_size(const IrFunction *function, const IrInstr *shape, const IrValue *values) {
    int64_t size = 0;
    if (shape->op != IR_COPY && shape->op != IR_FILL)
        return ir_type_size(ir_type_of(function, values[1]));
    return ir_is_const(function, values[2], &size) ? size : 0;
}

// Whether it may write a reference to an object of the heap. A symbol is a frozen object.
static bool publishes(const IrFunction *function, const IrInstr *shape, const IrValue *values) {
    if (!(shape->flags & IR_BARRIER) || shape->op == IR_FILL ||
        ir_instr(function, ir_root_of(function, values[0]))->op == IR_SLOT)
        return false;
    return shape->op == IR_COPY || !(ir_symbol_of(function, values[1]) || ir_is_const(function, values[1], NULL));
}

// Whether it stores a frozen object that the program may have written to. That needs no card, but is a release too.
static bool publishes_frozen(const IrFunction *function, const IrInstr *shape, const IrValue *values) {
    const Symbol *symbol =
        shape->op == IR_STORE && shape->flags & IR_BARRIER ? symbol_of_kind(function, values[1], SYMBOL_FROZEN) : NULL;
    if (!symbol)
        return false;
    Type *type = symbol->frozen->type;
    return type_is_array(type) ? symbol->frozen->size > ILC_ELEMENTS_OFFSET : !type_is_delegate(type);
}

IrValue lower_access(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    IrBuilder *builder = lowering->builder;
    const IrFunction *function = builder->function, *source = lowering->rewrite->source;
    bool is_release = publishes(function, shape, values);
    bool needs_cards = is_release && !ir_symbol_of(function, ir_root_of(function, values[0]));
    int64_t size = is_release ? written_size(function, shape, values) : 0;
    bool is_call =
        needs_cards && shape->op == IR_COPY && !(lowering->wants_speed && size > 0 && size <= MOST_INLINE_COPY);

    // Large copies and fills become calls to C, where a fault is not an exception.
    IrInstr access = *shape;
    access.flags &= ~IR_BARRIER;
    if ((shape->flags & IR_MAY_FAULT) && (ir_open_region(builder) || shape->op == IR_COPY || shape->op == IR_FILL)) {
        check_pointers(lowering, shape, values);
        access.flags &= ~IR_MAY_FAULT;
    } else if (lowering->wants_speed && ir_tests_for_null(source, ir_instr(source, lowering->rewrite->value))) {
        check_pointers(lowering, shape, values);
        access.flags |= IR_NULL_TESTED;
    }
    if (is_call) {
        IrValue code = runtime_symbol(lowering, "ilc_copy_references", NATIVE_FUNCTION);
        ir_call(builder, code, values, 3, (IrResults){0}, IR_NO_THROW);
        return 0;
    }

    // What initialised an object must not move below the store that publishes it. Exchanges are ordered already.
    if ((is_release && shape->op == IR_STORE && size == WORD) || publishes_frozen(function, shape, values))
        access.flags |= IR_VOLATILE;
    else if (is_release && (shape->op == IR_STORE || shape->op == IR_COPY))
        ir_emit(builder, (IrInstr){.op = IR_FENCE}, NULL);
    IrValue result = ir_emit(builder, access, values);
    if (needs_cards)
        mark_card(lowering, values[0]);
    if (needs_cards && size > WORD)
        mark_card(lowering, ir_offset(builder, values[0], size - WORD));
    return result;
}
