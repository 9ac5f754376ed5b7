// What each family of instructions computes, at every tier.
#include "tests/codegen/program.h"

TEST(integer_arithmetic) {
    static const struct {
        IrOp op;
        IrType type;
        int64_t left, right, result;
    } rows[] = {
        {IR_ADD, IR_I32, INT32_MAX, 1, INT32_MIN},
        {IR_SUB, IR_I64, 3, 5, -2},
        {IR_MUL, IR_I16, 300, 300, 24464},
        {IR_DIV, IR_I32, -7, 2, -3},
        {IR_UDIV, IR_I32, -7, 2, 2147483644},
        {IR_REM, IR_I64, -7, 2, -1},
        {IR_UREM, IR_I8, -7, 10, 9},
        {IR_XOR, IR_I32, 12, 10, 6},
        {IR_SHL, IR_I64, 1, 40, 1LL << 40},
        {IR_SHR, IR_I32, -16, 2, -4},
        {IR_USHR, IR_I32, -16, 28, 15},
        {IR_LT, IR_I32, -1, 1, 1},
        {IR_ULT, IR_I32, -1, 1, 0},
        {IR_ADD_FITS, IR_I32, INT32_MAX, 1, 0},
        {IR_UADD_FITS, IR_I32, INT32_MAX, 1, 1},
        {IR_USUB_FITS, IR_I64, 0, 1, 0},
        {IR_MUL_FITS, IR_I64, 1LL << 32, 1LL << 31, 0},
        {IR_UMUL_FITS, IR_I64, 1LL << 32, 1LL << 31, 1},
        {IR_UMUL_HIGH, IR_I64, -1, 16, 15},
    };
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    Text expected = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        IrValue left = opaque(main, rows[i].type, rows[i].left), right = opaque(main, rows[i].type, rows[i].right);
        print(main, ir_binary(main, rows[i].op, left, right));
        text_format(&expected, "%ld ", rows[i].result);
    }
    return_value(main, 0);
    expect_output_at_each_tier(expected.items);
}

static IrValue real(IrBuilder *builder, double number) {
    int64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return opaque(builder, IR_F64, bits);
}

TEST(floats_saturate_and_compare_with_nan) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue nan = real(main, __builtin_nan("")), huge = real(main, 1e30), half = real(main, -7.5);
    print(main, ir_binary(main, IR_REM, half, real(main, 2)));
    print(main, ir_unary(main, IR_NEG, IR_F64, half));
    print(main, ir_unary(main, IR_FLOAT_TO_INT, IR_I32, huge));
    print(main, ir_unary(main, IR_FLOAT_TO_INT, IR_I64, nan));
    print(main, ir_unary(main, IR_FLOAT_TO_UINT, IR_I32, half));
    print(main, ir_unary(main, IR_UINT_TO_FLOAT, IR_F32, opaque(main, IR_I64, -1)));
    print(main, ir_binary(main, IR_LT, nan, huge));
    print(main, ir_binary(main, IR_ULT, nan, huge));
    print(main, IR_EMIT(main, ((IrInstr){.op = IR_INTRINSIC, .type = IR_F64, .text = "llvm.sqrt.f64"}), huge));
    return_value(main, 0);
    expect_output_at_each_tier("-1.5 7.5 2147483647 0 0 1.84467e+19 0 1 1e+15 ");
}

TEST(vectors) {
    IrType vector = ir_vector_type(IR_I32, 4);
    add_data("lanes", SECTION_CONSTANT, (int32_t[]){1, -2, 3, -4}, 16);
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue lanes = ir_load(main, vector, address_of(main, "lanes"), IR_ALIAS_ANY, 0);
    IrValue tens = ir_unary(main, IR_SPLAT, vector, opaque(main, IR_I32, 10));
    IrValue negative = ir_binary(main, IR_LT, lanes, ir_const(main, vector, 0));
    print(main, ir_unary(main, IR_SIGN_BITS, IR_I32, negative));
    IrValue chosen = ir_select(main, negative, ir_binary(main, IR_MUL, lanes, tens), lanes);
    IrValue shuffled =
        IR_EMIT(main, ((IrInstr){.op = IR_SHUFFLE, .type = vector}), chosen, tens, ir_const(main, IR_I32, 3),
                ir_const(main, IR_I32, 4), ir_const(main, IR_I32, 2), ir_const(main, IR_I32, 1));
    for (int i = 0; i < 4; i++)
        print(main, IR_EMIT(main, ((IrInstr){.op = IR_EXTRACT, .type = IR_I32}), shuffled, ir_const(main, IR_I32, i)));
    return_value(main, 0);
    expect_output_at_each_tier("10 -40 10 3 -20 ");
}

TEST(an_unknown_intrinsic_is_named) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    print(main, IR_EMIT(main, ((IrInstr){.op = IR_INTRINSIC, .type = IR_F64, .text = "llvm.nothing"}), real(main, 1)));
    return_value(main, 0);
    assert_string_equal(try_build(), "test_main: LLVM has no intrinsic llvm.nothing with these operands");
}

