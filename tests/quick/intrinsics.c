// Each intrinsic of a processor that the importer emits must give the same bytes from the quick generator as from LLVM.
#include "codegen/ir/edit.h"
#include "codegen/quick_code.h"
#include "tests/codegen/program.h"

// A signature has a letter for the result, and then one for each argument. b, w, d, q, s and p are vectors of 16 bytes
// with lanes of 8, 16, 32 and 64 bits, floats and doubles, and their capitals have 32 bytes, or on Arm64 8. 1, 2, 4 and
// 8 are integers by size, f and g a float and a double, # is an immediate byte, < and > are addresses to read and to
// write, and v is void.
typedef struct {
    const char *name, *signature;
} Intrinsic;

// The wide form has the capitals of the same letters.
#define BOTH(name, wide_name, signature) \
    {name, signature}, {                 \
        wide_name, "^" signature         \
    }
#define SSE2(name, signature) BOTH("sse2." name, "avx2." name, signature)
#define SSSE3(name, signature) BOTH("ssse3." name ".128", "avx2." name, signature)
#define WIDER(name, signature) BOTH(name, name ".256", signature)
#define FLOATS(singles, doubles, name, last)                         \
    BOTH(singles "." name ".ps", "avx." name ".ps.256", "sss" last), \
        BOTH(doubles "." name ".pd", "avx." name ".pd.256", "ppp" last)
#define SHIFTS(name, lane, wide)                                                      \
    {"sse2." name "." lane, lane lane lane}, {"avx2." name "." lane, wide wide lane}, \
        SSE2(name "i." lane, lane lane "4")
#define TESTS(name) \
    BOTH("sse41.p" name, "avx.p" name ".256", "4qq"), WIDER("avx.v" name ".ps", "4ss"), WIDER("avx.v" name ".pd", "4pp")
#define GATHERS(name, lane, by_d, by_q)                                                                 \
    {"avx2.gather.d." name, lane lane "<d" lane "#"}, {"avx2.gather.q." name, lane lane "<q" lane "#"}, \
        {"avx2.gather.d." name ".256", by_d "#"}, {"avx2.gather.q." name ".256", by_q "#"}
#define BMI(name) {"bmi." name ".32", "444"}, {"bmi." name ".64", "888"}

