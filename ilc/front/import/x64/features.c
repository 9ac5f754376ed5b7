// Which vector classes x64 serves, and its instructions for the operations whose results depend on the processor.
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"
#include "ilc/front/import/x64/internal.h"
#include "runtime/format/abi.h"

#define INTRINSICS "System.Runtime.Intrinsics."
#define X86 INTRINSICS "X86."

// .NET takes F, BW, CD, DQ and VL only together, and every model that has VL has the others.
#define AVX512 "avx512vl"

static const VectorTable vector_table;

// Each X86 class that is listed is complete, with its nested X64. The others are never supported.
static const VectorClass classes[] = {
    {INTRINSICS "Vector64", NULL, NULL, NULL},
    {INTRINSICS "Vector64`1", NULL, NULL, NULL},
    {INTRINSICS "Vector128", &vector_table, "sse2", NULL},
    {INTRINSICS "Vector128`1", &vector_table, "sse2", NULL},
    {INTRINSICS "Vector256", &vector_table, "avx2", NULL},
    {INTRINSICS "Vector256`1", &vector_table, "avx2", NULL},
    {INTRINSICS "Vector512", &vector_table, AVX512, NULL},
    {INTRINSICS "Vector512`1", &vector_table, AVX512, NULL},
    {"System.Numerics.Vector", &vector_table, "sse2", NULL},
    {"System.Numerics.Vector`1", &vector_table, "sse2", NULL},
    {X86 "X86Base", &avx2_table, "sse2", NULL},
    {X86 "Sse", &avx2_table, "sse2", NULL},
    {X86 "Sse2", &avx2_table, "sse2", NULL},
    {X86 "Sse3", &avx2_table, "sse3", NULL},
    {X86 "Ssse3", &avx2_table, "ssse3", NULL},
    {X86 "Sse41", &avx2_table, "sse4.1", NULL},
    {X86 "Sse42", &avx2_table, "sse4.2", NULL},
    {X86 "Avx", &avx2_table, "avx", NULL},
    {X86 "Avx2", &avx2_table, "avx2", NULL},
    {X86 "Fma", &avx2_table, "fma", NULL},
    {X86 "Bmi1", &avx2_table, "bmi", NULL},
    {X86 "Bmi2", &avx2_table, "bmi2", NULL},
    {X86 "Lzcnt", &avx2_table, "lzcnt", NULL},
    {X86 "Popcnt", &avx2_table, "popcnt", NULL},
    {X86 "Aes", &avx2_table, "aes", NULL},
    {X86 "Pclmulqdq", &avx2_table, "pclmul", NULL},
    {X86 "Avx512F", &avx512_table, AVX512, NULL},
    {X86 "Avx512F+VL", &avx512_table, AVX512, NULL},
    {X86 "Avx512BW", &avx512_table, AVX512, NULL},
    {X86 "Avx512BW+VL", &avx512_table, AVX512, NULL},
    {X86 "Avx512CD", &avx512_table, AVX512, NULL},
    {X86 "Avx512CD+VL", &avx512_table, AVX512, NULL},
    {X86 "Avx512DQ", &avx512_table, AVX512, NULL},
    {X86 "Avx512DQ+VL", &avx512_table, AVX512, NULL},
    {X86 "Avx512Vbmi", &avx512_table, "avx512vbmi", NULL},
    {X86 "Avx512Vbmi+VL", &avx512_table, "avx512vbmi", NULL},
    {X86 "Avx512Vbmi2", &avx512_table, "avx512vbmi2", NULL},
    {X86 "Avx512Vbmi2+VL", &avx512_table, "avx512vbmi2", NULL},
    {X86 "Avx10v1", &avx512_table, "avx10.1", NULL},
    {X86 "Avx10v1+V512", &avx512_table, "avx10.1", NULL},
    {X86 "AvxVnni", &avx512_table, "avxvnni", NULL},
    {X86 "AvxVnniInt8", &avx512_table, "avxvnniint8", NULL},
    {X86 "AvxVnniInt16", &avx512_table, "avxvnniint16", NULL},
    {X86 "Gfni", &avx512_table, "gfni", NULL},
    {X86 "Gfni+V256", &avx512_table, "gfni", "avx"},
    {X86 "Gfni+V512", &avx512_table, "gfni", AVX512},
    {X86 "Pclmulqdq+V256", &avx512_table, "vpclmulqdq", NULL},
    {X86 "Pclmulqdq+V512", &avx512_table, "vpclmulqdq", AVX512},
    {X86 "X86Serialize", &avx2_table, "serialize", NULL},
    {NULL, NULL, NULL, NULL},
};

