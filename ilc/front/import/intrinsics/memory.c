// Intrinsics on addresses: Unsafe, spans, constant data, atomic operations and fences.
#include "ilc/front/import/arrays.h"
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

// ---- Unsafe. Its results have neither a known type nor an alias class, since it serves to read one type as another.

static bool same_address(Importer *im, Call *call) {
    return give_operand(call, scalar_operand(call_argument(im, call, 0)));
}

static bool cast_unchecked(Importer *im, Call *call) {
    TypeList types = call->method->arguments;
    expose_cast(im, types.count == 2 ? types.items[0] : call->args[0].type, types.items[types.count - 1]);
    return same_address(im, call);
}

static bool nothing(Importer *im, Call *call) {
    (void)im, (void)call;
    return true;
}

static bool size_of_argument(Importer *im, Call *call) {
    return give_value(im, call, const_i32(im, (int32_t)value_size(call_generic_argument(call, 0))));
}

enum { IN_ELEMENTS = 1, BACKWARDS = 2 };

static bool move_address(Importer *im, Call *call) {
    IrValue address = call_argument(im, call, 0), bytes = coerce_value(im, call_argument(im, call, 1), IR_I64);
    if (call->detail & IN_ELEMENTS)
        bytes = ir_binary(im->builder, IR_MUL, bytes, const_i64(im, value_size(call_generic_argument(call, 0))));
    if (call->detail & BACKWARDS)
        bytes = ir_unary(im->builder, IR_NEG, IR_I64, bytes);
    bool stays_inside = call_result_type(call)->kind == TYPE_BYREF && ir_is_not_null(im->function, address);
    IrInstr offset = {.op = IR_OFFSET, .type = IR_PTR, .flags = stays_inside ? IR_NOT_NULL : 0};
    return give_operand(call, scalar_operand(IR_EMIT(im->builder, offset, address, bytes)));
}

static bool distance(Importer *im, Call *call) {
    IrValue origin = call_argument(im, call, 0), target = call_argument(im, call, 1);
    return give_value(im, call, byref_distance(im, origin, target));
}

enum { REVERSED = 0x100 };

static bool compare_addresses(Importer *im, Call *call) {
    bool is_reversed = call->detail & REVERSED;
    IrValue left = call_argument(im, call, is_reversed), right = call_argument(im, call, !is_reversed);
    return give_value(im, call, ir_binary(im->builder, (IrOp)(call->detail & ~REVERSED), left, right));
}

static bool null_reference(Importer *im, Call *call) {
    return give_operand(call, scalar_operand(null_pointer(im)));
}

static bool is_null_reference(Importer *im, Call *call) {
    return give_value(im, call, ir_binary(im->builder, IR_EQ, call_argument(im, call, 0), null_pointer(im)));
}

static Place place_of(Importer *im, const Call *call, uint32_t index, Type *type) {
    Place place = place_at_pointer(im, call->args[index], type);
    place.flags |= (uint16_t)call->detail;
    return place;
}

static bool read_value(Importer *im, Call *call) {
    return give_operand(call, load_operand(im, place_of(im, call, 0, call_result_type(call)), call_result_type(call)));
}

static bool write_value(Importer *im, Call *call) {
    Type *type = call_parameter_type(call, 1);
    store_operand(im, place_of(im, call, 0, type), type, call->args[1]);
    return true;
}

static bool copy_value(Importer *im, Call *call) {
    Type *type = call_generic_argument(call, 0);
    store_operand(im, place_of(im, call, 0, type), type, load_operand(im, place_of(im, call, 1, type), type));
    return true;
}

static bool copy_or_fill(Importer *im, Call *call) {
    IrValue size = ir_unary(im->builder, IR_ZERO_EXTEND, IR_I64, call_argument(im, call, 2));
    emit_block_operation(im, (IrOp)call->detail, call_argument(im, call, 0), call_argument(im, call, 1), size);
    return true;
}

static bool cast_bits(Importer *im, Call *call) {
    Type *from = call_parameter_type(call, 0), *to = call_result_type(call);
    if (!type_is_value(from) || !type_is_value(to) || value_size(from) != value_size(to))
        return false;
    const ValueForm *source = value_form(im, from), *target = value_form(im, to);
    if (source->count != 1 || target->count != 1 || ir_type_size(source->parts[0].type) != value_size(from) ||
        ir_type_size(target->parts[0].type) != value_size(to))
        return give_operand(call, load_operand(im, frame_place(spill_operand(im, call->args[0], from)), to));
    IrValue bits = ir_unary(im->builder, IR_BITCAST, target->parts[0].type, call_argument(im, call, 0));
    return give_operand(call, operand_from_parts(im, to, &bits));
}

static bool unbox(Importer *im, Call *call) {
    return give_operand(call, scalar_operand(unbox_address(im, call->args[0], call_generic_argument(call, 0))));
}

// ---- Arrays, strings and spans

