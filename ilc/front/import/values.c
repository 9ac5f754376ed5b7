// Operands: their forms, and moving them between the stack and memory.
#include "ilc/front/import/values.h"

#include "codegen/ir/halves.h"
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/types/names.h"

enum {
    MAX_CHUNKED_SIZE = 32,  // of a struct that is held as plain words: four, as many as a function can return
    MAX_STACK_DEPTH = 65536 // a method's header gives its deepest stack in 16 bits
};

Type *primitive_type(Importer *im, TypeKind kind) {
    return universe_primitive(im->universe, kind);
}

Type *known_type(Importer *im, KnownType which) {
    return universe_known(im->universe, which);
}

IrType scalar_type(const Type *type) {
    static const IrType primitives[TYPE_STRUCT] = {
        [TYPE_BOOL] = IR_I8,  [TYPE_CHAR] = IR_I16,  [TYPE_I8] = IR_I8,   [TYPE_U8] = IR_I8,   [TYPE_I16] = IR_I16,
        [TYPE_U16] = IR_I16,  [TYPE_I32] = IR_I32,   [TYPE_U32] = IR_I32, [TYPE_I64] = IR_I64, [TYPE_U64] = IR_I64,
        [TYPE_NINT] = IR_I64, [TYPE_NUINT] = IR_I64, [TYPE_F32] = IR_F32, [TYPE_F64] = IR_F64};
    return type->kind < TYPE_STRUCT ? primitives[type->kind] : IR_PTR;
}

uint32_t value_size(Type *type) {
    return type->kind == TYPE_STRUCT || type->kind == TYPE_VOID ? type_layout(type)->size
                                                                : ir_type_size(scalar_type(type));
}

static bool add_part(ValueForm *form, uint32_t offset, IrType type, bool is_reference) {
    if (form->count == MAX_PARTS)
        return false;
    form->parts[form->count].offset = offset;
    form->parts[form->count].type = type;
    form->parts[form->count++].is_reference = is_reference;
    return true;
}

bool is_vector_type(const Type *type) {
    return type->kind == TYPE_STRUCT && type->arguments.count == 1 &&
           (type_is(type, KNOWN_VECTOR128) || type_is(type, KNOWN_VECTOR256) || type_is(type, KNOWN_VECTOR) ||
            type_is(type, KNOWN_VECTOR64) || type_is(type, KNOWN_VECTOR512));
}

IrType register_vector(Type *type) {
    if (!is_vector_type(type))
        return IR_VOID;
    VectorSetup vectors = universe_vectors(type->universe);
    uint32_t size = value_size(type);
    if (size < vectors.narrowest || size > vectors.widest)
        return IR_VOID;
    return size == 8 ? ir_vector_type(IR_I32, 2) : ir_vector_type(IR_I64, size / 8);
}

static bool add_chunks(ValueForm *form, Type *type, uint32_t start) {
    static const IrType widths[] = {IR_I64, IR_I32, IR_I16, IR_I8};
    uint32_t size = value_size(type);
    uint64_t references = 0;
    if (size > MAX_CHUNKED_SIZE)
        return false;
    type_reference_words(type, &references);
    form->is_chunked = true;
    uint32_t offset = 0;
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        for (; offset + ir_type_size(widths[i]) <= size; offset += ir_type_size(widths[i])) {
            bool is_reference = references >> (offset / 8) & 1;
            if (!add_part(form, start + offset, is_reference ? IR_PTR : widths[i], is_reference))
                return false;
        }
    return true;
}

static bool add_fields(ValueForm *form, Type *type, uint32_t start) {
    if (type->kind != TYPE_STRUCT)
        return add_part(form, start, scalar_type(type), type_is_reference(type));
    const Layout *layout = type_layout(type);
    if (register_vector(type)) {
        form->is_chunked = true;
        return add_part(form, start, register_vector(type), false);
    }
    if (layout->is_irregular && !is_vector_type(type))
        return add_chunks(form, type, start);
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *field = fields.items[i];
        if (!(field->attributes & FIELD_STATIC) && !add_fields(form, field_type(field), start + field_offset(field)))
            return false;
    }
    return true;
}

// A struct is held as its fields if they are few. One of at most 16 bytes whose fields are too many to return in
// registers is held as words instead, as is one with too many fields altogether. Any other lies in memory.
static ValueForm compute_form(Type *type) {
    ValueForm fields = {0}, chunks = {0};
    if (type->kind == TYPE_VOID)
        return fields;
    bool fits = add_fields(&fields, type, 0);
    if (fits && (fields.count <= IR_MAX_RESULTS || value_size(type) > 16))
        return fields;
    return add_chunks(&chunks, type, 0) ? chunks : (ValueForm){.in_memory = true};
}

