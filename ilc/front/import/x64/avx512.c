// AVX-512 and the classes that came after it. What they share with the older classes has its row in instructions.c.
// A mask is a vector whose lanes count by their sign bits, as it is in .NET; LLVM moves it to a mask register.
#include "codegen/ir/edit.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/x64/internal.h"

enum { CURRENT_ROUNDING = 4, WITHOUT_EXCEPTIONS = 8 };

static bool has_rounding_mode(const VectorCall *v) {
    return call_parameter_type(v->call, v->count - 1)->is_enum;
}

// LLVM's operand for it, which only instructions on 512 bits take.
static IrValue rounding_of(VectorCall *v) {
    int64_t mode = 0;
    bool is_given = has_rounding_mode(v) && ir_is_const(v->im->function, v->values[v->count - 1], &mode);
    return const_i32(v->im, is_given ? WITHOUT_EXCEPTIONS | (int32_t)(mode & 3) : CURRENT_ROUNDING);
}

static IrValue every_lane(VectorCall *v, uint32_t count) {
    return ir_const(v->builder, count <= 8 ? IR_I8 : IR_I16, -1);
}

static const char *letters_of(IrType type) {
    static const char *const letters[] = {"b", "w", "d", "q", "ps", "pd"};
    return letters[ir_lane_type(type) - IR_I8];
}

static IrValue resized(VectorCall *v, IrValue vector, uint32_t size) {
    return slice_lanes(v, vector, 0, size / lane_size(type_of_value(v->im, vector)));
}

static IrValue repeated(VectorCall *v, IrValue part, IrType type) {
    while (ir_type_size(type_of_value(v->im, part)) < ir_type_size(type))
        part = join_lanes(v, part, part);
    return part;
}

// ---- Instructions that LLVM has under a name of their own
//
// A row's text is that name, in which * stands for the letters of the lanes and # for the width. Its wide text has a
// letter for each operand:
//   0, 1, 2  that argument          v  the last vector among the arguments
//   i        the immediate          b  the same, as a byte
//   z        zeros, for the lanes that are masked off
//   k        a mask of every lane   r  the rounding mode, at 512 bits

enum {
    ONLY_512 = 1,      // narrower vectors are for the next row
    ONLY_ROUNDED = 2,  // so are calls without a rounding mode
    ONLY_UNSIGNED = 4, // and signed lanes
    UNDER_16 = 8,      // the immediate has four bits
    AS_SHIFT = 8
};
#define AS(lane) ((lane) << AS_SHIFT) // it takes and gives such lanes, whatever they hold
#define GIVES(lane) (AS(lane) << 4)

static const char *spell(VectorCall *v, IrType type) {
    Text name = {0};
    for (const char *letter = v->row->text; *letter; letter++) {
        if (*letter == '*')
            text_add(&name, letters_of(type));
        else if (*letter == '#')
            text_format(&name, "%u", 8 * ir_type_size(type));
        else
            text_add_bytes(&name, letter, 1);
    }
    return text_finish(&name, &v->im->arena);
}

static IrValue operand_for(VectorCall *v, char letter, IrType type) {
    IrValue last = v->values[v->count - 1];
    switch (letter) {
    case 'i': return convert_lanes(v, last, IR_I32, false);
    case 'b': return last;
    case 'z': return ir_const(v->builder, type, 0);
    case 'k': return every_lane(v, ir_lane_count(type));
    case 'r': return ir_type_size(type) == AVX512_SIZE ? rounding_of(v) : 0;
    default: break;
    }
    uint32_t index = letter == 'v' ? v->count - 1 - !ir_is_vector(type_of_value(v->im, last)) : (uint32_t)letter - '0';
    IrValue vector = resized(v, v->values[index], ir_type_size(type));
    IrType lane = v->row->detail >> AS_SHIFT & 15;
    return lane ? cast_lanes(v, vector, with_lanes(type, lane)) : vector;
}

