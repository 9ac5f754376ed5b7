// Decodes IL, and translates the instructions that only move values.
#include "ilc/front/import/opcodes.h"

#include "ilc/front/import/arithmetic.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"
#include "ilc/front/types/bound.h"

MethodBody method_body(const Method *method) {
    MethodBody body = {0};
    if (method->kind == METHOD_DECLARED && metadata_has_body(method->owner->module->metadata, method->row))
        metadata_body(method->owner->module->metadata, method->row, &body);
    return body;
}

Blob method_il(const Method *method) {
    MethodBody body = method_body(method);
    vec_free(&body.clauses);
    return body.code;
}

Type *type_operand(Importer *im, const Instruction *instruction) {
    if (instruction->detail == TYPE_CLASS)
        return known_type(im, KNOWN_OBJECT);
    if (instruction->detail)
        return primitive_type(im, (TypeKind)instruction->detail);
    return module_type(im->source->owner->module, instruction->token, im->context);
}

static void op_nothing(Importer *im, const Instruction *instruction) {
    (void)im, (void)instruction;
}

static void op_unsupported(Importer *im, const Instruction *instruction) {
    (void)instruction;
    invalid_program(im, "variable argument lists are not supported on Linux");
}

void op_integer(Importer *im, const Instruction *instruction) {
    stack_push(im, scalar_operand(const_i32(im, (int32_t)instruction->number)));
}

static void op_constant(Importer *im, const Instruction *instruction) {
    stack_push(im, scalar_operand(ir_const(im->builder, (IrType)instruction->detail, instruction->number)));
}

static void op_float32(Importer *im, const Instruction *instruction) {
    stack_push(im,
               scalar_operand(ir_unary(im->builder, IR_BITCAST, IR_F32, const_i32(im, (int32_t)instruction->number))));
}

static void op_string(Importer *im, const Instruction *instruction) {
    // Such a string lies in the heap. It is loaded, since a constant would be stored without a barrier.
    void *const *place = module_bound_string(im->source->owner->module, instruction->token);
    if (place) {
        IrValue text = ir_load(im->builder, IR_PTR, ir_const(im->builder, IR_PTR, (intptr_t)place), IR_ALIAS_ANY, 0);
        stack_push(im, object_of_type(text, known_type(im, KNOWN_STRING)));
        return;
    }
    Blob text = metadata_user_string(im->source->owner->module->metadata, instruction->token);
    Symbol *literal = symbol_for_bytes(im->universe, SYMBOL_STRING, text.bytes, text.size);
    stack_push(im, object_of_type(symbol_address(im, literal), known_type(im, KNOWN_STRING)));
}

static void op_duplicate(Importer *im, const Instruction *instruction) {
    (void)instruction;
    Operand top = stack_pop(im);
    stack_push(im, top);
    if (top.is_struct && value_form(im, top.type)->in_memory)
        top = load_operand(im, frame_place(top.value), top.type);
    stack_push(im, top);
}

// Loading through a pointer and dropping the result is how IL asks for a null check.
static void op_drop(Importer *im, const Instruction *instruction) {
    (void)instruction;
    const IrInstr *made = ir_instr(im->function, stack_pop_unboxed(im).value);
    if (made->op == IR_ZERO_EXTEND || made->op == IR_SIGN_EXTEND)
        made = ir_instr(im->function, ir_values(im->function, made)[0]);
    if (made->op == IR_LOAD)
        check_fault(im, (Place){.address = ir_values(im->function, made)[0], .flags = made->flags});
}

static void op_load(Importer *im, const Instruction *instruction) {
    Type *type = type_operand(im, instruction);
    Operand pointer = stack_pop(im);
    Operand value = load_operand(im, place_at_pointer(im, pointer, type), type);
    if (instruction->detail == TYPE_CLASS && pointer.type && pointer.type->kind == TYPE_BYREF &&
        type_is_reference(pointer.type->element))
        value.type = pointer.type->element;
    stack_push(im, value);
}

static void op_store(Importer *im, const Instruction *instruction) {
    Type *type = type_operand(im, instruction);
    Operand value = stack_pop(im);
    store_operand(im, place_at_pointer(im, stack_pop(im), type), type, value);
}

static void op_copy_object(Importer *im, const Instruction *instruction) {
    op_load(im, instruction);
    op_store(im, instruction);
}

static void op_zero_object(Importer *im, const Instruction *instruction) {
    Type *type = type_operand(im, instruction);
    zero_place(im, place_at_pointer(im, stack_pop(im), type), type);
}

