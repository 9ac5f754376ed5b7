// The arithmetic of the classes of System.Runtime.Intrinsics.Arm. A row has the name that names.c leaves.
//
// What plain IR can say is said that way, for LLVM to choose the instruction. The quick generator must know each
// intrinsic that is named here.
#include "ilc/front/import/arm64/internal.h"
#include "ilc/front/import/intrinsics/expansion.h"

// ---- Instructions that LLVM has under a name of their own

static const char *by_lanes(VectorCall *v, const char *name) {
    char letter = ir_is_float(v->type) ? 'f' : v->is_signed ? 's' : 'u';
    return *name == '?' ? arena_format(&v->im->arena, "%c%s", letter, name + 1) : name;
}

static const char *neon_name(VectorCall *v, const char *name, IrType type) {
    return overloaded_name(v->im, arena_format(&v->im->arena, "aarch64.neon.%s", by_lanes(v, name)), type);
}

IrValue call_neon(VectorCall *v, const char *name, IrType result, const IrValue *values, uint32_t count) {
    return emit_intrinsic(v->im, neon_name(v, name, result), result, values, count);
}

static IrValue instruction(VectorCall *v) {
    return call_neon(v, v->row->text, v->result, v->values, v->count);
}

// Its name also holds the type of its last operand.
static IrValue call_mixed(VectorCall *v, const char *name, IrType result, const IrValue *values, uint32_t count) {
    const char *both =
        overloaded_name(v->im, neon_name(v, name, result) + strlen("llvm."), type_of_value(v->im, values[count - 1]));
    return emit_intrinsic(v->im, both, result, values, count);
}

static IrValue mixed_instruction(VectorCall *v) {
    return call_mixed(v, v->row->text, v->result, v->values, v->count);
}

static IrValue reciprocal_exponent(VectorCall *v) {
    IrValue lane = vector_lowest(v);
    return only_lowest(v, call_neon(v, "frecpx", ir_lane_type(v->type), &lane, 1));
}

// ---- Bits

static IrValue bits_at(VectorCall *v, uint32_t index) {
    return cast_lanes(v, v->values[index], integer_lanes(v->type));
}

// The second operand is inverted if the detail has SWAP.
static IrValue logic(VectorCall *v) {
    IrValue left = bits_at(v, 0), right = bits_at(v, 1);
    return ir_binary(v->builder, (IrOp)(v->row->detail & ~SWAP), left,
                     v->row->detail & SWAP ? invert_lanes(v, right) : right);
}

static IrValue compare_test(VectorCall *v) {
    return ir_binary(v->builder, IR_NE, logic(v), ir_const(v->builder, integer_lanes(v->type), 0));
}

static IrValue leading_zeros(VectorCall *v) {
    return emit_overloaded(v->im, "ctlz", VALUES(v->values[0], ir_const(v->builder, IR_BOOL, false)));
}

static IrValue sign_of(VectorCall *v, IrValue value) {
    return ir_binary(v->builder, IR_SHR, value, ir_const(v->builder, v->type, 8 * lane_size(v->type) - 1));
}

static IrValue leading_signs(VectorCall *v) {
    if (ir_lane_count(v->type) > 1)
        return instruction(v);
    IrValue one = ir_const(v->builder, v->type, 1);
    IrValue differences = ir_binary(v->builder, IR_XOR, v->values[0], sign_of(v, v->values[0]));
    v->values[0] = ir_binary(v->builder, IR_OR, ir_binary(v->builder, IR_SHL, differences, one), one);
    return leading_zeros(v);
}

// ---- Arithmetic

// Taken as unsigned, a negative factor is too large by 2^64, which adds the other factor to the upper half.
static IrValue multiply_high(VectorCall *v) {
    IrValue high = ir_binary(v->builder, IR_UMUL_HIGH, v->values[0], v->values[1]);
    for (uint32_t i = 0; i < 2 && v->is_signed; i++)
        high = ir_binary(v->builder, IR_SUB, high,
                         ir_binary(v->builder, IR_AND, sign_of(v, v->values[i]), v->values[1 - i]));
    return high;
}

// One operand may be signed and the other not.
static IrValue add_saturating(VectorCall *v) {
    if (is_signed_type(vector_element(call_parameter_type(v->call, 1))) == v->is_signed)
        return vector_by_sign(v);
    return call_neon(v, v->is_signed ? "suqadd" : "usqadd", v->result, v->values, 2);
}