// A scalar operation with a rounding mode is done on 512 bits.
static IrValue instruction(VectorCall *v) {
    int detail = v->row->detail;
    if ((detail & ONLY_512 && ir_type_size(v->type) != AVX512_SIZE) || (detail & ONLY_UNSIGNED && v->is_signed) ||
        (detail & ONLY_ROUNDED && !has_rounding_mode(v)))
        return 0;
    if (detail & UNDER_16)
        emit_check(v->im, ir_binary(v->builder, IR_ULT, v->values[v->count - 1], ir_const(v->builder, IR_I8, 16)),
                   "ArgumentOutOfRange");
    IrType type =
        has_rounding_mode(v) ? ir_vector_type(ir_lane_type(v->type), AVX512_SIZE / lane_size(v->type)) : v->type;
    IrValue values[6] = {0};
    uint32_t count = 0;
    for (const char *letter = v->row->wide_text; *letter; letter++) {
        values[count] = operand_for(v, *letter, type);
        count += values[count] != 0;
    }
    IrType lane = (detail >> AS_SHIFT | detail >> (AS_SHIFT + 4)) & 15;
    IrType result = with_lanes(type, lane ? lane : ir_lane_type(v->result));
    return resized(v, call_x86(v, spell(v, type), result, values, count), ir_type_size(v->result));
}

// The upper lanes come from the second argument.
static IrValue fix_lowest(VectorCall *v) {
    return with_lane(v, v->values[1], 0, lane_at(v, instruction(v), 0));
}

// ---- Arithmetic

IrValue multiply_and_add(VectorCall *v, IrValue left, IrValue addend) {
    if (!has_rounding_mode(v))
        return emit_overloaded(v->im, "fma", VALUES(left, v->values[1], addend));
    IrValue values[] = {resized(v, left, AVX512_SIZE), resized(v, v->values[1], AVX512_SIZE),
                        resized(v, addend, AVX512_SIZE), rounding_of(v)};
    const char *name = arena_format(&v->im->arena, "avx512.vfmadd.%s.512", letters_of(v->type));
    return resized(v, call_x86(v, name, type_of_value(v->im, values[0]), values, 4), ir_type_size(v->type));
}

static IrValue rotate(VectorCall *v) {
    IrValue counts = splat_lanes(v, convert_lanes(v, v->values[1], ir_lane_type(v->type), false), v->type);
    return emit_overloaded(v->im, v->row->text, VALUES(v->values[0], v->values[0], counts));
}

// The name says which factors are signed. The detail is true if the sum saturates.
static IrValue add_products(VectorCall *v) {
    bool is_signed[2] = {0}, has_bytes = lane_size(vector_argument_type(v, 1)) == 1;
    for (uint32_t i = 0; i < 2; i++)
        is_signed[i] = is_signed_type(vector_element(call_parameter_type(v->call, i + 1)));
    bool is_older = is_signed[1] && is_signed[0] != has_bytes;
    const char *name =
        arena_format(&v->im->arena, "%s.vpdp%c%c%cd%s.%u", is_older ? "avx512" : "avx2", "wb"[has_bytes],
                     "us"[is_signed[0]], "us"[is_signed[1]], v->row->detail ? "s" : "", 8 * ir_type_size(v->type));
    return call_x86(v, name, v->type, v->values, 3);
}

// ---- Comparisons and masks

// The detail is the FloatComparisonMode, unless the last argument is. Modes that are 16 apart differ only in which NaNs
// would trap, and nothing traps.
static IrValue compare_floats(VectorCall *v) {
    enum { LESS = 1, EQUAL = 2, UNORDERED = 4 };
    static const uint8_t outcomes[] = {EQUAL, LESS, LESS | EQUAL, UNORDERED};
    int64_t mode = v->row->detail;
    if (mode == IMMEDIATE)
        ir_is_const(v->im->function, v->values[2], &mode);
    int holds_if = outcomes[mode & 3] ^ (mode & 8 ? UNORDERED : 0);
    bool is_negated = mode & 4;
    IrValue left = v->values[0], right = v->values[1], result = ir_const(v->builder, integer_lanes(v->type), 0);
    if (holds_if & (LESS | EQUAL))
        result = ir_binary(v->builder, !(holds_if & LESS) ? IR_EQ : holds_if & EQUAL ? IR_LE : IR_LT, left, right);
    for (uint32_t i = 0; i < 2 && holds_if & UNORDERED; i++)
        result = ir_binary(v->builder, IR_OR, result, ir_binary(v->builder, IR_NE, v->values[i], v->values[i]));
    return is_negated ? invert_lanes(v, result) : result;
}

