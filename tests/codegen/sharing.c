// Functions of one shape are compiled once, equal ones are merged, and the cache keeps code between builds.
#include <glob.h>
#include <unistd.h>

#include "codegen/processor.h"
#include "tests/codegen/program.h"

// Like an instantiation of the generic method `definition`, it passes `data` to `callee`.
static void add_instance(const char *name, const char *definition, const char *callee, const char *data) {
    IrBuilder *builder = add_function(name, NO_RESULTS);
    builder->function->positions.items[1].method = (void *)definition;
    CALL(builder, callee, NO_RESULTS, address_of(builder, data));
    return_value(builder, 0);
}

static IrBuilder *add_main_calling(const char *const *names, size_t count) {
    add_data("apple", SECTION_CONSTANT, "apple", sizeof "apple");
    add_data("pear", SECTION_CONSTANT, "pear", sizeof "pear");
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    for (size_t i = 0; i < count; i++)
        call_with(main, names[i], NO_RESULTS, NULL, 0);
    return main;
}

TEST(one_shape_serves_different_symbols) {
    add_instance("a", "show", "host_print_text", "apple");
    add_instance("b", "show", "host_print_text", "pear");
    return_value(add_main_calling((const char *[]){"a", "b"}, 2), 0);
    expect_output_at_each_tier("apple pear ");
    assert_int_equal(job.counts.shapes, 2);
    assert_int_equal(job.counts.merged, 0);
}

static void add_slot_reader(const char *name, int64_t offset) {
    IrBuilder *builder = add_function(name, NO_RESULTS);
    IrValue slot = ir_offset(builder, ir_add_param(builder, IR_PTR, 0), offset);
    print(builder, ir_load(builder, IR_I64, slot, IR_ALIAS_HEADER, 0));
    return_value(builder, 0);
}

TEST(one_shape_serves_different_far_slots) {
    static const int64_t table[] = {[15] = 15, [16] = 16, [100] = 100};
    add_data("table", SECTION_CONSTANT, table, sizeof table);
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    static const char *const names[] = {"15", "16", "100"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        add_slot_reader(names[i], strtol(names[i], NULL, 10) * (int64_t)sizeof *table);
        CALL(main, names[i], NO_RESULTS, address_of(main, "table"));
    }
    return_value(main, 0);
    expect_output_at_each_tier("15 16 100 ");
    assert_int_equal(job.counts.shapes, processor->least_long_offset ? 3 : 4);
}

TEST(equal_functions_merge_unless_a_trace_could_tell) {
    add_instance("inner a", "inner", "host_trace", "apple");
    add_instance("inner b", "inner", "host_trace", "apple");
    add_instance("inner c", "other", "host_trace", "apple");
    add_instance("a", "outer", "inner a", "apple");
    add_instance("b", "outer", "inner b", "apple");
    add_instance("c", "outer", "inner c", "apple");
    return_value(add_main_calling((const char *[]){"b", "c"}, 2), 0);
    expect_output_at_each_tier("T.inner():t.cs:1 T.outer():t.cs:1 T.test_main():t.cs:1 "
                               "T.other():t.cs:1 T.outer():t.cs:1 T.test_main():t.cs:1 ");
    assert_int_equal(job.counts.merged, 2);
}

// Large enough to be worth sharing. It mentions `data` and `callee` in calls and in a phi.
static void add_long_instance(const char *name, const char *definition, const char *callee, const char *data) {
    enum { FILLER = 30 };
    IrBuilder *builder = add_function(name, NO_RESULTS);
    builder->function->positions.items[1].method = (void *)definition;
    IrValue counter = address_of(builder, "counter");
    for (int i = 0; i < FILLER; i++)
        ir_store(builder, counter, ir_const(builder, IR_I64, i), IR_ALIAS_ANY, IR_VOLATILE);
    IrValue count = ir_load(builder, IR_I64, counter, IR_ALIAS_ANY, IR_VOLATILE);
    IrBlockId other = ir_add_block(builder->function, 0), join = ir_add_block(builder->function, 0);
    IrBlockId sources[] = {IR_ENTRY, other};
    IrValue texts[] = {address_of(builder, data), address_of(builder, "apple")};
    ir_branch(builder, ir_binary(builder, IR_EQ, count, ir_const(builder, IR_I64, FILLER - 1)), join, other, 0);
    ir_begin(builder, other);
    print(builder, count);
    ir_jump(builder, join);
    ir_begin(builder, join);
    CALL(builder, callee, NO_RESULTS, ir_phi(builder, IR_PTR, texts, sources, COUNT_OF(texts)));
    return_value(builder, 0);
}

