// The classes of System.Runtime.Intrinsics.X86 up to AVX2. An operation with "Scalar" in its name and no row of its own
// is the packed one, of which only the lowest lane is kept.
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"
#include "ilc/front/import/x64/internal.h"

// An intrinsic that takes an address touches memory, so it is not pure.
IrValue call_x86(VectorCall *v, const char *name, IrType result, const IrValue *values, uint32_t count) {
    IrValue call = emit_intrinsic(v->im, arena_format(&v->im->arena, "llvm.x86.%s", name), result, values, count);
    for (uint32_t i = 0; i < count; i++)
        if (type_of_value(v->im, values[i]) == IR_PTR)
            ir_instr(v->im->function, call)->flags |= IR_VOLATILE;
    return call;
}

static bool is_wide(IrType type) {
    return ir_type_size(type) == AVX_SIZE;
}

static IrValue last_argument(const VectorCall *v) {
    return v->values[v->count - 1];
}

// ---- Instructions that LLVM has under a name of their own

enum {
    ON_WORDS = 1,      // it takes and gives 64-bit lanes, whatever they hold
    GIVES_WORDS = 2,   // it only gives them
    UNARY = 4,         // it takes just the last argument
    ONLY_UNSIGNED = 8, // the next row is for signed lanes
    PREDICATE_SHIFT = 8
};
#define PREDICATE(number) ((number) << PREDICATE_SHIFT) // one more operand

static IrValue instruction(VectorCall *v) {
    int detail = v->row->detail & ~IMMEDIATE;
    if (detail & ONLY_UNSIGNED && v->is_signed)
        return 0;
    IrValue values[4] = {0};
    uint32_t count = 0;
    for (uint32_t i = detail & UNARY ? v->count - 1 : 0; i < v->count; i++) {
        bool is_recast = detail & ON_WORDS && ir_lane_count(vector_argument_type(v, i)) > 1;
        values[count++] =
            is_recast ? cast_lanes(v, v->values[i], with_lanes(vector_argument_type(v, i), IR_I64)) : v->values[i];
    }
    if (detail >> PREDICATE_SHIFT)
        values[count++] = ir_const(v->builder, IR_I8, detail >> PREDICATE_SHIFT);
    IrType result = v->result == IR_I8 ? IR_I32 : v->result; // a bool
    if (detail & (ON_WORDS | GIVES_WORDS) && ir_lane_count(result) > 1)
        result = with_lanes(result, IR_I64);
    return call_x86(v, is_wide(v->type) ? v->row->wide_text : v->row->text, result, values, count);
}

// The count is a number, the low word of a vector, or (if the detail is true) a vector with one for each lane.
static IrValue shift(VectorCall *v) {
    const char *size = lane_size(v->type) == 2 ? "w" : lane_size(v->type) == 4 ? "d" : "q";
    bool is_variable = v->row->detail, is_number = vector_argument_type(v, 1) == IR_I8;
    const char *kind = is_variable ? "v" : is_number ? "i" : "";
    bool needs_avx512 = ir_type_size(v->type) == AVX512_SIZE || (is_variable && lane_size(v->type) == 2) ||
                        (same_text(v->row->text, "psra") && lane_size(v->type) == 8);
    const char *name =
        needs_avx512
            ? arena_format(&v->im->arena, "avx512.%s%s.%s.%u", v->row->text, kind, size, 8 * ir_type_size(v->type))
            : arena_format(&v->im->arena, "%s.%s%s.%s%s", is_variable || is_wide(v->type) ? "avx2" : "sse2",
                           v->row->text, kind, size, is_variable && is_wide(v->type) ? ".256" : "");
    IrValue count = is_number ? convert_lanes(v, v->values[1], IR_I32, false) : v->values[1];
    int64_t bits = 0;
    if (!is_number || !ir_is_const(v->im->function, count, &bits) || bits >= 8 * (int64_t)lane_size(v->type))
        return call_x86(v, name, v->type, VALUES(v->values[0], count));
    IrOp op = same_text(v->row->text, "psll") ? IR_SHL : same_text(v->row->text, "psrl") ? IR_USHR : IR_SHR;
    return ir_binary(v->builder, op, v->values[0], ir_const(v->builder, v->type, bits));
}

