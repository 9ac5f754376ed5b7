// Which vector classes x64 serves, and its instructions for the operations whose results depend on the processor.
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"
#include "ilc/front/import/x64/internal.h"

#define INTRINSICS "System.Runtime.Intrinsics."
#define X86 INTRINSICS "X86."

// .NET takes F, BW, CD, DQ and VL only together, and every model that has VL has the others.
#define AVX512 "avx512vl"

// Each X86 class that is listed is complete, with its nested X64. The others are never supported.
const VectorClass processor_classes[] = {
    {INTRINSICS "Vector64", NULL, NULL, NULL},
    {INTRINSICS "Vector64`1", NULL, NULL, NULL},
    {INTRINSICS "Vector128", &portable_table, "sse2", NULL},
    {INTRINSICS "Vector128`1", &portable_table, "sse2", NULL},
    {INTRINSICS "Vector256", &portable_table, "avx2", NULL},
    {INTRINSICS "Vector256`1", &portable_table, "avx2", NULL},
    {INTRINSICS "Vector512", &portable_table, AVX512, NULL},
    {INTRINSICS "Vector512`1", &portable_table, AVX512, NULL},
    {"System.Numerics.Vector", &portable_table, "sse2", NULL},
    {"System.Numerics.Vector`1", &portable_table, "sse2", NULL},
    {X86 "X86Base", &processor_table, "sse2", NULL},
    {X86 "Sse", &processor_table, "sse2", NULL},
    {X86 "Sse2", &processor_table, "sse2", NULL},
    {X86 "Sse3", &processor_table, "sse3", NULL},
    {X86 "Ssse3", &processor_table, "ssse3", NULL},
    {X86 "Sse41", &processor_table, "sse4.1", NULL},
    {X86 "Sse42", &processor_table, "sse4.2", NULL},
    {X86 "Avx", &processor_table, "avx", NULL},
    {X86 "Avx2", &processor_table, "avx2", NULL},
    {X86 "Fma", &processor_table, "fma", NULL},
    {X86 "Bmi1", &processor_table, "bmi", NULL},
    {X86 "Bmi2", &processor_table, "bmi2", NULL},
    {X86 "Lzcnt", &processor_table, "lzcnt", NULL},
    {X86 "Popcnt", &processor_table, "popcnt", NULL},
    {X86 "Aes", &processor_table, "aes", NULL},
    {X86 "Pclmulqdq", &processor_table, "pclmul", NULL},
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
    {X86 "X86Serialize", &processor_table, "serialize", NULL},
    {NULL, NULL, NULL, NULL},
};

const char processor_nested_class[] = "X64";

VectorSetup processor_vectors(bool (*cpu_has)(void *context, const char *feature), void *context) {
    return (VectorSetup){cpu_has(context, "avx2") ? AVX_SIZE : SSE_SIZE, cpu_has(context, AVX512)};
}

// The first servers with AVX-512 slow their clock for it, so the JIT does not recommend Vector512 there. They lack
// VBMI, and CLWB tells them from x86-64-v4.
static bool slows_for_512_bits(Importer *im) {
    const ImportSetup *setup = &im->imports->setup;
    return processor_has(im, AVX512) && !processor_has(im, "avx512vbmi") && setup->cpu_has(setup->context, "clwb");
}

const char *processor_feature_of(Importer *im, const VectorClass *class) {
    bool is_ruled_out =
        (class->width && !processor_has(im, class->width)) ||
        (class->table == &portable_table && same_text(class->feature, AVX512) && slows_for_512_bits(im));
    return is_ruled_out ? NULL : class->feature;
}

const char *processor_feature_variable(const char *feature) {
    return same_text(feature, "aes") ? "ilc_has_aes" : same_text(feature, "pclmul") ? "ilc_has_pclmul" : NULL;
}

IrValue processor_has_fma(Importer *im) {
    return test_feature(im, "fma");
}

// There are instructions only for signed integers of 32 and 64 bits.
IrValue processor_truncate(Importer *im, IrValue value, Type *target) {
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

IrValue processor_truncate_lanes(VectorCall *v) {
    bool needs_avx512 = ir_type_size(v->type) == AVX512_SIZE || lane_size(v->type) == 8 ||
                        !is_signed_type(vector_element(call_result_type(v->call)));
    if (needs_avx512)
        return processor_has(v->im, AVX512) ? floats_to_integers(v, true) : 0;
    return ir_type_size(v->type) == AVX_SIZE
               ? expand_either(v, prefer_feature(v->im, "avx"), truncate_wide, truncate_narrow)
               : truncate_narrow(v);
}