TEST(similar_functions_share_a_body_and_keep_their_symbols_and_frames) {
    add_data("counter", SECTION_WRITABLE, NULL, sizeof(int64_t));
    add_data("plum", SECTION_CONSTANT, "plum", sizeof "plum");
    IrBuilder *show = add_function("show", NO_RESULTS);
    CALL(show, "host_print_text", NO_RESULTS, ir_add_param(show, IR_PTR, 0));
    return_value(show, 0);
    add_instance("trace", "trace", "host_trace", "apple");
    add_long_instance("a", "generic", "show", "pear");
    add_long_instance("b", "generic", "show", "plum");
    add_long_instance("c", "generic", "trace", "pear");
    add_long_instance("d", "other", "trace", "pear");
    return_value(add_main_calling((const char *[]){"a", "b", "c", "d"}, 4), 0);
    expect_output_at_each_tier("pear plum T.trace():t.cs:1 T.generic():t.cs:1 T.test_main():t.cs:1 "
                               "T.trace():t.cs:1 T.other():t.cs:1 T.test_main():t.cs:1 ");
    assert_int_equal(job.counts.shared, 0);
    set_tier(1);
    assert_null(try_build());
    assert_int_equal(job.counts.shared, 3);
}

static void add_slots(const char *name, const char *first, const char *second) {
    DataItem *table = add_data(name, SECTION_CONSTANT, NULL, 16);
    table->holds_slots = true;
    vec_push(&table->relocations, (Relocation){0, .target = function_named(first)});
    vec_push(&table->relocations, (Relocation){8, .target = function_named(second)});
}

TEST(addresses_that_may_be_compared_differ) {
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_instance(names[i], "show", "host_print_text", "apple");
    add_slots("one", "c", "d");
    add_slots("other", "e", "e");
    IrBuilder *main = add_main_calling(NULL, 0);
    IrValue slots = address_of(main, "one"), cell = ir_slot(main, ir_add_slot(main->function, 8, 8));
    IrValue first = ir_load(main, IR_PTR, slots, 0, 0), second = ir_load(main, IR_PTR, ir_offset(main, slots, 8), 0, 0);
    print(main, ir_binary(main, IR_EQ, first, second));
    ir_store(main, cell, ir_symbol(main, function_named("a")), 0, IR_VOLATILE);
    IrValue taken = ir_load(main, IR_PTR, cell, 0, IR_VOLATILE);
    print(main, ir_binary(main, IR_EQ, taken, ir_symbol(main, function_named("b"))));
    print(main, ir_binary(main, IR_AND, ir_unary(main, IR_BITCAST, IR_I64, second), ir_const(main, IR_I64, 3)));
    return_value(main, 0);
    expect_output_at_each_tier("0 0 0 ");
    assert_int_equal(job.counts.merged, 1); // "e" into "c"
}

TEST(functions_that_other_data_names_keep_their_own_addresses) {
    add_instance("a", "show", "host_print_text", "apple");
    add_instance("b", "show", "host_print_text", "apple");
    for (int i = 0; i < 2; i++) {
        DataItem *item = add_data(i ? "one" : "other", SECTION_CONSTANT, NULL, 4);
        vec_push(&item->relocations, (Relocation){0, true, .target = function_named(i ? "a" : "b")});
    }
    return_value(add_main_calling((const char *[]){"a", "b"}, 2), 0);
    expect_output_at_each_tier("apple apple ");
    assert_int_equal(job.counts.merged, 0);
}

TEST(a_stub_passes_its_cell_to_the_code_in_it) {
    DataItem *cell = add_data("cell", SECTION_WRITABLE, NULL, sizeof(void *));
    vec_push(&cell->relocations, (Relocation){.target = function_named("host_select")});
    add_stub("stub", "cell");
    add_slots("slots", "stub", "stub");
    IrBuilder *main = add_main_calling(NULL, 0);
    ir_store(main, address_of(main, "host_code"), ir_symbol(main, function_named("host_print_text")), IR_ALIAS_ANY, 0);
    CALL(main, "stub", NO_RESULTS, address_of(main, "pear"));
    IrValue passed = ir_load(main, IR_PTR, address_of(main, "host_selector"), IR_ALIAS_ANY, 0);
    print(main, ir_binary(main, IR_EQ, passed, address_of(main, "cell")));
    return_value(main, 0);
    job.debug_lines = true;
    expect_output_at_each_tier("pear 1 ");
}

// Its constant lies in a pool that the functions of a module share.
static void add_scaler(const char *name, double factor) {
    IrBuilder *builder = add_function(name, NO_RESULTS);
    IrValue number = ir_unary(builder, IR_INT_TO_FLOAT, IR_F64, opaque(builder, IR_I32, 3));
    print(builder, ir_binary(builder, IR_MUL, number, ir_float(builder, IR_F64, factor)));
    return_value(builder, 0);
}

static IrBuilder *add_cached_program(void) {
    job.llvm_dump_folder = NULL;
    job.cache_folder = "new/cache";
    add_scaler("a", 1.5);
    add_scaler("b", 2.5);
    IrBuilder *main = add_main_calling((const char *[]){"a", "b"}, 2);
    return_value(main, 0);
    return main;
}