const ValueForm *value_form(Importer *im, Type *type) {
    ValueForm *form = map_get(&im->forms, key_of(type, 0)).pointer;
    if (form)
        return form;
    if (type->is_open && type->kind != TYPE_CLASS && type->kind != TYPE_INTERFACE)
        invalid_program(im, "a value of an open generic type");
    form = arena_new(&im->arena, ValueForm, 1);
    *form = compute_form(type);
    map_at(&im->forms, key_of(type, 0))->pointer = form;
    return form;
}

// A wide vector may have to be returned in halves.
bool needs_result_buffer(const ValueForm *result) {
    uint32_t count = result->count;
    for (uint32_t i = 0; i < result->count; i++)
        count += ir_type_size(result->parts[i].type) >= IR_HALVED_SIZE;
    return result->in_memory || count > IR_MAX_RESULTS;
}

IrValue const_i32(Importer *im, int32_t number) {
    return ir_const(im->builder, IR_I32, number);
}

IrValue const_i64(Importer *im, int64_t number) {
    return ir_const(im->builder, IR_I64, number);
}

IrValue null_pointer(Importer *im) {
    return ir_const(im->builder, IR_PTR, 0);
}

IrValue symbol_address(Importer *im, Symbol *symbol) {
    return ir_symbol(im->builder, &symbol->ir);
}

IrValue code_address(Importer *im, Method *method) {
    return symbol_address(im, symbol_for_method(SYMBOL_CODE, method));
}

IrType type_of_value(Importer *im, IrValue value) {
    return ir_type_of(im->function, value);
}

IrValue coerce_value(Importer *im, IrValue value, IrType type) {
    IrType from = type_of_value(im, value);
    if (from == type)
        return value;
    if (from == IR_VOID || type == IR_VOID || ir_is_float(from) != ir_is_float(type))
        invalid_program(im, "a value of the wrong type");
    if (ir_is_float(type))
        return ir_unary(im->builder, IR_FLOAT_RESIZE, type, value);
    if (from == IR_PTR)
        return coerce_value(im, ir_unary(im->builder, IR_BITCAST, IR_I64, value), type);
    if (type == IR_PTR)
        return ir_unary(im->builder, IR_BITCAST, IR_PTR, coerce_value(im, value, IR_I64));
    return ir_unary(im->builder, ir_type_size(type) < ir_type_size(from) ? IR_TRUNCATE : IR_SIGN_EXTEND, type, value);
}

IrValue address_inside(Importer *im, IrValue object, IrValue bytes) {
    return IR_EMIT(im->builder, ((IrInstr){.op = IR_OFFSET, .type = IR_PTR, .flags = IR_NOT_NULL | IR_NO_WRAP}), object,
                   bytes);
}

// LLVM may turn one byref into a number early, and hold only a sum with it, which is no root. If the object then moved,
// a byref loaded later would lie at the wrong distance. So both stay alive until here.
IrValue byref_distance(Importer *im, IrValue origin, IrValue target) {
    IrInstr keep = {.op = IR_KEEP_ALIVE, .flags = IR_VOLATILE};
    IR_EMIT(im->builder, keep, origin);
    IR_EMIT(im->builder, keep, target);
    IrValue start = coerce_value(im, origin, IR_I64);
    return ir_binary(im->builder, IR_SUB, coerce_value(im, target, IR_I64), start);
}

IrValue new_temporary(Importer *im, Type *type) {
    uint32_t alignment = type->kind == TYPE_STRUCT ? type_layout(type)->alignment : 8;
    return ir_slot(im->builder, ir_add_slot(im->function, value_size(type), alignment > 8 ? 16 : 8));
}

IrBlockId new_block_here(Importer *im) {
    return ir_add_block(im->function, im->function->blocks.items[im->builder->block].region);
}

void emit_need(Importer *im, Symbol *symbol) {
    ir_emit(im->builder, (IrInstr){.op = IR_NEED, .handle = symbol}, NULL);
}

Operand scalar_operand(IrValue value) {
    return (Operand){.value = value};
}

Operand truth_value(Importer *im, IrValue condition) {
    return scalar_operand(ir_unary(im->builder, IR_ZERO_EXTEND, IR_I32, condition));
}

Operand object_of_type(IrValue value, Type *type) {
    return (Operand){.value = value, .type = type};
}

