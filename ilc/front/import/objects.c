// Objects and their types: allocation, boxing, casts, tokens and typed references.
#include "ilc/front/import/objects.h"

#include "codegen/ir/checks.h"
#include "ilc/front/import/calls.h"
#include "ilc/front/import/dynamic_casts.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

static void emit_flagged_check(Importer *im, IrValue condition, const char *exception, uint16_t flags) {
    int64_t holds = 0;
    if (ir_is_const(im->function, condition, &holds) && holds)
        return;
    void **thrower = &map_at(&im->throwers, key_of(exception, 0))->pointer;
    if (!*thrower)
        *thrower =
            symbol_for_method(SYMBOL_CODE, library_method(im->universe, "Internal.Runtime.CompilerHelpers.ThrowHelpers",
                                                          arena_format(&im->arena, "Throw%sException", exception), 0));
    IR_EMIT(im->builder, ((IrInstr){.op = IR_CHECK, .flags = flags}), condition, symbol_address(im, *thrower));
}

void emit_check(Importer *im, IrValue condition, const char *exception) {
    emit_flagged_check(im, condition, exception, 0);
}

void check_not_null(Importer *im, IrValue object) {
    emit_check(im, ir_binary(im->builder, IR_NE, object, null_pointer(im)), "NullReference");
}

void check_address(Importer *im, IrValue address) {
    emit_flagged_check(im, ir_binary(im->builder, IR_NE, address, null_pointer(im)), "NullReference", IR_TESTS_ADDRESS);
}

void check_fault(Importer *im, Place place) {
    if (!(place.flags & IR_MAY_FAULT))
        return;
    const IrInstr *instr = ir_instr(im->function, place.address);
    int64_t bytes = 0;
    if (instr->op == IR_OFFSET && ir_is_const(im->function, ir_values(im->function, instr)[1], &bytes))
        place.address = ir_values(im->function, instr)[0];
    check_address(im, place.address);
}

// A small block is moved in place, where the processor finds a null. Any other goes to libc, and so needs a test.
void emit_block_operation(Importer *im, IrOp op, IrValue target, IrValue source, IrValue size) {
    enum { MOST_IN_PLACE = 64 };
    int64_t bytes = 0;
    bool is_small = ir_is_const(im->function, size, &bytes) && bytes <= MOST_IN_PLACE;
    IR_EMIT(im->builder, ((IrInstr){.op = (uint8_t)op, .flags = is_small ? 0 : IR_MAY_FAULT}), target, source, size);
}

IrValue method_table_address(Importer *im, Type *type) {
    type_load_closure(type);
    return symbol_address(im, symbol_for_type(SYMBOL_TYPE, type));
}

IrValue load_method_table(Importer *im, IrValue object) {
    check_not_null(im, object);
    return IR_EMIT(im->builder, ((IrInstr){.op = IR_TYPE_OF, .type = IR_PTR, .flags = IR_NOT_NULL}), object);
}

IrValue load_length(Importer *im, IrValue array) {
    Symbol *literal = symbol_in(im->function, array, SYMBOL_STRING);
    if (literal)
        return const_i32(im, (int32_t)literal->size / 2);
    check_not_null(im, array);
    return IR_EMIT(im->builder, ((IrInstr){.op = IR_LENGTH, .type = IR_I32, .flags = IR_NOT_NEGATIVE}), array);
}

Operand type_object(Importer *im, Type *type) {
    type_load_closure(type);
    return object_of_type(symbol_address(im, symbol_for_type(SYMBOL_TYPE_OBJECT, type)),
                          known_type(im, KNOWN_RUNTIME_TYPE));
}

Operand allocate_object(Importer *im, Type *type) {
    if (type->is_open || type->attributes & TYPE_ABSTRACT || type->kind == TYPE_VOID || type_is_byref_like(type))
        invalid_program(im, "an object of an abstract, open or stack-only type");
    type_layout(type);
    IrValue object = IR_EMIT(im->builder, ((IrInstr){.op = IR_NEW, .type = IR_PTR, .flags = IR_NOT_NULL}),
                             method_table_address(im, type));
    return (Operand){.value = object, .type = type, .is_exact = true};
}

Operand forget_exact_class(const Importer *im, Operand object) {
    bool is_users = im->source->owner->module && !im->source->owner->module->is_framework;
    if (is_users && object.is_exact && object.type && object.type->kind == TYPE_CLASS && !type_is_exact(object.type) &&
        ir_instr(im->function, object.value)->op == IR_NEW)
        return scalar_operand(object.value);
    return object;
}

Type *nullable_argument(Type *type) {
    return type_is(type, KNOWN_NULLABLE) && type->arguments.count ? type->arguments.items[0] : NULL;
}

Operand box_later(Operand operand, Type *type) {
    operand.boxed_as = type_is_value(type) ? type : NULL;
    return operand;
}

static Operand without_box(Operand operand) {
    operand.boxed_as = NULL;
    return operand;
}