// clang-format off
static const Intrinsic rows[] = {
    SSE2("pmulhu.w", "www"), SSE2("pmulh.w", "www"), SSSE3("pmul.hr.sw", "www"), SSE2("pmadd.wd", "dww"),
    SSSE3("pmadd.ub.sw", "wbb"), SSE2("pavg.b", "bbb"), SSE2("pavg.w", "www"), SSE2("psad.bw", "qbb"),
    SSSE3("psign.b", "bbb"), SSSE3("psign.w", "www"), SSSE3("psign.d", "ddd"), SSSE3("pshuf.b", "bbb"),
    SSSE3("phadd.w", "www"), SSSE3("phadd.d", "ddd"), SSSE3("phadd.sw", "www"),
    SSSE3("phsub.w", "www"), SSSE3("phsub.d", "ddd"), SSSE3("phsub.sw", "www"),
    BOTH("sse41.mpsadbw", "avx2.mpsadbw", "wbb#"), {"sse41.phminposuw", "ww"},
    BOTH("sse2.packsswb.128", "avx2.packsswb", "bww"), BOTH("sse2.packssdw.128", "avx2.packssdw", "wdd"),
    BOTH("sse2.packuswb.128", "avx2.packuswb", "bww"), BOTH("sse41.packusdw", "avx2.packusdw", "wdd"),
    SHIFTS("psll", "w", "W"), SHIFTS("psll", "d", "D"), SHIFTS("psll", "q", "Q"), SHIFTS("psra", "w", "W"),
    SHIFTS("psrl", "w", "W"), SHIFTS("psrl", "d", "D"), SHIFTS("psrl", "q", "Q"), SHIFTS("psra", "d", "D"),
    WIDER("avx2.psllv.d", "ddd"), WIDER("avx2.psllv.q", "qqq"), WIDER("avx2.psrav.d", "ddd"),
    WIDER("avx2.psrlv.d", "ddd"), WIDER("avx2.psrlv.q", "qqq"),
    TESTS("testz"), TESTS("testc"), TESTS("testnzc"),
    FLOATS("sse", "sse2", "min", ""), FLOATS("sse", "sse2", "max", ""), FLOATS("sse", "sse2", "cmp", "#"),
    FLOATS("sse3", "sse3", "addsub", ""), FLOATS("sse3", "sse3", "hadd", ""), FLOATS("sse3", "sse3", "hsub", ""),
    BOTH("sse41.dpps", "avx.dp.ps.256", "sss#"), {"sse41.dppd", "ppp#"}, {"sse41.insertps", "sss#"},
    BOTH("sse.rcp.ps", "avx.rcp.ps.256", "ss"), BOTH("sse.rsqrt.ps", "avx.rsqrt.ps.256", "ss"),
    WIDER("avx.vpermilvar.ps", "ssd"), WIDER("avx.vpermilvar.pd", "ppq"), {"avx2.permd", "DDD"}, {"avx2.permps", "SSD"},
    {"sse.cvtss2si", "4s"}, {"sse.cvtss2si64", "8s"}, {"sse.cvttss2si", "4s"}, {"sse.cvttss2si64", "8s"},
    {"sse2.cvtsd2si", "4p"}, {"sse2.cvtsd2si64", "8p"}, {"sse2.cvttsd2si", "4p"}, {"sse2.cvttsd2si64", "8p"},
    BOTH("sse2.cvtps2dq", "avx.cvt.ps2dq.256", "ds"), BOTH("sse2.cvttps2dq", "avx.cvtt.ps2dq.256", "ds"),
    {"sse2.cvtpd2dq", "dp"}, {"avx.cvt.pd2dq.256", "dP"}, {"sse2.cvttpd2dq", "dp"}, {"avx.cvtt.pd2dq.256", "dP"},
    WIDER("avx.maskload.ps", "s<d"), WIDER("avx.maskload.pd", "p<q"),
    WIDER("avx.maskstore.ps", "v>ds"), WIDER("avx.maskstore.pd", "v>qp"), {"sse2.maskmov.dqu", "vbb>"},
    GATHERS("d", "d", "DD<DD", "dd<Qd"), GATHERS("q", "q", "QQ<dQ", "QQ<QQ"),
    GATHERS("ps", "s", "SS<DS", "ss<Qs"), GATHERS("pd", "p", "PP<dP", "PP<QP"),
    {"sse2.lfence", "v"}, {"sse.sfence", "v"}, {"sse2.mfence", "v"}, {"sse2.pause", "v"},
    BMI("bextr"), BMI("bzhi"), BMI("pdep"), BMI("pext"),
    {"sse42.crc32.32.8", "441"}, {"sse42.crc32.32.16", "442"}, {"sse42.crc32.32.32", "444"},
    {"sse42.crc32.64.64", "888"},
    {"aesni.aesenc", "qqq"}, {"aesni.aesenclast", "qqq"}, {"aesni.aesdec", "qqq"}, {"aesni.aesdeclast", "qqq"},
    {"aesni.aesimc", "qq"}, {"aesni.aeskeygenassist", "qq#"}, {"pclmulqdq", "qqq#"},
};

// Each has several signatures. In a name, %0 stands for the type of the result, and %1 for that of the first argument.
#define NEON(name, signatures) {"aarch64.neon." name ".%0", signatures}
#define SIGNS(name, signatures) NEON("s" name, signatures), NEON("u" name, signatures)
#define EXTREMES(name) NEON("fmax" name, REALS), NEON("fmin" name, REALS)
#define CRYPTO(name, signature) {"aarch64.crypto." name, signature}
#define CRC(size, signature) {"aarch64.crc32" size, signature}, {"aarch64.crc32c" size, signature}
#define REDUCE(name) {"vector.reduce." name ".%1", "1b 1B 2w 2W 4d 4D"}
#define MIDDLE "www WWW ddd DDD"
#define NARROW "bbb BBB " MIDDLE
#define ALL NARROW " qqq"
#define REALS "sss SSS ppp"