// Each bit of the control byte names a kind of number, which is one or two ranges of bit patterns.
static IrValue classify(VectorCall *v) {
    IrType type = integer_lanes(v->type);
    uint64_t sign = 1ULL << (8 * lane_size(type) - 1), normal = 1ULL << (lane_size(type) == 4 ? 23 : 52);
    uint64_t infinity = sign - normal, quiet = infinity + normal / 2;
    const struct {
        uint64_t first, end;
        bool ignores_sign;
    } kinds[] = {{quiet, sign, true},
                 {0, 1, false},
                 {sign, sign + 1, false},
                 {infinity, infinity + 1, false},
                 {sign + infinity, sign + infinity + 1, false},
                 {1, normal, true},
                 {sign + 1, sign + infinity, false},
                 {infinity + 1, quiet, true}};
    int64_t control = 0;
    ir_is_const(v->im->function, v->values[1], &control);
    IrValue bits = cast_lanes(v, v->values[0], type), result = ir_const(v->builder, type, 0);
    IrValue magnitude = ir_binary(v->builder, IR_AND, bits, ir_const(v->builder, type, (int64_t)(sign - 1)));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!(control >> i & 1))
            continue;
        IrValue distance = ir_binary(v->builder, IR_SUB, kinds[i].ignores_sign ? magnitude : bits,
                                     ir_const(v->builder, type, (int64_t)kinds[i].first));
        IrValue length = ir_const(v->builder, type, (int64_t)(kinds[i].end - kinds[i].first));
        result = ir_binary(v->builder, IR_OR, result, ir_binary(v->builder, IR_ULT, distance, length));
    }
    return result;
}

static IrValue classify_lowest(VectorCall *v) {
    return with_lane(v, ir_const(v->builder, integer_lanes(v->type), 0), 0, lane_at(v, classify(v), 0));
}

// The JIT chooses narrower vectors byte by byte, as for the older classes.
static IrValue blend_lanes(VectorCall *v) {
    if (ir_type_size(v->type) < AVX512_SIZE)
        return 0;
    return ir_select(v->builder, cast_lanes(v, v->values[2], integer_lanes(v->type)), v->values[1], v->values[0]);
}

// The wide text lists the arguments in LLVM's order. One that takes an address touches memory, so it is not pure.
static IrValue masked(VectorCall *v) {
    IrType type = integer_lanes(v->type);
    IrValue values[3] = {0};
    for (uint32_t i = 0; i < 3; i++) {
        values[i] = v->values[v->row->wide_text[i] - '0'];
        if (type_of_value(v->im, values[i]) != IR_PTR)
            values[i] = cast_lanes(v, values[i], type);
    }
    const char *name = overloaded_name(v->im, v->row->text, type);
    if (v->row->detail)
        name = arena_format(&v->im->arena, "%s.p0", name);
    IrValue call = emit_intrinsic(v->im, name, v->result ? type : IR_VOID, values, 3);
    if (vector_argument_type(v, 0) == IR_PTR)
        ir_instr(v->im->function, call)->flags |= IR_VOLATILE;
    return call;
}

// ---- Lanes

static IrValue broadcast_pair(VectorCall *v) {
    IrValue pair = lane_at(v, cast_lanes(v, v->values[0], with_lanes(v->type, IR_I64)), 0);
    return splat_lanes(v, pair, with_lanes(v->result, IR_I64));
}

// The detail is the size of what is loaded.
static IrValue broadcast_part(VectorCall *v) {
    return repeated(v, load_lanes(v, v->values[0], ir_vector_type(IR_I64, (uint32_t)v->row->detail / 8)), v->result);
}