// ---- Arithmetic

static IrValue not_and(VectorCall *v) {
    IrType type = integer_lanes(v->type);
    return ir_binary(v->builder, IR_AND, invert_lanes(v, cast_lanes(v, v->values[0], type)),
                     cast_lanes(v, v->values[1], type));
}

static IrValue multiply_even_lanes(VectorCall *v) {
    IrValue factors[2] = {0}, half = ir_const(v->builder, v->result, 32);
    for (uint32_t i = 0; i < 2; i++) {
        IrValue high = ir_binary(v->builder, IR_SHL, cast_lanes(v, v->values[i], v->result), half);
        factors[i] = ir_binary(v->builder, v->is_signed ? IR_SHR : IR_USHR, high, half);
    }
    return ir_binary(v->builder, IR_MUL, factors[0], factors[1]);
}

IrValue expand_fused(VectorCall *v) {
    int detail = v->row->detail, lanes[MAX_LANES] = {0};
    IrValue left = detail & NEGATES_PRODUCT ? ir_unary(v->builder, IR_NEG, v->type, v->values[0]) : v->values[0];
    IrValue sum = multiply_and_add(v, left, v->values[2]);
    if (!(detail & SUBTRACTS))
        return sum;
    IrValue negated = ir_unary(v->builder, IR_NEG, v->type, v->values[2]);
    IrValue difference = multiply_and_add(v, left, negated);
    uint32_t count = ir_lane_count(v->type);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int)(detail & (i % 2 ? SUBTRACTS_IN_ODD : SUBTRACTS_IN_EVEN) ? count + i : i);
    return pick_lanes(v, sum, difference, lanes, count);
}

static IrValue compare_lowest(VectorCall *v) {
    IrValue left = lane_at(v, v->values[0], 0);
    return compare_lanes(v, left, lane_at(v, v->values[1], 0));
}

// Integers are chosen byte by byte.
static IrValue blend_by_mask(VectorCall *v) {
    IrType type = ir_is_float(v->type) ? integer_lanes(v->type) : with_lanes(v->type, IR_I8);
    IrValue values[3] = {0};
    for (uint32_t i = 0; i < 3; i++)
        values[i] = cast_lanes(v, v->values[i], type);
    return ir_select(v->builder, values[2], values[1], values[0]);
}

// ---- Lanes

static IrValue lane_index(VectorCall *v) {
    IrValue index = convert_lanes(v, last_argument(v), IR_I32, false);
    return ir_binary(v->builder, IR_AND, index, const_i32(v->im, (int32_t)ir_lane_count(v->type) - 1));
}

static IrValue extract(VectorCall *v) {
    return IR_EMIT(v->builder, ((IrInstr){.op = IR_EXTRACT, .type = v->result}), v->values[0], lane_index(v));
}

static IrValue insert(VectorCall *v) {
    return IR_EMIT(v->builder, ((IrInstr){.op = IR_INSERT, .type = v->type}), v->values[0], v->values[1],
                   lane_index(v));
}

IrValue convert_low_lanes(VectorCall *v) {
    Type *element = vector_element(call_parameter_type(v->call, 0));
    uint32_t count = ir_lane_count(v->result);
    IrValue source = v->values[0];
    if (vector_argument_type(v, 0) == IR_PTR)
        source = load_lanes(v, source, ir_vector_type(scalar_type(element), count));
    else if (count < ir_lane_count(v->type))
        source = slice_lanes(v, source, 0, count);
    return slice_lanes(v, convert_lanes(v, source, ir_lane_type(v->result), is_signed_type(element)), 0, count);
}

static IrValue convert_into_lowest(VectorCall *v) {
    return with_lane(v, v->values[0], 0, convert_lanes(v, lane_at(v, v->values[1], 0), ir_lane_type(v->type), true));
}