// Callers and callees lie in different tiers, which must agree on the registers.
TEST(calls_give_up_to_four_results_across_tiers) {
    const IrResults shapes[] = {RESULTS(IR_I8, IR_I64), RESULTS(IR_F32, IR_I32, IR_F64),
                                RESULTS(IR_I64, IR_I16, IR_I32, IR_I64), RESULTS(IR_F64, IR_F32, IR_F32, IR_F64)};
    static const char *const names[] = {"two", "three", "integers", "floats"};
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        uint32_t count = ir_result_count(shapes[i]);
        IrValue params[IR_MAX_RESULTS], arguments[IR_MAX_RESULTS];
        IrBuilder *callee = add_function(names[i], shapes[i]);
        for (uint32_t j = 0; j < count; j++) {
            IrType type = shapes[i].types[j];
            IrValue param = ir_add_param(callee, type, 0);
            params[j] = ir_unary(callee, IR_NEG, type, param);
            arguments[j] = ir_is_float(type) ? ir_float(main, type, j + 1.5) : ir_const(main, type, j + 1);
        }
        ir_return(callee, params, count);
        IrValue call = call_with(main, names[i], shapes[i], arguments, count);
        for (uint32_t j = 0; j < count; j++)
            print(main, ir_result(main, call, j));
    }
    return_value(main, 0);
    const char *expected = "-1 -2 -1.5 -2 -3.5 -1 -2 -3 -4 -1.5 -2.5 -3.5 -4.5 ";
    expect_output_at_each_tier(expected);
    for (uint8_t tier = 0; tier <= 2; tier++) {
        set_tier(tier);
        job.code[0].tier = (tier + 1) % 3;
        assert_null(try_build());
        expect_output_as_built(expected);
    }
}

TEST(a_tail_call_takes_no_stack) {
    IrBuilder *down = add_function("down", RESULTS(IR_I64));
    IrValue left = ir_add_param(down, IR_I64, 0);
    IrBlockId again = ir_add_block(down->function, 0), done = ir_add_block(down->function, 0);
    ir_branch(down, ir_binary(down, IR_LT, left, ir_const(down, IR_I64, 0)), done, again, 0);
    ir_begin(down, again);
    IrValue next = ir_binary(down, IR_SUB, left, ir_const(down, IR_I64, 1));
    return_value(down, ir_call(down, ir_symbol(down, function_named("down")), &next, 1, RESULTS(IR_I64), IR_TAIL));
    ir_begin(down, done);
    return_value(down, left);

    IrBuilder *main = add_function("test_main", NO_RESULTS);
    print(main, CALL(main, "down", RESULTS(IR_I64), ir_const(main, IR_I64, 5000000)));
    return_value(main, 0);
    expect_output_at_each_tier("-1 ");
}

// Some of the arguments lie on the stack, and every other call passes a selector.
static void check_tail_calls_with_selectors(IrResults results) {
    enum { COUNT = 8 };
    IrBuilder *down = add_function("down", results);
    IrValue values[COUNT + 1];
    for (uint32_t i = 0; i < COUNT; i++)
        values[i] = ir_add_param(down, IR_I64, 0);
    IrValue left = values[COUNT - 1], outcome[IR_MAX_RESULTS] = {left, left, left, left};
    IrBlockId again = ir_add_block(down->function, 0), done = ir_add_block(down->function, 0);
    IrBlockId ways[] = {ir_add_block(down->function, 0), ir_add_block(down->function, 0)};
    ir_branch(down, ir_binary(down, IR_LT, left, ir_const(down, IR_I64, 0)), done, again, 0);
    ir_begin(down, done);
    ir_return(down, outcome, ir_result_count(results));
    ir_begin(down, again);
    values[COUNT - 1] = ir_binary(down, IR_SUB, left, ir_const(down, IR_I64, 1));
    values[COUNT] = ir_unary(down, IR_BITCAST, IR_PTR, left);
    ir_branch(down, ir_unary(down, IR_TRUNCATE, IR_BOOL, left), ways[1], ways[0], 0);
    for (uint32_t selects = 0; selects < 2; selects++) {
        ir_begin(down, ways[selects]);
        IrValue call = ir_call(down, ir_symbol(down, function_named(selects ? "host_select" : "down")), values,
                               COUNT + selects, results, IR_TAIL | (selects ? IR_SELECTS : 0));
        for (uint32_t i = 0; i < ir_result_count(results); i++)
            outcome[i] = ir_result(down, call, i);
        ir_return(down, outcome, ir_result_count(results));
    }

    IrBuilder *main = add_function("test_main", NO_RESULTS);
    ir_store(main, address_of(main, "host_code"), ir_symbol(main, function_named("down")), IR_ALIAS_ANY, 0);
    for (uint32_t i = 0; i < COUNT; i++)
        values[i] = ir_const(main, IR_I64, 1000000);
    print(main, ir_result(main, call_with(main, "down", results, values, COUNT), 0));
    print(main, ir_load(main, IR_I64, address_of(main, "host_selector"), IR_ALIAS_ANY, 0));
    return_value(main, 0);
    expect_output_at_each_tier("-1 1 ");
}

TEST(a_tail_call_may_pass_a_selector) {
    check_tail_calls_with_selectors(RESULTS(IR_I64));
}

