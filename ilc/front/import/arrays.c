// Arrays: T[], and the accessors of rectangular ones.
#include "ilc/front/import/arrays.h"

#include "ilc/front/import/arithmetic.h"
#include "ilc/front/import/calls.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

Operand new_array(Importer *im, Type *element, IrValue length) {
    if (element->kind == TYPE_VOID || element->kind == TYPE_BYREF || type_is_byref_like(element) ||
        value_size(element) > UINT16_MAX)
        failure_raise(FAILURE_TYPE_LOAD, "no array can have elements of type %s",
                      element->name ? element->name : "byref");
    Type *type = type_array(element);
    IrValue array = IR_EMIT(im->builder, ((IrInstr){.op = IR_NEW_ARRAY, .type = IR_PTR, .flags = IR_NOT_NULL}),
                            method_table_address(im, type), coerce_value(im, length, IR_I64));
    return (Operand){.value = array, .type = type, .is_exact = true};
}

static IrValue widen(Importer *im, IrValue index) {
    return convert_number(im, index, TYPE_U64);
}

// Gives the index as an IR_I64.
static IrValue check_index(Importer *im, IrValue index, IrValue length) {
    if (type_of_value(im, index) != IR_I32) {
        index = coerce_value(im, index, IR_I64);
        length = widen(im, length);
    }
    emit_check(im, ir_binary(im->builder, IR_ULT, index, length), "IndexOutOfRange");
    return widen(im, index);
}

static IrValue without_wrap(Importer *im, IrOp op, IrValue left, IrValue right) {
    return IR_EMIT(im->builder, ((IrInstr){.op = op, .type = IR_I64, .flags = IR_NO_WRAP}), left, right);
}

static Place place_of_index(Importer *im, IrValue array, uint32_t start, IrValue index, Type *element) {
    IrValue bytes = without_wrap(im, IR_MUL, index, const_i64(im, value_size(element)));
    return (Place){.address = address_inside(im, address_inside(im, array, const_i64(im, start)), bytes),
                   .alias = ALIAS_ELEMENTS};
}

Place element_place(Importer *im, IrValue array, IrValue index, Type *element) {
    return place_of_index(im, array, ILC_ELEMENTS_OFFSET, check_index(im, index, load_length(im, array)), element);
}

static Type *declared_element(Operand array) {
    return array.type && type_is_array(array.type) && type_is_reference(array.type->element) ? array.type->element
                                                                                             : NULL;
}

// Arrays are covariant: the elements may be of a subclass of the declared type. So each object that goes in is checked.
static void store_checked(Importer *im, Operand array, Place place, Type *element, Operand value) {
    Type *declared = declared_element(array);
    value = settle_box(im, value);
    bool fits = declared && (array.is_exact || type_is_exact(declared)) &&
                (type_is(declared, KNOWN_OBJECT) || (value.type && type_is_assignable(value.type, declared)));
    if (type_is_reference(element) && !fits && ir_instr(im->function, value.value)->op != IR_CONST) {
        IrInstr check = {.op = IR_STORE_CHECK,
                         .handle =
                             declared && value.type && type_is_assignable(value.type, declared) ? array.type : NULL};
        IR_EMIT(im->builder, check, array.value, coerce_value(im, value.value, IR_PTR),
                code_address(im, library_method(im->universe, "Ilc.Casts", "CheckStore", 2)));
    }
    store_operand(im, place, element, value);
}

void store_element(Importer *im, Operand array, IrValue index, Type *element, Operand value) {
    store_checked(im, array, element_place(im, array.value, index, element), element, value);
}

// A byref to an element may be stored through, so the array's type must be exactly the declared one.
static Operand checked_address(Importer *im, IrValue array, Place place, Type *element) {
    if (type_is_reference(element) && !im->is_readonly && !type_is_exact(element)) {
        IrValue related = ir_offset(im->builder, load_method_table(im, array), offsetof(IlcMethodTable, related));
        IrValue actual = ir_load(im->builder, IR_PTR, related, IR_ALIAS_HEADER, 0);
        emit_check(im, ir_binary(im->builder, IR_EQ, actual, method_table_address(im, element)), "ArrayTypeMismatch");
    }
    return (Operand){.value = place.address, .type = type_byref(element), .alias = place.alias};
}

static Operand pop_array(Importer *im) {
    Operand array = stack_pop(im);
    if (array.is_struct || type_of_value(im, array.value) != IR_PTR)
        invalid_program(im, "a value where an array belongs");
    return array;
}

void op_new_array(Importer *im, const Instruction *instruction) {
    Type *element = type_operand(im, instruction);
    stack_push(im, new_array(im, element, stack_pop_as(im, IR_I64)));
}

void op_length(Importer *im, const Instruction *instruction) {
    (void)instruction;
    stack_push(im, scalar_operand(widen(im, load_length(im, pop_array(im).value))));
}

void op_load_element(Importer *im, const Instruction *instruction) {
    Type *element = type_operand(im, instruction);
    IrValue index = stack_pop_as(im, IR_VOID);
    Operand array = pop_array(im);
    if (type_is_reference(element) && declared_element(array))
        element = declared_element(array);
    stack_push(im, load_operand(im, element_place(im, array.value, index, element), element));
}

void op_element_address(Importer *im, const Instruction *instruction) {
    Type *element = type_operand(im, instruction);
    IrValue index = stack_pop_as(im, IR_VOID), array = pop_array(im).value;
    stack_push(im, checked_address(im, array, element_place(im, array, index, element), element));
}

