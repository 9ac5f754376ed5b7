#include "tests/driver/scratch.h"

TEST(has_defaults) {
    const Options *options = scratch_parse("ilc bin/My.App.dll");
    assert_string_equal(options->input, "bin/My.App.dll");
    assert_string_equal(options->output, "My.App");
    assert_string_equal(options->cpu, "x86-64-v2");
    assert_int_equal(options->level, LEVEL_DEFAULT);
    assert_true(options->threads >= 1);
    assert_false(options->map || options->dot || options->dot_scope || options->verbose || options->verify_ir);
}

TEST(writes_no_executable_for_a_report) {
    assert_null(scratch_parse("ilc app.dll --map map.xml")->output);
    assert_null(scratch_parse("ilc app.dll --dot graph.dot")->output);
}

TEST(reads_every_option) {
    const Options *options = scratch_parse("ilc -vj3 -o out -O3 -Os --map=m --dot d --dot-scope all -r a -rb "
                                           "--framework f --feature A.B=True --cpu znver3 --dump-ir Main "
                                           "--dump-llvm l --verify-ir -- -app.dll");
    assert_string_equal(options->input, "-app.dll");
    assert_string_equal(options->output, "out");
    assert_string_equal(options->map, "m");
    assert_string_equal(options->dot, "d");
    assert_string_equal(options->framework, "f");
    assert_string_equal(options->cpu, "znver3");
    assert_string_equal(options->dump_ir, "Main");
    assert_string_equal(options->dump_llvm, "l");
    assert_int_equal(options->references.count, 2);
    assert_string_equal(options->references.items[1], "b");
    assert_string_equal(options->features.items[0].name, "A.B");
    assert_string_equal(options->features.items[0].value, "true");
    assert_int_equal(options->level, LEVEL_SIZE);
    assert_int_equal(options->threads, 3);
    assert_true(options->dot_scope == SCOPE_ALL && options->verbose && options->verify_ir);
}

TEST(reads_response_files) {
    scratch_write("outer", "\xEF\xBB\xBF\"my app.dll\"\r\n\r\n# it's a comment\r\n  -o a\\b#c @inner\r\n-O3");
    scratch_write("inner", "--map='a \"b\"'.xml\n--dot \"it's\"\n");
    const Options *options = scratch_parse("ilc @outer -O0");
    assert_string_equal(options->input, "my app.dll");
    assert_string_equal(options->output, "a\\b#c");
    assert_string_equal(options->map, "a \"b\".xml");
    assert_string_equal(options->dot, "it's");
    assert_int_equal(options->level, LEVEL_NONE);
}

TEST(takes_the_program_that_has_a_configuration) {
    scratch_write("a.dll", "");
    scratch_write("b.dll", "");
    scratch_write("b.runtimeconfig.json", "{}");
    scratch_write("c.runtimeconfig.json", "{}");
    assert_string_equal(scratch_parse("ilc")->input, "b.dll");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(has_defaults),
        scratch_test(writes_no_executable_for_a_report),
        scratch_test(reads_every_option),
        scratch_test(reads_response_files),
        scratch_test(takes_the_program_that_has_a_configuration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
