#include "codegen/ir/contents.h"

#include <string.h>

static bool is_own_memory(const IrFunction *function, IrValue base) {
    IrOp op = ir_instr(function, base)->op;
    return op == IR_SLOT || op == IR_SYMBOL || op == IR_NEW || op == IR_NEW_ARRAY;
}

// Nothing writes a part of a reference, or a float over one.
static bool cannot_be_reference(const IrCell *field, const IrCell *other) {
    bool is_narrow_or_float = ir_type_size(other->type) < ir_type_size(IR_PTR) || other->type == IR_F64;
    return field->is_reference && is_narrow_or_float;
}

static bool may_overlap(const IrFunction *function, const IrCell *a, const IrCell *b) {
    if (a->base == b->base)
        return (uint64_t)a->offset - (uint64_t)b->offset < ir_type_size(b->type) ||
               (uint64_t)b->offset - (uint64_t)a->offset < ir_type_size(a->type);
    if ((a->alias != b->alias && a->alias != IR_ALIAS_ANY && b->alias != IR_ALIAS_ANY) || cannot_be_reference(a, b))
        return false;
    return !is_own_memory(function, a->base) || !is_own_memory(function, b->base);
}

static void add_cell(IrContents *contents, IrCell cell) {
    if (contents->count == IR_MOST_CELLS)
        memmove(contents->cells, contents->cells + 1, --contents->count * sizeof cell);
    contents->cells[contents->count++] = cell;
}

static IrCell cell_for(const IrFunction *function, const IrInstr *access, IrValue value) {
    IrCell cell = {.value = value, .alias = access->alias, .type = value ? ir_type_of(function, value) : access->type};
    cell.is_reference = access->flags & IR_REFERENCE;
    cell.base = ir_base_of(function, ir_operand(function, access, 0), &cell.offset);
    return cell;
}

static IrValue load(IrContents *contents, IrCell wanted) {
    for (uint32_t i = 0; i < contents->count; i++) {
        const IrCell *cell = &contents->cells[i];
        if (cell->base == wanted.base && cell->offset == wanted.offset && cell->type == wanted.type)
            return cell->value;
    }
    add_cell(contents, wanted);
    return 0;
}

static void store(IrContents *contents, const IrFunction *function, IrCell stored) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contents->count; i++)
        if (!may_overlap(function, &contents->cells[i], &stored))
            contents->cells[kept++] = contents->cells[i];
    contents->count = kept;
    add_cell(contents, stored);
}

bool ir_may_overwrite(const IrFunction *function, const IrInstr *store, const IrInstr *load) {
    IrCell loaded = cell_for(function, load, 0), stored = cell_for(function, store, ir_operand(function, store, 1));
    return may_overlap(function, &loaded, &stored);
}

// A check that fails leaves the path, so what its thrower writes does not count.
bool ir_leaves_memory_alone(const IrInstr *instr) {
    if (instr->flags & IR_VOLATILE)
        return false;
    switch (instr->op) {
    case IR_NOP:
    case IR_LOAD:
    case IR_STORE_CHECK:
    case IR_CHECK:
    case IR_NEW:
    case IR_NEW_ARRAY:
    case IR_NEED: return true;
    default: return ir_has_trait(instr, IR_FLOATS | IR_PURE | IR_ENDS);
    }
}

IrValue ir_contents_step(IrContents *contents, const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    bool is_plain = !(instr->flags & IR_VOLATILE);
    if (is_plain && instr->op == IR_LOAD)
        return load(contents, cell_for(function, instr, value));
    if (is_plain && instr->op == IR_STORE)
        store(contents, function, cell_for(function, instr, ir_operand(function, instr, 1)));
    else if (!ir_leaves_memory_alone(instr))
        contents->count = 0;
    return 0;
}

static bool is_among(const IrCell *wanted, const IrCell *cells, uint32_t count) {
    for (const IrCell *cell = cells; cell < cells + count; cell++)
        if (cell->base == wanted->base && cell->offset == wanted->offset && cell->value == wanted->value)
            return true;
    return false;
}

void ir_contents_meet(IrContents *contents, const IrCell *cells, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < contents->count; i++)
        if (is_among(&contents->cells[i], cells, count))
            contents->cells[kept++] = contents->cells[i];
    contents->count = kept;
}