static IrValue broadcast(VectorCall *v) {
    bool is_address = vector_argument_type(v, 0) == IR_PTR;
    return splat_lanes(v, is_address ? load_lanes(v, v->values[0], ir_lane_type(v->type)) : vector_lowest(v),
                       v->result);
}

// ---- Memory

static IrValue broadcast_half(VectorCall *v) {
    IrValue half = load_lanes(v, v->values[0], ir_vector_type(IR_I64, 2));
    return join_lanes(v, half, half);
}

static IrValue load_word(VectorCall *v) {
    IrValue words = cast_lanes(v, v->values[0], with_lanes(v->type, IR_F64));
    return with_lane(v, words, (uint32_t)v->row->detail, load_lanes(v, v->values[1], IR_F64));
}

static IrValue store_word(VectorCall *v) {
    IrValue words = cast_lanes(v, v->values[1], with_lanes(v->type, IR_F64));
    return store_lanes(v, v->values[0], lane_at(v, words, (uint32_t)v->row->detail));
}

static IrValue store_lowest(VectorCall *v) {
    return store_lanes(v, v->values[0], lane_at(v, v->values[1], 0));
}

// Integers go as floats, whose instructions every processor with masks has.
static IrValue masked_access(VectorCall *v) {
    IrType floats = with_lanes(v->type, lane_size(v->type) == 4 ? IR_F32 : IR_F64);
    const char *name = arena_format(&v->im->arena, "avx.%s.%s%s", v->row->text, lane_size(floats) == 4 ? "ps" : "pd",
                                    is_wide(floats) ? ".256" : "");
    IrValue mask = cast_lanes(v, v->values[1], integer_lanes(floats));
    if (v->count == 2)
        return call_x86(v, name, floats, VALUES(v->values[0], mask));
    return call_x86(v, name, IR_VOID, VALUES(v->values[0], mask, cast_lanes(v, v->values[2], floats)));
}

// The arguments are (source, base, indices, mask, scale), or just (base, indices, scale).
static IrValue gather(VectorCall *v) {
    static const char *const lanes[] = {[IR_I32] = "d", [IR_I64] = "q", [IR_F32] = "ps", [IR_F64] = "pd"};
    bool has_mask = v->count > 3;
    IrValue base = v->values[has_mask], indices = v->values[has_mask + 1], none = ir_const(v->builder, v->result, 0);
    int64_t scale = 0;
    ir_is_const(v->im->function, last_argument(v), &scale);
    if (scale != 1 && scale != 2 && scale != 4 && scale != 8) {
        emit_check(v->im, ir_const(v->builder, IR_BOOL, false), "ArgumentOutOfRange");
        return none;
    }
    IrType index_type = type_of_value(v->im, indices);
    const char *name =
        arena_format(&v->im->arena, "avx2.gather.%s.%s%s", lanes[ir_lane_type(index_type)],
                     lanes[ir_lane_type(v->result)], is_wide(index_type) || is_wide(v->result) ? ".256" : "");
    IrValue mask = has_mask ? v->values[3] : ir_const(v->builder, v->result, -1);
    return call_x86(v, name, v->result, VALUES(has_mask ? v->values[0] : none, base, indices, mask, last_argument(v)));
}

// The detail is how near the data should stay, from 0 to 3.
static IrValue prefetch(VectorCall *v) {
    IrValue for_reading = const_i32(v->im, 0), of_data = const_i32(v->im, 1);
    return emit_intrinsic(v->im, "llvm.prefetch.p0", IR_VOID,
                          VALUES(v->values[0], for_reading, const_i32(v->im, v->row->detail), of_data));
}

// ---- Bits of one integer

static IrValue count_zeros(VectorCall *v) {
    return emit_overloaded(v->im, v->row->text, VALUES(v->values[0], ir_const(v->builder, IR_BOOL, false)));
}

static IrValue highest_bit(VectorCall *v) {
    return ir_binary(v->builder, IR_XOR, count_zeros(v), ir_const(v->builder, v->type, 8 * lane_size(v->type) - 1));
}