static IrValue compare_sizes(VectorCall *v) {
    IrValue left = emit_overloaded(v->im, "fabs", v->values, 1);
    return compare_lanes(v, left, emit_overloaded(v->im, "fabs", v->values + 1, 1));
}

enum { NEGATES_ADDEND = 1, NEGATES_PRODUCT = 2 };

static IrValue fused(VectorCall *v) {
    for (uint32_t i = 0; i < 2; i++)
        if (v->row->detail & (i ? NEGATES_PRODUCT : NEGATES_ADDEND))
            v->values[i] = ir_unary(v->builder, IR_NEG, v->type, v->values[i]);
    return emit_overloaded(v->im, "fma", VALUES(v->values[1], v->values[2], v->values[0]));
}

static IrValue round_to_integers(VectorCall *v) {
    if (v->row->text)
        v->values[0] = emit_overloaded(v->im, v->row->text, v->values, 1);
    return vector_to_integers(v);
}

// ---- Lanes that grow or shrink

static IrValue to_result_lanes(VectorCall *v, IrValue value, bool is_signed) {
    return convert_lanes(v, value, ir_lane_type(v->result), is_signed);
}

static IrValue convert(VectorCall *v) {
    return to_result_lanes(v, v->values[0], v->is_signed);
}

static IrValue extend(VectorCall *v) {
    return to_result_lanes(v, v->values[0], v->row->detail);
}

static IrValue wide_binary(VectorCall *v) {
    IrValue left = convert(v);
    return ir_binary(v->builder, (IrOp)v->row->detail, left, to_result_lanes(v, v->values[1], v->is_signed));
}

static IrValue wide_difference(VectorCall *v) {
    return to_result_lanes(v, call_neon(v, "?abd", v->type, v->values, 2), false);
}

enum { ROUNDS = 0x100 }; // with an IrOp

static IrValue high_halves(VectorCall *v) {
    int64_t half = 8 * (int64_t)lane_size(v->result);
    IrValue whole = ir_binary(v->builder, (IrOp)(v->row->detail & ~ROUNDS), v->values[0], v->values[1]);
    if (v->row->detail & ROUNDS)
        whole = ir_binary(v->builder, IR_ADD, whole, ir_const(v->builder, v->type, (int64_t)1 << (half - 1)));
    return to_result_lanes(v, ir_binary(v->builder, IR_USHR, whole, ir_const(v->builder, v->type, half)), false);
}

// ---- Pairs of lanes, and all of them

static IrValue add_wide_pairs(VectorCall *v) {
    if (ir_type_size(v->result) == Q_SIZE)
        v->values[0] = whole_register(v, v->values[0]);
    return mixed_instruction(v);
}

static IrValue reduce(VectorCall *v, const char *name, IrValue vector) {
    const char *full = arena_format(&v->im->arena, "vector.reduce.%s", by_lanes(v, name));
    full = overloaded_name(v->im, full, type_of_value(v->im, vector));
    return only_lowest(v, emit_intrinsic(v->im, full, ir_lane_type(v->result), &vector, 1));
}

static IrValue across(VectorCall *v) {
    return reduce(v, v->row->text, v->values[0]);
}

static IrValue add_across_widening(VectorCall *v) {
    IrValue vector = v->values[0];
    if (ir_type_size(v->type) == D_SIZE)
        return reduce(v, "add", convert(v));
    return reduce(v, "add", call_mixed(v, "?addlp", with_lanes(v->type, ir_lane_type(v->result)), &vector, 1));
}

static IrValue across_pairs(VectorCall *v) {
    IrValue vector = v->values[0];
    for (uint32_t left = ir_lane_count(v->type); left > 1; left /= 2)
        vector = call_neon(v, v->row->text, v->type, VALUES(vector, vector));
    return only_lowest(v, lane_at(v, vector, 0));
}

// ---- Shifts by an immediate, as the instructions that take their counts from a vector. Those shift right for a
// negative count, and LLVM turns them back if it is a constant.

enum { LEFT, RIGHT };

