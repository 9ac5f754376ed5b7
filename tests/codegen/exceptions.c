// Checks, regions and stack traces, at every tier.
#include "tests/codegen/program.h"

// Enters a new region, and gives its handler.
static IrBlockId enter(IrBuilder *builder, IrRegionKind kind, IrSymbol *symbol) {
    IrRegionId parent = builder->function->blocks.items[builder->block].region;
    IrBlockId handler = ir_add_block(builder->function, parent);
    IrRegionId region = ir_add_region(builder->function, (IrRegion){kind, parent, handler, symbol});
    IrBlockId body = ir_add_block(builder->function, region);
    ir_try(builder, region, body);
    ir_begin(builder, body);
    return handler;
}

static IrValue land(IrBuilder *builder, IrBlockId handler) {
    ir_begin(builder, handler);
    return ir_emit(builder, (IrInstr){.op = IR_LANDING, .type = IR_PTR}, NULL);
}

// The handler prints its number and the exception, and returns.
static void add_catch(IrBuilder *builder, IrBlockId handler, int number) {
    IrValue exception = ir_unary(builder, IR_CATCH, IR_PTR, land(builder, handler));
    print(builder, ir_const(builder, IR_I32, number));
    CALL(builder, "host_print_text", NO_RESULTS, exception);
    IrBlockId done = ir_add_block(builder->function, 0);
    ir_jump(builder, done);
    ir_begin(builder, done);
    return_value(builder, 0);
}

// "thrower" throws a "pear", and prints 99 in a cleanup.
static void add_thrower(void) {
    add_data("apple", SECTION_CONSTANT, "apple", sizeof "apple");
    add_data("pear", SECTION_CONSTANT, "pear", sizeof "pear");
    IrBuilder *thrower = add_function("thrower", NO_RESULTS);
    IrBlockId cleanup = enter(thrower, IR_REGION_CLEANUP, NULL);
    CALL(thrower, "ilc_throw", NO_RESULTS, address_of(thrower, "pear"));
    ir_unreachable(thrower);
    IrValue record = land(thrower, cleanup);
    print(thrower, ir_const(thrower, IR_I32, 99));
    ir_resume(thrower, record);
}

TEST(a_call_in_a_region_may_pass_a_selector) {
    add_thrower();
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue selector = address_of(main, "apple");
    ir_store(main, address_of(main, "host_code"), ir_symbol(main, function_named("thrower")), IR_ALIAS_ANY, 0);
    IrBlockId handler = enter(main, IR_REGION_CATCH, NULL);
    ir_call(main, ir_symbol(main, function_named("host_select")), &selector, 1, NO_RESULTS, IR_SELECTS);
    ir_unreachable(main);
    ir_unary(main, IR_CATCH, IR_PTR, land(main, handler));
    CALL(main, "host_print_text", NO_RESULTS,
         ir_load(main, IR_PTR, address_of(main, "host_selector"), IR_ALIAS_ANY, 0));
    return_value(main, 0);
    expect_output_at_each_tier("99 apple ");
}

TEST(the_matching_region_catches) {
    add_thrower();
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrBlockId any = enter(main, IR_REGION_CATCH, NULL);
    IrBlockId pears = enter(main, IR_REGION_CATCH, data_named("pear"));
    IrBlockId apples = enter(main, IR_REGION_CATCH, data_named("apple"));
    call_with(main, "thrower", NO_RESULTS, NULL, 0);
    ir_unreachable(main);
    add_catch(main, apples, 1);
    add_catch(main, pears, 2);
    add_catch(main, any, 3);
    expect_output_at_each_tier("99 2 pear ");
}

// The filter reads and writes its function's slot, before any cleanup has run.
TEST(a_filter_finds_the_shared_slot) {
    add_thrower();
    IrBuilder *filter = add_function("filter", RESULTS(IR_I32));
    IrValue shared = ir_add_param(filter, IR_PTR, 0);
    CALL(filter, "host_print_text", NO_RESULTS, ir_add_param(filter, IR_PTR, 0));
    print(filter, ir_load(filter, IR_I32, shared, IR_ALIAS_ANY, 0));
    ir_store(filter, shared, ir_const(filter, IR_I32, 8), IR_ALIAS_ANY, 0);
    return_value(filter, ir_const(filter, IR_I32, 1));

    IrBuilder *main = add_function("test_main", NO_RESULTS);
    main->function->shared_slot = ir_add_slot(main->function, 32, 16);
    IrValue slot = ir_slot(main, main->function->shared_slot);
    ir_store(main, slot, ir_const(main, IR_I32, 7), IR_ALIAS_ANY, 0);
    IrBlockId handler = enter(main, IR_REGION_FILTER, function_named("filter"));
    call_with(main, "thrower", NO_RESULTS, NULL, 0);
    ir_unreachable(main);
    ir_unary(main, IR_CATCH, IR_PTR, land(main, handler));
    print(main, ir_load(main, IR_I32, slot, IR_ALIAS_ANY, 0));
    return_value(main, 0);
    expect_output_at_each_tier("pear 7 99 8 ");
}