static IrValue with_predecessor(VectorCall *v) {
    IrValue predecessor = ir_binary(v->builder, IR_SUB, v->values[0], ir_const(v->builder, v->type, 1));
    return ir_binary(v->builder, (IrOp)v->row->detail, v->values[0], predecessor);
}

static IrValue lowest_bit(VectorCall *v) {
    return ir_binary(v->builder, IR_AND, v->values[0], ir_unary(v->builder, IR_NEG, v->type, v->values[0]));
}

// The start and the length come as two bytes, or packed in one number.
static IrValue bit_field(VectorCall *v) {
    IrValue control = convert_lanes(v, v->values[1], v->type, false);
    if (v->count == 3) {
        IrValue length = convert_lanes(v, v->values[2], v->type, false);
        control = ir_binary(v->builder, IR_OR, control,
                            ir_binary(v->builder, IR_SHL, length, ir_const(v->builder, v->type, 8)));
    }
    return call_x86(v, v->type == IR_I64 ? "bmi.bextr.64" : "bmi.bextr.32", v->type, VALUES(v->values[0], control));
}

static IrValue wide_product(VectorCall *v) {
    if (v->count == 3)
        store_lanes(v, v->values[2], ir_binary(v->builder, IR_MUL, v->values[0], v->values[1]));
    return ir_binary(v->builder, IR_UMUL_HIGH, v->values[0], v->values[1]);
}

static IrValue checksum(VectorCall *v) {
    const char *name = arena_format(&v->im->arena, "sse42.crc32.%u.%u", 8 * lane_size(v->type),
                                    8 * lane_size(vector_argument_type(v, 1)));
    return call_x86(v, name, v->type, v->values, 2);
}

#define FOR(lanes, name, expand, detail) {name, FOR_##lanes, expand, detail, NULL, NULL}
#define ROW(name, expand, detail) FOR(ALL, name, expand, detail)
#define TEXT(name, expand, detail, text) {name, FOR_ALL, expand, detail, text, NULL}
#define BY_SIGN(name, text) {name, FOR_INTEGERS, vector_by_sign, 0, text, NULL}
#define X86(lanes, name, detail, text, wide_text) {name, FOR_##lanes, instruction, detail, text, wide_text}
#define FLOATS(name, detail, single, double, text)                        \
    X86(F32, name, detail, single "." text ".ps", "avx." text ".ps.256"), \
        X86(F64, name, detail, double "." text ".pd", "avx." text ".pd.256")
#define SSE2(lanes, name, detail, text) X86(lanes, name, detail, "sse2." text, "avx2." text)
#define SSSE3(lanes, name, text) X86(lanes, name, 0, "ssse3." text ".128", "avx2." text)
#define TEST(name, text) \
    FLOATS(name, 0, "avx", "avx", "v" text), X86(INTEGERS, name, ON_WORDS, "sse41.p" text, "avx.p" text ".256")
#define BMI(name, text) X86(I32, name, 0, "bmi." text ".32", NULL), X86(I64, name, 0, "bmi." text ".64", NULL)
#define CONVERSION(name) ROW(name, convert_low_lanes, 0)
#define FUSED(name, detail) ROW(name, expand_fused, detail)
#define MOVE(name, pattern) ROW(name, vector_rearrange, pattern)
#define COMPARISON(name, op)                                                                       \
    ROW("Compare" name, vector_compare, op), ROW("CompareScalarOrdered" name, compare_lowest, op), \
        ROW("CompareScalarUnordered" name, compare_lowest, op)