static const Intrinsic arm64_rows[] = {
    SIGNS("abd", NARROW), SIGNS("maxp", NARROW), SIGNS("minp", NARROW), SIGNS("hadd", NARROW), SIGNS("rhadd", NARROW),
    SIGNS("hsub", NARROW), SIGNS("shl", ALL), SIGNS("rshl", ALL), SIGNS("qshl", ALL), SIGNS("qrshl", ALL),
    NEON("addp", ALL), NEON("suqadd", ALL), NEON("usqadd", ALL), NEON("pmul", "bbb BBB"),
    NEON("sqdmulh", MIDDLE), NEON("sqrdmulh", MIDDLE), NEON("sqrdmlah", "wwww DDDD"), NEON("sqrdmlsh", "WWWW dddd"),
    NEON("sqabs", "bb WW qq"), NEON("sqneg", "BB dd qq"), NEON("cls", "bb WW dd"),
    NEON("urecpe", "dd DD"), NEON("ursqrte", "dd DD"), NEON("frecpe", "ss SS pp"), NEON("frsqrte", "ss SS pp"),
    NEON("fabd", REALS), NEON("faddp", REALS), NEON("fmulx", REALS), NEON("frecps", REALS), NEON("frsqrts", REALS),
    EXTREMES("p"), EXTREMES("nm"), EXTREMES("nmp"), NEON("frecpx", "ff gg"),
    SIGNS("qxtn", "Bw Wd Dq"), NEON("sqxtun", "Bw Wd Dq"), {"aarch64.neon.fcvtxn.%0.%1", "Sp"},
    NEON("sqdmull", "dWW qDD"), NEON("pmull", "wBB"), {"aarch64.neon.pmull64", "b88"},
    {"aarch64.neon.saddlp.%0.%1", "wb WB dw qd"}, {"aarch64.neon.uaddlp.%0.%1", "wb DW qd"},
    {"aarch64.neon.sdot.%0.%2", "ddbb DDBB"}, {"aarch64.neon.udot.%0.%2", "ddbb DDBB"},
    NEON("tbl1", "bbb BbB"), NEON("tbx1", "bbbb BBbB"),
    CRYPTO("aese", "bbb"), CRYPTO("aesd", "bbb"), CRYPTO("aesmc", "bb"), CRYPTO("aesimc", "bb"),
    CRYPTO("sha1c", "dd4d"), CRYPTO("sha1m", "dd4d"), CRYPTO("sha1p", "dd4d"),
    CRYPTO("sha1su0", "dddd"), CRYPTO("sha1su1", "ddd"), CRYPTO("sha256su0", "ddd"), CRYPTO("sha256su1", "dddd"),
    CRYPTO("sha256h", "dddd"), CRYPTO("sha256h2", "dddd"),
    CRC("b", "444"), CRC("h", "444"), CRC("w", "444"), CRC("x", "448"),
    {"round.%0", "ss SS pp ff gg"}, {"bitreverse.%0", "bb BB 44 88"},
    REDUCE("smax"), REDUCE("smin"), REDUCE("umax"), REDUCE("umin"), REDUCE("add")};
// clang-format on

enum { OPERAND_SIZE = 32, SET_SIZE = 5 * OPERAND_SIZE, SETS = 12, OUTPUT_SIZE = 32 };

static Arena arena;