static bool array_data(Importer *im, Call *call) {
    if (!call->method->arguments.count)
        return false;
    IrValue array = call_argument(im, call, 0);
    check_not_null(im, array);
    return give_operand(call, scalar_operand(address_inside(im, array, const_i64(im, ILC_ELEMENTS_OFFSET))));
}

static bool length(Importer *im, Call *call) {
    return give_value(im, call, load_length(im, call_argument(im, call, 0)));
}

static IrValue checked_element(Importer *im, IrValue first, IrValue count, IrValue index, uint32_t size) {
    emit_check(im, ir_binary(im->builder, IR_ULT, index, count), "IndexOutOfRange");
    IrValue wide = ir_unary(im->builder, IR_ZERO_EXTEND, IR_I64, index);
    IrInstr product = {.op = IR_MUL, .type = IR_I64, .flags = IR_NO_WRAP};
    return address_inside(im, first, IR_EMIT(im->builder, product, wide, const_i64(im, size)));
}

static bool string_character(Importer *im, Call *call) {
    IrValue string = call_argument(im, call, 0), count = load_length(im, string);
    IrValue first = address_inside(im, string, const_i64(im, ILC_CHARS_OFFSET));
    IrValue address = checked_element(im, first, count, call_argument(im, call, 1), sizeof(uint16_t));
    return give_value(im, call, ir_load(im->builder, IR_I16, address, IR_ALIAS_ANY, 0));
}

static IrValue span_field(Importer *im, const Call *call, const char *name, IrType type, uint16_t flags) {
    Place place = field_place(im, call->args[0], required_field(call->method->owner, name));
    return ir_load(im->builder, type, place.address, IR_ALIAS_ANY, place.flags | flags);
}

static bool span_length(Importer *im, Call *call) {
    return give_value(im, call, span_field(im, call, "_length", IR_I32, IR_NOT_NEGATIVE));
}

static bool span_element(Importer *im, Call *call) {
    IrValue count = span_field(im, call, "_length", IR_I32, IR_NOT_NEGATIVE);
    IrValue first = span_field(im, call, "_reference", IR_PTR, 0);
    IrValue address =
        checked_element(im, first, count, call_argument(im, call, 1), value_size(call_generic_argument(call, 0)));
    return give_operand(call, object_of_type(address, call_result_type(call)));
}

// Constant data comes as the handle of the field that holds it.
static bool data_of(Importer *im, Operand handle, IrValue *address, uint32_t *size) {
    Blob bytes = {0};
    if (!handle.field || !field_initial_bytes(handle.field, &bytes))
        return false;
    *address = symbol_address(im, symbol_for_field(handle.field));
    *size = bytes.size;
    return true;
}

static bool initialize_array(Importer *im, Call *call) {
    Type *type = call->args[0].type;
    IrValue array = call_argument(im, call, 0), data = 0;
    uint32_t available = 0;
    if (!type || !type_is_array(type) || type->element->kind >= TYPE_STRUCT ||
        !data_of(im, call->args[1], &data, &available))
        return false;
    IrValue count = ir_unary(im->builder, IR_ZERO_EXTEND, IR_I64, load_length(im, array));
    IrValue size = ir_binary(im->builder, IR_MUL, count, const_i64(im, value_size(type->element)));
    emit_check(im, ir_binary(im->builder, IR_ULE, size, const_i64(im, available)), "Argument");
    uint32_t bounds = type->kind == TYPE_RECTANGULAR_ARRAY ? 2 * (uint32_t)sizeof(int32_t) * type->rank : 0;
    IR_EMIT(im->builder, ((IrInstr){.op = IR_COPY}),
            address_inside(im, array, const_i64(im, ILC_ELEMENTS_OFFSET + bounds)), data, size);
    return true;
}

static bool create_span(Importer *im, Call *call) {
    Type *element = call_generic_argument(call, 0);
    IrValue data = 0;
    uint32_t size = 0;
    if (element->kind >= TYPE_STRUCT || !data_of(im, call->args[0], &data, &size))
        return false;
    IrValue parts[MAX_PARTS] = {data, const_i32(im, (int32_t)(size / value_size(element)))};
    return give_operand(call, operand_from_parts(im, call_result_type(call), parts));
}

// ---- Threads

static bool atomic(Importer *im, Call *call) {
    Type *type = call_result_type(call);
    if (type->kind == TYPE_STRUCT)
        return false;
    IrInstr access = {.op = (uint8_t)call->detail, .type = scalar_type(type), .value_count = call->count};
    if (type_is_reference(type))
        access.flags = IR_BARRIER;
    IrValue values[3] = {0};
    for (uint32_t i = 0; i < call->count; i++)
        values[i] = call_argument(im, call, i);
    check_fault(im, place_at_pointer(im, call->args[0], type));
    return give_value(im, call, ir_emit(im->builder, access, values));
}

static bool fence(Importer *im, Call *call) {
    ir_emit(im->builder, (IrInstr){.op = IR_FENCE, .flags = (uint16_t)call->detail}, NULL);
    return true;
}

