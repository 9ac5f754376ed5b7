// Every pass must leave a random function valid, and doing what it did before.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/passes.h"
#include "codegen/ir/rewrite.h"
#include "tests/ir/generator.h"

static uint64_t seed_count = 1000;

static void require(bool holds, const char *fault, uint64_t seed, const IrFunction *before, const IrFunction *after) {
    if (holds)
        return;
    ir_print(stderr, before, NULL);
    ir_print(stderr, after, NULL);
    fail_msg("seed %llu: %s", (unsigned long long)seed, fault);
}

static void require_equivalent(uint64_t seed, const IrFunction *before, const IrFunction *after) {
    static const int32_t inputs[][2] = {{0, 0}, {1, 2}, {2, -1}, {4, 1}, {INT32_MAX, 255}, {INT32_MIN, 7}, {-5, 128}};
    char *fault = ir_verify(after);
    require(!fault, fault, seed, before, after);
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Outcome a = machine_run(before, inputs[i][0], inputs[i][1]), b = machine_run(after, inputs[i][0], inputs[i][1]);
        require(a.trace == b.trace && a.threw == b.threw && memcmp(a.results, b.results, sizeof a.results) == 0,
                "the outcomes differ", seed, before, after);
    }
}

static void require_compact(uint64_t seed, const IrFunction *before, const IrFunction *after) {
    IrFlow flow = ir_flow(after);
    bool *live = ir_find_live(after, &flow);
    for (IrValue value = 1; value < after->instrs.count; value++)
        require(live[value], "a value is dead", seed, before, after);
    for (IrBlockId block = IR_ENTRY; block < after->blocks.count; block++)
        require(flow.blocks[block].rank == block, "a block is dead or out of order", seed, before, after);
    free(live);
    ir_flow_free(&flow);
}

static void check_pass(IrFunction *(*pass)(IrFunction *function)) {
    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        TestSymbol callee = {.ir = {.name = "callee", .is_function = true}};
        IrFunction *inner = generate_function(~seed, NULL);
        callee.body = inner = seed % 2 ? ir_simplify(inner) : inner;
        IrFunction *before = generate_function(seed, &callee), *after = pass(generate_function(seed, &callee));
        require_equivalent(seed, before, after);
        require_compact(seed, before, after);
        ir_free_function(before);
        ir_free_function(after);
        ir_free_function(inner);
    }
}

static IrFunction *without_redundancy(IrFunction *function) {
    return ir_clean(function, 3);
}

static bool inline_call(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    if (shape->op != IR_CALL)
        return false;
    const TestSymbol *callee = (const TestSymbol *)ir_symbol_of(rewrite->builder->function, values[0]);
    if (callee->body)
        ir_inline(rewrite->builder, callee->body, values + 1, results, NULL);
    return callee->body != NULL;
}

static IrFunction *inlined(IrFunction *function) {
    IrFunction *copy = ir_rewrite(function, &(IrHooks){.replace = inline_call});
    ir_free_function(function);
    return copy;
}

static IrFunction *fully_optimized(IrFunction *function) {
    return without_redundancy(inlined(without_redundancy(function)));
}

static IrFieldKind no_field(void *context, IrValue load) {
    (void)context, (void)load;
    return IR_NO_FIELD;
}

static uint32_t versioned_count;

static IrFunction *versioned(IrFunction *function) {
    function = ir_clean(function, 1);
    uint32_t size = ir_size(function);
    if (ir_version_loops(function, &(IrFieldOracle){.kind_of = no_field})) {
        char *fault = ir_verify(function);
        require(!fault, fault, 0, function, function);
    }
    function = ir_clean(function, 2);
    versioned_count += ir_size(function) > size;
    return function;
}

static void versioning_loops_keeps_behaviour(void **state) {
    (void)state;
    check_pass(versioned);
    assert_true(versioned_count > seed_count / 10);
}

static void compacting_keeps_behaviour(void **state) {
    (void)state;
    check_pass(ir_compact);
}

static void simplifying_keeps_behaviour(void **state) {
    (void)state;
    check_pass(ir_simplify);
}

static void inlining_keeps_behaviour(void **state) {
    (void)state;
    check_pass(inlined);
}

static void optimizing_keeps_behaviour(void **state) {
    (void)state;
    check_pass(fully_optimized);
}

// An argument gives another number of seeds.
int main(int argc, char **argv) {
    if (argc > 1)
        seed_count = strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compacting_keeps_behaviour),       cmocka_unit_test(simplifying_keeps_behaviour),
        cmocka_unit_test(inlining_keeps_behaviour),         cmocka_unit_test(optimizing_keeps_behaviour),
        cmocka_unit_test(versioning_loops_keeps_behaviour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
