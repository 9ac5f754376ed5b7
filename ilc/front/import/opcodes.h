// The instructions of IL (ECMA-335 partition III): one table gives each its operand and its translation.
#ifndef ILC_FRONT_IMPORT_OPCODES_H
#define ILC_FRONT_IMPORT_OPCODES_H

#include "ilc/front/import/internal.h"

typedef enum {
    OPERAND_NONE,
    OPERAND_IMPLIED, // the row's `detail`
    OPERAND_I8,
    OPERAND_U8,
    OPERAND_U16,
    OPERAND_I32,
    OPERAND_I64,
    OPERAND_TOKEN,
    OPERAND_TARGET8,
    OPERAND_TARGET32,
    OPERAND_TABLE
} OperandKind;

typedef struct Instruction Instruction;
typedef void Translate(Importer *im, const Instruction *instruction);

struct Instruction {
    Translate *translate;
    int detail;
    uint32_t offset, next;
    union {
        int64_t number;
        uint32_t token, target;
    };
    Blob table; // of a switch
    bool has_target, falls_through, is_prefix;
};

// A `detail` is a TypeKind or an IrOp, with these added.
enum { DETAIL_MASK = 0xFF, SWAPPED = 0x100, CHECKED = 0x200, UNSIGNED_SOURCE = 0x400 };

// Both are empty for a method without IL. The caller frees the body's clauses.
MethodBody method_body(const Method *method);
Blob method_il(const Method *method);

Instruction decode_instruction(Blob code, uint32_t offset);
uint32_t switch_target(const Instruction *instruction, uint32_t index);
Type *type_operand(Importer *im, const Instruction *instruction); // by its token, or by its detail

// opcodes.c
Translate op_integer;
// frame.c
Translate op_load_argument, op_argument_address, op_store_argument, op_load_local, op_local_address, op_store_local,
    op_return, op_stack_allocate;
// flow.c
Translate op_jump, op_branch_on_value, op_branch_on_comparison, op_switch, op_leave, op_end_finally, op_end_filter,
    op_throw, op_rethrow;
// arithmetic.c
Translate op_add, op_binary, op_divide, op_shift, op_checked, op_negate, op_not, op_compare, op_convert,
    op_convert_unsigned, op_check_finite;
// objects.c
Translate op_box, op_unbox, op_unbox_any, op_cast, op_is_instance, op_load_token, op_make_typed_reference,
    op_typed_reference_value, op_typed_reference_type;
// fields.c
Translate op_load_field, op_field_address, op_store_field, op_load_static, op_static_address, op_store_static;
// arrays.c
Translate op_new_array, op_length, op_load_element, op_element_address, op_store_element;
// calls.c
Translate op_call, op_call_virtual, op_call_indirect, op_new_object, op_load_function, op_load_virtual_function,
    op_jump_to_method;

#endif
