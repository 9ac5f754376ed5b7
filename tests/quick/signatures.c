// Functions with random signatures are called between the quick generator's code and LLVM's, in both directions. Each
// side checks every value that it receives, and prints its name if one is wrong.
#include "codegen/ir/edit.h"
#include "codegen/quick_code.h"
#include "tests/codegen/program.h"

enum { MOST_PARAMS = 24, VALUE_SIZE = 32, SIGNATURES = 60, SELECTOR_PLACE = MOST_PARAMS + IR_MAX_RESULTS };

typedef struct {
    IrType params[MOST_PARAMS];
    uint32_t count;
    IrResults results;
    bool selects; // the last call on the way to the callee passes a selector
} Signature;

static uint64_t seed;
static Arena arena;

static uint32_t pick(uint32_t count) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 33) % count;
}

// Each kind of register runs out only if a signature leans towards it.
static IrType random_type(uint32_t leaning) {
    const IrType types[] = {IR_BOOL,
                            IR_I8,
                            IR_I16,
                            IR_I32,
                            IR_I64,
                            IR_PTR,
                            IR_F32,
                            IR_F64,
                            ir_vector_type(IR_I32, 2),
                            ir_vector_type(IR_I64, 2),
                            ir_vector_type(IR_I64, 4),
                            ir_vector_type(IR_I64, 4)};
    enum { FIRST_FLOAT = 6 };
    if (leaning == 0 || pick(5) == 0)
        return types[pick(COUNT_OF(types))];
    return types[leaning == 1 ? pick(FIRST_FLOAT) : FIRST_FLOAT + pick(COUNT_OF(types) - FIRST_FLOAT)];
}

static Signature random_signature(void) {
    Signature signature = {.count = pick(MOST_PARAMS + 1)};
    for (uint32_t i = 0, leaning = pick(3); i < signature.count; i++)
        signature.params[i] = random_type(leaning);
    for (uint32_t i = 0, count = pick(IR_MAX_RESULTS + 1), leaning = pick(4); i < count; i++)
        signature.results.types[i] = random_type(leaning);
    return signature;
}

// A name that `--quick half` gives to the wanted side.
static const char *name_for(const char *role, uint32_t number, bool is_quick) {
    const char *name = arena_format(&arena, "%s%u", role, number);
    while (is_for_quick(QUICK_FOR_HALF, name) != is_quick)
        name = arena_format(&arena, "%s_", name);
    return name;
}

// Each place in a signature has its own bytes in this data. None of them make a NaN, which the x87 could change.
static void add_values(void) {
    uint8_t bytes[(SELECTOR_PLACE + 1) * VALUE_SIZE];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(i % 4 == 3 ? 1 + pick(120) : pick(256));
    add_data("values", SECTION_WRITABLE, bytes, sizeof bytes);
    DataItem *way = add_data("way", SECTION_WRITABLE, NULL, sizeof(void *));
    vec_push(&way->relocations, (Relocation){.target = function_named("host_select")});
}

// A truth value is cut from a byte, so that LLVM may pass it with other bits set.
static IrValue value_at(IrBuilder *builder, uint32_t place, IrType type) {
    IrValue address = ir_offset(builder, address_of(builder, "values"), place * VALUE_SIZE);
    IrValue value = ir_load(builder, type == IR_BOOL ? IR_I8 : type, address, IR_ALIAS_ANY, 0);
    return type == IR_BOOL ? ir_unary(builder, IR_TRUNCATE, IR_BOOL, value) : value;
}

static void require_value(IrBuilder *builder, IrValue value, uint32_t place) {
    IrType type = ir_type_of(builder->function, value);
    IrValue is_same = ir_binary(builder, IR_EQ, value, value_at(builder, place, type));
    if (ir_is_vector(type))
        is_same = ir_binary(builder, IR_EQ, ir_unary(builder, IR_SIGN_BITS, IR_I32, is_same),
                            ir_const(builder, IR_I32, (1 << ir_lane_count(type)) - 1));
    ir_check(builder, is_same, function_named("host_fail"));
}

static void add_callee(const char *name, const Signature *signature) {
    IrBuilder *builder = add_function(name, signature->results);
    IrValue params[MOST_PARAMS], results[IR_MAX_RESULTS];
    for (uint32_t i = 0; i < signature->count; i++)
        params[i] = ir_add_param(builder, signature->params[i], 0);
    for (uint32_t i = 0; i < signature->count; i++)
        require_value(builder, params[i], i);
    for (uint32_t i = 0; i < ir_result_count(signature->results); i++)
        results[i] = value_at(builder, MOST_PARAMS + i, signature->results.types[i]);
    ir_return(builder, results, ir_result_count(signature->results));
}

// A call with a selector goes through the host, which notes that. `arguments` has room for one more.
static IrValue reach_callee(IrBuilder *builder, const char *callee, const Signature *signature, IrValue *arguments,
                            uint16_t flags) {
    IrValue code = ir_symbol(builder, function_named(callee));
    if (!signature->selects)
        return ir_call(builder, code, arguments, signature->count, signature->results, flags);
    ir_store(builder, address_of(builder, "host_code"), code, IR_ALIAS_ANY, IR_VOLATILE);
    arguments[signature->count] = value_at(builder, SELECTOR_PLACE, IR_PTR);
    IrValue through = ir_load(builder, IR_PTR, address_of(builder, "way"), IR_ALIAS_ANY, 0);
    return ir_call(builder, through, arguments, signature->count + 1, signature->results, flags | IR_SELECTS);
}

