#include "codegen/reuse/offsets.h"

#include "codegen/ir/builder.h"
#include "codegen/ir/edit.h"
#include "codegen/processor.h"

enum { SLOT_SIZE = 8, MOST_SLOTS = 4096 };

static IrSymbol symbols[MOST_SLOTS]; // by offset, in slots

uint32_t offset_of_symbol(const IrSymbol *symbol) {
    uintptr_t index = ((uintptr_t)symbol - (uintptr_t)symbols) / sizeof *symbols;
    return index < MOST_SLOTS ? (uint32_t)index * SLOT_SIZE : 0;
}

// Only slots lie that far into a header. The offset from a known MethodTable is part of an address, and stays.
static IrSymbol *symbol_for_address(const IrFunction *function, const IrInstr *address) {
    int64_t offset = 0;
    if (address->op != IR_OFFSET || !ir_is_const(function, ir_operand(function, address, 1), &offset) ||
        ir_symbol_of(function, ir_operand(function, address, 0)))
        return NULL;
    bool fits = offset >= processor->least_long_offset && offset / SLOT_SIZE < MOST_SLOTS && offset % SLOT_SIZE == 0;
    return fits ? &symbols[offset / SLOT_SIZE] : NULL;
}

void hide_slot_offsets(IrFunction *function) {
    IrBuilder builder = {.function = function};
    uint32_t count = function->instrs.count;
    for (IrValue value = 1; processor->least_long_offset && value < count; value++) {
        const IrInstr *load = ir_instr(function, value);
        IrValue address = load->op == IR_LOAD && load->alias == IR_ALIAS_HEADER ? ir_operand(function, load, 0) : 0;
        IrSymbol *symbol = address ? symbol_for_address(function, ir_instr(function, address)) : NULL;
        if (symbol) {
            IrValue offset = ir_emit(&builder, (IrInstr){.op = IR_SYMBOL, .type = IR_I64, .symbol = symbol}, NULL);
            ir_values(function, ir_instr(function, address))[1] = offset;
        }
    }
    ir_builder_free(&builder);
    if (function->instrs.count > count)
        ir_sweep(function);
}
