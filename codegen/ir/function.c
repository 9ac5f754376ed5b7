// Making and freeing functions, and the parts of them that need no builder.
#include <string.h>

#include "codegen/ir/builder.h"
#include "codegen/ir/edit.h"

#define TRAITS(name, traits) traits,
const uint8_t ir_op_traits[IR_OP_COUNT] = {IR_OPS(TRAITS)};
#define NAME(name, traits) #name,
const char *const ir_op_names[IR_OP_COUNT] = {IR_OPS(NAME)};

IrFunction *ir_new_function(IrSymbol *symbol) {
    IrFunction *function = allocate(1, sizeof *function);
    function->symbol = symbol;
    vec_reserve(&function->instrs, 16);
    vec_reserve(&function->operands, 32);
    vec_push(&function->instrs, (IrInstr){0});
    vec_push(&function->operands, 0);
    ir_add_block(function, 0);
    ir_add_block(function, 0);
    ir_add_region(function, (IrRegion){0});
    ir_add_slot(function, 0, 0);
    ir_add_position(function, (IrPosition){0});
    return function;
}

static void *copy_items(const void *items, uint32_t count, size_t size) {
    return count ? memcpy(reallocate(NULL, count, size), items, count * size) : NULL;
}

#define UNSHARE(vec) \
    ((vec)->capacity = (vec)->count, (vec)->items = copy_items((vec)->items, (vec)->count, sizeof *(vec)->items))

IrFunction *ir_clone(const IrFunction *function) {
    IrFunction *copy = copy_items(function, 1, sizeof *function);
    UNSHARE(&copy->params);
    UNSHARE(&copy->instrs);
    UNSHARE(&copy->operands);
    UNSHARE(&copy->blocks);
    UNSHARE(&copy->regions);
    UNSHARE(&copy->slots);
    UNSHARE(&copy->positions);
    return copy;
}

void ir_free_body(IrFunction *function) {
    vec_free(&function->instrs);
    vec_free(&function->operands);
    vec_free(&function->blocks);
    vec_free(&function->regions);
    vec_free(&function->slots);
    vec_free(&function->positions);
}

void ir_free_function(IrFunction *function) {
    if (!function)
        return;
    vec_free(&function->params);
    ir_free_body(function);
    free(function);
}

IrBlockId ir_add_block(IrFunction *function, IrRegionId region) {
    vec_push(&function->blocks, (IrBlock){.region = region});
    return function->blocks.count - 1;
}

IrRegionId ir_add_region(IrFunction *function, IrRegion region) {
    vec_push(&function->regions, region);
    return function->regions.count - 1;
}

uint32_t ir_add_slot(IrFunction *function, uint32_t size, uint32_t alignment) {
    vec_push(&function->slots, (IrSlot){size, alignment});
    return function->slots.count - 1;
}

IrPositionId ir_add_position(IrFunction *function, IrPosition position) {
    vec_push(&function->positions, position);
    return function->positions.count - 1;
}

IrValue ir_add_phi(IrFunction *function, IrBlockId block, IrType type) {
    IrValue *first_phi = &function->blocks.items[block].first_phi;
    vec_push(&function->instrs, (IrInstr){.op = IR_PHI, .type = type, .number = *first_phi});
    *first_phi = function->instrs.count - 1;
    return *first_phi;
}

void ir_set_phi(IrFunction *function, IrValue phi, const IrValue *values, const IrBlockId *blocks, uint32_t count) {
    IrInstr *instr = ir_instr(function, phi);
    vec_reserve(&function->operands, (size_t)count * 2);
    instr->operands = function->operands.count;
    instr->value_count = instr->block_count = count;
    function->operands.count += count * 2;
    for (uint32_t i = 0; i < count; i++) {
        ir_values(function, instr)[i] = values[i];
        ir_blocks(function, instr)[i] = blocks[i];
    }
}

bool ir_is_const(const IrFunction *function, IrValue value, int64_t *number) {
    const IrInstr *instr = ir_instr(function, value);
    if (instr->op == IR_CONST && number)
        *number = instr->number;
    return instr->op == IR_CONST;
}

IrValue ir_base_of(const IrFunction *function, IrValue address, int64_t *offset) {
    uint64_t sum = 0;
    for (;;) {
        address = ir_original(function, address);
        const IrInstr *instr = ir_instr(function, address);
        int64_t bytes = 0;
        if (instr->op != IR_OFFSET || !ir_is_const(function, ir_operand(function, instr, 1), &bytes))
            break;
        sum += (uint64_t)bytes;
        address = ir_operand(function, instr, 0);
    }
    *offset = (int64_t)sum;
    return address;
}

// Whether the pointer is a phi that a loop moves along, perhaps as an integer.
static bool is_walking(const IrFunction *function, IrValue pointer) {
    if (ir_instr(function, pointer)->op == IR_BITCAST)
        pointer = ir_operand(function, ir_instr(function, pointer), 0);
    const IrInstr *phi = ir_instr(function, pointer);
    for (uint32_t i = 0; phi->op == IR_PHI && i < phi->value_count; i++) {
        IrValue input = ir_operand(function, phi, i);
        const IrInstr *step = ir_instr(function, input);
        if (step->op == IR_OFFSET ? ir_root_of(function, input) == pointer
                                  : step->op == IR_ADD && ir_operand(function, step, 0) == pointer)
            return true;
    }
    return false;
}

bool ir_tests_for_null(const IrFunction *function, const IrInstr *access) {
    if ((access->op != IR_LOAD && access->op != IR_STORE) ||
        (access->flags & (IR_MAY_FAULT | IR_NULL_TESTED)) != IR_MAY_FAULT)
        return false;
    int64_t offset = 0;
    IrValue pointer = ir_base_of(function, ir_operand(function, access, 0), &offset);
    return ir_instr(function, pointer)->op != IR_OFFSET && !is_walking(function, pointer);
}

uint32_t *ir_count_uses(const IrFunction *function) {
    uint32_t *uses = allocate(function->instrs.count, sizeof *uses);
    vec_each (instr, &function->instrs)
        for (uint32_t i = 0; i < instr->value_count; i++)
            uses[ir_operand(function, instr, i)]++;
    return uses;
}

IrValue ir_root_of(const IrFunction *function, IrValue address) {
    while (ir_instr(function, address)->op == IR_OFFSET || ir_instr(function, address)->op == IR_SAME)
        address = ir_operand(function, ir_instr(function, address), 0);
    return address;
}

bool ir_is_not_null(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    switch (instr->op) {
    case IR_CONST: return instr->number != 0;
    case IR_SYMBOL:
    case IR_SLOT:
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_TYPE_OF: return true;
    default: return instr->type == IR_PTR && (instr->flags & IR_NOT_NULL);
    }
}
