// Vector64 to Vector512, and Vector<T>. What has no row is written in the class library in terms of what has.
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"

static IrValue lanes_const(VectorCall *v, int64_t number) {
    return ir_const(v->builder, v->type, number);
}

// ---- Making vectors, and taking them apart

static IrValue lane_count(VectorCall *v) {
    return const_i32(v->im, (int32_t)ir_lane_count(v->type));
}

static IrValue constant_bits(VectorCall *v) {
    return lanes_const(v, v->row->detail);
}

static IrValue lane_number(VectorCall *v, uint32_t number) {
    IrType lane = ir_lane_type(v->type);
    return ir_is_float(lane) ? ir_float(v->builder, lane, number) : ir_const(v->builder, lane, number);
}

static IrValue ones(VectorCall *v) {
    return splat_lanes(v, lane_number(v, 1), v->type);
}

static IrValue indices(VectorCall *v) {
    IrValue lanes[MAX_LANES] = {0};
    for (uint32_t i = 0; i < ir_lane_count(v->type); i++)
        lanes[i] = lane_number(v, i);
    return from_lanes(v, v->type, lanes);
}

// Keeps the low bytes, and adds zeros if the result is larger.
static IrValue resize(VectorCall *v) {
    return slice_lanes(v, v->values[0], 0, ir_type_size(v->result) / lane_size(v->type));
}

static IrValue half_of(VectorCall *v, bool is_upper) {
    uint32_t count = ir_lane_count(v->type) / 2;
    return slice_lanes(v, v->values[0], is_upper ? count : 0, count);
}

static IrValue half(VectorCall *v) {
    return half_of(v, v->row->detail);
}

static IrValue with_half(VectorCall *v) {
    return v->row->detail ? join_lanes(v, half_of(v, false), v->values[1])
                          : join_lanes(v, v->values[1], half_of(v, true));
}

// From every lane, from two halves, or by repeating a lane or a smaller vector.
static IrValue create(VectorCall *v) {
    if (vector_argument_type(v, 0) == IR_PTR)
        return 0;
    if (v->count == ir_lane_count(v->result))
        return from_lanes(v, v->result, v->values);
    if (v->count == 2)
        return join_lanes(v, v->values[0], v->values[1]);
    IrValue vector = v->values[0];
    if (ir_lane_count(vector_argument_type(v, 0)) == 1)
        return splat_lanes(v, vector, v->result);
    while (type_of_value(v->im, vector) != v->result)
        vector = join_lanes(v, vector, vector);
    return vector;
}

IrValue vector_from_lowest(VectorCall *v) {
    IrValue value = v->values[0];
    if (vector_argument_type(v, 0) == IR_PTR)
        value = load_lanes(v, value, ir_lane_type(v->result));
    return with_lane(v, ir_const(v->builder, v->result, 0), 0, value);
}

IrValue vector_lowest(VectorCall *v) {
    return lane_at(v, v->values[0], 0);
}

static IrValue element(VectorCall *v) {
    emit_check(v->im, ir_binary(v->builder, IR_ULT, v->values[1], lane_count(v)), "ArgumentOutOfRange");
    if (v->count == 2)
        return IR_EMIT(v->builder, ((IrInstr){.op = IR_EXTRACT, .type = v->result}), v->values[0], v->values[1]);
    return IR_EMIT(v->builder, ((IrInstr){.op = IR_INSERT, .type = v->type}), v->values[0], v->values[2], v->values[1]);
}

// An offset in lanes may be the last argument.
static IrValue address_at(VectorCall *v, uint32_t index) {
    if (vector_argument_type(v, v->count - 1) != IR_I64 || index == v->count - 1)
        return v->values[index];
    IrValue bytes = ir_binary(v->builder, IR_MUL, v->values[v->count - 1], const_i64(v->im, lane_size(v->type)));
    return IR_EMIT(v->builder, ((IrInstr){.op = IR_OFFSET, .type = IR_PTR}), v->values[index], bytes);
}

IrValue vector_load(VectorCall *v) {
    return load_lanes(v, address_at(v, 0), v->result);
}

// The X86 classes put the address first.
IrValue vector_store(VectorCall *v) {
    if (vector_argument_type(v, 0) == IR_PTR)
        return store_lanes(v, v->values[0], v->values[1]);
    return store_lanes(v, address_at(v, 1), v->values[0]);
}

// An index that is out of range gives zero.
IrValue shuffle_by_constants(VectorCall *v, const uint8_t *indices) {
    uint32_t count = ir_lane_count(v->type), size = lane_size(v->type);
    int lanes[MAX_LANES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint64_t index = 0;
        memcpy(&index, indices + i * size, size);
        lanes[i] = index < count ? (int)index : ZERO_LANE;
    }
    return pick_lanes(v, v->values[0], v->values[0], lanes, count);
}