// A shift right goes from 1 to the bits of the narrower lanes, and a shift left from 0 to one less.
static IrValue shift_count(VectorCall *v) {
    uint32_t size = lane_size(v->type) < lane_size(v->result) ? lane_size(v->type) : lane_size(v->result);
    return checked_immediate(v, v->values[v->count - 1], v->row->detail == RIGHT, 8 * size);
}

static IrValue shift_by(VectorCall *v, IrValue vector, IrValue count) {
    IrType type = type_of_value(v->im, vector);
    bool is_right = v->row->detail == RIGHT, is_signed = same_text(v->row->text, "sshl");
    int64_t bits = 0;
    if (ir_is_const(v->im->function, count, &bits) && bits < 8 * (int64_t)lane_size(type) &&
        (is_signed || same_text(v->row->text, "ushl")))
        return ir_binary(v->builder,
                         !is_right   ? IR_SHL
                         : is_signed ? IR_SHR
                                     : IR_USHR,
                         vector, ir_const(v->builder, type, bits));
    count = convert_lanes(v, is_right ? ir_unary(v->builder, IR_NEG, IR_I32, count) : count, ir_lane_type(type), true);
    return call_neon(v, v->row->text, type, VALUES(vector, splat_lanes(v, count, type)));
}

// The row's second text names the instruction that narrows, if it saturates.
static IrValue shift(VectorCall *v) {
    IrValue vector = lane_size(v->type) < lane_size(v->result) ? convert(v) : v->values[0];
    vector = shift_by(v, vector, shift_count(v));
    return v->row->wide_text ? call_neon(v, v->row->wide_text, v->result, &vector, 1)
                             : to_result_lanes(v, vector, false);
}

// For the three plain shifts, the JIT gives any count to the instruction that takes a vector of them.
static IrValue shift_by_any_count(VectorCall *v) {
    bool accumulates = v->call->count > v->count;
    return accumulates ? shift(v) : shift_by(v, v->values[0], convert_lanes(v, v->values[1], IR_I32, false));
}

static IrValue shift_to_unsigned(VectorCall *v) {
    v->values[0] = emit_overloaded(v->im, "smax", VALUES(v->values[0], ir_const(v->builder, v->type, 0)));
    return shift(v);
}

static IrValue shift_and_insert(VectorCall *v) {
    IrValue count = shift_count(v), kept = invert_lanes(v, shift_by(v, ir_const(v->builder, v->type, -1), count));
    kept = ir_binary(v->builder, IR_AND, v->values[0], kept);
    return ir_binary(v->builder, IR_OR, kept, shift_by(v, v->values[1], count));
}

// ---- Checksums, ciphers and hashes

static IrValue checksum(VectorCall *v) {
    static const char letters[] = {[IR_I8] = 'b', [IR_I16] = 'h', [IR_I32] = 'w', [IR_I64] = 'x'};
    IrType type = vector_argument_type(v, 1);
    IrValue data = type < IR_I32 ? convert_lanes(v, v->values[1], IR_I32, false) : v->values[1];
    return emit_intrinsic(v->im, arena_format(&v->im->arena, "llvm.aarch64.%s%c", v->row->text, letters[type]), IR_I32,
                          VALUES(v->values[0], data));
}

// A Vector64 among the arguments holds one word.
static IrValue crypto(VectorCall *v) {
    for (uint32_t i = 0; i < v->count; i++)
        if (ir_type_size(vector_argument_type(v, i)) == D_SIZE)
            v->values[i] = lane_at(v, v->values[i], 0);
    return emit_intrinsic(v->im, arena_format(&v->im->arena, "llvm.aarch64.crypto.%s", v->row->text), v->result,
                          v->values, v->count);
}

// Sha1 and Sha256 both have these names. The detail is how many arguments this one takes.
static IrValue update_schedule(VectorCall *v) {
    return v->count == (uint32_t)v->row->detail ? crypto(v) : 0;
}

static IrValue fixed_rotate(VectorCall *v) {
    IrValue word = vector_lowest(v);
    return only_lowest(v, emit_overloaded(v->im, "fshr", VALUES(word, word, const_i32(v->im, 2))));
}

// The product has one lane of 128 bits, so the operands of the Upper form arrive whole.
static IrValue multiply_polynomials(VectorCall *v) {
    for (uint32_t i = 0; i < 2; i++)
        v->values[i] = lane_at(v, v->values[i], ir_lane_count(v->type) - 1);
    return emit_intrinsic(v->im, "llvm.aarch64.neon.pmull64", ir_vector_type(IR_I8, Q_SIZE), v->values, 2);
}