Operand settle_box(Importer *im, Operand operand) {
    Type *type = operand.boxed_as;
    if (!type)
        return operand;
    operand = without_box(operand);
    if (nullable_argument(type))
        return call_helper(im, "BoxNullable", nullable_argument(type), &operand);
    Operand box = allocate_object(im, type);
    store_operand(im, frame_place(address_inside(im, box.value, const_i64(im, ILC_FIELDS_OFFSET))), type, operand);
    return box;
}

IrValue is_not_null(Importer *im, Operand operand) {
    if (operand.boxed_as && !nullable_argument(operand.boxed_as))
        return ir_const(im->builder, IR_BOOL, true);
    if (operand.boxed_as)
        operand = load_operand(im, frame_place(spill_operand(im, without_box(operand), operand.boxed_as)),
                               primitive_type(im, TYPE_BOOL));
    if (operand.is_struct)
        invalid_program(im, "a branch on a struct");
    // `x as T != null` is the type test itself.
    const IrInstr *made = ir_instr(im->function, operand.value);
    if (made->op == IR_SELECT && ir_instr(im->function, ir_values(im->function, made)[0])->op == IR_IS_INSTANCE)
        return ir_values(im->function, made)[0];
    return ir_binary(im->builder, IR_NE, operand.value, ir_const(im->builder, type_of_value(im, operand.value), 0));
}

void op_box(Importer *im, const Instruction *instruction) {
    Type *type = type_operand(im, instruction);
    Operand value = stack_pop(im);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION_POINTER || type->kind == TYPE_BYREF)
        invalid_program(im, "a box of a pointer");
    if (!value.type && type_is_reference(type))
        value.type = type;
    stack_push(im, box_later(value, type));
}

Type *type_when_boxed(Type *type) {
    return nullable_argument(type) ? nullable_argument(type) : type;
}

IrValue is_instance(Importer *im, IrValue object, Type *type) {
    return IR_EMIT(im->builder, ((IrInstr){.op = IR_IS_INSTANCE, .type = IR_BOOL, .handle = type}), object);
}

static IrValue test_type(Importer *im, Operand object, Type *type, bool is_cast) {
    type_load_closure(type);
    if (type_is(type, KNOWN_OBJECT) ||
        (object.type && type_is_reference(object.type) && type_is_assignable(object.type, type)))
        return is_not_null(im, object);
    if (is_dynamic_interface(im, type))
        return test_dynamically(im, object.value, type, is_cast);
    if (forget_exact_class(im, object).is_exact)
        return type_is_assignable(object.type, type) ? is_not_null(im, object) : ir_const(im->builder, IR_BOOL, false);
    return is_instance(im, coerce_value(im, object.value, IR_PTR), type);
}

static Operand narrowed(Operand object, Type *type) {
    if (!object.is_exact && !(object.type && type_is_reference(object.type) && type_is_assignable(object.type, type)))
        object.type = type_is_reference(type) ? type : NULL;
    return object;
}

static Operand pop_object(Importer *im) {
    Operand object = stack_pop_unboxed(im);
    if (!object.boxed_as && (object.is_struct || type_of_value(im, object.value) != IR_PTR))
        invalid_program(im, "a value where an object belongs");
    return object;
}

void op_is_instance(Importer *im, const Instruction *instruction) {
    Type *type = type_when_boxed(type_operand(im, instruction));
    Operand object = pop_object(im);
    if (object.boxed_as) {
        stack_push(im, type_is_assignable(type_when_boxed(object.boxed_as), type) ? object
                                                                                  : scalar_operand(null_pointer(im)));
        return;
    }
    IrValue result = ir_select(im->builder, test_type(im, object, type, false), object.value, null_pointer(im));
    stack_push(im, object_of_type(result, type_is_reference(type) ? type : NULL));
}

static void check_cast(Importer *im, IrValue condition, IrValue object, Type *type) {
    IrValue thrower = code_address(im, library_method(im->universe, "Ilc.Casts", "ThrowInvalidCast", 2));
    IR_EMIT(im->builder, ((IrInstr){.op = IR_CHECK}), condition, thrower, object, method_table_address(im, type));
}

static Operand cast(Importer *im, Operand object, Type *type) {
    if (object.boxed_as && type_is_assignable(type_when_boxed(object.boxed_as), type))
        return object;
    object = settle_box(im, object);
    if (type_is(type, KNOWN_OBJECT) ||
        (object.type && type_is_reference(object.type) && type_is_assignable(object.type, type)))
        return object;
    IrValue is_null = ir_binary(im->builder, IR_EQ, object.value, null_pointer(im));
    check_cast(im, ir_binary(im->builder, IR_OR, is_null, test_type(im, object, type, true)), object.value, type);
    return narrowed(object, type);
}

void op_cast(Importer *im, const Instruction *instruction) {
    Type *type = type_when_boxed(type_operand(im, instruction));
    stack_push(im, cast(im, pop_object(im), type));
}