// ---- Arithmetic

// Either operand may be one number, for every lane.
IrValue vector_binary(VectorCall *v) {
    return ir_binary(v->builder, (IrOp)v->row->detail, splat_lanes(v, v->values[0], v->type),
                     splat_lanes(v, v->values[1], v->type));
}

static IrValue integers_at(VectorCall *v, uint32_t index) {
    return cast_lanes(v, v->values[index], integer_lanes(v->type));
}

IrValue vector_negate(VectorCall *v) {
    return ir_unary(v->builder, IR_NEG, v->type, v->values[0]);
}

IrValue vector_complement(VectorCall *v) {
    return invert_lanes(v, integers_at(v, 0));
}

static IrValue and_not(VectorCall *v) {
    return ir_binary(v->builder, IR_AND, integers_at(v, 0), invert_lanes(v, integers_at(v, 1)));
}

IrValue vector_select_bits(VectorCall *v) {
    IrValue mask = integers_at(v, 0), chosen = ir_binary(v->builder, IR_AND, mask, integers_at(v, 1));
    return ir_binary(v->builder, IR_OR, chosen,
                     ir_binary(v->builder, IR_AND, invert_lanes(v, mask), integers_at(v, 2)));
}

static IrValue shift(VectorCall *v) {
    IrType type = integer_lanes(v->type);
    IrOp op = v->row->detail == IR_SHR && !v->is_signed && !ir_is_float(v->type) ? IR_USHR : (IrOp)v->row->detail;
    IrValue count = v->values[1];
    count =
        ir_binary(v->builder, IR_AND, count, ir_const(v->builder, vector_argument_type(v, 1), 8 * lane_size(type) - 1));
    if (ir_lane_count(vector_argument_type(v, 1)) == 1)
        count = coerce_value(v->im, count, ir_lane_type(type));
    return ir_binary(v->builder, op, integers_at(v, 0), splat_lanes(v, count, type));
}

// The detail says how many of the last arguments LLVM's intrinsic takes.
IrValue vector_named(VectorCall *v) {
    uint32_t count = (uint32_t)v->row->detail;
    if (vector_argument_type(v, v->count - 1) != v->type)
        return 0;
    return emit_overloaded(v->im, v->row->text, v->values + v->count - count, count);
}

static IrValue call_by_sign(VectorCall *v, const char *name, IrValue left, IrValue right) {
    return emit_overloaded(v->im, arena_format(&v->im->arena, "%c%s", v->is_signed ? 's' : 'u', name),
                           VALUES(left, right));
}

IrValue vector_by_sign(VectorCall *v) {
    return call_by_sign(v, v->row->text, v->values[0], v->values[1]);
}

IrValue vector_absolute(VectorCall *v) {
    if (!v->is_signed)
        return v->values[0];
    return emit_overloaded(v->im, "abs", VALUES(v->values[0], ir_const(v->builder, IR_BOOL, false)));
}

static IrValue multiply_add(VectorCall *v) {
    IrValue apart =
        ir_binary(v->builder, IR_ADD, ir_binary(v->builder, IR_MUL, v->values[0], v->values[1]), v->values[2]);
    if (!ir_is_float(v->type))
        return apart;
    IrValue has_fma = test_feature(v->im, instruction_set_of(v->im)->fma_feature);
    return ir_select(v->builder, has_fma, emit_overloaded(v->im, "fma", v->values, 3), apart);
}

// Floats are added in pairs, as on the JIT.
static IrValue add_in_pairs(VectorCall *v, IrValue vector, uint32_t start, uint32_t count) {
    if (count == 1)
        return lane_at(v, vector, start);
    IrValue lower = add_in_pairs(v, vector, start, count / 2);
    return ir_binary(v->builder, IR_ADD, lower, add_in_pairs(v, vector, start + count / 2, count / 2));
}

static IrValue sum(VectorCall *v) {
    IrValue vector = v->count == 2 ? ir_binary(v->builder, IR_MUL, v->values[0], v->values[1]) : v->values[0];
    if (ir_is_float(v->type))
        return add_in_pairs(v, vector, 0, ir_lane_count(v->type));
    return emit_intrinsic(v->im, overloaded_name(v->im, "vector.reduce.add", v->type), v->result, &vector, 1);
}

// ---- Comparisons

enum { OP_MASK = 0xFF };

IrValue compare_lanes(VectorCall *v, IrValue left, IrValue right) {
    IrOp op = (IrOp)(v->row->detail & OP_MASK);
    if (!v->is_signed && !ir_is_float(v->type) && (op == IR_LT || op == IR_LE))
        op = op == IR_LT ? IR_ULT : IR_ULE;
    bool swaps = v->row->detail & SWAP;
    return ir_binary(v->builder, op, swaps ? right : left, swaps ? left : right);
}

