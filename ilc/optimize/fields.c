// Tells the passes that know no types what a load reads, and what a check shows.
#include "ilc/front/import/aliases.h"
#include "ilc/optimize/classes.h"

void mark_reference_loads(IrFunction *function) {
    vec_each (instr, &function->instrs)
        if (instr->op == IR_LOAD && instr->handle && instr->alias != IR_ALIAS_ANY &&
            type_is_reference(field_type(instr->handle)))
            instr->flags |= IR_REFERENCE;
}

static IrFieldKind kind_of_field(void *context, IrValue value) {
    const Classes *classes = context;
    const IrFunction *function = classes->function;
    const IrInstr *load = ir_instr(function, value);
    const Field *field = load->handle;
    int64_t offset = 0;
    IrValue base = ir_base_of(function, ir_operand(function, load, 0), &offset);
    if (ir_instr(function, base)->op == IR_OFFSET || load->alias < ALIAS_STATICS)
        return IR_NO_FIELD;
    if (load->alias < ALIAS_FIELDS)
        return ir_symbol_of(function, base) ? IR_FIELD_OF_KNOWN_CLASS : IR_NO_FIELD;
    Type *known = field && field->owner->kind == TYPE_CLASS ? class_by_origin(classes, base).type : NULL;
    return known && type_derives_from(known, field->owner) ? IR_FIELD_OF_KNOWN_CLASS : IR_FIELD_OF_OBJECT;
}

// The checks that the compiler adds to instructions, and those of an index or a slice in the class library.
static bool is_routine_check(void *context, IrValue value) {
    const IrFunction *function = ((const Classes *)context)->function;
    const IrInstr *check = ir_instr(function, value);
    const Symbol *thrower = symbol_from_ir(ir_symbol_of(function, ir_operand(function, check, 1)));
    if (check->value_count > 2 || !thrower || thrower->kind != SYMBOL_CODE)
        return false;
    Type *owner = thrower->method->owner;
    IrOp test = ir_instr(function, ir_operand(function, check, 0))->op;
    return type_is_named(owner, "Internal.Runtime.CompilerHelpers", "ThrowHelpers") ||
           (type_is_named(owner, "System", "ThrowHelper") && (test == IR_ULT || test == IR_ULE));
}

bool version_loops(const Optimized *program, const Unit *unit, IrFunction *function) {
    Classes classes = {.program = program, .unit = unit, .function = function};
    return ir_version_loops(function, &(IrFieldOracle){kind_of_field, is_routine_check, &classes});
}