Operand string_operand(Importer *im, const char *utf8, size_t size) {
    uint16_t *units = arena_new(&im->arena, uint16_t, size);
    uint32_t count = utf16_from_utf8(units, utf8, (uint32_t)size);
    Symbol *literal = symbol_for_bytes(im->universe, SYMBOL_STRING, units, count * sizeof *units);
    return object_of_type(symbol_address(im, literal), known_type(im, KNOWN_STRING));
}

Operand operand_from_parts(Importer *im, Type *type, const IrValue *parts) {
    if (type->kind == TYPE_VOID)
        return (Operand){0};
    Operand operand = {.value = parts[0], .type = type, .is_struct = type->kind == TYPE_STRUCT};
    if (operand.is_struct) {
        memcpy(operand.parts, parts, value_form(im, type)->count * sizeof *parts);
    } else if (value_size(type) < 4) {
        bool is_signed = type->kind == TYPE_I8 || type->kind == TYPE_I16;
        operand.value = ir_unary(im->builder, is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND, IR_I32, parts[0]);
    }
    return operand;
}

// IL may pass a struct where another of its size is declared, and a handle struct for the integer in it.
static Operand reinterpret(Importer *im, Operand operand, Type *type) {
    Type *own = operand.is_struct ? operand.type : primitive_type(im, TYPE_NINT);
    if (value_size(own) != value_size(type))
        invalid_program(im, "a value of the wrong type");
    return load_operand(im, frame_place(spill_operand(im, operand, own)), type);
}

void operand_to_parts(Importer *im, Operand operand, Type *type, IrValue *parts) {
    operand = settle_box(im, operand);
    if (operand.is_struct ? operand.type != type : type->kind == TYPE_STRUCT)
        operand = reinterpret(im, operand, type);
    const ValueForm *form = value_form(im, type);
    if (type->kind == TYPE_STRUCT)
        memcpy(parts, operand.parts, (form->in_memory ? 1 : form->count) * sizeof *parts);
    else
        parts[0] = coerce_value(im, operand.value, scalar_type(type));
}

Place place_at_pointer(Importer *im, Operand pointer, Type *type) {
    if (pointer.is_struct)
        invalid_program(im, "a struct where an address belongs");
    if (type_of_value(im, pointer.value) == IR_I64 || (pointer.type && pointer.type->kind == TYPE_POINTER))
        expose_bytes(im, type);
    Place place = {.address = coerce_value(im, pointer.value, IR_PTR), .flags = im->is_volatile ? IR_VOLATILE : 0};
    if (!ir_is_not_null(im->function, place.address))
        place.flags |= IR_MAY_FAULT;
    Type *pointee = pointer.alias && pointer.type ? pointer.type->element : NULL;
    bool are_scalars = pointee && pointee->kind != TYPE_STRUCT && type->kind != TYPE_STRUCT;
    if (pointee == type || (are_scalars && scalar_type(pointee) == scalar_type(type)))
        place.alias = pointer.alias;
    return place;
}

Place frame_place(IrValue address) {
    return (Place){.address = address};
}

static IrInstr access_of(IrOp op, Place place, const ValueForm *form, uint32_t part) {
    IrType type = form->parts[part].type;
    IrInstr access = {.op = op, .type = op == IR_LOAD ? type : IR_VOID, .flags = place.flags, .handle = place.field};
    if (place.alias && !form->is_chunked)
        access.alias = place.alias + type + (place.alias >= ALIAS_FIELDS ? form->parts[part].offset * ALIAS_STEP : 0);
    return access;
}

static bool is_in_frame(Importer *im, IrValue address) {
    const IrInstr *instr = ir_instr(im->function, address);
    while (instr->op == IR_OFFSET)
        instr = ir_instr(im->function, ir_values(im->function, instr)[0]);
    return instr->op == IR_SLOT;
}

static void copy_memory(Importer *im, IrValue target, IrValue source, Type *type) {
    uint16_t flags = type_holds_references(type) && !is_in_frame(im, target) ? IR_BARRIER : 0;
    IR_EMIT(im->builder, ((IrInstr){.op = IR_COPY, .flags = flags}), target, source, const_i64(im, value_size(type)));
}

// A load or a store of a scalar faults on a null pointer by itself. A copy of a large struct may start far from address
// zero, and an empty struct touches no memory, so those two are checked.
static void check_if_unsure(Importer *im, Place place, const ValueForm *form) {
    if (form->in_memory || form->count == 0)
        check_fault(im, place);
}

void fence_if(Importer *im, bool is_needed) {
    if (is_needed)
        ir_emit(im->builder, (IrInstr){.op = IR_FENCE}, NULL);
}

