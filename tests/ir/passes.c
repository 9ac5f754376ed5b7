// The random tests show that passes do no harm. These show that they do some good.
#include "codegen/ir/passes.h"
#include "codegen/ir/builder.h"
#include "codegen/ir/edit.h"
#include "tests/unit.h"

enum { FIELD_ALIAS = IR_ALIAS_FIRST_DATA, ELEMENT_ALIAS };

static IrSymbol thrower = {.name = "thrower", .is_function = true}, type = {.name = "type"};

static IrBuilder start(void) {
    IrBuilder builder = {.function = ir_new_function(NULL)};
    ir_begin(&builder, IR_ENTRY);
    return builder;
}

static IrFunction *finish(IrBuilder *builder) {
    ir_return(builder, NULL, 0);
    ir_builder_free(builder);
    return ir_clean(builder->function, 3);
}

static uint32_t count_of(const IrFunction *function, IrOp op, uint16_t flags) {
    uint32_t count = 0;
    vec_each (instr, &function->instrs)
        count += instr->op == op && (instr->flags & flags) == flags;
    return count;
}

static IrValue checked(IrBuilder *builder, IrValue object) {
    ir_check(builder, ir_binary(builder, IR_NE, object, ir_const(builder, IR_PTR, 0)), &thrower);
    return object;
}

static IrValue length_of(IrBuilder *builder, IrValue array) {
    return ir_unary(builder, IR_LENGTH, IR_I32, checked(builder, array));
}

static IrValue field_of(IrBuilder *builder, IrValue object) {
    return ir_load(builder, IR_PTR, ir_offset(builder, checked(builder, object), 8), FIELD_ALIAS, 0);
}

static IrValue new_object(IrBuilder *builder) {
    return ir_unary(builder, IR_NEW, IR_PTR, ir_symbol(builder, &type));
}

// for (i = 0; i < limit; i++) owner.array[i] = i, where a zero limit stands for the array's length.
static void fill_array(IrBuilder *builder, IrValue owner, IrValue limit) {
    IrFunction *function = builder->function;
    IrBlockId header = ir_add_block(function, 0), body = ir_add_block(function, 0), exit = ir_add_block(function, 0);
    IrValue slot = ir_slot(builder, ir_add_slot(function, 4, 4));
    ir_store(builder, slot, ir_const(builder, IR_I32, 0), 0, 0);
    ir_jump(builder, header);
    ir_begin(builder, header);
    IrValue index = ir_load(builder, IR_I32, slot, 0, 0);
    limit = limit ? limit : length_of(builder, field_of(builder, owner));
    ir_branch(builder, ir_binary(builder, IR_LT, index, limit), body, exit, 0);
    ir_begin(builder, body);
    IrValue array = field_of(builder, owner);
    ir_check(builder, ir_binary(builder, IR_ULT, index, length_of(builder, array)), &thrower);
    ir_store(builder, ir_binary(builder, IR_OFFSET, array, ir_unary(builder, IR_ZERO_EXTEND, IR_I64, index)), index,
             ELEMENT_ALIAS, 0);
    ir_store(builder, slot, ir_binary(builder, IR_ADD, index, ir_const(builder, IR_I32, 1)), 0, 0);
    ir_jump(builder, header);
    ir_begin(builder, exit);
}

static void a_loop_over_an_array_needs_no_bounds_check(void **state) {
    (void)state;
    IrBuilder builder = start();
    fill_array(&builder, ir_add_param(&builder, IR_PTR, 0), 0);
    IrFunction *function = finish(&builder);
    assert_int_equal(count_of(function, IR_ULT, 0), 0);
    assert_int_equal(count_of(function, IR_CHECK, 0), 2);
    assert_int_equal(count_of(function, IR_LOAD, 0), 1);
    ir_free_function(function);
}

static IrFieldKind no_field(void *context, IrValue load) {
    (void)context, (void)load;
    return IR_NO_FIELD;
}

static void a_loop_gets_a_version_without_checks(void **state) {
    (void)state;
    IrBuilder builder = start();
    IrValue owner = ir_add_param(&builder, IR_PTR, 0);
    fill_array(&builder, owner, ir_add_param(&builder, IR_I32, 0));
    IrFunction *function = finish(&builder);
    assert_int_equal(count_of(function, IR_CHECK, 0), 3);
    assert_true(ir_version_loops(function, &(IrFieldOracle){.kind_of = no_field}));
    function = ir_simplify(function);
    assert_int_equal(count_of(function, IR_STORE, 0), 2);
    assert_int_equal(count_of(function, IR_CHECK, 0), 3);
    ir_free_function(function);
}

static void a_load_is_forwarded_across_a_join_but_not_a_call(void **state) {
    (void)state;
    for (uint32_t calls = 0; calls < 2; calls++) {
        IrBuilder builder = start();
        IrValue owner = ir_add_param(&builder, IR_PTR, 0), array = checked(&builder, field_of(&builder, owner));
        IrBlockId side = ir_add_block(builder.function, 0), join = ir_add_block(builder.function, 0);
        ir_branch(&builder, ir_add_param(&builder, IR_BOOL, 0), side, join, 0);
        ir_begin(&builder, side);
        ir_store(&builder, array, owner, ELEMENT_ALIAS, 0);
        if (calls)
            ir_call(&builder, array, NULL, 0, (IrResults){0}, 0);
        ir_jump(&builder, join);
        ir_begin(&builder, join);
        checked(&builder, field_of(&builder, owner));
        IrFunction *function = finish(&builder);
        assert_int_equal(count_of(function, IR_LOAD, 0), 1 + calls);
        ir_free_function(function);
    }
}