TEST(a_failed_check_lands_in_its_region) {
    add_thrower();
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue zero = ir_const(main, IR_I32, 0);
    ir_check(main, ir_binary(main, IR_EQ, opaque(main, IR_I32, 0), zero), function_named("thrower"));
    IrBlockId handler = enter(main, IR_REGION_CATCH, NULL);
    for (int i = 0; i < 3; i++) {
        ir_check(main, ir_binary(main, IR_EQ, opaque(main, IR_I32, i / 2), zero), function_named("thrower"));
        print(main, ir_const(main, IR_I32, i));
    }
    ir_unreachable(main);
    add_catch(main, handler, 5);
    expect_output_at_each_tier("0 1 99 5 pear ");
}

// Each level keeps another number of values in the registers that a callee saves.
TEST(unwinding_restores_saved_registers) {
    static const char *const names[] = {"test_main", "three", "five", "one", "thrower"};
    static const uint32_t counts[] = {5, 3, 5, 1};
    add_thrower();
    for (size_t level = 0; level < COUNT_OF(counts); level++) {
        IrBuilder *builder = add_function(names[level], NO_RESULTS);
        IrValue values[5];
        for (uint32_t i = 0; i < counts[level]; i++)
            values[i] = opaque(builder, IR_I64, (int64_t)(level * 10 + i));
        IrBlockId handler = level == 0 ? enter(builder, IR_REGION_CATCH, NULL) : 0;
        call_with(builder, names[level + 1], NO_RESULTS, NULL, 0);
        if (handler) {
            ir_unreachable(builder);
            ir_unary(builder, IR_CATCH, IR_PTR, land(builder, handler));
        }
        for (uint32_t i = 0; i < counts[level]; i++)
            print(builder, values[i]);
        return_value(builder, 0);
    }
    expect_output_at_each_tier("99 0 1 2 3 4 ");
}

TEST(a_trace_has_lines_and_inlined_frames) {
    IrBuilder *inner = add_function("inner", NO_RESULTS);
    move_to_line(inner, "inner", 4, 0);
    call_with(inner, "host_trace", NO_RESULTS, NULL, 0);
    move_to_line(inner, "inner", 5, 0);
    move_to_line(inner, "unseen", 6, inner->position);
    move_to_line(inner, "inlined", 700, inner->position);
    call_with(inner, "host_trace", NO_RESULTS, NULL, 0);
    return_value(inner, 0);

    IrBuilder *main = add_function("test_main", NO_RESULTS);
    move_to_line(main, "test_main", 9, 0);
    call_with(main, "inner", NO_RESULTS, NULL, 0);
    return_value(main, 0);
    expect_output_at_each_tier("T.inner():t.cs:4 T.test_main():t.cs:9 "
                               "T.inlined():t.cs:700 T.inner():t.cs:5 T.test_main():t.cs:9 ");
}

TEST(each_check_keeps_its_line) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    for (uint32_t line = 10; line < 14; line++) {
        move_to_line(main, "test_main", line, 0);
        IrValue holds = ir_binary(main, IR_NE, opaque(main, IR_I32, line), ir_const(main, IR_I32, 12));
        ir_check(main, holds, function_named("host_fail"));
    }
    return_value(main, 0);
    expect_output_at_each_tier("T.test_main():t.cs:12 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(the_matching_region_catches),          program_test(a_call_in_a_region_may_pass_a_selector),
        program_test(a_filter_finds_the_shared_slot),       program_test(a_failed_check_lands_in_its_region),
        program_test(a_trace_has_lines_and_inlined_frames), program_test(each_check_keeps_its_line),
        program_test(unwinding_restores_saved_registers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
