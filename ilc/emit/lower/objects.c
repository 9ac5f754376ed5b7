// The operations that read an object's header and its MethodTable.
#include "ilc/emit/lower/internal.h"
#include "runtime/format/engine.h"

static IrValue load_header(IrBuilder *builder, IrType type, IrValue base, int64_t offset, uint16_t flags) {
    return ir_load(builder, type, ir_offset(builder, base, offset), IR_ALIAS_HEADER, flags);
}

static IrValue type_of(IrBuilder *builder, IrValue object) {
    return load_header(builder, IR_PTR, object, 0, IR_NOT_NULL);
}

static IrValue type_symbol(IrBuilder *builder, Type *type) {
    return ir_symbol(builder, &symbol_for_type(SYMBOL_TYPE, type)->ir);
}

static IrValue compare_to(IrBuilder *builder, IrOp op, IrValue value, int64_t number) {
    return ir_binary(builder, op, value, ir_const(builder, ir_type_of(builder->function, value), number));
}

IrValue lower_length(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    return load_header(lowering->builder, IR_I32, values[0], ILC_LENGTH_OFFSET, shape->flags & IR_NOT_NEGATIVE);
}

IrValue lower_type_of(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    (void)shape;
    return type_of(lowering->builder, values[0]);
}

// ---- Type tests

static IrValue number_of(IrBuilder *builder, IrValue type) {
    return load_header(builder, IR_I32, type, offsetof(IlcMethodTable, number), 0);
}

static IrValue passes(IrBuilder *builder, const TypeTest *test, IrValue type) {
    switch (test->kind) {
    case TEST_COMPARE: {
        IrValue result = ir_const(builder, IR_BOOL, 0);
        for (uint32_t i = 0; i < test->count; i++) {
            IrValue is_same = ir_binary(builder, IR_EQ, type, type_symbol(builder, test->types[i]));
            result = ir_binary(builder, IR_OR, is_same, result);
        }
        return result;
    }
    case TEST_RANGE: {
        IrValue number = number_of(builder, type);
        IrValue first = test->first_type ? number_of(builder, type_symbol(builder, test->first_type))
                                         : ir_const(builder, IR_I32, test->first);
        return compare_to(builder, IR_ULT, ir_binary(builder, IR_SUB, number, first), test->count);
    }
    case TEST_BYTE: {
        int64_t offset = -(int64_t)(sizeof(IlcTypePrefix) + 1 + test->position);
        return compare_to(builder, IR_EQ, load_header(builder, IR_I8, type, offset, 0), test->value);
    }
    default: return ir_const(builder, IR_BOOL, test->kind == TEST_ALWAYS);
    }
}

static IrValue lacks_flag(IrBuilder *builder, IrValue type, uint32_t flag) {
    IrValue flags = load_header(builder, IR_I32, type, offsetof(IlcMethodTable, flags), 0);
    return compare_to(builder, IR_EQ, ir_binary(builder, IR_AND, flags, ir_const(builder, IR_I32, flag)), 0);
}

static IrValue ask(IrBuilder *builder, IrValue judge, Type *tested, IrValue object, uint16_t flags) {
    IrValue arguments[] = {type_symbol(builder, tested), object};
    IrValue call = ir_call(builder, judge, arguments, COUNT_OF(arguments), (IrResults){{IR_I8}}, flags);
    return compare_to(builder, IR_NE, call, 0);
}