static IrType type_of_letter(char letter, bool is_wide) {
    static const char lanes[] = "bwdqsp", wide_lanes[] = "BWDQSP", sizes[] = "1248fg";
    if (strchr(sizes, letter))
        return IR_I8 + (strchr(sizes, letter) - sizes);
    if (letter == 'v')
        return IR_VOID;
    bool is_capital = strchr(wide_lanes, letter);
    IrType lane = IR_I8 + (is_capital ? strchr(wide_lanes, letter) - wide_lanes : strchr(lanes, letter) - lanes);
    return ir_vector_type(lane, (!is_wide && !is_capital ? 16 : program_is_for_arm64() ? 8 : 32) / ir_type_size(lane));
}

// Its words are any bits, small numbers, doubles or pairs of floats. None is a NaN, whose payload could be either's.
static void add_inputs(void) {
    uint64_t words[SETS * SET_SIZE / 8], seed = 1;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        size_t set = i * 8 / SET_SIZE, operand = i * 8 % SET_SIZE / OPERAND_SIZE;
        double real = (double)((int64_t)seed >> 48) / 4;
        float pair[] = {(float)real, (float)(seed >> 30 & 255) / 8};
        words[i] = (seed ^ seed >> 32) & ~0x0100000001000000U;
        if (set % 4 == 1 && operand > 0)
            words[i] = set == 1 ? 0 : (seed >> 60) | (set == 5 ? 0x900 : 0);
        else if (set % 4 >= 2)
            memcpy(&words[i], set % 4 == 2 ? (void *)&real : pair, sizeof *words);
    }
    add_data("inputs", SECTION_WRITABLE, words, sizeof words);
}

// It takes the address of its operands, and that of its output.
static const char *add_user(const Intrinsic *row, bool is_quick) {
    const char *name = row->name, *signature = row->signature + (*row->signature == '^');
    bool is_wide = *row->signature == '^', gathers = strstr(name, "gather");
    do
        name = arena_format(&arena, "%s_", name);
    while (is_for_quick(QUICK_FOR_HALF, name) != is_quick);
    IrBuilder *builder = add_function(name, NO_RESULTS);
    IrValue input = ir_add_param(builder, IR_PTR, 0), output = ir_add_param(builder, IR_PTR, 0), values[5];
    IrInstr shape = {IR_INTRINSIC, type_of_letter(*signature, is_wide), IR_VOLATILE,
                     .text = arena_format(&arena, "llvm.%s%s", program_is_for_arm64() ? "" : "x86.", row->name)};
    for (const char *letter = signature + 1; *letter; letter++, shape.value_count++) {
        IrValue *value = &values[shape.value_count],
                address = ir_offset(builder, input, shape.value_count * OPERAND_SIZE);
        if (*letter == '#')
            *value = ir_const(builder, IR_I8, gathers ? 4 : strstr(name, "cmp") ? 2 : 0x71);
        else if (*letter == '<' || *letter == '>')
            *value = *letter == '<' ? input : output;
        else
            *value = ir_load(builder, type_of_letter(*letter, is_wide), address, IR_ALIAS_ANY, 0);
        if (gathers && letter[-1] == '<') // the indices
            *value = ir_binary(builder, IR_AND, *value, ir_const(builder, ir_type_of(builder->function, *value), 15));
    }
    IrValue result = ir_emit(builder, shape, values);
    if (shape.type != IR_VOID)
        ir_store(builder, output, result, IR_ALIAS_ANY, 0);
    return_value(builder, 0);
    return name;
}

