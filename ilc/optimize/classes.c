#include "ilc/optimize/classes.h"

// How far and how widely phis are followed. Nothing is remembered, so these bound the work of each question.
enum { MERGE_DEPTH = 3, MOST_MERGED = 8 };

void classes_free(Classes *classes) {
    ir_flow_free(&classes->flow);
    vec_free(&classes->tests);
    map_free(&classes->last_test);
}

static IrValue input(const IrFunction *function, const IrInstr *instr, uint32_t index) {
    return ir_original(function, ir_operand(function, instr, index));
}

// An object that casts dynamically may lie in a variable of an interface that its type lacks.
static KnownClass declared(const Classes *classes, Type *type) {
    if (type->kind == TYPE_INTERFACE && classes->program->world->has_dynamic_casts)
        return (KnownClass){0};
    return type_is_reference(type) ? receivers_bound(classes->program->receivers, type) : (KnownClass){0};
}

// In an open world, code that was never imported may put any struct in a union.
static bool may_be_overlaid(const Optimized *program, Type *type) {
    return program->world->is_open ? type->kind == TYPE_STRUCT : imports_is_overlaid(program->setup.imports, type);
}

// A field of a union, or of a struct in one, may hold what was stored through another one.
static KnownClass class_of_field(const Classes *classes, Field *field) {
    const RunningProgram *running = classes->program->running;
    Type *held = running && field && field->attributes & FIELD_STATIC ? running->class_in_static(field) : NULL;
    if (held)
        return (KnownClass){held, true};
    bool is_own = field && (field->owner->attributes & TYPE_LAYOUT_MASK) != TYPE_EXPLICIT &&
                  !may_be_overlaid(classes->program, field->owner);
    return is_own ? declared(classes, field_type(field)) : (KnownClass){0};
}

static KnownClass named_by(const IrFunction *function, IrValue method_table) {
    const Symbol *symbol = symbol_from_ir(ir_symbol_of(function, method_table));
    return symbol && symbol->kind == SYMBOL_TYPE ? (KnownClass){symbol->type, true} : (KnownClass){0};
}

static KnownClass class_of_symbol(Universe *universe, const Symbol *symbol) {
    Type *type = symbol_class(universe, symbol);
    return (KnownClass){type, type != NULL};
}

static KnownClass class_of_result(const Classes *classes, const IrInstr *call) {
    const Unit *callee = callee_of(classes->program, classes->function, call);
    if (!callee || callee->method->kind != METHOD_DECLARED)
        return (KnownClass){0};
    Type *exact = best_body(classes->program, callee)->exact_result;
    return exact ? (KnownClass){exact, true} : declared(classes, method_signature(callee->method)->result);
}

// A method that returns a struct in memory takes the address for it as parameter 0, before `this`.
static KnownClass class_of_parameter(const Classes *classes, const IrInstr *param) {
    Method *method = classes->unit->method;
    if (param->number != 0 || method->kind != METHOD_DECLARED)
        return (KnownClass){0};
    const Signature *signature = method_signature(method);
    bool has_buffer = signature->result->kind == TYPE_STRUCT && ir_result_count(classes->function->results) == 0;
    return signature->has_this && !has_buffer ? declared(classes, method->owner) : (KnownClass){0};
}

static KnownClass origin(const Classes *classes, IrValue value, int depth);

static KnownClass class_of_merge(const Classes *classes, IrValue merge, uint32_t first, int depth) {
    const IrFunction *function = classes->function;
    const IrInstr *instr = ir_instr(function, merge);
    KnownClass all = {0};
    for (uint32_t i = first; depth > 0 && instr->value_count <= MOST_MERGED && i < instr->value_count; i++) {
        IrValue value = input(function, instr, i);
        if (value == merge || ir_is_null(function, value))
            continue;
        KnownClass one = origin(classes, value, depth - 1);
        if (!one.type || (all.type && (all.type != one.type || all.is_exact != one.is_exact)))
            return (KnownClass){0};
        all = one;
    }
    return all;
}

static KnownClass class_of_choice(const Classes *classes, IrValue select, int depth) {
    const IrFunction *function = classes->function;
    const IrInstr *instr = ir_instr(function, select), *test = ir_instr(function, input(function, instr, 0));
    KnownClass merged = class_of_merge(classes, select, 1, depth);
    bool is_as = test->op == IR_IS_INSTANCE && input(function, test, 0) == input(function, instr, 1) &&
                 ir_is_null(function, input(function, instr, 2));
    Receivers *receivers = classes->program->receivers;
    return is_as ? receivers_narrower(receivers, merged, receivers_bound(receivers, test->handle)) : merged;
}

