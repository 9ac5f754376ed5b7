// Building blocks for vector operations: their types, and moving and converting lanes.
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"

IrType lanes_of(Type *vector) {
    Type *element = is_vector_type(vector) ? vector->arguments.items[0] : NULL;
    if (!element || element->is_enum || element->kind < TYPE_I8 || element->kind > TYPE_F64)
        return IR_VOID;
    return ir_vector_type(scalar_type(element), value_size(vector) / value_size(element));
}

static bool is_vector_tuple(const Type *type) {
    return type->kind == TYPE_STRUCT && type->arguments.count > 1 && starts_with(type->name, "ValueTuple`") &&
           is_vector_type(type->arguments.items[0]);
}

uint32_t vector_count(Type *type) {
    return is_vector_tuple(type) ? type->arguments.count : is_vector_type(type);
}

Type *vector_element(const Type *type) {
    if (is_vector_tuple(type))
        type = type->arguments.items[0];
    if (is_vector_type(type))
        return type->arguments.items[0];
    return type->kind == TYPE_POINTER ? type->element : (Type *)type;
}

uint32_t lane_size(IrType type) {
    return ir_type_size(ir_lane_type(type));
}

IrType with_lanes(IrType type, IrType lane) {
    return ir_vector_type(lane, ir_type_size(type) / ir_type_size(lane));
}

IrType integer_lanes(IrType type) {
    return ir_is_float(type) ? with_lanes(type, ir_lane_type(type) == IR_F32 ? IR_I32 : IR_I64) : type;
}

IrType vector_argument_type(const VectorCall *v, uint32_t index) {
    return type_of_value(v->im, v->values[index]);
}

IrValue cast_lanes(VectorCall *v, IrValue value, IrType type) {
    return ir_unary(v->builder, IR_BITCAST, type, value);
}

IrValue lane_at(VectorCall *v, IrValue vector, uint32_t lane) {
    IrType type = type_of_value(v->im, vector);
    if (ir_lane_count(type) == 1)
        return vector;
    return IR_EMIT(v->builder, ((IrInstr){.op = IR_EXTRACT, .type = ir_lane_type(type)}), vector,
                   const_i32(v->im, (int32_t)lane));
}

IrValue with_lane(VectorCall *v, IrValue vector, uint32_t lane, IrValue value) {
    IrInstr insert = {.op = IR_INSERT, .type = type_of_value(v->im, vector)};
    if (ir_lane_count(insert.type) == 1)
        return value;
    return IR_EMIT(v->builder, insert, vector, value, const_i32(v->im, (int32_t)lane));
}

IrValue splat_lanes(VectorCall *v, IrValue value, IrType type) {
    return type_of_value(v->im, value) == type ? value : ir_unary(v->builder, IR_SPLAT, type, value);
}

IrValue invert_lanes(VectorCall *v, IrValue value) {
    return ir_binary(v->builder, IR_XOR, value, ir_const(v->builder, type_of_value(v->im, value), -1));
}

static IrValue shuffle(VectorCall *v, IrValue first, IrValue second, const int *lanes, uint32_t count) {
    IrValue values[2 + MAX_LANES] = {first, second};
    for (uint32_t i = 0; i < count; i++)
        values[2 + i] = const_i32(v->im, lanes[i]);
    IrType type = ir_vector_type(ir_lane_type(type_of_value(v->im, first)), count);
    return ir_emit(v->builder, (IrInstr){.op = IR_SHUFFLE, .type = type, .value_count = 2 + count}, values);
}

IrValue pick_lanes(VectorCall *v, IrValue first, IrValue second, const int *lanes, uint32_t count) {
    int picked[MAX_LANES] = {0}, kept[MAX_LANES] = {0};
    bool has_zeros = false;
    for (uint32_t i = 0; i < count; i++) {
        has_zeros |= lanes[i] == ZERO_LANE;
        picked[i] = lanes[i] == ZERO_LANE ? 0 : lanes[i];
        kept[i] = (int)(lanes[i] == ZERO_LANE ? count + i : i);
    }
    IrValue result = shuffle(v, first, second, picked, count);
    return has_zeros ? shuffle(v, result, ir_const(v->builder, type_of_value(v->im, result), 0), kept, count) : result;
}

