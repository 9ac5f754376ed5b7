// Which vector classes Arm64 serves, and its way with the portable operations that depend on the processor.
#include "ilc/front/import/arm64/internal.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/processor.h"
#include "runtime/format/abi.h"

#define INTRINSICS "System.Runtime.Intrinsics."
#define ARM INTRINSICS "Arm."

// ---- Portable operations. No value on the way is smaller than half a register, or larger than a whole one.

static IrValue narrow_register(VectorCall *v, IrValue vector) {
    IrType lane = ir_lane_type(v->result);
    if (!v->row->detail || ir_is_float(lane))
        return convert_lanes(v, vector, lane, v->is_signed);
    return call_neon(v, "?qxtn", ir_vector_type(lane, D_SIZE / ir_type_size(lane)), &vector, 1);
}

// The detail is true if it saturates.
static IrValue narrow(VectorCall *v) {
    if (ir_type_size(v->type) == D_SIZE)
        return narrow_register(v, join_lanes(v, v->values[0], v->values[1]));
    IrValue lower = narrow_register(v, v->values[0]);
    return join_lanes(v, lower, narrow_register(v, v->values[1]));
}

static IrValue widen_half_register(VectorCall *v) {
    if (ir_type_size(v->type) != D_SIZE)
        return 0;
    return half_at(v, convert_lanes(v, v->values[0], ir_lane_type(v->result), v->is_signed), v->row->detail);
}

// clang-format off
static const VectorRow rows[] = {
    {"MinNative", FOR_FLOATS, vector_named, 2, "minimum", NULL},
    {"MaxNative", FOR_FLOATS, vector_named, 2, "maximum", NULL},
    ROW("ConvertToInt32Native", vector_to_integers, IR_FLOAT_TO_INT),
    ROW("ConvertToInt64Native", vector_to_integers, IR_FLOAT_TO_INT),
    ROW("ConvertToUInt32Native", vector_to_integers, IR_FLOAT_TO_UINT),
    ROW("ConvertToUInt64Native", vector_to_integers, IR_FLOAT_TO_UINT),
    ROW("Narrow", narrow, false), ROW("NarrowWithSaturation", narrow, true),
    ROW("WidenLower", widen_half_register, false), ROW("WidenUpper", widen_half_register, true),
    ROW("Shuffle", shuffle_by_table, false), ROW("ShuffleNative", shuffle_by_table, true),
};
// clang-format on

static const VectorTable vector_table = {.rows = rows, .count = COUNT_OF(rows), .older = &portable_table};

// The instruction saturates, but only to 32 or 64 bits.
static IrValue truncate_number(Importer *im, IrValue value, Type *target) {
    return scalar_type(target) < IR_I32 ? ir_unary(im->builder, IR_FLOAT_TO_INT, IR_I32, value) : 0;
}

static IrValue estimate_reciprocal(Importer *im, IrValue value, bool of_root) {
    VectorCall v = {.im = im, .builder = im->builder};
    IrType lane = type_of_value(im, value), type = ir_vector_type(lane, 2);
    IrValue vector = splat_lanes(&v, value, type);
    return lane_at(&v, call_neon(&v, of_root ? "frsqrte" : "frecpe", type, &vector, 1), 0);
}

// ---- Classes and features

// Each Arm class that is listed is complete, with its nested Arm64. The others are never supported.
static const VectorClass classes[] = {
    {INTRINSICS "Vector64", &vector_table, "neon", NULL},
    {INTRINSICS "Vector64`1", &vector_table, "neon", NULL},
    {INTRINSICS "Vector128", &vector_table, "neon", NULL},
    {INTRINSICS "Vector128`1", &vector_table, "neon", NULL},
    {INTRINSICS "Vector256", &vector_table, NULL, NULL},
    {INTRINSICS "Vector256`1", &vector_table, NULL, NULL},
    {INTRINSICS "Vector512", &vector_table, NULL, NULL},
    {INTRINSICS "Vector512`1", &vector_table, NULL, NULL},
    {"System.Numerics.Vector", &vector_table, "neon", NULL},
    {"System.Numerics.Vector`1", &vector_table, "neon", NULL},
    {ARM "ArmBase", &arm_table, "neon", NULL},
    {ARM "AdvSimd", &arm_table, "neon", NULL},
    {ARM "Crc32", &arm_table, "crc", NULL},
    {ARM "Aes", &arm_table, "aes", NULL},
    {ARM "Sha1", &arm_table, "sha2", NULL}, // LLVM has one feature for both, and no processor has just SHA-256
    {ARM "Sha256", &arm_table, "sha2", NULL},
    {ARM "Dp", &arm_table, "dotprod", NULL},
    {ARM "Rdm", &arm_table, "rdm", NULL},
    {NULL, NULL, NULL, NULL},
};

static VectorSetup vectors(bool (*cpu_has)(void *context, const char *feature), void *context) {
    (void)cpu_has, (void)context;
    return (VectorSetup){.size = Q_SIZE, .narrowest = D_SIZE, .widest = Q_SIZE, .strictest_alignment = Q_SIZE};
}

static const char *feature_of(Importer *im, const VectorClass *class) {
    (void)im;
    return class->feature;
}

// The engine knows the processor, and so has nothing to ask later.
static const char *feature_variable(const ImportSetup *setup, const char *feature) {
    static const char *const variables[] = {"ilc_has_crc", "ilc_has_aes", "ilc_has_sha2", "ilc_has_dotprod",
                                            "ilc_has_rdm"};
    for (size_t i = 0; i < COUNT_OF(variables) && !setup->facts.count; i++)
        if (same_text(variables[i] + strlen("ilc_has_"), feature))
            return variables[i];
    return NULL;
}

const InstructionSet arm64_instruction_set = {
    .vectors = vectors,
    .classes = classes,
    .nested_class = "Arm64",
    .portable = &vector_table,
    .feature_of = feature_of,
    .feature_variable = feature_variable,
    .expand_method = expand_arm_method,
    .fma_feature = "neon",
    .has_positive_nan = true,
    .has_ieee_extremes = true,
    .truncate = truncate_number,
    .estimate_reciprocal = estimate_reciprocal,
    .transition_size = ILC_ARM64_TRANSITION_SIZE,
    .widest_by_value = Q_SIZE,
    .seat = seat_for_aapcs64,
};