TEST(so_may_one_with_four_results) {
    check_tail_calls_with_selectors(RESULTS(IR_I64, IR_I64, IR_I64, IR_I64));
}

TEST(a_switch_feeds_phis) {
    IrBuilder *pick = add_function("pick", RESULTS(IR_I32));
    IrBlockId low = ir_add_block(pick->function, 0), other = ir_add_block(pick->function, 0);
    IrBlockId join = ir_add_block(pick->function, 0);
    ir_switch(pick, ir_add_param(pick, IR_I32, 0), (IrBlockId[]){low, join, low, join, other}, 5);
    ir_begin(pick, low);
    ir_jump(pick, join);
    ir_begin(pick, other);
    ir_jump(pick, join);
    ir_begin(pick, join);
    IrValue values[] = {ir_const(pick, IR_I32, 10), ir_const(pick, IR_I32, 20), ir_const(pick, IR_I32, 30)};
    return_value(pick, ir_phi(pick, IR_I32, values, (IrBlockId[]){low, IR_ENTRY, other}, 3));

    IrBuilder *main = add_function("test_main", NO_RESULTS);
    for (int i = -1; i <= 4; i++)
        print(main, CALL(main, "pick", RESULTS(IR_I32), ir_const(main, IR_I32, i)));
    return_value(main, 0);
    expect_output_at_each_tier("30 10 20 10 20 30 ");
}

TEST(memory_and_atomics) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue size = opaque(main, IR_I64, 100000), memory = ir_unary(main, IR_STACK_ALLOCATE, IR_PTR, size);
    IR_EMIT(main, ((IrInstr){.op = IR_FILL}), memory, ir_const(main, IR_I8, 1), size);
    ir_store(main, memory, ir_const(main, IR_I8, 2), IR_ALIAS_FIRST_DATA, 0);
    IR_EMIT(main, ((IrInstr){.op = IR_COPY}), ir_offset(main, memory, 1), memory, ir_const(main, IR_I64, 64));
    IrValue five = ir_const(main, IR_I32, 5), nine = ir_const(main, IR_I32, 9);
    print(main, IR_EMIT(main, ((IrInstr){.op = IR_EXCHANGE, .type = IR_I32}), memory, five));
    print(main, IR_EMIT(main, ((IrInstr){.op = IR_COMPARE_EXCHANGE, .type = IR_I32}), memory, five, nine));
    print(main, IR_EMIT(main, ((IrInstr){.op = IR_COMPARE_EXCHANGE, .type = IR_I32}), memory, nine, five));
    print(main, IR_EMIT(main, ((IrInstr){.op = IR_FETCH_ADD, .type = IR_I32}), memory, five));
    IR_EMIT(main, ((IrInstr){.op = IR_KEEP_ALIVE, .flags = IR_VOLATILE}), memory);
    print(main, ir_load(main, IR_I32, memory, IR_ALIAS_ANY, IR_VOLATILE));
    return_value(main, 0);
    expect_output_at_each_tier("16843266 5 5 9 14 ");
}

TEST(the_any_class_overlaps_each_data_class) {
    IrBuilder *mix = add_function("mix", RESULTS(IR_I32));
    IrValue first = ir_add_param(mix, IR_PTR, 0), second = ir_add_param(mix, IR_PTR, 0);
    ir_store(mix, first, ir_const(mix, IR_I32, 1), IR_ALIAS_FIRST_DATA + 3, 0);
    ir_store(mix, second, ir_const(mix, IR_I32, 2), IR_ALIAS_ANY, 0);
    return_value(mix, ir_load(mix, IR_I32, first, IR_ALIAS_FIRST_DATA + 3, 0));

    add_data("word", SECTION_WRITABLE, NULL, 4);
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    print(main, CALL(main, "mix", RESULTS(IR_I32), address_of(main, "word"), address_of(main, "word")));
    return_value(main, 0);
    expect_output_at_each_tier("2 ");
}

TEST(a_poll_stops_when_asked) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue request = address_of(main, "ilc_stop_requested");
    ir_store(main, request, ir_const(main, IR_I8, 1), IR_ALIAS_ANY, IR_VOLATILE);
    IrValue before = ir_load(main, IR_I8, request, IR_ALIAS_ANY, IR_VOLATILE);
    ir_emit(main, (IrInstr){.op = IR_POLL}, NULL);
    print(main, before);
    print(main, ir_load(main, IR_I8, request, IR_ALIAS_ANY, IR_VOLATILE));
    return_value(main, 0);
    expect_output_at_each_tier("1 0 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(integer_arithmetic),
        program_test(floats_saturate_and_compare_with_nan),
        program_test(vectors),
        program_test(an_unknown_intrinsic_is_named),
        program_test(calls_give_up_to_four_results_across_tiers),
        program_test(a_tail_call_takes_no_stack),
        program_test(a_tail_call_may_pass_a_selector),
        program_test(so_may_one_with_four_results),
        program_test(a_switch_feeds_phis),
        program_test(memory_and_atomics),
        program_test(the_any_class_overlaps_each_data_class),
        program_test(a_poll_stops_when_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