static IrValue yield(VectorCall *v) {
    return emit_intrinsic(v->im, "llvm.aarch64.hint", IR_VOID, VALUES(const_i32(v->im, 1)));
}

#define TEXT(lanes, name, expand, detail, text) {name, FOR_##lanes, expand, detail, text, NULL}
#define NEON(lanes, name, text) TEXT(lanes, name, instruction, 0, text)
#define NAMED(lanes, name, count, text) TEXT(lanes, name, vector_named, count, text)
#define CRYPTO(name, text) TEXT(ALL, name, crypto, 0, text)
#define COMPARISON(name, op) ROW("Compare" name, vector_compare, op), ROW("AbsoluteCompare" name, compare_sizes, op)
#define EXTREME(name, text, whole)                                                                            \
    TEXT(INTEGERS, name, vector_by_sign, 0, text), NAMED(FLOATS, name, 2, whole),                             \
        NEON(ALL, name "Number", "f" text "nm"), NEON(ALL, name "Pairwise", "?" text "p"),                    \
        NEON(ALL, name "NumberPairwise", "f" text "nmp"), TEXT(INTEGERS, name "Across", across, 0, "?" text), \
        TEXT(FLOATS, name "Across", across_pairs, 0, "f" text "p"),                                           \
        TEXT(ALL, name "PairwiseScalar", across_pairs, 0, "f" text "p"),                                      \
        TEXT(ALL, name "NumberAcross", across_pairs, 0, "f" text "nmp"),                                      \
        TEXT(ALL, name "NumberPairwiseScalar", across_pairs, 0, "f" text "nmp")
#define TO_INTEGERS(way, text)                                                            \
    TEXT(ALL, "ConvertToInt32Round" way, round_to_integers, IR_FLOAT_TO_INT, text),       \
        TEXT(ALL, "ConvertToInt64Round" way, round_to_integers, IR_FLOAT_TO_INT, text),   \
        TEXT(ALL, "ConvertToUInt32Round" way, round_to_integers, IR_FLOAT_TO_UINT, text), \
        TEXT(ALL, "ConvertToUInt64Round" way, round_to_integers, IR_FLOAT_TO_UINT, text)
#define SHIFT_RIGHT(name, text, narrowing) {"ShiftRight" name, FOR_ALL, shift, RIGHT, text, narrowing}