static IrValue permute_lanes(VectorCall *v, IrValue lanes, IrValue indices) {
    static const char *const names[] = {"qi", "hi", "si", "di"};
    IrType type = type_of_value(v->im, indices);
    const char *name =
        arena_format(&v->im->arena, "avx512.permvar.%s.%u", names[ir_lane_type(type) - IR_I8], 8 * ir_type_size(type));
    return call_x86(v, name, type, VALUES(cast_lanes(v, lanes, type), indices));
}

static IrValue permute(VectorCall *v) {
    return permute_lanes(v, v->values[0], v->values[1]);
}

static IrValue permute_two(VectorCall *v) {
    IrType type = vector_argument_type(v, 1);
    const char *lanes = lane_size(type) == 1 ? "qi" : lane_size(type) == 2 ? "hi" : letters_of(type);
    const char *name = arena_format(&v->im->arena, "avx512.vpermi2var.%s.%u", lanes, 8 * ir_type_size(type));
    return call_x86(v, name, type,
                    VALUES(cast_lanes(v, v->values[0], type), v->values[1], cast_lanes(v, v->values[2], type)));
}

// Without VBMI, bytes move only within blocks of 16, so each block is tried for every byte.
IrValue shuffle_512_bits(VectorCall *v) {
    IrValue indices = v->values[1], result = 0;
    if (lane_size(v->type) > 1 || processor_has(v->im, "avx512vbmi"))
        return permute(v);
    for (uint32_t start = 0; start < AVX512_SIZE; start += SSE_SIZE) {
        IrValue block = repeated(v, slice_lanes(v, v->values[0], start, SSE_SIZE), v->type);
        IrValue bytes = call_x86(v, "avx512.pshuf.b.512", v->type, VALUES(block, indices));
        IrValue is_earlier = ir_binary(v->builder, IR_LT, indices, ir_const(v->builder, v->type, start));
        result = result ? ir_select(v->builder, is_earlier, result, bytes) : bytes;
    }
    return result;
}

// ---- Conversions

static bool gives_signed(const VectorCall *v) {
    return is_signed_type(vector_element(call_result_type(v->call)));
}

// The vector of at least 16 bytes that holds so many lanes.
static IrType register_for(IrType lane, uint32_t count) {
    return ir_vector_type(lane, count * ir_type_size(lane) < SSE_SIZE ? SSE_SIZE / ir_type_size(lane) : count);
}

static uint32_t lanes_in_512_bits(IrType first, IrType second) {
    return AVX512_SIZE / (lane_size(first) > lane_size(second) ? lane_size(first) : lane_size(second));
}

// A single result is the lowest lane of a conversion on 512 bits, which has a rounding mode.
IrValue floats_to_integers(VectorCall *v, bool truncates) {
    IrType from = ir_lane_type(v->type), to = ir_lane_type(v->result);
    uint32_t most = lanes_in_512_bits(from, to), count = ir_is_vector(v->result) ? ir_lane_count(v->result) : most;
    if (ir_is_vector(v->result) && ir_lane_count(v->type) < count)
        count = ir_lane_count(v->type);
    IrType result = register_for(to, count);
    IrValue values[] = {slice_lanes(v, v->values[0], 0, ir_lane_count(register_for(from, count))),
                        ir_const(v->builder, result, 0), every_lane(v, count), rounding_of(v)};
    const char *name =
        arena_format(&v->im->arena, "avx512.mask.cvt%s%s2%s%s.%u", truncates ? "t" : "", letters_of(from),
                     gives_signed(v) ? "" : "u", to == IR_I32 ? "dq" : "qq", 8 * AVX512_SIZE * count / most);
    return slice_lanes(v, call_x86(v, name, result, values, 3 + (count == most)), 0, ir_lane_count(v->result));
}