static VectorSetup vectors(bool (*cpu_has)(void *context, const char *feature), void *context) {
    return (VectorSetup){.size = cpu_has(context, "avx2") ? AVX_SIZE : SSE_SIZE,
                         .narrowest = SSE_SIZE,
                         .widest = cpu_has(context, AVX512) ? AVX512_SIZE : AVX_SIZE,
                         .strictest_alignment = AVX512_SIZE};
}

// The first servers with AVX-512 slow their clock for it, so the JIT does not recommend Vector512 there. They lack
// VBMI, and CLWB tells them from x86-64-v4.
static bool slows_for_512_bits(Importer *im) {
    const ImportSetup *setup = &im->imports->setup;
    return processor_has(im, AVX512) && !processor_has(im, "avx512vbmi") && setup->cpu_has(setup->context, "clwb");
}

static const char *feature_of(Importer *im, const VectorClass *class) {
    bool is_ruled_out = (class->width && !processor_has(im, class->width)) ||
                        (class->table == &vector_table && same_text(class->feature, AVX512) && slows_for_512_bits(im));
    return is_ruled_out ? NULL : class->feature;
}

// A processor of either level may have or lack these.
static const char *feature_variable(const ImportSetup *setup, const char *feature) {
    if (!setup->upper_cpu_has)
        return NULL;
    return same_text(feature, "aes") ? "ilc_has_aes" : same_text(feature, "pclmul") ? "ilc_has_pclmul" : NULL;
}

// There are instructions only for signed integers of 32 and 64 bits.
static IrValue truncate_number(Importer *im, IrValue value, Type *target) {
    IrType from = type_of_value(im, value), to = scalar_type(target);
    if (!is_signed_type(target) || to < IR_I32)
        return 0;
    const char *name = arena_format(&im->arena, "llvm.x86.%s%s", from == IR_F32 ? "sse.cvttss2si" : "sse2.cvttsd2si",
                                    to == IR_I64 ? "64" : "");
    IrValue vector = ir_unary(im->builder, IR_SPLAT, ir_vector_type(from, SSE_SIZE / ir_type_size(from)), value);
    return emit_intrinsic(im, name, to, &vector, 1);
}

static IrValue truncate_wide(VectorCall *v) {
    return call_x86(v, "avx.cvtt.ps2dq.256", v->result, v->values, 1);
}

static IrValue truncate_narrow(VectorCall *v) {
    return call_sse(v, "sse2.cvttps2dq", v->result, v->values, 1);
}

static IrValue truncate_lanes(VectorCall *v) {
    bool needs_avx512 = ir_type_size(v->type) == AVX512_SIZE || lane_size(v->type) == 8 ||
                        !is_signed_type(vector_element(call_result_type(v->call)));
    if (needs_avx512)
        return processor_has(v->im, AVX512) ? floats_to_integers(v, true) : 0;
    return ir_type_size(v->type) == AVX_SIZE
               ? expand_either(v, prefer_feature(v->im, "avx"), truncate_wide, truncate_narrow)
               : truncate_narrow(v);
}

static IrValue first_if(VectorCall *v) {
    return ir_select(v->builder, vector_compare(v), v->values[0], v->values[1]);
}

// clang-format off
static const VectorRow rows[] = {
    {"MinNative", FOR_FLOATS, first_if, IR_LT, NULL, NULL},
    {"MaxNative", FOR_FLOATS, first_if, IR_LT | SWAP, NULL, NULL},
    {"ConvertToInt32Native", FOR_ALL, truncate_lanes, 0, NULL, NULL},
    {"ConvertToUInt32Native", FOR_ALL, truncate_lanes, 0, NULL, NULL},
    {"ConvertToInt64Native", FOR_ALL, truncate_lanes, 0, NULL, NULL},
    {"ConvertToUInt64Native", FOR_ALL, truncate_lanes, 0, NULL, NULL},
    {"Shuffle", FOR_ALL, shuffle_x86, false, NULL, NULL}, {"ShuffleNative", FOR_ALL, shuffle_x86, true, NULL, NULL},
};
// clang-format on

static const VectorTable vector_table = {.rows = rows, .count = COUNT_OF(rows), .older = &portable_table};

const InstructionSet x64_instruction_set = {
    .vectors = vectors,
    .classes = classes,
    .nested_class = "X64",
    .portable = &vector_table,
    .feature_of = feature_of,
    .feature_variable = feature_variable,
    .expand_method = expand_x86_method,
    .fma_feature = "fma",
    .truncate = truncate_number,
    .transition_size = ILC_X64_TRANSITION_SIZE,
    .widest_by_value = 8,
    .seat = seat_for_system_v,
};