IrValue unbox_address(Importer *im, Operand object, Type *type) {
    if (!type_is_value(type))
        invalid_program(im, "an unbox of a class");
    object = settle_box(im, object);
    if (nullable_argument(type))
        return spill_operand(im, call_helper(im, "UnboxNullable", nullable_argument(type), &object), type);
    IrValue is_same =
        ir_binary(im->builder, IR_EQ, load_method_table(im, object.value), method_table_address(im, type));
    if (type->kind == TYPE_STRUCT) {
        check_cast(im, is_same, object.value, type);
    } else {
        // An enum and its underlying type unbox as each other.
        IrBlockId differs = new_block_here(im), done = new_block_here(im);
        ir_branch(im->builder, is_same, done, differs, IR_LIKELY);
        ir_begin(im->builder, differs);
        IrValue args[] = {object.value, method_table_address(im, type)};
        ir_call(im->builder, code_address(im, library_method(im->universe, "Ilc.Casts", "CheckUnbox", 2)), args, 2,
                (IrResults){0}, IR_UNLIKELY);
        ir_jump(im->builder, done);
        ir_begin(im->builder, done);
    }
    return address_inside(im, object.value, const_i64(im, ILC_FIELDS_OFFSET));
}

void op_unbox(Importer *im, const Instruction *instruction) {
    Type *type = type_operand(im, instruction);
    stack_push(im, scalar_operand(unbox_address(im, pop_object(im), type)));
}

Operand unbox_any(Importer *im, Operand object, Type *type) {
    Type *boxed = object.boxed_as;
    if (!type_is_value(type))
        return cast(im, object, type);
    if (boxed == type && type->kind == TYPE_STRUCT)
        return without_box(object);
    if (boxed && boxed->kind == type->kind && type->kind != TYPE_STRUCT) {
        IrValue value = coerce_value(im, object.value, scalar_type(type));
        return operand_from_parts(im, type, &value);
    }
    return load_operand(im, frame_place(unbox_address(im, object, type)), type);
}

void op_unbox_any(Importer *im, const Instruction *instruction) {
    Type *type = type_operand(im, instruction);
    stack_push(im, unbox_any(im, pop_object(im), type));
}

Operand handle_holding(Importer *im, KnownType handle, IrValue pointer) {
    IrValue word = coerce_value(im, pointer, value_form(im, known_type(im, handle))->parts[0].type);
    return operand_from_parts(im, known_type(im, handle), &word);
}

void op_load_token(Importer *im, const Instruction *instruction) {
    Module *module = im->source->owner->module;
    uint32_t token = instruction->token, table = token_table(token);
    Operand handle = {0};
    if (table == TOKEN_TYPE_DEF || table == TOKEN_TYPE_REF || table == TOKEN_TYPE_SPEC) {
        handle =
            handle_holding(im, KNOWN_TYPE_HANDLE, method_table_address(im, module_type(module, token, im->context)));
    } else if (module_token_is_field(module, token)) {
        Field *field = module_field(module, token, im->context);
        handle = handle_holding(im, KNOWN_FIELD_HANDLE, symbol_address(im, symbol_for_field_handle(field)));
        handle.field = field;
    } else {
        Method *method = module_method(module, token, im->context);
        handle = handle_holding(im, KNOWN_METHOD_HANDLE,
                                symbol_address(im, symbol_for_method(SYMBOL_METHOD_HANDLE, method)));
        handle.method = method;
    }
    stack_push(im, handle);
}

void op_make_typed_reference(Importer *im, const Instruction *instruction) {
    Type *type = type_operand(im, instruction);
    // TypedReference.ToObject boxes by the handle alone.
    if (type_is_value(type) && !type_is_byref_like(type))
        emit_need(im, symbol_for_type(SYMBOL_CONSTRUCTED, type_when_boxed(type)));
    Operand args[] = {stack_pop(im), scalar_operand(method_table_address(im, type))};
    Operand reference = {.value = new_temporary(im, known_type(im, KNOWN_TYPED_REFERENCE))};
    const char *const names[] = {"_value", "_typeHandle"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Field *field = required_field(known_type(im, KNOWN_TYPED_REFERENCE), names[i]);
        store_operand(im, field_place(im, reference, field), field_type(field), args[i]);
    }
    stack_push(im, load_operand(im, frame_place(reference.value), known_type(im, KNOWN_TYPED_REFERENCE)));
}

void op_typed_reference_value(Importer *im, const Instruction *instruction) {
    Operand args[] = {handle_holding(im, KNOWN_TYPE_HANDLE, method_table_address(im, type_operand(im, instruction))),
                      stack_pop(im)};
    stack_push(im, scalar_operand(call_method(im,
                                              library_method(im->universe,
                                                             "Internal.Runtime.CompilerHelpers.TypedReferenceHelpers",
                                                             "GetRefAny", 2),
                                              args)
                                      .value));
}

void op_typed_reference_type(Importer *im, const Instruction *instruction) {
    (void)instruction;
    Field *field = required_field(known_type(im, KNOWN_TYPED_REFERENCE), "_typeHandle");
    stack_push(im, load_operand(im, field_place(im, stack_pop(im), field), field_type(field)));
}