IrValue vector_compare(VectorCall *v) {
    return compare_lanes(v, v->values[0], v->values[1]);
}

static IrValue sign_bits(VectorCall *v, IrValue vector) {
    return ir_unary(v->builder, IR_SIGN_BITS, ir_lane_count(v->type) > 32 ? IR_I64 : IR_I32, vector);
}

IrValue vector_sign_bits(VectorCall *v) {
    return convert_lanes(v, sign_bits(v, v->values[0]), v->result, false);
}

static IrValue compare_all(VectorCall *v) {
    IrValue bits = sign_bits(v, vector_compare(v));
    int64_t every_lane = (int64_t)(UINT64_MAX >> (64 - ir_lane_count(v->type)));
    return ir_binary(v->builder, IR_EQ, bits, ir_const(v->builder, type_of_value(v->im, bits), every_lane));
}

static IrValue compare_any(VectorCall *v) {
    IrValue bits = sign_bits(v, vector_compare(v));
    return ir_binary(v->builder, IR_NE, bits, ir_const(v->builder, type_of_value(v->im, bits), 0));
}

// ---- Conversions

static IrValue to_floats(VectorCall *v) {
    return convert_lanes(v, v->values[0], ir_lane_type(v->result), v->is_signed);
}

IrValue vector_to_integers(VectorCall *v) {
    return ir_unary(v->builder, (IrOp)v->row->detail, v->result, v->values[0]);
}

static IrValue widen(VectorCall *v) {
    return convert_lanes(v, half(v), ir_lane_type(v->result), v->is_signed);
}

IrValue clamp_to_result(VectorCall *v, IrValue value) {
    int64_t limit = (int64_t)1 << (8 * lane_size(v->result) - v->is_signed);
    value = call_by_sign(v, "min", value, lanes_const(v, limit - 1));
    return v->is_signed ? call_by_sign(v, "max", value, lanes_const(v, -limit)) : value;
}

// The detail is true if it saturates.
static IrValue narrow(VectorCall *v) {
    IrValue both[2] = {v->values[0], v->values[1]};
    for (uint32_t i = 0; i < 2 && v->row->detail && !ir_is_float(v->type); i++)
        both[i] = clamp_to_result(v, both[i]);
    IrType lane = ir_lane_type(v->result);
    if (ir_type_size(v->type) < MAX_VECTOR_SIZE)
        return convert_lanes(v, join_lanes(v, both[0], both[1]), lane, v->is_signed);
    both[0] = convert_lanes(v, both[0], lane, v->is_signed);
    return join_lanes(v, both[0], convert_lanes(v, both[1], lane, v->is_signed));
}

#define ROW(name, expand, detail) {name, FOR_ALL, expand, detail, NULL, NULL}
#define OPERATOR(operator, name, expand, detail) ROW("op_" operator, expand, detail), ROW(name, expand, detail)
#define ON_FLOATS(name, text, count) {name, FOR_FLOATS, vector_named, count, text, NULL}
#define ON_INTEGERS(name, text) {name, FOR_INTEGERS, vector_by_sign, 0, text, NULL}
#define COMPARISON(name, op) \
    ROW(name, vector_compare, op), ROW(name "All", compare_all, op), ROW(name "Any", compare_any, op)
#define AS(name) ROW("As" name, resize, 0)

// clang-format off
static const VectorRow one_lane_rows[] = {
    ROW("get_Count", lane_count, 0), ROW("get_ElementCount", lane_count, 0),
    ROW("get_Zero", constant_bits, 0), ROW("get_AllBitsSet", constant_bits, -1),
    ROW("get_One", ones, 0), ROW("get_Indices", indices, 0),
    ROW("Create", create, 0),
    ROW("CreateScalar", vector_from_lowest, 0), ROW("CreateScalarUnsafe", vector_from_lowest, 0),
    ROW("ToScalar", vector_lowest, 0),
    ROW("GetLower", half, false), ROW("GetUpper", half, true),
    ROW("WithLower", with_half, false), ROW("WithUpper", with_half, true),
    ROW("ToVector128", resize, 0), ROW("ToVector128Unsafe", resize, 0),
    ROW("ToVector256", resize, 0), ROW("ToVector256Unsafe", resize, 0),
    ROW("ToVector512", resize, 0), ROW("ToVector512Unsafe", resize, 0),
    ROW("op_Explicit", resize, 0), ROW("op_UnaryPlus", resize, 0),
    AS(""), AS("Byte"), AS("SByte"), AS("Int16"), AS("UInt16"), AS("Int32"), AS("UInt32"), AS("Int64"), AS("UInt64"),
    AS("NInt"), AS("NUInt"), AS("Single"), AS("Double"), AS("Vector"), AS("Vector128"), AS("Vector256"),
    AS("Vector512"), AS("Vector128Unsafe"), AS("Vector2"), AS("Vector3"), AS("Vector4"), AS("Plane"), AS("Quaternion"),
    ROW("Load", vector_load, 0), ROW("LoadUnsafe", vector_load, 0),
    ROW("LoadAligned", vector_load, 0), ROW("LoadAlignedNonTemporal", vector_load, 0),
    ROW("Store", vector_store, 0), ROW("StoreUnsafe", vector_store, 0),
    ROW("StoreAligned", vector_store, 0), ROW("StoreAlignedNonTemporal", vector_store, 0),
};

