// The random functions of tests/ir must do the same as machine code as they do in the interpreter.
#include <string.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/passes.h"
#include "codegen/ir/rewrite.h"
#include "tests/ir/generator.h"
#include "tests/quick/loader.h"

static uint64_t seed_count = 1000;

// ---- What lies outside the IR, as in tests/ir/machine.c

static uint64_t trace;
static bool is_pending;

static void record(uint64_t number) {
    trace = (trace ^ number) * 0x100000001b3 + 1;
}

// Gives -1 to throw.
static int32_t answer(uint32_t number) {
    record(number);
    return number % 7 == 3 ? -1 : (int32_t)(number * 7 % 5);
}

static void initialize(void) {
    if (is_pending)
        record(99);
    is_pending = false;
}

static IrSymbol outside_symbol = {.name = "outside"}, recorder_symbol = {.name = "record_and_throw"},
                thrower_symbol = {.name = "throw"}, initialize_symbol = {.name = "initialize"};

// The interpreter tells these calls apart by their instructions, and not by their targets.
static bool lower(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    (void)results;
    IrBuilder *builder = rewrite->builder;
    if (shape->op == IR_INITIALIZE)
        ir_call(builder, ir_symbol(builder, &initialize_symbol), NULL, 0, (IrResults){0}, IR_NO_THROW);
    else if (shape->op == IR_CHECK)
        values[1] = ir_symbol(builder, shape->value_count > 2 ? &recorder_symbol : &thrower_symbol);
    else if (shape->op == IR_CALL && !((TestSymbol *)ir_symbol_of(builder->function, values[0]))->body)
        values[0] = ir_symbol(builder, shape->flags & IR_NO_RETURN ? &recorder_symbol : &outside_symbol);
    return shape->op == IR_INITIALIZE;
}

static void *lower_and_load(const IrFunction *function, IrSymbol *symbol) {
    IrFunction *lowered = ir_rewrite(function, &(IrHooks){.replace = lower});
    lowered->symbol = symbol;
    void *code = load(lowered, "");
    ir_free_function(lowered);
    return code;
}

static Outcome run(const void *code, int32_t first, int32_t second) {
    uint64_t memory[MACHINE_MEMORY_SIZE / 8] = {3, 1, 4, 0x500000009, 2, 6};
    const int64_t junk = 0x5A5A5A5A00000000; // a narrow argument's upper bits may be anything
    Outcome outcome = {0};
    trace = 0;
    is_pending = first != 1;
    outcome.threw =
        !call_catching(code, junk | (uint32_t)first, junk | (uint32_t)second, (int64_t)memory, outcome.results);
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        record(memory[i]);
    for (int i = 0; i < 2; i++)
        outcome.results[i] = (int32_t)outcome.results[i];
    outcome.trace = trace;
    return outcome;
}

static void compare(uint64_t seed, const IrFunction *function, const void *code) {
    static const int32_t inputs[][2] = {{0, 0}, {1, 2}, {2, -1}, {4, 1}, {INT32_MAX, 255}, {INT32_MIN, 7}, {-5, 128}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        stop_requested = i % 2;
        Outcome a = machine_run(function, inputs[i][0], inputs[i][1]), b = run(code, inputs[i][0], inputs[i][1]);
        if (a.trace != b.trace || a.threw != b.threw || memcmp(a.results, b.results, sizeof a.results) != 0) {
            ir_print(stderr, function, NULL);
            fail_msg("seed %llu: the outcomes differ for %d and %d", (unsigned long long)seed, inputs[i][0],
                     inputs[i][1]);
        }
    }
}

static void check_after(IrFunction *(*pass)(IrFunction *function)) {
    poll_count = 0;
    answerer = answer;
    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        TestSymbol callee = {.ir = {.name = "callee", .is_function = true}};
        IrFunction *inner = pass(generate_function(~seed, NULL));
        callee.body = inner;
        IrFunction *outer = pass(generate_function(seed, &callee));
        define_symbol(&outside_symbol, answer_or_throw);
        define_symbol(&recorder_symbol, answer_and_throw);
        define_symbol(&thrower_symbol, throw_to_handler);
        define_symbol(&initialize_symbol, initialize);
        load_options.is_unlinked = seed % 2;
        lower_and_load(inner, &callee.ir);
        compare(seed, outer, lower_and_load(outer, NULL));
        unload();
        ir_free_function(outer);
        ir_free_function(inner);
    }
    assert_true(poll_count > 0);
}

static bool inline_call(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    const TestSymbol *callee =
        shape->op == IR_CALL ? (TestSymbol *)ir_symbol_of(rewrite->builder->function, values[0]) : NULL;
    if (callee && callee->body)
        ir_inline(rewrite->builder, callee->body, values + 1, results, NULL);
    return callee && callee->body;
}

// This leaves the most values alive at once.
static IrFunction *optimized(IrFunction *function) {
    IrFunction *inlined = ir_rewrite(function, &(IrHooks){.replace = inline_call});
    ir_free_function(function);
    return ir_clean(inlined, 3);
}

TEST(functions_with_slots_agree) {
    check_after(ir_compact);
}

TEST(functions_with_phis_agree) {
    check_after(ir_simplify);
}

TEST(optimized_functions_agree) {
    check_after(optimized);
}

// An argument gives another number of seeds.
int main(int argc, char **argv) {
    if (argc > 1)
        seed_count = strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_with_slots_agree),
                                       cmocka_unit_test(functions_with_phis_agree),
                                       cmocka_unit_test(optimized_functions_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