// clang-format off
static const VectorRow rows[] = {
    ROW("And", logic, IR_AND), ROW("Or", logic, IR_OR), ROW("Xor", logic, IR_XOR),
    ROW("BitwiseClear", logic, IR_AND | SWAP), ROW("OrNot", logic, IR_OR | SWAP),
    ROW("Not", vector_complement, 0), ROW("BitwiseSelect", vector_select_bits, 0),
    ROW("LeadingZeroCount", leading_zeros, 0), TEXT(ALL, "LeadingSignCount", leading_signs, 0, "cls"),
    NAMED(ALL, "PopCount", 1, "ctpop"), NAMED(ALL, "ReverseElementBits", 1, "bitreverse"),

    ROW("Add", vector_binary, IR_ADD), ROW("Subtract", vector_binary, IR_SUB),
    ROW("Multiply", vector_binary, IR_MUL), ROW("Divide", vector_binary, IR_DIV),
    ROW("MultiplyHigh", multiply_high, 0), NEON(ALL, "MultiplyExtended", "fmulx"),
    ROW("Negate", vector_negate, 0), NEON(ALL, "NegateSaturate", "sqneg"),
    NAMED(FLOATS, "Abs", 1, "fabs"), ROW("Abs", vector_absolute, 0), NEON(ALL, "AbsSaturate", "sqabs"),
    NEON(ALL, "AbsoluteDifference", "?abd"),
    TEXT(ALL, "AddSaturate", add_saturating, 0, "add.sat"), TEXT(ALL, "SubtractSaturate", vector_by_sign, 0, "sub.sat"),
    NEON(ALL, "FusedAddHalving", "?hadd"), NEON(ALL, "FusedAddRoundedHalving", "?rhadd"),
    NEON(ALL, "FusedSubtractHalving", "?hsub"),
    ROW("FusedMultiplyAdd", fused, 0), ROW("FusedMultiplyAddNegated", fused, NEGATES_ADDEND | NEGATES_PRODUCT),
    ROW("FusedMultiplySubtract", fused, NEGATES_PRODUCT), ROW("FusedMultiplySubtractNegated", fused, NEGATES_ADDEND),
    NEON(ALL, "MultiplyDoublingSaturateHigh", "sqdmulh"), NEON(ALL, "MultiplyRoundedDoublingSaturateHigh", "sqrdmulh"),
    NEON(ALL, "MultiplyRoundedDoublingAndAddSaturateHigh", "sqrdmlah"),
    NEON(ALL, "MultiplyRoundedDoublingAndSubtractSaturateHigh", "sqrdmlsh"),
    TEXT(ALL, "DotProduct", mixed_instruction, 0, "?dot"), NEON(ALL, "PolynomialMultiply", "pmul"),
    EXTREME("Min", "min", "minimum"), EXTREME("Max", "max", "maximum"),
    NEON(INTEGERS, "AddPairwise", "addp"), NEON(FLOATS, "AddPairwise", "faddp"),
    TEXT(INTEGERS, "AddPairwiseScalar", across, 0, "add"), TEXT(FLOATS, "AddPairwiseScalar", across_pairs, 0, "faddp"),
    TEXT(ALL, "AddAcross", across, 0, "add"), ROW("AddAcrossWidening", add_across_widening, 0),

    NAMED(ALL, "Sqrt", 1, "sqrt"), ROW("ReciprocalExponentScalar", reciprocal_exponent, 0),
    NEON(INTEGERS, "ReciprocalEstimate", "urecpe"), NEON(FLOATS, "ReciprocalEstimate", "frecpe"),
    NEON(INTEGERS, "ReciprocalSquareRootEstimate", "ursqrte"), NEON(FLOATS, "ReciprocalSquareRootEstimate", "frsqrte"),
    NEON(ALL, "ReciprocalStep", "frecps"), NEON(ALL, "ReciprocalSquareRootStep", "frsqrts"),
    NAMED(ALL, "Floor", 1, "floor"), NAMED(ALL, "RoundToNegativeInfinity", 1, "floor"),
    NAMED(ALL, "Ceiling", 1, "ceil"), NAMED(ALL, "RoundToPositiveInfinity", 1, "ceil"),
    NAMED(ALL, "RoundToZero", 1, "trunc"), NAMED(ALL, "RoundToNearest", 1, "roundeven"),
    NAMED(ALL, "RoundAwayFromZero", 1, "round"),
    TO_INTEGERS("ToNegativeInfinity", "floor"), TO_INTEGERS("ToPositiveInfinity", "ceil"), TO_INTEGERS("ToZero", NULL),
    TO_INTEGERS("ToEven", "roundeven"), TO_INTEGERS("AwayFromZero", "round"),
    ROW("ConvertToSingle", convert, 0), ROW("ConvertToDouble", convert, 0),
    TEXT(ALL, "ConvertToSingleRoundToOdd", mixed_instruction, 0, "fcvtxn"),

    ROW("CompareEqual", vector_compare, IR_EQ), ROW("CompareTest", compare_test, IR_AND),
    COMPARISON("LessThan", IR_LT), COMPARISON("GreaterThan", IR_LT | SWAP),
    COMPARISON("LessThanOrEqual", IR_LE), COMPARISON("GreaterThanOrEqual", IR_LE | SWAP),

    ROW("SignExtendWidening", extend, true), ROW("ZeroExtendWidening", extend, false),
    ROW("AddWidening", wide_binary, IR_ADD), ROW("SubtractWidening", wide_binary, IR_SUB),
    ROW("MultiplyWidening", wide_binary, IR_MUL), ROW("AbsoluteDifferenceWidening", wide_difference, 0),
    NEON(ALL, "MultiplyDoublingWidening", "sqdmull"), NEON(ALL, "MultiplyDoublingWideningSaturate", "sqdmull"),
    NEON(I8, "PolynomialMultiplyWidening", "pmull"), FOR(I64, "PolynomialMultiplyWidening", multiply_polynomials, 0),
    TEXT(ALL, "AddPairwiseWidening", add_wide_pairs, 0, "?addlp"),
    ROW("ExtractNarrowing", convert, 0), NEON(ALL, "ExtractNarrowingSaturate", "?qxtn"),
    NEON(ALL, "ExtractNarrowingSaturateUnsigned", "sqxtun"),
    ROW("AddHighNarrowing", high_halves, IR_ADD), ROW("AddRoundedHighNarrowing", high_halves, IR_ADD | ROUNDS),
    ROW("SubtractHighNarrowing", high_halves, IR_SUB),
    ROW("SubtractRoundedHighNarrowing", high_halves, IR_SUB | ROUNDS),

    NEON(ALL, "ShiftArithmetic", "sshl"), NEON(ALL, "ShiftArithmeticSaturate", "sqshl"),
    NEON(ALL, "ShiftArithmeticRounded", "srshl"), NEON(ALL, "ShiftArithmeticRoundedSaturate", "sqrshl"),
    NEON(ALL, "ShiftLogical", "ushl"), NEON(ALL, "ShiftLogicalSaturate", "uqshl"),
    NEON(ALL, "ShiftLogicalRounded", "urshl"), NEON(ALL, "ShiftLogicalRoundedSaturate", "uqrshl"),
    TEXT(ALL, "ShiftLeftLogical", shift_by_any_count, LEFT, "ushl"),
    TEXT(ALL, "ShiftRightLogical", shift_by_any_count, RIGHT, "ushl"),
    TEXT(ALL, "ShiftRightArithmetic", shift_by_any_count, RIGHT, "sshl"),
    TEXT(ALL, "ShiftLeftLogicalWidening", shift, LEFT, "ushl"),
    TEXT(ALL, "ShiftLeftLogicalSaturate", shift, LEFT, "?qshl"),
    TEXT(ALL, "ShiftLeftLogicalSaturateUnsigned", shift_to_unsigned, LEFT, "uqshl"),
    TEXT(ALL, "ShiftLeftAndInsert", shift_and_insert, LEFT, "ushl"),
    TEXT(ALL, "ShiftRightAndInsert", shift_and_insert, RIGHT, "ushl"),
    SHIFT_RIGHT("ArithmeticRounded", "srshl", NULL), SHIFT_RIGHT("LogicalRounded", "urshl", NULL),
    SHIFT_RIGHT("ArithmeticNarrowingSaturate", "sshl", "sqxtn"),
    SHIFT_RIGHT("ArithmeticNarrowingSaturateUnsigned", "sshl", "sqxtun"),
    SHIFT_RIGHT("ArithmeticRoundedNarrowingSaturate", "srshl", "sqxtn"),
    SHIFT_RIGHT("ArithmeticRoundedNarrowingSaturateUnsigned", "srshl", "sqxtun"),
    SHIFT_RIGHT("LogicalNarrowing", "ushl", NULL), SHIFT_RIGHT("LogicalRoundedNarrowing", "urshl", NULL),
    SHIFT_RIGHT("LogicalNarrowingSaturate", "ushl", "uqxtn"),
    SHIFT_RIGHT("LogicalRoundedNarrowingSaturate", "urshl", "uqxtn"),

    TEXT(ALL, "ComputeCrc32", checksum, 0, "crc32"), TEXT(ALL, "ComputeCrc32C", checksum, 0, "crc32c"),
    CRYPTO("Encrypt", "aese"), CRYPTO("Decrypt", "aesd"),
    CRYPTO("MixColumns", "aesmc"), CRYPTO("InverseMixColumns", "aesimc"),
    ROW("FixedRotate", fixed_rotate, 0), CRYPTO("HashUpdateChoose", "sha1c"), CRYPTO("HashUpdateMajority", "sha1m"),
    CRYPTO("HashUpdateParity", "sha1p"), CRYPTO("HashUpdate1", "sha256h"), CRYPTO("HashUpdate2", "sha256h2"),
    TEXT(ALL, "ScheduleUpdate0", update_schedule, 3, "sha1su0"), CRYPTO("ScheduleUpdate0", "sha256su0"),
    TEXT(ALL, "ScheduleUpdate1", update_schedule, 2, "sha1su1"), CRYPTO("ScheduleUpdate1", "sha256su1"),
    ROW("Yield", yield, 0),
};
// clang-format on

const VectorTable arm_table = {.rows = rows, .count = COUNT_OF(rows), .older = &arm_moves_table, .has_stems = true};
