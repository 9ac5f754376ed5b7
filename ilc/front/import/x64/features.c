// Which vector classes x64 serves, and its instructions for the operations whose results depend on the processor.
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"
#include "ilc/front/import/x64/internal.h"

#define INTRINSICS "System.Runtime.Intrinsics."
#define X86 INTRINSICS "X86."

// Each X86 class that is listed is complete, with its nested X64. The others are never supported.
const VectorClass processor_classes[] = {
    {INTRINSICS "Vector64", NULL, NULL},
    {INTRINSICS "Vector64`1", NULL, NULL},
    {INTRINSICS "Vector128", &portable_table, "sse2"},
    {INTRINSICS "Vector128`1", &portable_table, "sse2"},
    {INTRINSICS "Vector256", &portable_table, "avx2"},
    {INTRINSICS "Vector256`1", &portable_table, "avx2"},
    {INTRINSICS "Vector512", NULL, NULL},
    {INTRINSICS "Vector512`1", NULL, NULL},
    {"System.Numerics.Vector", &portable_table, "sse2"},
    {"System.Numerics.Vector`1", &portable_table, "sse2"},
    {X86 "X86Base", &processor_table, "sse2"},
    {X86 "Sse", &processor_table, "sse2"},
    {X86 "Sse2", &processor_table, "sse2"},
    {X86 "Sse3", &processor_table, "sse3"},
    {X86 "Ssse3", &processor_table, "ssse3"},
    {X86 "Sse41", &processor_table, "sse4.1"},
    {X86 "Sse42", &processor_table, "sse4.2"},
    {X86 "Avx", &processor_table, "avx"},
    {X86 "Avx2", &processor_table, "avx2"},
    {X86 "Fma", &processor_table, "fma"},
    {X86 "Bmi1", &processor_table, "bmi"},
    {X86 "Bmi2", &processor_table, "bmi2"},
    {X86 "Lzcnt", &processor_table, "lzcnt"},
    {X86 "Popcnt", &processor_table, "popcnt"},
    {X86 "Aes", &processor_table, "aes"},
    {X86 "Pclmulqdq", &processor_table, "pclmul"},
    {NULL, NULL, NULL},
};

const char processor_nested_class[] = "X64";

uint32_t processor_vector_size(bool (*cpu_has)(void *context, const char *feature), void *context) {
    return cpu_has(context, "avx2") ? AVX_SIZE : SSE_SIZE;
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
    return ir_type_size(v->type) == AVX_SIZE
               ? expand_either(v, prefer_feature(v->im, "avx"), truncate_wide, truncate_narrow)
               : truncate_narrow(v);
}