static void op_block(Importer *im, const Instruction *instruction) {
    IrValue size = convert_number(im, stack_pop_as(im, IR_VOID), TYPE_U64);
    IrValue source = stack_pop_as(im, instruction->detail == IR_COPY ? IR_PTR : IR_I8);
    fence_if(im, im->is_volatile);
    emit_block_operation(im, (IrOp)instruction->detail, stack_pop_as(im, IR_PTR), source, size);
    fence_if(im, im->is_volatile);
}

static void op_size(Importer *im, const Instruction *instruction) {
    stack_push(im, scalar_operand(const_i32(im, (int32_t)value_size(type_operand(im, instruction)))));
}

enum { PREFIX_IGNORED, PREFIX_VOLATILE, PREFIX_UNALIGNED, PREFIX_TAIL, PREFIX_READONLY, PREFIX_CONSTRAINED };

static void op_prefix(Importer *im, const Instruction *instruction) {
    im->is_volatile |= instruction->detail == PREFIX_VOLATILE;
    im->is_unaligned |= instruction->detail == PREFIX_UNALIGNED;
    im->is_tail |= instruction->detail == PREFIX_TAIL;
    im->is_readonly |= instruction->detail == PREFIX_READONLY;
    if (instruction->detail == PREFIX_CONSTRAINED)
        im->constrained = module_type(im->source->owner->module, instruction->token, im->context);
}

typedef struct {
    Translate *translate;
    OperandKind operand;
    int detail;
    bool ends; // control never reaches the next instruction
} Opcode;

enum { TWO_BYTE_ESCAPE = 0xFE, TWO_BYTES = 0x100 };

// Rows follow the order of the opcodes, so a macro can stand for a run of them.
// clang-format off
#define PLAIN(translate, detail) {translate, OPERAND_NONE, detail, false}
#define TOKEN(translate) {translate, OPERAND_TOKEN, 0, false}
#define WITH(translate, operand, detail) {translate, OPERAND_##operand, detail, false}
#define ENDS(translate, operand) {translate, OPERAND_##operand, 0, true}
#define FOUR(translate, first) WITH(translate, IMPLIED, first), WITH(translate, IMPLIED, (first) + 1), \
    WITH(translate, IMPLIED, (first) + 2), WITH(translate, IMPLIED, (first) + 3)
#define IF(size, comparison) WITH(op_branch_on_comparison, size, comparison)
#define BRANCHES(size) ENDS(op_jump, size), WITH(op_branch_on_value, size, false), WITH(op_branch_on_value, size, true), \
    IF(size, IR_EQ), IF(size, IR_LE | SWAPPED), IF(size, IR_LT | SWAPPED), IF(size, IR_LE), IF(size, IR_LT), \
    IF(size, IR_NE), IF(size, IR_ULE | SWAPPED), IF(size, IR_ULT | SWAPPED), IF(size, IR_ULE), IF(size, IR_ULT)
#define LOADS(op) PLAIN(op, TYPE_I8), PLAIN(op, TYPE_U8), PLAIN(op, TYPE_I16), PLAIN(op, TYPE_U16), PLAIN(op, TYPE_I32), \
    PLAIN(op, TYPE_U32), PLAIN(op, TYPE_I64), PLAIN(op, TYPE_NINT), PLAIN(op, TYPE_F32), PLAIN(op, TYPE_F64), \
    PLAIN(op, TYPE_CLASS)
#define SIGNED_TYPES(op) PLAIN(op, TYPE_I8), PLAIN(op, TYPE_I16), PLAIN(op, TYPE_I32), PLAIN(op, TYPE_I64), \
    PLAIN(op, TYPE_F32), PLAIN(op, TYPE_F64)
#define TO(kind) PLAIN(op_convert, TYPE_##kind)
#define TO_CHECKED(kind) PLAIN(op_convert, TYPE_##kind | CHECKED)
#define FROM_UNSIGNED(kind) PLAIN(op_convert, TYPE_##kind | CHECKED | UNSIGNED_SOURCE)