IrValue slice_lanes(VectorCall *v, IrValue vector, uint32_t start, uint32_t count) {
    IrType type = type_of_value(v->im, vector);
    uint32_t available = ir_lane_count(type);
    if (start == 0 && count == available)
        return vector;
    if (count == 1)
        return lane_at(v, vector, start);
    if (available == 1)
        return with_lane(v, ir_const(v->builder, ir_vector_type(type, count), 0), 0, vector);
    int lanes[MAX_LANES] = {0};
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int)(start + i < available ? start + i : available);
    return shuffle(v, vector, ir_const(v->builder, type, 0), lanes, count);
}

IrValue join_lanes(VectorCall *v, IrValue lower, IrValue upper) {
    IrType half = type_of_value(v->im, lower);
    uint32_t count = 2 * ir_lane_count(half);
    if (count == 2)
        return from_lanes(v, ir_vector_type(half, 2), (IrValue[MAX_LANES]){lower, upper});
    int lanes[MAX_LANES] = {0};
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int)i;
    return shuffle(v, lower, upper, lanes, count);
}

static IrValue insert_each(VectorCall *v, IrType type, const IrValue *lanes) {
    IrValue vector = splat_lanes(v, lanes[0], type);
    for (uint32_t i = 1; i < ir_lane_count(type); i++)
        if (lanes[i] != lanes[0])
            vector = with_lane(v, vector, i, lanes[i]);
    return vector;
}

// Constants are packed into words, which take fewer instructions.
IrValue from_lanes(VectorCall *v, IrType type, const IrValue *lanes) {
    int64_t words[MAX_VECTOR_SIZE / 8] = {0};
    for (uint32_t i = 0; i < ir_lane_count(type); i++) {
        int64_t number = 0;
        if (!ir_is_const(v->im->function, lanes[i], &number))
            return insert_each(v, type, lanes);
        memcpy((char *)words + i * lane_size(type), &number, lane_size(type));
    }
    IrValue packed[COUNT_OF(words)] = {0};
    for (uint32_t i = 0; i < ir_type_size(type) / 8; i++)
        packed[i] = const_i64(v->im, words[i]);
    return cast_lanes(v, insert_each(v, with_lanes(type, IR_I64), packed), type);
}

bool constant_bytes(VectorCall *v, IrValue vector, uint8_t bytes[MAX_VECTOR_SIZE]) {
    const IrFunction *function = v->im->function;
    const IrInstr *made = ir_instr(function, vector);
    const IrValue *operands = ir_values(function, made);
    uint32_t size = lane_size(made->type);
    int64_t number = 0, lane = 0;
    if (ir_is_const(function, vector, &number)) {
        for (uint32_t offset = 0; offset < ir_type_size(made->type); offset += size)
            memcpy(bytes + offset, &number, size);
        return true;
    }
    if (made->op == IR_BITCAST)
        return constant_bytes(v, operands[0], bytes);
    if (made->op != IR_INSERT || !ir_is_const(function, operands[1], &number) ||
        !ir_is_const(function, operands[2], &lane) || (uint64_t)lane >= ir_lane_count(made->type) ||
        !constant_bytes(v, operands[0], bytes))
        return false;
    memcpy(bytes + lane * size, &number, size);
    return true;
}

IrValue convert_lanes(VectorCall *v, IrValue value, IrType lane, bool is_signed) {
    IrType from = type_of_value(v->im, value);
    IrOp op = is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND;
    if (ir_is_float(from))
        op = IR_FLOAT_RESIZE;
    else if (ir_is_float(lane))
        op = is_signed ? IR_INT_TO_FLOAT : IR_UINT_TO_FLOAT;
    else if (ir_type_size(lane) < lane_size(from))
        op = IR_TRUNCATE;
    return ir_unary(v->builder, op, ir_vector_type(lane, ir_lane_count(from)), value);
}

IrValue load_lanes(VectorCall *v, IrValue address, IrType type) {
    return ir_load(v->builder, type, address, IR_ALIAS_ANY, IR_MAY_FAULT);
}

IrValue store_lanes(VectorCall *v, IrValue address, IrValue value) {
    ir_store(v->builder, address, value, IR_ALIAS_ANY, IR_MAY_FAULT);
    return value;
}