// It passes everything on by a tail call. LLVM cannot make one whose results go through memory, so only quick has it.
static void add_forwarder(const char *name, const char *callee, const Signature *signature) {
    IrBuilder *builder = add_function(name, signature->results);
    IrValue params[MOST_PARAMS + 1], results[IR_MAX_RESULTS];
    for (uint32_t i = 0; i < signature->count; i++)
        params[i] = ir_add_param(builder, signature->params[i], 0);
    IrValue call = reach_callee(builder, callee, signature, params, IR_TAIL);
    for (uint32_t i = 0; i < ir_result_count(signature->results); i++)
        results[i] = ir_result(builder, call, i);
    ir_return(builder, results, ir_result_count(signature->results));
}

static void add_caller(const char *name, const char *forwarder, const char *callee, const Signature *signature) {
    IrBuilder *builder = add_function(name, NO_RESULTS);
    IrValue arguments[MOST_PARAMS + 1];
    for (uint32_t i = 0; i < signature->count; i++)
        arguments[i] = value_at(builder, i, signature->params[i]);
    if (pick(2)) // which must leave the stack aligned for the arguments
        IR_EMIT(builder, ((IrInstr){.op = IR_STACK_ALLOCATE, .type = IR_PTR}), opaque(builder, IR_I64, 1 + pick(64)));
    IrValue selector = address_of(builder, "host_selector");
    ir_store(builder, selector, ir_const(builder, IR_PTR, 0), IR_ALIAS_ANY, IR_VOLATILE);
    IrValue call = forwarder ? call_with(builder, forwarder, signature->results, arguments, signature->count)
                             : reach_callee(builder, callee, signature, arguments, 0);
    if (signature->selects)
        require_value(builder, ir_load(builder, IR_PTR, selector, IR_ALIAS_ANY, IR_VOLATILE), SELECTOR_PLACE);
    for (uint32_t i = 0; i < ir_result_count(signature->results); i++)
        require_value(builder, ir_result(builder, call, i), MOST_PARAMS + i);
    return_value(builder, 0);
}

static void check_signatures(const char *cpu, uint8_t tier) {
    const IrType wide = ir_vector_type(IR_I64, 4);
    // Without AVX, these take the x87's stack, once and twice, and memory.
    const IrResults rare[] = {{{wide, IR_F64}}, {{wide, wide, IR_F32, IR_F64}}, {{IR_I8, wide, wide, wide}}};
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    add_values();
    for (uint32_t i = 0; i < SIGNATURES; i++) {
        Signature signature = random_signature();
        signature.results = i < COUNT_OF(rare) ? rare[i] : signature.results;
        signature.selects = pick(2);
        if (program_is_for_arm64() && i % 10 > 7 && signature.count) {
            signature.params[0] = IR_PTR;
            signature.results = IR_INDIRECT_RESULT;
            signature.selects = false;
        }
        for (int caller_is_quick = 0; caller_is_quick < 2; caller_is_quick++) {
            uint32_t number = 2 * i + caller_is_quick;
            const char *caller = name_for("caller", number, caller_is_quick),
                       *callee = name_for("callee", number, !caller_is_quick);
            const char *forwarder = i % 2 ? name_for("forwarder", number, true) : NULL;
            add_callee(callee, &signature);
            if (forwarder)
                add_forwarder(forwarder, callee, &signature);
            add_caller(caller, forwarder, callee, &signature);
            call_with(main, caller, NO_RESULTS, NULL, 0);
        }
    }
    print(main, ir_const(main, IR_I32, SIGNATURES));
    return_value(main, 0);
    job.cpu = cpu;
    job.quick = QUICK_FOR_HALF;
    job.llvm_dump_folder = NULL;
    set_tier(tier);
    assert_null(try_build());
    assert_true(job.counts.quick_shapes > SIGNATURES && job.counts.compiled > job.counts.quick_shapes + SIGNATURES);
    expect_output_as_built(arena_format(&arena, "%d ", SIGNATURES));
}

TEST(calls_agree_with_tier_0) {
    check_signatures("x86-64", 0);
}

TEST(calls_agree_without_avx) {
    check_signatures("x86-64-v2", 1);
}

TEST(calls_agree_with_avx) {
    if (!codegen_cpu_has("native", "avx"))
        skip();
    check_signatures("sandybridge", 1);
}

TEST(calls_agree_on_this_processor) {
    check_signatures("native", 2);
}

TEST(calls_agree_on_arm64_with_tier_0) {
    check_signatures(job.cpu, 0);
}

TEST(calls_agree_on_arm64) {
    check_signatures(job.cpu, 2);
}

// An argument gives another seed.
int main(int argc, char **argv) {
    seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {program_test(calls_agree_with_tier_0), program_test(calls_agree_without_avx),
                                       program_test(calls_agree_with_avx), program_test(calls_agree_on_this_processor)};
    const struct CMUnitTest arm64_tests[] = {program_test(calls_agree_on_arm64_with_tier_0),
                                             program_test(calls_agree_on_arm64)};
    return program_is_for_arm64() ? cmocka_run_group_tests(arm64_tests, NULL, NULL)
                                  : cmocka_run_group_tests(tests, NULL, NULL);
}