void op_store_element(Importer *im, const Instruction *instruction) {
    Type *element = type_operand(im, instruction);
    Operand value = stack_pop(im);
    IrValue index = stack_pop_as(im, IR_VOID);
    store_element(im, pop_array(im), index, element, value);
}

static IrValue load_bound(Importer *im, IrValue array, uint32_t index, uint16_t flags) {
    uint32_t offset = ILC_ELEMENTS_OFFSET + 4 * index;
    return ir_load(im->builder, IR_I32, address_inside(im, array, const_i64(im, offset)),
                   ALIAS_FIELDS + offset * ALIAS_STEP + IR_I32, flags);
}

// The lengths, and then the lower bounds, lie before the elements.
static Place rectangular_place(Importer *im, Type *type, const Operand *args) {
    IrValue array = args[0].value, flat = const_i64(im, 0);
    if (type->kind == TYPE_ARRAY)
        return element_place(im, array, args[1].value, type->element);
    check_not_null(im, array);
    if (type->rank == 1) {
        Method *finder = library_method(im->universe, "Ilc.Arrays", "ElementOfRankOne", 2);
        return (Place){.address = call_method(im, finder, (Operand[]){args[0], args[1]}).value};
    }
    for (uint32_t i = 0; i < type->rank; i++) {
        IrValue length = load_bound(im, array, i, IR_NOT_NEGATIVE), index = coerce_value(im, args[1 + i].value, IR_I32);
        if (im->imports->census.has_lower_bounds)
            index = ir_binary(im->builder, IR_SUB, index, load_bound(im, array, type->rank + i, 0));
        index = check_index(im, index, length);
        flat = without_wrap(im, IR_ADD, without_wrap(im, IR_MUL, flat, widen(im, length)), index);
    }
    return place_of_index(im, array, ILC_ELEMENTS_OFFSET + 8 * type->rank, flat, type->element);
}

IrValue load_element_count(Importer *im, IrValue array) {
    check_not_null(im, array);
    return IR_EMIT(im->builder, ((IrInstr){.op = IR_LENGTH, .type = IR_I32}), array);
}

bool expand_element_count(Importer *im, Call *call) {
    Operand array = settle_box(im, call->args[0]);
    bool is_vector = array.type && array.type->kind == TYPE_ARRAY;
    IrValue count = (is_vector ? load_length : load_element_count)(im, coerce_value(im, array.value, IR_PTR));
    if (!is_vector)
        emit_check(im, ir_binary(im->builder, IR_ULE, count, const_i32(im, INT32_MAX)), "Overflow");
    call->result = scalar_operand(count);
    return true;
}

bool expand_array_length(Importer *im, Call *call) {
    Type *type = call->args[0].type;
    int64_t dimension = 0;
    if (!type || type->kind != TYPE_RECTANGULAR_ARRAY || type->rank == 1 ||
        !ir_is_const(im->function, call->args[1].value, &dimension) || (uint64_t)dimension >= type->rank)
        return false;
    check_not_null(im, call->args[0].value);
    call->result = scalar_operand(load_bound(im, call->args[0].value, (uint32_t)dimension, IR_NOT_NEGATIVE));
    return true;
}

static Method *array_maker(Importer *im, Type *type, uint32_t count) {
    if (type->kind == TYPE_RECTANGULAR_ARRAY && count > type->rank)
        return library_method(im->universe, "Ilc.Arrays", "NewWithBounds", 3);
    return library_method(im->universe, "Internal.Runtime.CompilerHelpers.ArrayHelpers",
                          type->kind == TYPE_ARRAY ? "NewObjArrayRare" : "NewObjArray", 3);
}

// A constructor's arguments have no `this`. One of T[][] may make the inner arrays too.
static Operand construct_array(Importer *im, Type *type, const Operand *args, uint32_t count) {
    // One dimension that starts at zero makes a T[].
    if (count == 1)
        return new_array(im, type->element, args[0].value);
    if (type->rank == 1)
        emit_need(im, symbol_for_type(SYMBOL_CONSTRUCTED, type_array(type->element)));
    IrValue dimensions = ir_slot(im->builder, ir_add_slot(im->function, 4 * count + 4, 4));
    for (uint32_t i = 0; i < count; i++)
        store_operand(im, frame_place(ir_offset(im->builder, dimensions, 4 * (int64_t)i)), primitive_type(im, TYPE_I32),
                      args[i]);
    Type *level = type;
    for (uint32_t i = 0; i < count && type_is_array(level) && (i == 0 || type->kind == TYPE_ARRAY);
         i++, level = level->element)
        emit_need(im, symbol_for_type(SYMBOL_CONSTRUCTED, level));
    Operand helper_args[] = {scalar_operand(method_table_address(im, type)),
                             scalar_operand(const_i32(im, (int32_t)count)), scalar_operand(dimensions)};
    return object_of_type(call_method(im, array_maker(im, type, count), helper_args).value, type);
}

bool expand_array_accessor(Importer *im, Call *call) {
    Type *type = call->method->owner;
    const char *name = call->method->name;
    if (same_text(name, ".ctor")) {
        call->result = construct_array(im, type, call->args + 1, call->count - 1);
        return true;
    }
    bool is_set = same_text(name, "Set");
    if (call->count != 1 + (type->kind == TYPE_ARRAY ? 1 : type->rank) + is_set)
        invalid_program(im, "an array accessor with the wrong number of indices");
    Place place = rectangular_place(im, type, call->args);
    if (is_set)
        store_checked(im, object_of_type(call->args[0].value, type), place, type->element, call->args[call->count - 1]);
    else if (same_text(name, "Get"))
        call->result = load_operand(im, place, type->element);
    else
        call->result = checked_address(im, call->args[0].value, place, type->element);
    return true;
}
