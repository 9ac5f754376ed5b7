// Holds LLVM to what codegen/llvm/options.c and each llvm_internals.c assume of it beyond its C API.
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <unistd.h>

#include "codegen/llvm/options.h"
#include "codegen/llvm/target.h"
#include "support/process.h"
#include "tests/codegen/program.h"

TEST(models_are_known_by_name) {
    assert_true(codegen_knows_cpu("x86-64"));
    assert_true(codegen_knows_cpu("znver3"));
    assert_false(codegen_knows_cpu("i686"));
    assert_false(codegen_knows_cpu("x86-64-v"));
    assert_false(codegen_knows_cpu(""));
}

TEST(a_model_has_its_features_and_no_later_ones) {
    static const struct {
        const char *model, *has[5], *lacks;
    } rows[] = {{"x86-64", {"sse", "sse2"}, "sse3"},
                {"x86-64-v2", {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"}, "avx"},
                {"x86-64-v3", {"sse4.1", "avx", "avx2", "bmi2", "fma"}, "avx512f"},
                {"x86-64-v4", {"avx2", "avx512f", "avx512bw", "avx512vl"}, "avx512vbmi"},
                {"alderlake", {"avxvnni", "avx2", "avx"}, "avx512f"},
                {"diamondrapids", {"avx10.1", "avx512vl"}, "sse4a"},
                {"sapphirerapids", {"sse", "aes", "avx512fp16"}, "sse4a"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        for (size_t j = 0; j < COUNT_OF(rows[i].has) && rows[i].has[j]; j++)
            assert_true(codegen_cpu_has(rows[i].model, rows[i].has[j]));
        assert_false(codegen_cpu_has(rows[i].model, rows[i].lacks));
    }
}

// The C API is silent about an unknown option. llc has the same library, and refuses it.
static bool llc_accepts(const char *option) {
    Text messages = {0};
    bool is_accepted = process_run((const char *[]){LLC, option, "-o", "-", "/dev/null", NULL}, &messages);
    vec_free(&messages);
    return is_accepted;
}

static void check_options(const char *const *options, const PassSwitch *switches) {
    for (const char *const *option = options; *option; option++)
        if (!llc_accepts(*option))
            fail_msg("LLVM lacks %s", *option);
    Arena arena = {0};
    for (const PassSwitch *pass = switches; pass->name; pass++)
        if (!llc_accepts(arena_format(&arena, "-%s=0", pass->name)))
            fail_msg("LLVM lacks -%s", pass->name);
    arena_free(&arena);
}

TEST(each_option_exists) {
    assert_false(llc_accepts("-disable-no-such-pass"));
    check_options(common_options, common_switches);
    check_options(x64_processor.llvm->options, x64_processor.llvm->switches);
    check_options(arm64_processor.llvm->options, arm64_processor.llvm->switches);
}

static void emit_empty_module(void) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMTargetMachineRef machine = target_new_machine("x86-64", LLVMCodeGenLevelLess);
    LLVMMemoryBufferRef object = NULL;
    char *message = NULL;
    assert_false(LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object));
    LLVMDisposeMemoryBuffer(object);
    LLVMDisposeTargetMachine(machine);
    LLVMContextDispose(context);
}

// LLVM lists its passes on standard error.
static bool runs_strength_reduction(void) {
    LLVMParseCommandLineOptions(2, (const char *[]){"ilc", "-debug-pass=Arguments"}, NULL);
    FILE *file = tmpfile();
    int former = dup(STDERR_FILENO);
    if (!file || former < 0)
        internal_error("standard error cannot be captured");
    dup2(fileno(file), STDERR_FILENO);
    emit_empty_module();
    dup2(former, STDERR_FILENO);
    close(former);
    static char passes[1 << 16];
    ssize_t size = pread(fileno(file), passes, sizeof passes - 1, 0);
    (void)fclose(file);
    assert_true(size > 0);
    passes[size] = '\0';
    return strstr(passes, " -loop-reduce ") != NULL;
}

TEST(options_can_be_set_again) {
    for (int round = 0; round < 4; round++) {
        target_prepare(round % 2);
        assert_int_equal(runs_strength_reduction(), round % 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(models_are_known_by_name),
        cmocka_unit_test(a_model_has_its_features_and_no_later_ones),
        cmocka_unit_test(each_option_exists),
        cmocka_unit_test(options_can_be_set_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