static const VectorRow rows[] = {
    ROW("GetElement", element, 0), ROW("WithElement", element, 0),
    OPERATOR("Addition", "Add", vector_binary, IR_ADD),
    OPERATOR("Subtraction", "Subtract", vector_binary, IR_SUB),
    OPERATOR("Multiply", "Multiply", vector_binary, IR_MUL),
    {"op_Division", FOR_FLOATS, vector_binary, IR_DIV, NULL, NULL},
    {"Divide", FOR_FLOATS, vector_binary, IR_DIV, NULL, NULL},
    OPERATOR("UnaryNegation", "Negate", vector_negate, 0),
    OPERATOR("BitwiseAnd", "BitwiseAnd", vector_binary, IR_AND),
    OPERATOR("BitwiseOr", "BitwiseOr", vector_binary, IR_OR),
    OPERATOR("ExclusiveOr", "Xor", vector_binary, IR_XOR),
    OPERATOR("OnesComplement", "OnesComplement", vector_complement, 0),
    OPERATOR("LeftShift", "ShiftLeft", shift, IR_SHL),
    OPERATOR("RightShift", "ShiftRightArithmetic", shift, IR_SHR),
    OPERATOR("UnsignedRightShift", "ShiftRightLogical", shift, IR_USHR),
    ROW("AndNot", and_not, 0), ROW("ConditionalSelect", vector_select_bits, 0),
    ON_INTEGERS("AddSaturate", "add.sat"), ON_INTEGERS("SubtractSaturate", "sub.sat"),
    ON_INTEGERS("Min", "min"), ON_FLOATS("Min", "minimum", 2),
    ON_INTEGERS("Max", "max"), ON_FLOATS("Max", "maximum", 2),
    ON_INTEGERS("MinNative", "min"), ON_INTEGERS("MaxNative", "max"),
    ON_FLOATS("Abs", "fabs", 1), ROW("Abs", vector_absolute, 0),
    ON_FLOATS("Sqrt", "sqrt", 1), ON_FLOATS("SquareRoot", "sqrt", 1),
    ON_FLOATS("Floor", "floor", 1), ON_FLOATS("Ceiling", "ceil", 1),
    ON_FLOATS("Truncate", "trunc", 1), ON_FLOATS("Round", "roundeven", 1),
    ON_FLOATS("FusedMultiplyAdd", "fma", 3), ROW("MultiplyAddEstimate", multiply_add, 0),
    ROW("Sum", sum, 0), ROW("Dot", sum, 0),

    COMPARISON("Equals", IR_EQ),
    COMPARISON("LessThan", IR_LT), COMPARISON("GreaterThan", IR_LT | SWAP),
    COMPARISON("LessThanOrEqual", IR_LE), COMPARISON("GreaterThanOrEqual", IR_LE | SWAP),
    ROW("op_Equality", compare_all, IR_EQ), ROW("op_Inequality", compare_any, IR_NE),
    ROW("ExtractMostSignificantBits", vector_sign_bits, 0),

    ROW("ConvertToSingle", to_floats, 0), ROW("ConvertToDouble", to_floats, 0),
    ROW("ConvertToInt32", vector_to_integers, IR_FLOAT_TO_INT),
    ROW("ConvertToUInt32", vector_to_integers, IR_FLOAT_TO_UINT),
    ROW("ConvertToInt64", vector_to_integers, IR_FLOAT_TO_INT),
    ROW("ConvertToUInt64", vector_to_integers, IR_FLOAT_TO_UINT),
    ROW("WidenLower", widen, false), ROW("WidenUpper", widen, true),
    ROW("Narrow", narrow, false), ROW("NarrowWithSaturation", narrow, true),
};
// clang-format on

const VectorTable one_lane_table = {.rows = one_lane_rows, .count = COUNT_OF(one_lane_rows)};
const VectorTable portable_table = {.rows = rows, .count = COUNT_OF(rows), .older = &one_lane_table};
