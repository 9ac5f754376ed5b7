// All decisions are taken before any edit, since an edit may remove a test from which others follow.
#include "ilc/optimize/classes.h"
#include "runtime/format/abi.h"

typedef struct {
    IrValue value;
    Symbol *symbol; // what a VIRTUAL or a TYPE_OF gives
    bool passes;    // an IS_INSTANCE, unless its object is null
    int32_t number; // what a LENGTH gives; else zero, for an IS_INSTANCE that fails
} Decision;

static Symbol *only_target(Classes *classes, KnownClass object, Method *selector) {
    const Targets *targets = receivers_targets(classes->program->receivers, object, selector);
    if (!targets->is_complete || targets->methods.count != 1)
        return NULL;
    return symbol_for_method(SYMBOL_CODE, targets->methods.items[0].method);
}

static bool always_fits(Classes *classes, IrBlockId block, IrValue check) {
    Receivers *receivers = classes->program->receivers;
    Type *declared = ir_instr(classes->function, check)->handle;
    KnownClass array = class_of_operand(classes, block, check, 0);
    if (declared)
        array = receivers_narrower(receivers, array, receivers_bound(receivers, declared));
    if (!array.is_exact || !type_is_array(array.type))
        return false;
    Type *element = array.type->element;
    return array.type == declared || type_is(element, KNOWN_OBJECT) ||
           receivers_test(receivers, class_of_operand(classes, block, check, 1), element) == IR_TRUE;
}

static bool find_length(const IrFunction *function, const IrInstr *length, int32_t *number) {
    const Symbol *symbol = symbol_from_ir(ir_symbol_of(function, ir_operand(function, length, 0)));
    if (symbol && symbol->kind == SYMBOL_STRING) {
        *number = (int32_t)(symbol->size / sizeof(uint16_t));
        return true;
    }
    // In code that cannot run, the object may be no array.
    if (!symbol || symbol->kind != SYMBOL_FROZEN || symbol->frozen->size < ILC_LENGTH_OFFSET + sizeof *number)
        return false;
    memcpy(number, symbol->frozen->bytes + ILC_LENGTH_OFFSET, sizeof *number);
    return true;
}

static bool decide(Classes *classes, IrBlockId block, Decision *decision) {
    const IrInstr *instr = ir_instr(classes->function, decision->value);
    if (instr->op == IR_STORE_CHECK)
        return always_fits(classes, block, decision->value);
    if (instr->op == IR_LENGTH)
        return find_length(classes->function, instr, &decision->number);
    if (instr->op != IR_VIRTUAL && instr->op != IR_TYPE_OF && instr->op != IR_IS_INSTANCE)
        return false;
    KnownClass object = class_of_operand(classes, block, decision->value, 0);
    if (instr->op == IR_IS_INSTANCE) {
        IrAnswer answer = receivers_test(classes->program->receivers, object, instr->handle);
        decision->passes = answer == IR_TRUE;
        return answer != IR_UNKNOWN;
    }
    if (instr->op == IR_VIRTUAL)
        decision->symbol = only_target(classes, object, instr->handle);
    else if (object.is_exact)
        decision->symbol = symbol_for_type(SYMBOL_TYPE, object.type);
    return decision->symbol && receivers_may_mention(classes->program->receivers, decision->symbol);
}

static void become_null_test(IrBuilder *builder, IrValue test) {
    IrFunction *function = builder->function;
    IrValue null = ir_const(builder, IR_PTR, 0);
    IrInstr *instr = ir_instr(function, test);
    vec_push(&function->operands, ir_operand(function, instr, 0));
    vec_push(&function->operands, null);
    *instr = (IrInstr){.op = IR_NE,
                       .type = IR_BOOL,
                       .position = instr->position,
                       .operands = function->operands.count - 2,
                       .value_count = 2};
}

static void apply(IrBuilder *builder, Decision decision) {
    IrFunction *function = builder->function;
    if (ir_instr(function, decision.value)->op == IR_STORE_CHECK) {
        ir_remove(ir_instr(function, decision.value));
    } else if (decision.passes) {
        become_null_test(builder, decision.value);
    } else {
        IrValue result = decision.symbol ? ir_symbol(builder, &decision.symbol->ir)
                                         : ir_const(builder, ir_type_of(function, decision.value), decision.number);
        ir_replace(function, ir_instr(function, decision.value), result);
    }
}

// Gives a call the flags that its callee's body has earned.
static bool refine_call(const Optimized *program, const IrFunction *function, IrInstr *call) {
    const Unit *callee = callee_of(program, function, call);
    if (!callee || (call->flags & IR_TAIL))
        return false;
    const Body *body = best_body(program, callee);
    uint16_t old = call->flags;
    if (body->always_throws)
        call->flags |= IR_NO_RETURN;
    if (body->gives_not_null && call->type == IR_PTR)
        call->flags |= IR_NOT_NULL;
    return call->flags != old;
}

bool fold_types(const Optimized *program, const Unit *unit, IrFunction *function) {
    Classes classes = {.program = program, .unit = unit, .function = function};
    VEC(Decision) decisions = {0};
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        ir_each_instr (value, function, block) {
            Decision decision = {.value = value};
            if (decide(&classes, block, &decision))
                vec_push(&decisions, decision);
        }
    }
    IrBuilder builder = {.function = function};
    vec_each (decision, &decisions)
        apply(&builder, *decision);
    bool changed = decisions.count > 0;
    vec_each (instr, &function->instrs)
        if (instr->op == IR_CALL)
            changed |= refine_call(program, function, instr);
    ir_builder_free(&builder);
    vec_free(&decisions);
    classes_free(&classes);
    return changed;
}