// Only an access to one aligned scalar can itself acquire or release. Any other volatile one becomes plain, and true is
// the answer: it then needs a fence, after a load or before a store.
static bool gives_up_order(const Importer *im, Place *place, const ValueForm *form) {
    bool is_scalar = !form->in_memory && form->count == 1 && ir_lane_count(form->parts[0].type) == 1;
    if (!(place->flags & IR_VOLATILE) || (is_scalar && !im->is_unaligned))
        return false;
    place->flags &= ~IR_VOLATILE;
    return true;
}

Operand load_operand(Importer *im, Place place, Type *type) {
    const ValueForm *form = value_form(im, type);
    IrValue parts[MAX_PARTS] = {0};
    check_if_unsure(im, place, form);
    bool needs_fence = gives_up_order(im, &place, form);
    if (form->in_memory) {
        parts[0] = new_temporary(im, type);
        copy_memory(im, parts[0], place.address, type);
    }
    for (uint32_t i = 0; i < form->count; i++)
        parts[i] = IR_EMIT(im->builder, access_of(IR_LOAD, place, form, i),
                           ir_offset(im->builder, place.address, form->parts[i].offset));
    fence_if(im, needs_fence);
    return operand_from_parts(im, type, parts);
}

static bool may_be_in_heap(Importer *im, IrValue object) {
    IrOp op = ir_instr(im->function, object)->op;
    return op != IR_CONST && op != IR_SYMBOL;
}

static void store_parts(Importer *im, Place place, const ValueForm *form, const IrValue *parts) {
    for (uint32_t i = 0; i < form->count; i++) {
        IrInstr store = access_of(IR_STORE, place, form, i);
        if (form->parts[i].is_reference && may_be_in_heap(im, parts[i]) && !is_in_frame(im, place.address))
            store.flags |= IR_BARRIER;
        IR_EMIT(im->builder, store, ir_offset(im->builder, place.address, form->parts[i].offset), parts[i]);
    }
}

void store_operand(Importer *im, Place place, Type *type, Operand operand) {
    const ValueForm *form = value_form(im, type);
    IrValue parts[MAX_PARTS] = {0};
    operand_to_parts(im, operand, type, parts);
    check_if_unsure(im, place, form);
    fence_if(im, gives_up_order(im, &place, form));
    if (form->in_memory)
        copy_memory(im, place.address, parts[0], type);
    store_parts(im, place, form, parts);
}

void zero_place(Importer *im, Place place, Type *type) {
    const ValueForm *form = value_form(im, type);
    IrValue parts[MAX_PARTS] = {0};
    check_if_unsure(im, place, form);
    fence_if(im, gives_up_order(im, &place, form));
    // Padding is cleared too, since programs compare and hash the bytes of structs.
    uint32_t covered = 0;
    for (uint32_t i = 0; i < form->count; i++) {
        parts[i] = ir_const(im->builder, form->parts[i].type, 0);
        covered += ir_type_size(form->parts[i].type);
    }
    if (form->in_memory ||
        (covered < value_size(type) && !type_holds_references(type) && !type_layout(type)->has_byrefs))
        IR_EMIT(im->builder, ((IrInstr){.op = IR_FILL, .flags = place.flags & IR_MAY_FAULT}), place.address,
                ir_const(im->builder, IR_I8, 0), const_i64(im, value_size(type)));
    else
        store_parts(im, place, form, parts);
}

IrValue spill_operand(Importer *im, Operand operand, Type *type) {
    if (operand.is_struct && operand.type == type && !operand.boxed_as && value_form(im, type)->in_memory)
        return operand.value;
    IrValue address = new_temporary(im, type);
    store_operand(im, frame_place(address), type, operand);
    return address;
}

void stack_push(Importer *im, Operand operand) {
    if (im->stack.count == MAX_STACK_DEPTH)
        invalid_program(im, "the stack overflows");
    vec_push(&im->stack, operand);
}

Operand stack_pop_unboxed(Importer *im) {
    if (im->stack.count == 0)
        invalid_program(im, "the stack underflows");
    return vec_pop(&im->stack);
}

Operand stack_pop(Importer *im) {
    return settle_box(im, stack_pop_unboxed(im));
}

IrValue stack_pop_as(Importer *im, IrType type) {
    Operand operand = stack_pop(im);
    if (operand.is_struct)
        invalid_program(im, "a struct where a number or an object belongs");
    return type == IR_VOID ? operand.value : coerce_value(im, operand.value, type);
}

void invalid_program(Importer *im, const char *fault) {
    Text name = {0};
    name_method(&name, im->method);
    failure_raise(FAILURE_INVALID_PROGRAM, "invalid IL in %s: %s", text_finish(&name, &im->arena), fault);
}