static const Opcode opcodes[2 * TWO_BYTES] = {
    [0x00] = PLAIN(op_nothing, 0), PLAIN(op_nothing, 0), // nop, break
    [0x02] = FOUR(op_load_argument, 0), FOUR(op_load_local, 0), FOUR(op_store_local, 0),
    [0x0E] = WITH(op_load_argument, U8, 0), WITH(op_argument_address, U8, 0), WITH(op_store_argument, U8, 0),
    [0x11] = WITH(op_load_local, U8, 0), WITH(op_local_address, U8, 0), WITH(op_store_local, U8, 0),
    [0x14] = PLAIN(op_constant, IR_PTR), WITH(op_integer, IMPLIED, -1), FOUR(op_integer, 0), FOUR(op_integer, 4),
    [0x1E] = WITH(op_integer, IMPLIED, 8), WITH(op_integer, I8, 0), WITH(op_integer, I32, 0),
    [0x21] = WITH(op_constant, I64, IR_I64), WITH(op_float32, I32, 0), WITH(op_constant, I64, IR_F64),
    [0x25] = PLAIN(op_duplicate, 0), PLAIN(op_drop, 0), ENDS(op_jump_to_method, TOKEN), TOKEN(op_call),
    [0x29] = TOKEN(op_call_indirect), ENDS(op_return, NONE), BRANCHES(TARGET8), BRANCHES(TARGET32),
    [0x45] = WITH(op_switch, TABLE, 0), LOADS(op_load), PLAIN(op_store, TYPE_CLASS), SIGNED_TYPES(op_store),
    [0x58] = PLAIN(op_add, IR_ADD), PLAIN(op_add, IR_SUB), PLAIN(op_binary, IR_MUL),
    [0x5B] = PLAIN(op_divide, IR_DIV), PLAIN(op_divide, IR_UDIV), PLAIN(op_divide, IR_REM), PLAIN(op_divide, IR_UREM),
    [0x5F] = PLAIN(op_binary, IR_AND), PLAIN(op_binary, IR_OR), PLAIN(op_binary, IR_XOR),
    [0x62] = PLAIN(op_shift, IR_SHL), PLAIN(op_shift, IR_SHR), PLAIN(op_shift, IR_USHR),
    [0x65] = PLAIN(op_negate, 0), PLAIN(op_not, 0), SIGNED_TYPES(op_convert), TO(U32), TO(U64),
    [0x6F] = TOKEN(op_call_virtual), TOKEN(op_copy_object), TOKEN(op_load), TOKEN(op_string), TOKEN(op_new_object),
    [0x74] = TOKEN(op_cast), TOKEN(op_is_instance), PLAIN(op_convert_unsigned, 0),
    [0x79] = TOKEN(op_unbox), ENDS(op_throw, NONE), TOKEN(op_load_field), TOKEN(op_field_address),
    [0x7D] = TOKEN(op_store_field), TOKEN(op_load_static), TOKEN(op_static_address), TOKEN(op_store_static),
    [0x81] = TOKEN(op_store), FROM_UNSIGNED(I8), FROM_UNSIGNED(I16), FROM_UNSIGNED(I32), FROM_UNSIGNED(I64),
    [0x86] = FROM_UNSIGNED(U8), FROM_UNSIGNED(U16), FROM_UNSIGNED(U32), FROM_UNSIGNED(U64),
    [0x8A] = FROM_UNSIGNED(NINT), FROM_UNSIGNED(NUINT), TOKEN(op_box), TOKEN(op_new_array), PLAIN(op_length, 0),
    [0x8F] = TOKEN(op_element_address), LOADS(op_load_element), PLAIN(op_store_element, TYPE_NINT),
    [0x9C] = SIGNED_TYPES(op_store_element), PLAIN(op_store_element, TYPE_CLASS),
    [0xA3] = TOKEN(op_load_element), TOKEN(op_store_element), TOKEN(op_unbox_any),
    [0xB3] = TO_CHECKED(I8), TO_CHECKED(U8), TO_CHECKED(I16), TO_CHECKED(U16),
    [0xB7] = TO_CHECKED(I32), TO_CHECKED(U32), TO_CHECKED(I64), TO_CHECKED(U64),
    [0xC2] = TOKEN(op_typed_reference_value), PLAIN(op_check_finite, 0),
    [0xC6] = TOKEN(op_make_typed_reference),
    [0xD0] = TOKEN(op_load_token), TO(U16), TO(U8), TO(NINT), TO_CHECKED(NINT), TO_CHECKED(NUINT),
    [0xD6] = PLAIN(op_checked, IR_ADD_FITS), PLAIN(op_checked, IR_UADD_FITS), PLAIN(op_checked, IR_MUL_FITS),
    [0xD9] = PLAIN(op_checked, IR_UMUL_FITS), PLAIN(op_checked, IR_SUB_FITS), PLAIN(op_checked, IR_USUB_FITS),
    [0xDC] = ENDS(op_end_finally, NONE), ENDS(op_leave, TARGET32), ENDS(op_leave, TARGET8),
    [0xDF] = PLAIN(op_store, TYPE_NINT), TO(NUINT),

    [TWO_BYTES + 0x00] = PLAIN(op_unsupported, 0), PLAIN(op_compare, IR_EQ), // arglist, ceq
    [TWO_BYTES + 0x02] = PLAIN(op_compare, IR_LT | SWAPPED), PLAIN(op_compare, IR_ULT | SWAPPED),
    [TWO_BYTES + 0x04] = PLAIN(op_compare, IR_LT), PLAIN(op_compare, IR_ULT),
    [TWO_BYTES + 0x06] = TOKEN(op_load_function), TOKEN(op_load_virtual_function),
    [TWO_BYTES + 0x09] = WITH(op_load_argument, U16, 0), WITH(op_argument_address, U16, 0),
    [TWO_BYTES + 0x0B] = WITH(op_store_argument, U16, 0), WITH(op_load_local, U16, 0), WITH(op_local_address, U16, 0),
    [TWO_BYTES + 0x0E] = WITH(op_store_local, U16, 0), PLAIN(op_stack_allocate, 0),
    [TWO_BYTES + 0x11] = ENDS(op_end_filter, NONE), WITH(op_prefix, U8, PREFIX_UNALIGNED), // endfilter, unaligned.
    [TWO_BYTES + 0x13] = PLAIN(op_prefix, PREFIX_VOLATILE), PLAIN(op_prefix, PREFIX_TAIL), TOKEN(op_zero_object),
    [TWO_BYTES + 0x16] = WITH(op_prefix, TOKEN, PREFIX_CONSTRAINED), PLAIN(op_block, IR_COPY), PLAIN(op_block, IR_FILL),
    [TWO_BYTES + 0x19] = WITH(op_prefix, U8, PREFIX_IGNORED), ENDS(op_rethrow, NONE), // no., rethrow
    [TWO_BYTES + 0x1C] = TOKEN(op_size), PLAIN(op_typed_reference_type, 0), PLAIN(op_prefix, PREFIX_READONLY),
};
// clang-format on