// Takes the lanes that fit 512 bits, before and after.
static IrValue round_to_floats(VectorCall *v, IrValue source, bool is_signed) {
    IrType from = type_of_value(v->im, source), to = ir_vector_type(ir_lane_type(v->result), ir_lane_count(from));
    if (ir_is_float(from))
        return call_x86(v, "avx512.mask.cvtpd2ps.512", to,
                        VALUES(source, ir_const(v->builder, to, 0), every_lane(v, 8), rounding_of(v)));
    const char *name = arena_format(&v->im->arena, "avx512.%citofp.round.v%uf%u.v%ui%u", "us"[is_signed],
                                    ir_lane_count(to), 8 * lane_size(to), ir_lane_count(from), 8 * lane_size(from));
    return call_x86(v, name, to, VALUES(source, rounding_of(v)));
}

enum { TRUNCATES = 1, SATURATES = 2 };

static IrValue convert(VectorCall *v) {
    if (ir_is_float(v->type) && !ir_is_float(v->result))
        return floats_to_integers(v, v->row->detail & TRUNCATES);
    if (has_rounding_mode(v))
        return round_to_floats(v, v->values[0], v->is_signed);
    if (v->row->detail & SATURATES)
        v->values[0] = clamp_to_result(v, v->values[0]);
    return convert_low_lanes(v);
}

static IrValue convert_into_lowest(VectorCall *v) {
    IrValue number = lane_at(v, v->values[1], 0);
    IrType from = type_of_value(v->im, number);
    bool is_signed = is_signed_type(call_parameter_type(v->call, 1));
    if (!has_rounding_mode(v))
        return with_lane(v, v->values[0], 0, convert_lanes(v, number, ir_lane_type(v->type), is_signed));
    IrValue source = splat_lanes(v, number, ir_vector_type(from, lanes_in_512_bits(from, v->type)));
    return with_lane(v, v->values[0], 0, lane_at(v, round_to_floats(v, source, is_signed), 0));
}

#define FOR(lanes, name, expand, detail) {name, FOR_##lanes, expand, detail, NULL, NULL}
#define ROW(name, expand, detail) FOR(ALL, name, expand, detail)
#define X86(lanes, name, detail, text, operands) {name, FOR_##lanes, instruction, detail, text, operands}
#define EVEX(lanes, name, detail, text, operands) X86(lanes, name, detail, "avx512." text ".#", operands)
#define WIDEST(lanes, name, detail, text) EVEX(lanes, name, ONLY_512 | (detail), text, "01")
#define ROUNDED(name, text, operands) EVEX(FLOATS, name, ONLY_ROUNDED | IMMEDIATE, text ".*", operands)
#define MASKED(name, text, is_for_any_pointer, order) {name, FOR_ALL, masked, is_for_any_pointer, text, order}
#define ROTATION(name, text)                            \
    {name, FOR_ALL, rotate, 0, text, NULL}, {           \
        name "Variable", FOR_ALL, rotate, 0, text, NULL \
    }
#define MOVE(name, pattern) ROW(name, vector_rearrange, (pattern) | IMMEDIATE)
#define FUSED(name, detail) ROW("FusedMultiply" name, expand_fused, (detail) | IMMEDIATE)
#define PERMUTATION(lanes) ROW("PermuteVar" lanes, permute, 0), ROW("PermuteVar" lanes "x2", permute_two, 0)
#define TO(type) ROW("ConvertTo" type, convert, IMMEDIATE)
#define NARROWING(type) TO(type), ROW("ConvertTo" type "WithSaturation", convert, SATURATES)
#define TRUNCATING(type) ROW("ConvertTo" type "WithTruncation", convert, TRUNCATES)
#define ROUNDING(type) TO(type), TRUNCATING(type)