static bool poll(Importer *im, Call *call) {
    (void)call;
    ir_emit(im->builder, (IrInstr){.op = IR_POLL}, NULL);
    return true;
}

static bool keep_alive(Importer *im, Call *call) {
    IR_EMIT(im->builder, ((IrInstr){.op = IR_KEEP_ALIVE, .flags = IR_VOLATILE}), call_argument(im, call, 0));
    return true;
}

#define UNSAFE "System.Runtime.CompilerServices.Unsafe"
#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"
#define INTERLOCKED "System.Threading.Interlocked"
#define VOLATILE "System.Threading.Volatile"
#define BITS "System.BitConverter"

static const Intrinsic rows[] = {
    {UNSAFE, "As", cast_unchecked, 0},
    {UNSAFE, "AsRef", same_address, 0},
    {UNSAFE, "AsPointer", same_address, 0},
    {UNSAFE, "SkipInit", nothing, 0},
    {UNSAFE, "SizeOf", size_of_argument, 0},
    {UNSAFE, "Add", move_address, IN_ELEMENTS},
    {UNSAFE, "Subtract", move_address, IN_ELEMENTS | BACKWARDS},
    {UNSAFE, "AddByteOffset", move_address, 0},
    {UNSAFE, "SubtractByteOffset", move_address, BACKWARDS},
    {UNSAFE, "ByteOffset", distance, 0},
    {UNSAFE, "AreSame", compare_addresses, IR_EQ},
    {UNSAFE, "IsAddressLessThan", compare_addresses, IR_ULT},
    {UNSAFE, "IsAddressLessThanOrEqualTo", compare_addresses, IR_ULE},
    {UNSAFE, "IsAddressGreaterThan", compare_addresses, IR_ULT | REVERSED},
    {UNSAFE, "IsAddressGreaterThanOrEqualTo", compare_addresses, IR_ULE | REVERSED},
    {UNSAFE, "NullRef", null_reference, 0},
    {UNSAFE, "IsNullRef", is_null_reference, 0},
    {UNSAFE, "Read", read_value, 0},
    {UNSAFE, "ReadUnaligned", read_value, 0},
    {UNSAFE, "Write", write_value, 0},
    {UNSAFE, "WriteUnaligned", write_value, 0},
    {UNSAFE, "Copy", copy_value, 0},
    {UNSAFE, "CopyBlock", copy_or_fill, IR_COPY},
    {UNSAFE, "CopyBlockUnaligned", copy_or_fill, IR_COPY},
    {UNSAFE, "InitBlock", copy_or_fill, IR_FILL},
    {UNSAFE, "InitBlockUnaligned", copy_or_fill, IR_FILL},
    {UNSAFE, "BitCast", cast_bits, 0},
    {UNSAFE, "Unbox", unbox, 0},
    {BITS, "DoubleToInt64Bits", cast_bits, 0},
    {BITS, "DoubleToUInt64Bits", cast_bits, 0},
    {BITS, "Int64BitsToDouble", cast_bits, 0},
    {BITS, "UInt64BitsToDouble", cast_bits, 0},
    {BITS, "SingleToInt32Bits", cast_bits, 0},
    {BITS, "SingleToUInt32Bits", cast_bits, 0},
    {BITS, "Int32BitsToSingle", cast_bits, 0},
    {BITS, "UInt32BitsToSingle", cast_bits, 0},
    {"System.Runtime.InteropServices.MemoryMarshal", "GetArrayDataReference", array_data, 0},
    {"System.Array", "get_Length", expand_element_count, 0},
    {"System.String", "get_Length", length, 0},
    {"System.String", "get_Chars", string_character, 0},
    {"System.Span`1", "get_Length", span_length, 0},
    {"System.Span`1", "get_Item", span_element, 0},
    {"System.ReadOnlySpan`1", "get_Length", span_length, 0},
    {"System.ReadOnlySpan`1", "get_Item", span_element, 0},
    {HELPERS, "InitializeArray", initialize_array, 0},
    {HELPERS, "CreateSpan", create_span, 0},
    {INTERLOCKED, "Exchange", atomic, IR_EXCHANGE},
    {INTERLOCKED, "CompareExchange", atomic, IR_COMPARE_EXCHANGE},
    {INTERLOCKED, "ExchangeAdd", atomic, IR_FETCH_ADD},
    {INTERLOCKED, "And", atomic, IR_FETCH_AND},
    {INTERLOCKED, "Or", atomic, IR_FETCH_OR},
    {INTERLOCKED, "MemoryBarrier", fence, IR_VOLATILE},
    {VOLATILE, "Read", read_value, IR_VOLATILE},
    {VOLATILE, "Write", write_value, IR_VOLATILE},
    {VOLATILE, "ReadBarrier", fence, 0},
    {VOLATILE, "WriteBarrier", fence, 0},
    {"System.Threading.Thread", "FastPollGC", poll, 0},
    {"System.GC", "KeepAlive", keep_alive, 0},
};

void load_memory_intrinsics(Imports *imports) {
    add_intrinsics(imports, rows, COUNT_OF(rows));
}