static Blob take(Blob *code, uint64_t size) {
    if (size > code->size)
        failure_raise(FAILURE_INVALID_PROGRAM, "invalid IL: the code ends inside an instruction");
    return blob_take(code, (uint32_t)size);
}

static int64_t take_integer(Blob *code, uint32_t size, bool is_signed) {
    Blob bytes = take(code, size);
    uint32_t spare = 64 - 8 * size;
    uint64_t bits = blob_integer(&bytes, size);
    return is_signed ? (int64_t)(bits << spare) >> spare : (int64_t)bits;
}

Instruction decode_instruction(Blob code, uint32_t offset) {
    static const struct {
        uint8_t size;
        bool is_signed;
    } operands[] = {[OPERAND_I8] = {1, true},      [OPERAND_U8] = {1, false},      [OPERAND_U16] = {2, false},
                    [OPERAND_I32] = {4, true},     [OPERAND_I64] = {8, true},      [OPERAND_TOKEN] = {4, false},
                    [OPERAND_TARGET8] = {1, true}, [OPERAND_TARGET32] = {4, true}, [OPERAND_TABLE] = {4, false}};
    uint32_t end = code.size;
    take(&code, offset);
    int64_t index = take_integer(&code, 1, false);
    if (index == TWO_BYTE_ESCAPE)
        index = TWO_BYTES + take_integer(&code, 1, false);
    const Opcode *opcode = &opcodes[index];
    if (!opcode->translate)
        failure_raise(FAILURE_INVALID_PROGRAM, "invalid IL: no such opcode at offset %u", offset);

    Instruction instruction = {.translate = opcode->translate,
                               .detail = opcode->detail,
                               .offset = offset,
                               .falls_through = !opcode->ends,
                               .is_prefix = opcode->translate == op_prefix};
    if (opcode->operand == OPERAND_IMPLIED)
        instruction.number = opcode->detail;
    else if (opcode->operand != OPERAND_NONE)
        instruction.number = take_integer(&code, operands[opcode->operand].size, operands[opcode->operand].is_signed);
    if (opcode->operand == OPERAND_TABLE)
        instruction.table = take(&code, (uint64_t)instruction.number * 4);
    instruction.next = end - code.size;
    instruction.has_target = opcode->operand == OPERAND_TARGET8 || opcode->operand == OPERAND_TARGET32;
    if (instruction.has_target)
        instruction.number = (uint32_t)(instruction.next + instruction.number);
    return instruction;
}

uint32_t switch_target(const Instruction *instruction, uint32_t index) {
    Blob table = instruction->table;
    blob_take(&table, index * 4);
    return instruction->next + (uint32_t)blob_integer(&table, 4);
}