// Tests an object that is not null, and jumps to the join with the answer.
static void test_object(Lowering *lowering, Join *join, const TypeTest *test, Type *tested, IrValue object) {
    IrBuilder *builder = lowering->builder;
    IrValue type = type_of(builder, object);
    IrValue answer = passes(builder, test, type);
    if (test->judge) {
        join_leave_if(builder, join, lacks_flag(builder, type, ILC_TYPE_DYNAMIC), answer, IR_LIKELY);
        IrValue judge = ir_symbol(builder, &symbol_for_method(SYMBOL_CODE, test->judge)->ir);
        answer = ask(builder, judge, tested, object, IR_UNLIKELY);
    } else if (test->kind == TEST_UNPLANNED) {
        IrValue judge = runtime_symbol(lowering, "ilc_is_instance", NATIVE_FUNCTION);
        answer = ask(builder, judge, tested, object, IR_NO_THROW);
    } else if (test->misses_late_types) {
        join_leave_if(builder, join, answer, ir_const(builder, IR_BOOL, 1), 0);
        if (lowering->wants_speed)
            join_leave_if(builder, join, lacks_flag(builder, type, ILC_TYPE_LATE), ir_const(builder, IR_BOOL, 0),
                          IR_LIKELY);
        IrValue judge = runtime_symbol(lowering, "ilc_is_late_instance", NATIVE_FUNCTION);
        answer = ask(builder, judge, tested, object, IR_NO_THROW | (lowering->wants_speed ? IR_UNLIKELY : 0));
    }
    join_leave(builder, join, answer);
}

IrValue lower_is_instance(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    IrBuilder *builder = lowering->builder;
    TypeTest test = lowering->plan->test(lowering->plan->context, shape->handle);
    IrValue object = values[0];
    IrValue no = ir_const(builder, IR_BOOL, 0);
    bool is_final = !test.judge && !test.misses_late_types && test.kind != TEST_UNPLANNED;
    if (is_final && test.kind == TEST_NEVER)
        return no;
    if (is_final && test.kind == TEST_ALWAYS)
        return compare_to(builder, IR_NE, object, 0);
    if (is_final && ir_is_not_null(builder->function, object))
        return passes(builder, &test, type_of(builder, object));

    Join join = {.type = IR_BOOL};
    if (join_leave_if(builder, &join, compare_to(builder, IR_EQ, object, 0), no, 0))
        test_object(lowering, &join, &test, shape->handle, object);
    lowering->is_unsettled = true;
    return join_finish(builder, &join);
}

// ---- Array stores

// Whether an array of this declared type is sure to have exactly that type, in spite of covariance.
static bool is_exact_array(const LoweringPlan *plan, Type *declared) {
    return declared && type_is_array(declared) &&
           (type_is_exact(declared) || plan->has_no_variants(plan->context, declared));
}

static void leave_if_it_fits(Lowering *lowering, Join *join, Type *declared, IrValue array, IrValue object) {
    IrBuilder *builder = lowering->builder;
    IrValue array_type = type_of(builder, array);
    const LoweringPlan *plan = lowering->plan;
    Type *usual = declared ? declared : type_array(universe_known(plan->universe, KNOWN_OBJECT));
    if (!declared || plan->is_made(plan->context, declared))
        join_leave_if(builder, join, ir_binary(builder, IR_EQ, array_type, type_symbol(builder, usual)), 0,
                      declared ? IR_LIKELY : 0);
    IrValue element = load_header(builder, IR_PTR, array_type, offsetof(IlcMethodTable, related), IR_NOT_NULL);
    join_leave_if(builder, join, ir_binary(builder, IR_EQ, type_of(builder, object), element), 0, IR_LIKELY);
}

IrValue lower_store_check(Lowering *lowering, const IrInstr *shape, const IrValue *values) {
    IrBuilder *builder = lowering->builder;
    if (is_exact_array(lowering->plan, shape->handle))
        return 0;
    Join join = {.type = IR_VOID};
    if (join_leave_if(builder, &join, compare_to(builder, IR_EQ, values[1], 0), 0, 0)) {
        if (lowering->wants_speed)
            leave_if_it_fits(lowering, &join, shape->handle, values[0], values[1]);
        ir_call(builder, values[2], values, 2, (IrResults){0}, 0);
        join_leave(builder, &join, 0);
    }
    return join_finish(builder, &join);
}