// It takes the two functions and their name, which it prints for each set of operands on which they differ.
static void add_comparer(void) {
    IrBuilder *builder = add_function("compare", NO_RESULTS);
    IrValue params[3], outputs[2], size = ir_const(builder, IR_I64, OUTPUT_SIZE);
    for (size_t i = 0; i < COUNT_OF(params); i++)
        params[i] = ir_add_param(builder, IR_PTR, 0);
    for (int set = 0; set < SETS; set++) {
        for (int side = 0; side < 2; side++) {
            outputs[side] = ir_slot(builder, ir_add_slot(builder->function, OUTPUT_SIZE, 8));
            IR_EMIT(builder, ((IrInstr){.op = IR_FILL}), outputs[side], ir_const(builder, IR_I8, 0), size);
            IrValue arguments[] = {ir_offset(builder, address_of(builder, "inputs"), set * SET_SIZE), outputs[side]};
            ir_call(builder, params[side], arguments, 2, NO_RESULTS, 0);
        }
        IrValue order = CALL(builder, "host_compare", RESULTS(IR_I32), outputs[0], outputs[1], size);
        IrBlockId differs = ir_add_block(builder->function, 0), next = ir_add_block(builder->function, 0);
        ir_branch(builder, ir_binary(builder, IR_NE, order, ir_const(builder, IR_I32, 0)), differs, next, 0);
        ir_begin(builder, differs);
        CALL(builder, "host_print_text", NO_RESULTS, params[2]);
        ir_jump(builder, next);
        ir_begin(builder, next);
    }
    return_value(builder, 0);
}

static IrBuilder *start_program(void) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    add_inputs();
    add_comparer();
    return main;
}

static void add_comparison(IrBuilder *main, const Intrinsic *row) {
    add_data(row->name, SECTION_CONSTANT, row->name, strlen(row->name) + 1);
    IrValue quick = ir_symbol(main, function_named(add_user(row, true)));
    CALL(main, "compare", NO_RESULTS, quick, ir_symbol(main, function_named(add_user(row, false))),
         address_of(main, row->name));
}

static void run_program(IrBuilder *main, const char *cpu) {
    print(main, ir_const(main, IR_I32, 0));
    return_value(main, 0);
    job.cpu = cpu;
    job.quick = QUICK_FOR_HALF;
    char *error = try_build();
    assert_string_equal(error ? error : "", "");
    expect_output_as_built("0 ");
}

static void check_intrinsics(const char *cpu, bool has_avx) {
    static const char *const needed[] = {"avx2", "bmi2", "aes", "pclmul"};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!codegen_cpu_has("native", needed[i]))
            skip();
    IrBuilder *main = start_program();
    for (const Intrinsic *row = rows; row < rows + COUNT_OF(rows); row++)
        if (has_avx || !(starts_with(row->name, "avx") || starts_with(row->name, "bmi")))
            add_comparison(main, row);
    run_program(main, cpu);
}

TEST(intrinsics_agree_as_sse) {
    check_intrinsics("goldmont", false);
}

TEST(intrinsics_agree_as_avx) {
    check_intrinsics("native", true);
}

static const char *name_with_types(const char *name, const char *signature) {
    for (const char *mark; (mark = strchr(name, '%'));) {
        IrType type = type_of_letter(signature[mark[1] - '0'], false);
        name = arena_format(&arena, "%.*s%s%c%u%s", (int)(mark - name), name,
                            ir_is_vector(type) ? arena_format(&arena, "v%u", ir_lane_count(type)) : "",
                            ir_is_float(type) ? 'f' : 'i', 8 * ir_type_size(ir_lane_type(type)), mark + 2);
    }
    return name;
}

TEST(intrinsics_agree_on_arm64) {
    IrBuilder *main = start_program();
    for (const Intrinsic *row = arm64_rows; row < arm64_rows + COUNT_OF(arm64_rows); row++) {
        char *rest = arena_format(&arena, "%s", row->signature);
        for (const char *signature; (signature = strsep(&rest, " "));)
            add_comparison(main, &(Intrinsic){name_with_types(row->name, signature), signature});
    }
    run_program(main, "neoverse-n1");
}

int main(void) {
    const struct CMUnitTest tests[] = {program_test(intrinsics_agree_as_sse), program_test(intrinsics_agree_as_avx)};
    const struct CMUnitTest arm64_tests[] = {program_test(intrinsics_agree_on_arm64)};
    return program_is_for_arm64() ? cmocka_run_group_tests(arm64_tests, NULL, NULL)
                                  : cmocka_run_group_tests(tests, NULL, NULL);
}