static uint64_t first_is_borrowed(void *context, const IrFunction *function, const IrInstr *call) {
    (void)context, (void)function, (void)call;
    return 1;
}

static void objects_escape_by_how_they_are_used(void **state) {
    (void)state;
    IrBuilder builder = start();
    IrValue holder = new_object(&builder), held = new_object(&builder);
    IrValue arguments[] = {new_object(&builder), new_object(&builder)};
    ir_store(&builder, ir_offset(&builder, holder, 8), held, FIELD_ALIAS, 0);
    ir_call(&builder, ir_symbol(&builder, &thrower), arguments, 2, (IrResults){0}, 0);
    ir_return(&builder, NULL, 0);
    uint8_t *escapes = ir_find_escapes(builder.function, first_is_borrowed, NULL);
    assert_int_equal(escapes[holder], IR_PRIVATE);
    assert_int_equal(escapes[held], IR_ESCAPED);
    assert_int_equal(escapes[arguments[0]], IR_SHOWN);
    assert_int_equal(escapes[arguments[1]], IR_ESCAPED);
    free(escapes);
    ir_builder_free(&builder);
    ir_free_function(builder.function);
}

static void only_the_newest_object_needs_no_barrier(void **state) {
    (void)state;
    IrBuilder builder = start();
    IrValue older = new_object(&builder), newer = new_object(&builder);
    ir_store(&builder, ir_offset(&builder, newer, 8), older, FIELD_ALIAS, IR_BARRIER);
    ir_store(&builder, ir_offset(&builder, older, 8), newer, FIELD_ALIAS, IR_BARRIER);
    ir_call(&builder, ir_symbol(&builder, &thrower), NULL, 0, (IrResults){0}, 0);
    ir_store(&builder, ir_offset(&builder, newer, 16), older, FIELD_ALIAS, IR_BARRIER);
    IrFunction *function = finish(&builder);
    ir_drop_fresh_barriers(function);
    assert_int_equal(count_of(function, IR_STORE, IR_BARRIER), 2);
    ir_free_function(function);
}

static void lanes_are_read_and_written_together(void **state) {
    (void)state;
    for (int is_interrupted = 0; is_interrupted < 2; is_interrupted++) {
        IrBuilder builder = start();
        IrValue from = ir_add_param(&builder, IR_PTR, 0), to = ir_add_param(&builder, IR_PTR, 0);
        IrType vector_type = ir_vector_type(IR_F32, 4);
        IrValue vector = ir_const(&builder, vector_type, 0);
        for (int64_t lane = 0; lane < 4; lane++) {
            IrValue value = ir_load(&builder, IR_F32, ir_offset(&builder, from, 4 * lane), ELEMENT_ALIAS, 0);
            vector = IR_EMIT(&builder, ((IrInstr){.op = IR_INSERT, .type = vector_type}), vector, value,
                             ir_const(&builder, IR_I32, lane));
            if (is_interrupted)
                ir_call(&builder, ir_symbol(&builder, &thrower), NULL, 0, (IrResults){0}, 0);
        }
        vector = ir_binary(&builder, IR_MUL, vector, vector);
        for (int64_t lane = 0; lane < 4; lane++) {
            IrValue value = IR_EMIT(&builder, ((IrInstr){.op = IR_EXTRACT, .type = IR_F32}), vector,
                                    ir_const(&builder, IR_I32, lane));
            ir_store(&builder, ir_offset(&builder, to, 4 * lane), value, ELEMENT_ALIAS, 0);
            if (is_interrupted && lane == 1)
                checked(&builder, from);
        }
        IrFunction *function = finish(&builder);
        assert_int_equal(ir_join_lanes(function), !is_interrupted);
        function = ir_simplify(function);
        assert_int_equal(count_of(function, IR_LOAD, 0), is_interrupted ? 4 : 1);
        assert_int_equal(count_of(function, IR_STORE, 0), is_interrupted ? 4 : 1);
        ir_free_function(function);
    }
}

static void a_copy_passes_a_slot_by_unless_memory_changes(void **state) {
    (void)state;
    for (int is_changed = 0; is_changed < 2; is_changed++) {
        IrBuilder builder = start();
        IrValue from = ir_add_param(&builder, IR_PTR, 0), to = ir_add_param(&builder, IR_PTR, 0);
        IrValue slot = ir_slot(&builder, ir_add_slot(builder.function, 88, 8)), size = ir_const(&builder, IR_I64, 88);
        IR_EMIT(&builder, ((IrInstr){.op = IR_COPY}), slot, from, size);
        if (is_changed)
            ir_store(&builder, to, size, FIELD_ALIAS, 0);
        IR_EMIT(&builder, ((IrInstr){.op = IR_COPY}), checked(&builder, to), slot, size);
        IrFunction *function = finish(&builder);
        ir_forward_copies(function);
        assert_int_equal(count_of(function, IR_COPY, 0), 1 + is_changed);
        ir_free_function(function);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_over_an_array_needs_no_bounds_check),
        cmocka_unit_test(a_loop_gets_a_version_without_checks),
        cmocka_unit_test(a_load_is_forwarded_across_a_join_but_not_a_call),
        cmocka_unit_test(objects_escape_by_how_they_are_used),
        cmocka_unit_test(only_the_newest_object_needs_no_barrier),
        cmocka_unit_test(lanes_are_read_and_written_together),
        cmocka_unit_test(a_copy_passes_a_slot_by_unless_memory_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