static KnownClass origin(const Classes *classes, IrValue value, int depth) {
    const IrFunction *function = classes->function;
    const IrInstr *instr = ir_instr(function, value);
    switch (instr->op) {
    case IR_NEW:
    case IR_NEW_ARRAY: return named_by(function, input(function, instr, 0));
    case IR_SYMBOL: return class_of_symbol(classes->program->world->universe, symbol_from_ir(instr->symbol));
    case IR_LOAD: return class_of_field(classes, instr->handle);
    case IR_CALL: return class_of_result(classes, instr);
    case IR_PARAM: return class_of_parameter(classes, instr);
    case IR_PHI: return class_of_merge(classes, value, 0, depth);
    case IR_SELECT: return class_of_choice(classes, value, depth);
    default: return (KnownClass){0};
    }
}

KnownClass class_by_origin(const Classes *classes, IrValue value) {
    return origin(classes, ir_original(classes->function, value), MERGE_DEPTH);
}

// ---- Tests

static void add_test(Classes *classes, IrValue object, PassedTest test) {
    if (!test.known.type)
        return;
    uint64_t *last = &map_at(&classes->last_test, (Key){object, 0})->number;
    test.previous = (uint32_t)*last;
    vec_push(&classes->tests, test);
    *last = classes->tests.count;
}

// The condition of a cast is `object == null | test`. This gives that test, or else the condition.
static const IrInstr *without_null_case(const IrFunction *function, const IrInstr *condition) {
    for (uint32_t i = 0; condition->op == IR_OR && i < 2; i++) {
        const IrInstr *nullity = ir_instr(function, input(function, condition, i));
        const IrInstr *test = ir_instr(function, input(function, condition, 1 - i));
        if (nullity->op == IR_EQ && test->op == IR_IS_INSTANCE && ir_is_null(function, input(function, nullity, 1)) &&
            input(function, nullity, 0) == input(function, test, 0))
            return test;
    }
    return condition;
}

static void learn(Classes *classes, IrValue value, bool holds, PassedTest place) {
    const IrFunction *function = classes->function;
    const IrInstr *condition = without_null_case(function, ir_instr(function, value));
    if (condition->op == IR_IS_INSTANCE && holds) {
        place.known = receivers_bound(classes->program->receivers, condition->handle);
        add_test(classes, input(function, condition, 0), place);
    }
    for (uint32_t i = 0; condition->op == (holds ? IR_EQ : IR_NE) && i < 2; i++) {
        const IrInstr *type = ir_instr(function, input(function, condition, i));
        place.known = named_by(function, input(function, condition, 1 - i));
        if (type->op == IR_TYPE_OF)
            add_test(classes, input(function, type, 0), place);
    }
}

static void find_tests(Classes *classes) {
    const IrFunction *function = classes->function;
    classes->flow = ir_flow(function);
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        ir_each_instr (value, function, block)
            if (ir_instr(function, value)->op == IR_CHECK)
                learn(classes, input(function, ir_instr(function, value), 0), true,
                      (PassedTest){.block = block, .after = value});
        const IrInstr *end = ir_terminator(function, block);
        for (uint32_t side = 0; side < 2; side++) {
            IrBlockId behind = ir_block_behind(&classes->flow, function, end, side);
            if (behind)
                learn(classes, input(function, end, 0), side == 0, (PassedTest){.block = behind});
        }
    }
    if (classes->tests.count)
        ir_find_dominators(&classes->flow);
}

KnownClass class_of_operand(Classes *classes, IrBlockId block, IrValue user, uint32_t index) {
    IrValue value = input(classes->function, ir_instr(classes->function, user), index);
    KnownClass known = class_by_origin(classes, value);
    if (known.is_exact)
        return known;
    if (!classes->flow.blocks)
        find_tests(classes);
    for (uint64_t at = map_get(&classes->last_test, (Key){value, 0}).number; at;) {
        const PassedTest *test = &classes->tests.items[at - 1];
        if (test->block == block ? test->after < user : ir_dominates(&classes->flow, test->block, block))
            known = receivers_narrower(classes->program->receivers, known, test->known);
        at = test->previous;
    }
    return known;
}