// clang-format off
static const VectorRow rows[] = {
    ROW("Add", vector_binary, IR_ADD), ROW("Subtract", vector_binary, IR_SUB), ROW("Divide", vector_binary, IR_DIV),
    FOR(FLOATS, "Multiply", vector_binary, IR_MUL), ROW("Multiply", multiply_even_lanes, 0),
    ROW("MultiplyLow", vector_binary, IR_MUL),
    SSE2(I16, "MultiplyHigh", ONLY_UNSIGNED, "pmulhu.w"), SSE2(I16, "MultiplyHigh", 0, "pmulh.w"),
    SSSE3(I16, "MultiplyHighRoundScale", "pmul.hr.sw"),
    SSE2(I16, "MultiplyAddAdjacent", 0, "pmadd.wd"), SSSE3(I8, "MultiplyAddAdjacent", "pmadd.ub.sw"),
    ROW("And", vector_binary, IR_AND), ROW("Or", vector_binary, IR_OR), ROW("Xor", vector_binary, IR_XOR),
    ROW("AndNot", not_and, 0), ROW("Abs", vector_absolute, 0),
    BY_SIGN("AddSaturate", "add.sat"), BY_SIGN("SubtractSaturate", "sub.sat"),
    BY_SIGN("Min", "min"), FLOATS("Min", 0, "sse", "sse2", "min"),
    BY_SIGN("Max", "max"), FLOATS("Max", 0, "sse", "sse2", "max"),
    SSE2(I8, "Average", 0, "pavg.b"), SSE2(I16, "Average", 0, "pavg.w"),
    SSSE3(I8, "Sign", "psign.b"), SSSE3(I16, "Sign", "psign.w"), SSSE3(I32, "Sign", "psign.d"),
    FLOATS("AddSubtract", 0, "sse3", "sse3", "addsub"),
    FLOATS("HorizontalAdd", 0, "sse3", "sse3", "hadd"),
    SSSE3(I16, "HorizontalAdd", "phadd.w"), SSSE3(I32, "HorizontalAdd", "phadd.d"),
    FLOATS("HorizontalSubtract", 0, "sse3", "sse3", "hsub"),
    SSSE3(I16, "HorizontalSubtract", "phsub.w"), SSSE3(I32, "HorizontalSubtract", "phsub.d"),
    SSSE3(I16, "HorizontalAddSaturate", "phadd.sw"), SSSE3(I16, "HorizontalSubtractSaturate", "phsub.sw"),
    SSE2(I8, "SumAbsoluteDifferences", GIVES_WORDS, "psad.bw"),
    X86(I8, "MultipleSumAbsoluteDifferences", IMMEDIATE, "sse41.mpsadbw", "avx2.mpsadbw"),
    X86(I16, "MinHorizontal", 0, "sse41.phminposuw", NULL),
    X86(F32, "DotProduct", IMMEDIATE, "sse41.dpps", "avx.dp.ps.256"),
    X86(F64, "DotProduct", IMMEDIATE, "sse41.dppd", NULL),
    X86(F32, "Reciprocal", UNARY, "sse.rcp.ps", "avx.rcp.ps.256"),
    X86(F32, "ReciprocalSqrt", UNARY, "sse.rsqrt.ps", "avx.rsqrt.ps.256"),
    TEXT("Sqrt", vector_named, 1, "sqrt"), TEXT("RoundToZero", vector_named, 1, "trunc"),
    TEXT("Floor", vector_named, 1, "floor"), TEXT("RoundToNegativeInfinity", vector_named, 1, "floor"),
    TEXT("Ceiling", vector_named, 1, "ceil"), TEXT("RoundToPositiveInfinity", vector_named, 1, "ceil"),
    TEXT("RoundToNearestInteger", vector_named, 1, "roundeven"),
    TEXT("RoundCurrentDirection", vector_named, 1, "roundeven"),
    FUSED("MultiplyAdd", 0), FUSED("MultiplyAddNegated", NEGATES_PRODUCT),
    FUSED("MultiplySubtract", SUBTRACTS), FUSED("MultiplySubtractNegated", NEGATES_PRODUCT | SUBTRACTS),
    FUSED("MultiplyAddSubtract", SUBTRACTS_IN_EVEN), FUSED("MultiplySubtractAdd", SUBTRACTS_IN_ODD),
    TEXT("ShiftLeftLogical", shift, false, "psll"), TEXT("ShiftLeftLogicalVariable", shift, true, "psll"),
    TEXT("ShiftRightLogical", shift, false, "psrl"), TEXT("ShiftRightLogicalVariable", shift, true, "psrl"),
    TEXT("ShiftRightArithmetic", shift, false, "psra"), TEXT("ShiftRightArithmeticVariable", shift, true, "psra"),

    COMPARISON("Equal", IR_EQ), COMPARISON("NotEqual", IR_NE),
    COMPARISON("LessThan", IR_LT), COMPARISON("GreaterThan", IR_LT | SWAP),
    COMPARISON("LessThanOrEqual", IR_LE), COMPARISON("GreaterThanOrEqual", IR_LE | SWAP),
    ROW("CompareNotLessThan", vector_compare, IR_ULE | SWAP), ROW("CompareNotGreaterThan", vector_compare, IR_ULE),
    ROW("CompareNotLessThanOrEqual", vector_compare, IR_ULT | SWAP),
    ROW("CompareNotGreaterThanOrEqual", vector_compare, IR_ULT),
    FLOATS("Compare", IMMEDIATE, "sse", "sse2", "cmp"),
    FLOATS("CompareOrdered", PREDICATE(IF_ORDERED), "sse", "sse2", "cmp"),
    FLOATS("CompareUnordered", PREDICATE(IF_UNORDERED), "sse", "sse2", "cmp"),
    TEST("TestZ", "testz"), TEST("TestC", "testc"), TEST("TestNotZAndNotC", "testnzc"),
    ROW("MoveMask", vector_sign_bits, 0), ROW("BlendVariable", blend_by_mask, 0),

    MOVE("UnpackLow", UNPACK_LOW), MOVE("UnpackHigh", UNPACK_HIGH),
    MOVE("MoveHighToLow", HIGH_TO_LOW), MOVE("MoveLowToHigh", LOW_TO_HIGH), MOVE("MoveScalar", MOVE_LOWEST),
    MOVE("MoveAndDuplicate", EVEN_LANES), MOVE("MoveLowAndDuplicate", EVEN_LANES),
    MOVE("DuplicateEvenIndexed", EVEN_LANES),
    MOVE("MoveHighAndDuplicate", ODD_LANES), MOVE("DuplicateOddIndexed", ODD_LANES),
    SSSE3(I8, "Shuffle", "pshuf.b"), MOVE("Shuffle", SHUFFLE_LANES | IMMEDIATE),
    MOVE("ShuffleLow", SHUFFLE_LOW | IMMEDIATE), MOVE("ShuffleHigh", SHUFFLE_HIGH | IMMEDIATE),
    MOVE("Permute", SHUFFLE_LANES | IMMEDIATE), MOVE("Blend", BLEND_LANES | IMMEDIATE),
    MOVE("Permute4x64", PERMUTE_WORDS | IMMEDIATE), MOVE("Permute2x128", PERMUTE_HALVES | IMMEDIATE),
    MOVE("ExtractVector128", EXTRACT_PART | IMMEDIATE), MOVE("InsertVector128", INSERT_PART | IMMEDIATE),
    MOVE("AlignRight", ALIGN_RIGHT | IMMEDIATE),
    MOVE("ShiftLeftLogical128BitLane", BYTES_LEFT | IMMEDIATE),
    MOVE("ShiftRightLogical128BitLane", BYTES_RIGHT | IMMEDIATE),
    FLOATS("PermuteVar", 0, "avx", "avx", "vpermilvar"),
    X86(I32, "PermuteVar8x32", 0, NULL, "avx2.permd"), X86(F32, "PermuteVar8x32", 0, NULL, "avx2.permps"),
    ROW("Extract", extract, 0),
    FOR(INTEGERS, "Insert", insert, 0), X86(F32, "Insert", IMMEDIATE, "sse41.insertps", NULL),
    ROW("BroadcastScalarToVector128", broadcast, 0), ROW("BroadcastScalarToVector256", broadcast, 0),
    ROW("BroadcastScalarToVector512", broadcast, 0),

    X86(I16, "PackSignedSaturate", 0, "sse2.packsswb.128", "avx2.packsswb"),
    X86(I32, "PackSignedSaturate", 0, "sse2.packssdw.128", "avx2.packssdw"),
    X86(I16, "PackUnsignedSaturate", 0, "sse2.packuswb.128", "avx2.packuswb"),
    X86(I32, "PackUnsignedSaturate", 0, "sse41.packusdw", "avx2.packusdw"),
    X86(F32, "ConvertToInt32", 0, "sse.cvtss2si", NULL), X86(F64, "ConvertToInt32", 0, "sse2.cvtsd2si", NULL),
    ROW("ConvertToInt32", vector_lowest, 0), ROW("ConvertToUInt32", vector_lowest, 0),
    X86(F32, "ConvertToInt64", 0, "sse.cvtss2si64", NULL), X86(F64, "ConvertToInt64", 0, "sse2.cvtsd2si64", NULL),
    ROW("ConvertToInt64", vector_lowest, 0), ROW("ConvertToUInt64", vector_lowest, 0),
    X86(F32, "ConvertToInt32WithTruncation", 0, "sse.cvttss2si", NULL),
    X86(F64, "ConvertToInt32WithTruncation", 0, "sse2.cvttsd2si", NULL),
    X86(F32, "ConvertToInt64WithTruncation", 0, "sse.cvttss2si64", NULL),
    X86(F64, "ConvertToInt64WithTruncation", 0, "sse2.cvttsd2si64", NULL),
    X86(F32, "ConvertToVector128Int32", 0, "sse2.cvtps2dq", NULL),
    X86(F64, "ConvertToVector128Int32", 0, "sse2.cvtpd2dq", "avx.cvt.pd2dq.256"),
    CONVERSION("ConvertToVector128Int32"),
    X86(F32, "ConvertToVector128Int32WithTruncation", 0, "sse2.cvttps2dq", NULL),
    X86(F64, "ConvertToVector128Int32WithTruncation", 0, "sse2.cvttpd2dq", "avx.cvtt.pd2dq.256"),
    X86(F32, "ConvertToVector256Int32", 0, NULL, "avx.cvt.ps2dq.256"), CONVERSION("ConvertToVector256Int32"),
    X86(F32, "ConvertToVector256Int32WithTruncation", 0, NULL, "avx.cvtt.ps2dq.256"),
    CONVERSION("ConvertToVector128Int16"), CONVERSION("ConvertToVector256Int16"),
    CONVERSION("ConvertToVector128Int64"), CONVERSION("ConvertToVector256Int64"),
    CONVERSION("ConvertToVector128Single"), CONVERSION("ConvertToVector256Single"),
    CONVERSION("ConvertToVector128Double"), CONVERSION("ConvertToVector256Double"),
    ROW("ConvertScalarToVector128Single", convert_into_lowest, 0),
    ROW("ConvertScalarToVector128Double", convert_into_lowest, 0),
    ROW("ConvertScalarToVector128Int32", vector_from_lowest, 0),
    ROW("ConvertScalarToVector128UInt32", vector_from_lowest, 0),
    ROW("ConvertScalarToVector128Int64", vector_from_lowest, 0),
    ROW("ConvertScalarToVector128UInt64", vector_from_lowest, 0),

    ROW("LoadVector128", vector_load, 0), ROW("LoadVector256", vector_load, 0),
    ROW("LoadDquVector128", vector_load, 0), ROW("LoadDquVector256", vector_load, 0),
    ROW("LoadAlignedVector128", vector_load, 0), ROW("LoadAlignedVector256", vector_load, 0),
    ROW("LoadAlignedVector128NonTemporal", vector_load, 0), ROW("LoadAlignedVector256NonTemporal", vector_load, 0),
    ROW("LoadScalarVector128", vector_from_lowest, 0), ROW("LoadLow", load_word, 0), ROW("LoadHigh", load_word, 1),
    ROW("LoadAndDuplicateToVector128", broadcast, 0), ROW("BroadcastVector128ToVector256", broadcast_half, 0),
    ROW("Store", vector_store, 0), ROW("StoreAligned", vector_store, 0),
    ROW("StoreNonTemporal", vector_store, 0), ROW("StoreAlignedNonTemporal", vector_store, 0),
    ROW("StoreScalar", store_lowest, 0), ROW("StoreLow", store_word, 0), ROW("StoreHigh", store_word, 1),
    TEXT("MaskLoad", masked_access, 0, "maskload"), TEXT("MaskStore", masked_access, 0, "maskstore"),
    X86(I8, "MaskMove", 0, "sse2.maskmov.dqu", NULL),
    ROW("GatherVector128", gather, IMMEDIATE), ROW("GatherMaskVector128", gather, IMMEDIATE),
    ROW("GatherVector256", gather, IMMEDIATE), ROW("GatherMaskVector256", gather, IMMEDIATE),
    ROW("Prefetch0", prefetch, 3), ROW("Prefetch1", prefetch, 2), ROW("Prefetch2", prefetch, 1),
    ROW("PrefetchNonTemporal", prefetch, 0),
    X86(ALL, "LoadFence", 0, "sse2.lfence", NULL), X86(ALL, "StoreFence", 0, "sse.sfence", NULL),
    X86(ALL, "MemoryFence", 0, "sse2.mfence", NULL), X86(ALL, "Pause", 0, "sse2.pause", NULL),
    X86(ALL, "Serialize", 0, "serialize", NULL),

    TEXT("PopCount", vector_named, 1, "ctpop"),
    TEXT("LeadingZeroCount", count_zeros, 0, "ctlz"), TEXT("BitScanReverse", highest_bit, 0, "ctlz"),
    TEXT("TrailingZeroCount", count_zeros, 0, "cttz"), TEXT("BitScanForward", count_zeros, 0, "cttz"),
    ROW("ResetLowestSetBit", with_predecessor, IR_AND), ROW("GetMaskUpToLowestSetBit", with_predecessor, IR_XOR),
    ROW("ExtractLowestSetBit", lowest_bit, 0), ROW("BitFieldExtract", bit_field, 0),
    BMI("ZeroHighBits", "bzhi"), BMI("ParallelBitDeposit", "pdep"), BMI("ParallelBitExtract", "pext"),
    ROW("MultiplyNoFlags", wide_product, 0), ROW("Crc32", checksum, 0),

    X86(I8, "Encrypt", ON_WORDS, "aesni.aesenc", NULL), X86(I8, "EncryptLast", ON_WORDS, "aesni.aesenclast", NULL),
    X86(I8, "Decrypt", ON_WORDS, "aesni.aesdec", NULL), X86(I8, "DecryptLast", ON_WORDS, "aesni.aesdeclast", NULL),
    X86(I8, "InverseMixColumns", ON_WORDS, "aesni.aesimc", NULL),
    X86(I8, "KeygenAssist", ON_WORDS | IMMEDIATE, "aesni.aeskeygenassist", NULL),
    X86(I64, "CarrylessMultiply", IMMEDIATE, "pclmulqdq", NULL),
};
// clang-format on

const VectorTable avx2_table = {.rows = rows, .count = COUNT_OF(rows)};

bool expand_x86_method(Importer *im, Call *call, const VectorTable *table) {
    VectorCall v = {.im = im, .builder = im->builder, .call = call};
    const char *name = call->method->name, *infix = strstr(name, "Scalar");
    bool is_scalar = infix && !has_vector_row(im, table, name);
    if (is_scalar)
        name = arena_format(&im->arena, "%.*s%s", (int)(infix - name), name, infix + strlen("Scalar"));
    IrValue result = apply_vector_rows(&v, table, name);
    if (result && is_scalar)
        result = with_lane(&v, v.values[0], 0, lane_at(&v, cast_lanes(&v, result, v.type), 0));
    return result && give_vector(&v, call, result);
}