TEST(a_rebuild_compiles_only_what_changed) {
    add_cached_program();
    Text fresh = build_bytes();
    assert_int_equal(job.counts.compiled, 3);
    assert_same_bytes(fresh, build_bytes());
    assert_int_equal(job.counts.compiled, 0);

    add_scaler("c", 3.5);
    Text extended = build_bytes();
    assert_int_equal(job.counts.compiled, 1);
    expect_output_as_built("4.5 7.5 ");
    job.cache_folder = NULL;
    assert_same_bytes(extended, build_bytes());
    assert_int_equal(job.counts.compiled, 4);
}

TEST(settings_are_part_of_the_key) {
    add_cached_program();
    assert_null(try_build());
    job.cpu = "x86-64-v3";
    assert_null(try_build());
    assert_int_equal(job.counts.compiled, 3);
    job.prefer_size = true;
    assert_null(try_build());
    assert_int_equal(job.counts.compiled, 3);
    set_tier(2);
    assert_null(try_build());
    assert_int_equal(job.counts.compiled, 3);
}

static glob_t find_packs(void) {
    glob_t packs = {0};
    glob("new/cache/code/*", 0, NULL, &packs);
    return packs;
}

TEST(damage_only_costs_time) {
    add_cached_program();
    Text fresh = build_bytes();
    const char *pack = find_packs().gl_pathv[0];
    static const long offsets[] = {7, 32, 39, 150}; // the count, an offset, a size and code
    for (size_t i = 0; i <= COUNT_OF(offsets); i++) {
        FILE *file = fopen(pack, "r+be");
        assert_non_null(file);
        if (i < COUNT_OF(offsets))
            assert_true(fseek(file, offsets[i], SEEK_SET) == 0 && fputc(0x5A, file) != EOF);
        else
            assert_int_equal(ftruncate(fileno(file), 130), 0);
        fclose(file);
        assert_same_bytes(fresh, build_bytes());
        assert_true(job.counts.compiled > 0);

        glob_t packs = find_packs();
        for (size_t j = 0; j < packs.gl_pathc; j++)
            unlink(packs.gl_pathv[j]);
        assert_null(try_build());
    }
    job.cache_folder = "program/cache"; // cannot be a folder
    assert_same_bytes(fresh, build_bytes());
}

TEST(the_cache_keeps_to_its_limit) {
    add_cached_program();
    assert_null(try_build());
    job.cache_limit = 1;
    add_scaler("c", 3.5);
    assert_null(try_build());
    assert_int_equal(find_packs().gl_pathc, 0);
}

// LLVM keeps constants of 64 bytes in a section that names no boundaries.
TEST(wide_constants_do_not_depend_on_neighbours) {
    job.llvm_dump_folder = NULL;
    job.cpu = "x86-64-v4";
    return_value(add_function("test_main", NO_RESULTS), 0);
    IrType wide = ir_vector_type(IR_I8, 64);
    static const char *const names[] = {"a", "b"};
    Text builds[2];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        IrBuilder *builder = add_function(names[i], RESULTS(wide));
        IrValue values[2 + 64] = {ir_add_param(builder, wide, 0), ir_add_param(builder, wide, 0)};
        for (uint32_t lane = 0; lane < 64; lane++)
            values[2 + lane] = ir_const(builder, IR_I32, (int64_t)((lane * lane * 7 + lane + i) % 128));
        return_value(builder, ir_emit(builder, (IrInstr){.op = IR_SHUFFLE, .type = wide, .value_count = 66}, values));
        job.cache_folder = "new/cache";
        builds[0] = build_bytes();
    }
    job.cache_folder = NULL;
    builds[1] = build_bytes();
    assert_same_bytes(builds[0], builds[1]);
}

TEST(a_huge_function_is_left_to_the_quick_generator) {
    enum { STORES = 13000 };
    job.llvm_dump_folder = NULL;
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue cell = ir_slot(main, ir_add_slot(main->function, 8, 8)), number = opaque(main, IR_I64, 7);
    for (int i = 0; i < STORES; i++)
        ir_store(main, cell, number, IR_ALIAS_ANY, 0);
    print(main, ir_load(main, IR_I64, cell, IR_ALIAS_ANY, 0));
    return_value(main, 0);
    Text optimized = build_bytes();
    expect_output_as_built("7 ");
    job.quick = QUICK_FOR_ALL;
    assert_same_bytes(optimized, build_bytes());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(one_shape_serves_different_symbols),
        program_test(one_shape_serves_different_far_slots),
        program_test(equal_functions_merge_unless_a_trace_could_tell),
        program_test(similar_functions_share_a_body_and_keep_their_symbols_and_frames),
        program_test(addresses_that_may_be_compared_differ),
        program_test(functions_that_other_data_names_keep_their_own_addresses),
        program_test(a_stub_passes_its_cell_to_the_code_in_it),
        program_test(a_rebuild_compiles_only_what_changed),
        program_test(settings_are_part_of_the_key),
        program_test(damage_only_costs_time),
        program_test(the_cache_keeps_to_its_limit),
        program_test(a_huge_function_is_left_to_the_quick_generator),
        program_test(wide_constants_do_not_depend_on_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