// clang-format off
static const VectorRow rows[] = {
    ROUNDED("Add", "add", "01r"), ROUNDED("Subtract", "sub", "01r"), ROUNDED("Multiply", "mul", "01r"),
    ROUNDED("Divide", "div", "01r"), ROUNDED("Sqrt", "sqrt", "vr"),
    EVEX(FLOATS, "Min", ONLY_512, "min.*", "01r"), EVEX(FLOATS, "Max", ONLY_512, "max.*", "01r"),
    FUSED("Add", 0), FUSED("AddNegated", NEGATES_PRODUCT), FUSED("AddSubtract", SUBTRACTS_IN_EVEN),
    FUSED("Subtract", SUBTRACTS), FUSED("SubtractNegated", NEGATES_PRODUCT | SUBTRACTS),
    FUSED("SubtractAdd", SUBTRACTS_IN_ODD),
    EVEX(FLOATS, "Reciprocal14", 0, "rcp14.*", "vzk"), EVEX(FLOATS, "ReciprocalSqrt14", 0, "rsqrt14.*", "vzk"),
    EVEX(FLOATS, "GetExponent", 0, "mask.getexp.*", "vzkr"),
    EVEX(FLOATS, "GetMantissa", IMMEDIATE | UNDER_16, "mask.getmant.*", "vizkr"),
    EVEX(FLOATS, "RoundScale", IMMEDIATE, "mask.rndscale.*", "vizkr"),
    EVEX(FLOATS, "Reduce", IMMEDIATE, "mask.reduce.*", "vizkr"),
    EVEX(FLOATS, "Scale", IMMEDIATE, "mask.scalef.*", "01zkr"),
    EVEX(FLOATS, "Range", IMMEDIATE | UNDER_16, "mask.range.*", "01izkr"),
    EVEX(FLOATS, "Fixup", IMMEDIATE, "mask.fixupimm.*", "012ikr"),
    {"FixupScalar", FOR_FLOATS, fix_lowest, IMMEDIATE, "avx512.mask.fixupimm.*.#", "012ikr"},

    WIDEST(INTEGERS, "Average", 0, "pavg.*"), WIDEST(I16, "MultiplyHighRoundScale", 0, "pmul.hr.sw"),
    WIDEST(I16, "MultiplyHigh", ONLY_UNSIGNED, "pmulhu.w"), WIDEST(I16, "MultiplyHigh", 0, "pmulh.w"),
    WIDEST(I16, "MultiplyAddAdjacent", 0, "pmaddw.d"), WIDEST(I8, "MultiplyAddAdjacent", 0, "pmaddubs.w"),
    WIDEST(I8, "SumAbsoluteDifferences", GIVES(IR_I64), "psad.bw"),
    EVEX(I8, "SumAbsoluteDifferencesInBlock32", IMMEDIATE, "dbpsadbw", "01i"),
    ROW("MultiplyWideningAndAdd", add_products, false), ROW("MultiplyWideningAndAddSaturate", add_products, true),
    EVEX(ALL, "TernaryLogic", IMMEDIATE | AS(IR_I32), "pternlog.d", "012i"),
    ROTATION("RotateLeft", "fshl"), ROTATION("RotateRight", "fshr"),
    EVEX(I8, "MultiShift", AS(IR_I8), "pmultishift.qb", "01"), EVEX(INTEGERS, "DetectConflicts", 0, "conflict.*", "0"),
    X86(I8, "GaloisFieldMultiply", 0, "vgf2p8mulb.#", "01"),
    X86(I8, "GaloisFieldAffineTransform", IMMEDIATE, "vgf2p8affineqb.#", "01b"),
    X86(I8, "GaloisFieldAffineTransformInverse", IMMEDIATE, "vgf2p8affineinvqb.#", "01b"),
    X86(I64, "CarrylessMultiply", IMMEDIATE, "pclmulqdq.#", "01b"),

    FOR(FLOATS, "Compare", compare_floats, IMMEDIATE),
    ROW("CompareOrdered", compare_floats, IF_ORDERED), ROW("CompareUnordered", compare_floats, IF_UNORDERED),
    ROW("Classify", classify, IMMEDIATE), ROW("ClassifyScalar", classify_lowest, IMMEDIATE),
    ROW("BlendVariable", blend_lanes, 0),
    MASKED("MaskLoad", "masked.load", true, "012"), MASKED("MaskLoadAligned", "masked.load", true, "012"),
    MASKED("MaskStore", "masked.store", true, "201"), MASKED("MaskStoreAligned", "masked.store", true, "201"),
    MASKED("Expand", "x86.avx512.mask.expand", false, "201"), MASKED("ExpandLoad", "masked.expandload", false, "012"),
    MASKED("Compress", "x86.avx512.mask.compress", false, "201"),
    MASKED("CompressStore", "masked.compressstore", false, "201"),

    WIDEST(I8, "Shuffle", 0, "pshuf.b"),
    WIDEST(F32, "PermuteVar4x32", 0, "vpermilvar.ps"), WIDEST(F64, "PermuteVar2x64", 0, "vpermilvar.pd"),
    ROW("PermuteVar2x64x2", permute_two, 0), ROW("PermuteVar4x32x2", permute_two, 0),
    ROW("PermuteVar8x32x2", permute_two, 0), PERMUTATION("4x64"), PERMUTATION("8x64"), PERMUTATION("16x32"),
    PERMUTATION("8x16"), PERMUTATION("16x16"), PERMUTATION("32x16"),
    PERMUTATION("16x8"), PERMUTATION("32x8"), PERMUTATION("64x8"),
    MOVE("Permute2x64", SHUFFLE_LANES), MOVE("Permute4x32", SHUFFLE_LANES),
    MOVE("Shuffle2x128", SHUFFLE_BLOCKS), MOVE("Shuffle4x128", SHUFFLE_BLOCKS),
    MOVE("AlignRight32", ALIGN_LANES), MOVE("AlignRight64", ALIGN_LANES),
    MOVE("ExtractVector256", EXTRACT_PART), MOVE("InsertVector256", INSERT_PART),
    ROW("BroadcastPairScalarToVector128", broadcast_pair, 0), ROW("BroadcastPairScalarToVector256", broadcast_pair, 0),
    ROW("BroadcastPairScalarToVector512", broadcast_pair, 0),
    ROW("BroadcastVector128ToVector512", broadcast_part, SSE_SIZE),
    ROW("BroadcastVector256ToVector512", broadcast_part, AVX_SIZE),
    ROW("LoadVector512", vector_load, 0), ROW("LoadAlignedVector512", vector_load, 0),
    ROW("LoadAlignedVector512NonTemporal", vector_load, 0),

    WIDEST(I16, "PackSignedSaturate", 0, "packsswb"), WIDEST(I32, "PackSignedSaturate", 0, "packssdw"),
    WIDEST(I16, "PackUnsignedSaturate", 0, "packuswb"), WIDEST(I32, "PackUnsignedSaturate", 0, "packusdw"),
    TO("Int32"), TO("Int64"), ROUNDING("UInt32"), ROUNDING("UInt64"),
    ROW("ConvertScalarToVector128Single", convert_into_lowest, IMMEDIATE),
    ROW("ConvertScalarToVector128Double", convert_into_lowest, IMMEDIATE),
    NARROWING("Vector128Byte"), NARROWING("Vector128SByte"), NARROWING("Vector256Byte"), NARROWING("Vector256SByte"),
    NARROWING("Vector128Int16"), NARROWING("Vector128UInt16"),
    NARROWING("Vector128Int32"), NARROWING("Vector128UInt32"),
    NARROWING("Vector256Int16"), NARROWING("Vector256UInt16"),
    NARROWING("Vector256Int32"), NARROWING("Vector256UInt32"),
    TRUNCATING("Vector128UInt32"), TRUNCATING("Vector256Int32"), TRUNCATING("Vector256UInt32"),
    TO("Vector512Int16"), TO("Vector512UInt16"), ROUNDING("Vector512Int32"), ROUNDING("Vector512UInt32"),
    ROUNDING("Vector128Int64"), ROUNDING("Vector256Int64"), ROUNDING("Vector512Int64"),
    ROUNDING("Vector128UInt64"), ROUNDING("Vector256UInt64"), ROUNDING("Vector512UInt64"),
    TO("Vector128Single"), TO("Vector256Single"), TO("Vector512Single"),
    TO("Vector128Double"), TO("Vector256Double"), TO("Vector512Double"),
};
// clang-format on

const VectorTable avx512_table = {.rows = rows, .count = COUNT_OF(rows), .older = &avx2_table};
