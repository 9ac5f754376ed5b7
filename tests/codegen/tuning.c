// Reads the machine code of tier 2 for what LLVM's own settings would make slower than the plain code.
#include "tests/codegen/program.h"

static IrBuilder *add_kernel(void) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    print(main, ir_unary(main, IR_BITCAST, IR_I64, ir_symbol(main, function_named("kernel"))));
    return_value(main, 0);
    return add_function("kernel", RESULTS(IR_I64));
}

static Text disassemble_kernel(void) {
    set_tier(2);
    assert_null(try_build());
    return output_of((char *[]){"objdump", "--disassemble=kernel", "--no-show-raw-insn", "program", NULL});
}

static uint32_t count_in_kernel(const char *word) {
    Text code = disassemble_kernel();
    uint32_t count = 0;
    for (const char *found = code.items; (found = strstr(found, word)); found++)
        count++;
    vec_free(&code);
    return count;
}

static IrValue word_at(IrBuilder *builder, IrValue words, int index) {
    return ir_load(builder, IR_I64, ir_offset(builder, words, 8 * index), IR_ALIAS_ANY, 0);
}

static IrValue with_number(IrBuilder *builder, IrOp op, IrValue value, int64_t number) {
    return ir_binary(builder, op, value, ir_const(builder, IR_I64, number));
}

TEST(checks_that_fail_alike_stay_branches) {
    IrBuilder *kernel = add_kernel();
    IrValue index = ir_add_param(kernel, IR_I64, 0), other = ir_add_param(kernel, IR_I64, 0);
    IrValue length = ir_add_param(kernel, IR_I64, 0);
    ir_check(kernel, ir_binary(kernel, IR_ULT, index, length), function_named("host_fail"));
    ir_check(kernel, ir_binary(kernel, IR_ULT, other, length), function_named("host_fail"));
    return_value(kernel, index);
    assert_int_equal(count_in_kernel("\tcmp"), 2);
    assert_int_equal(count_in_kernel("\tset"), 0);
}

TEST(scalars_are_not_packed_into_512_bits) {
    IrBuilder *kernel = add_kernel();
    IrValue lanes = ir_add_param(kernel, IR_PTR, 0), words[8];
    for (int i = 0; i < 8; i++)
        words[i] = with_number(kernel, IR_XOR, word_at(kernel, lanes, i), i + 1);
    for (int i = 0; i < 8; i++)
        ir_store(kernel, ir_offset(kernel, lanes, 8 * i), words[i], IR_ALIAS_ANY, 0);
    return_value(kernel, ir_const(kernel, IR_I64, 0));
    job.cpu = "znver4";
    assert_int_not_equal(count_in_kernel("%ymm"), 0);
    assert_int_equal(count_in_kernel("%zmm"), 0);
}

// do { node = node->next; } while (node);
TEST(the_slow_path_of_a_poll_lies_outside_its_loop) {
    IrBuilder *kernel = add_kernel();
    IrFunction *function = kernel->function;
    IrValue node = ir_slot(kernel, ir_add_slot(function, 8, 8));
    IrBlockId round = ir_add_block(function, 0), done = ir_add_block(function, 0);
    ir_store(kernel, node, ir_add_param(kernel, IR_PTR, 0), IR_ALIAS_ANY, 0);
    ir_jump(kernel, round);
    ir_begin(kernel, round);
    IrValue last = ir_load(kernel, IR_PTR, node, IR_ALIAS_ANY, 0),
            next = ir_load(kernel, IR_PTR, last, IR_ALIAS_ANY, 0);
    ir_store(kernel, node, next, IR_ALIAS_ANY, 0);
    ir_branch(kernel, ir_binary(kernel, IR_NE, next, ir_const(kernel, IR_PTR, 0)), round, done, 0);
    ir_begin(kernel, done);
    return_value(kernel, word_at(kernel, last, 1));

    Text code = disassemble_kernel();
    const char *end = strstr(code.items, "\tret");
    assert_true(end && end < strstr(code.items, "<ilc_poll>"));
    vec_free(&code);
}

TEST(a_long_function_with_a_wide_switch_is_left_to_the_quick_generator) {
    enum { CASES = 3000 };
    job.llvm_dump_folder = NULL;
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrBlockId cases[CASES], round = ir_add_block(main->function, 0), merge = ir_add_block(main->function, 0);
    IrBlockId done = ir_add_block(main->function, 0);
    IrValue cell = ir_slot(main, ir_add_slot(main->function, 8, 8)), results[CASES];
    ir_store(main, cell, opaque(main, IR_I64, 0), IR_ALIAS_ANY, 0);
    ir_jump(main, round);
    ir_begin(main, round);
    IrValue current = word_at(main, cell, 0);
    for (int i = 0; i < CASES; i++)
        cases[i] = ir_add_block(main->function, 0);
    ir_switch(main, ir_unary(main, IR_TRUNCATE, IR_I32, current), cases, CASES);
    for (int i = 0; i < CASES; i++) {
        ir_begin(main, cases[i]);
        results[i] = with_number(main, IR_ADD, with_number(main, IR_MUL, current, 2), i + 1);
        ir_store(main, cell, results[i], IR_ALIAS_ANY, 0);
        ir_jump(main, merge);
    }
    ir_begin(main, merge);
    IrValue result = ir_phi(main, IR_I64, results, cases, CASES);
    ir_branch(main, with_number(main, IR_LT, result, CASES), round, done, 0);
    ir_begin(main, done);
    print(main, result);
    return_value(main, 0);
    set_tier(2);
    assert_null(try_build());
    assert_int_equal(job.counts.quick_shapes, 1);
    expect_output_as_built("3280 "); // the first of 0, 1, 4, 13, ... that is past the cases
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(checks_that_fail_alike_stay_branches),
        program_test(scalars_are_not_packed_into_512_bits),
        program_test(the_slow_path_of_a_poll_lies_outside_its_loop),
        program_test(a_long_function_with_a_wide_switch_is_left_to_the_quick_generator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
