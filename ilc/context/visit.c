// Follows the facts through one method, and only into the blocks that they let it reach.
//
// A visit starts afresh from the cells that the method reads. An instruction with an empty operand is not reached yet,
// and neither is the rest of its block.
#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"
#include "ilc/context/state.h"

enum { MOST_NESTED_VISITS = 100 };

typedef struct {
    Context *context;
    Unit *unit;
    const IrFunction *function;
    Fact *facts;   // by value
    IrValue *ends; // by block: where it stops, which is past its terminator if it does not; zero if it is not reached
    Fact results[IR_MAX_RESULTS]; // of the last call
    Map earlier_results;          // where those of each call with several results start in `kept`, plus one
    VEC(Fact) kept, operands;
    bool must_repeat;
} Visit;

static IrValue operand_of(const Visit *visit, const IrInstr *instr, uint32_t index) {
    return ir_operand(visit->function, instr, index);
}

static Symbol *symbol_of(const Visit *visit, IrValue value) {
    return symbol_from_ir(ir_symbol_of(visit->function, value));
}

// A MethodTable that is only compared, allocated from or named in a message lets no object of its type escape.
static Fact fact_of_value(Visit *visit, IrValue value, IrOp user) {
    const IrInstr *instr = ir_instr(visit->function, value);
    bool only_names = ir_is_comparison(user) || user == IR_NEW || user == IR_CHECK;
    switch (instr->op) {
    case IR_CONST: return ir_is_vector(instr->type) ? ANY_VALUE : fact_of(number_atom(instr->number));
    case IR_SLOT: return ANY_VALUE;
    case IR_SYMBOL:
        if (only_names && symbol_of(visit, value)->kind == SYMBOL_TYPE)
            return ANY_VALUE;
        return fact_of_symbol(visit->context, symbol_of(visit, value));
    case IR_TYPE_OF:
        if (!only_names)
            escape_fact(visit->context, &visit->facts[value]);
        return ANY_VALUE;
    default: return visit->facts[value];
    }
}

static void escape_all(const Visit *visit, const Fact *facts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        escape_fact(visit->context, &facts[i]);
}

// ---- Calls. Each adds to `visit->results`.

static void call_unknown(Visit *visit, const Fact *arguments, uint32_t count) {
    escape_all(visit, arguments, count);
    for (uint32_t i = 0; i < IR_MAX_RESULTS; i++)
        add_any(&visit->results[i]);
}

// Visiting a new callee at once usually spares its caller a second visit.
static void call_unit(Visit *visit, Unit *callee, const Fact *arguments) {
    Context *context = visit->context;
    for (uint32_t i = 0; i < callee->param_count; i++)
        if (callee->body || i != callee->receiver)
            pass_argument(context, callee, i, &arguments[i]);
    if (callee->body && !callee->is_entered && context->depth < MOST_NESTED_VISITS)
        visit_unit(context, callee);
    else if (callee->body)
        enter_unit(context, callee);
    for (uint32_t i = 0; i < callee->result_count; i++)
        add_fact(context, &visit->results[i], read_cell(&callee->results[i], visit->unit));
}

static void call_method(Visit *visit, Method *method, const Fact *arguments, uint32_t count, IrResults results) {
    Unit *callee = unit_of(visit->context, method);
    if (callee && callee->param_count == count && callee->result_count >= ir_result_count(results)) {
        call_unit(visit, callee, arguments);
    } else {
        escape_method(visit->context, method);
        call_unknown(visit, arguments, count);
    }
}

static void call_code(Visit *visit, const Fact *operands, uint32_t count, IrResults results) {
    bool is_known = !operands[0].is_any;
    each_atom (code, &operands[0]) {
        if (code_of_atom(*code))
            call_method(visit, code_of_atom(*code), operands + 1, count - 1, results);
        else
            is_known = false;
    }
    if (!is_known)
        call_unknown(visit, operands + 1, count - 1);
}

static Method *target_for(const Visit *visit, Method *selector, Atom object) {
    Type *type = class_of_atom(visit->context, object);
    return type ? world_target(visit->context->world, selector, type) : NULL;
}

// Each override is given only the objects that select it.
static void call_virtual(Visit *visit, const IrInstr *call, Method *selector, Fact *arguments, uint32_t receiver) {
    uint32_t count = call->value_count - 1;
    Fact objects = arguments[receiver];
    each_atom (object, &objects) {
        Method *target = target_for(visit, selector, *object);
        arguments[receiver] = fact_of(*object);
        if (target)
            call_method(visit, target, arguments, count, call->results);
    }
    if (objects.is_any)
        call_unit(visit, selector_unit(visit->context, selector, count, receiver), arguments);
}

// Which argument of the call is the object on which its code was looked up, or else -1. A buffer may come first.
static int receiver_of(const Visit *visit, const IrInstr *call) {
    const IrInstr *code = ir_instr(visit->function, operand_of(visit, call, 0));
    for (uint32_t i = 1; call->op == IR_CALL && code->op == IR_VIRTUAL && i < call->value_count && i <= 2; i++)
        if (operand_of(visit, call, i) == operand_of(visit, code, 0))
            return (int)i - 1;
    return -1;
}

static Fact visit_call(Visit *visit, IrValue value, Fact *operands) {
    const IrInstr *call = ir_instr(visit->function, value);
    int receiver = receiver_of(visit, call);
    memset(visit->results, 0, sizeof visit->results);
    // A thunk only goes on with a call that was made through the delegate's own type.
    if (call->handle && visit->unit->method->kind != METHOD_DELEGATE_THUNK)
        invoke_delegates(visit->context, call->handle);
    if (receiver >= 0)
        call_virtual(visit, call, ir_instr(visit->function, operand_of(visit, call, 0))->handle, operands + 1,
                     (uint32_t)receiver);
    else
        call_code(visit, operands, call->value_count, call->results);
    if (ir_result_count(call->results) <= 1)
        return visit->results[0];
    map_at(&visit->earlier_results, (Key){value, 0})->number = visit->kept.count;
    for (uint32_t i = 0; i < IR_MAX_RESULTS; i++)
        vec_push(&visit->kept, visit->results[i]);
    return ANY_VALUE;
}

// The code of a virtual method, for a use other than a call on the same object.
static Fact take_virtual(Visit *visit, IrValue value) {
    const IrInstr *instr = ir_instr(visit->function, value);
    Fact objects = fact_of_value(visit, operand_of(visit, instr, 0), IR_VIRTUAL);
    if (objects.is_any)
        selector_unit(visit->context, instr->handle, 0, 0);
    return visit->facts[value];
}

static Fact look_up(const Visit *visit, Method *selector, const Fact *objects) {
    Fact code = {.is_any = objects->is_any};
    each_atom (object, objects) {
        Method *target = target_for(visit, selector, *object);
        if (target)
            add_atom(visit->context, &code, (Atom){ATOM_SYMBOL, .symbol = symbol_for_method(SYMBOL_CODE, target)});
    }
    return code;
}

// ---- Objects

static Fact visit_new(const Visit *visit, const IrInstr *instr) {
    const Symbol *table = symbol_of(visit, operand_of(visit, instr, 0));
    if (!table)
        return ANY_VALUE;
    if (table->type->kind == TYPE_CLASS && type_finalizer(table->type))
        escape_type(visit->context, table->type);
    return fact_of((Atom){ATOM_OBJECT, .type = table->type});
}

static Fact visit_test(const Visit *visit, Type *tested, const Fact *objects) {
    Fact answers = {0};
    each_atom (object, objects) {
        Type *type = class_of_atom(visit->context, *object);
        add_atom(visit->context, &answers, number_atom(type && type_is_assignable(type, tested)));
    }
    if (objects->is_any) {
        add_atom(visit->context, &answers, number_atom(0));
        add_atom(visit->context, &answers, number_atom(may_have_instance(visit->context, tested, visit->unit)));
    }
    return answers;
}

static FieldFacts *tracked_field(const Visit *visit, const IrInstr *access) {
    FieldFacts *facts = access->handle ? facts_of_field(visit->context, access->handle) : NULL;
    return facts && facts->is_tracked ? facts : NULL;
}

static Fact visit_load(const Visit *visit, const IrInstr *load, const Fact *address) {
    FieldFacts *field = tracked_field(visit, load);
    escape_fact(visit->context, address);
    if (!field)
        return ANY_VALUE;
    field->is_read = true;
    return *read_cell(&field->cell, visit->unit);
}

static Type *new_delegate_at(const Visit *visit, const IrInstr *store) {
    const Field *field = store->handle;
    const IrInstr *object = ir_instr(visit->function, ir_root_of(visit->function, operand_of(visit, store, 0)));
    if (!field || !type_is(field->owner, KNOWN_DELEGATE) || object->op != IR_NEW)
        return NULL;
    const Symbol *table = symbol_of(visit, operand_of(visit, object, 0));
    return table ? table->type : NULL;
}

static void visit_store(const Visit *visit, const IrInstr *store, const Fact *operands) {
    FieldFacts *field = tracked_field(visit, store);
    Type *delegate = new_delegate_at(visit, store);
    if (field)
        write_cell(visit->context, &field->cell, &operands[1]);
    else if (delegate)
        bind_delegate(visit->context, delegate, &operands[1]);
    else
        escape_all(visit, operands, 2);
}

static bool may_catch(const Visit *visit, IrBlockId block) {
    vec_each (region, &visit->function->regions)
        if (region->handler == block && region->kind == IR_REGION_CATCH && region->symbol)
            return may_have_instance(visit->context, symbol_from_ir(region->symbol)->type, visit->unit);
    return true;
}

// ---- Instructions

static Fact evaluate(Visit *visit, IrValue value, Fact *operands) {
    const IrInstr *instr = ir_instr(visit->function, value);
    const Symbol *needed = instr->handle;
    switch (instr->op) {
    case IR_CALL: return visit_call(visit, value, operands);
    case IR_RESULT:
        return visit->kept
            .items[map_get(&visit->earlier_results, (Key){operand_of(visit, instr, 0), 0}).number + instr->number];
    case IR_NEW:
    case IR_NEW_ARRAY: return visit_new(visit, instr);
    case IR_SAME:
    case IR_TYPE_OF: return operands[0];
    case IR_IS_INSTANCE: return visit_test(visit, instr->handle, operands);
    case IR_VIRTUAL: return look_up(visit, instr->handle, operands);
    case IR_LOAD: return visit_load(visit, instr, operands);
    case IR_STORE: visit_store(visit, instr, operands); return ANY_VALUE;
    case IR_OFFSET:
    case IR_LENGTH:
    case IR_KEEP_ALIVE: return ANY_VALUE;
    case IR_NEED:
        if (needed->kind == SYMBOL_CONSTRUCTED)
            escape_type(visit->context, needed->type);
        else if (needed->kind != SYMBOL_CODE)
            escape_fact(visit->context, (Fact[]){fact_of_symbol(visit->context, instr->handle)});
        return ANY_VALUE;
    default: break;
    }
    if (instr->op >= IR_ADD && instr->op <= IR_SELECT)
        return compute_fact(visit->context, visit->function, instr, operands);
    escape_all(visit, operands, instr->value_count);
    return ANY_VALUE;
}

// NULL if one is empty. The result lasts until the next instruction.
static Fact *read_operands(Visit *visit, const IrInstr *instr) {
    visit->operands.count = 0;
    vec_reserve(&visit->operands, instr->value_count + 1);
    for (uint32_t i = 0; i < instr->value_count; i++) {
        IrValue value = operand_of(visit, instr, i);
        bool is_taken = ir_instr(visit->function, value)->op == IR_VIRTUAL && (i > 0 || receiver_of(visit, instr) < 0);
        visit->operands.items[i] = is_taken ? take_virtual(visit, value) : fact_of_value(visit, value, instr->op);
        if (is_empty(&visit->operands.items[i]))
            return NULL;
    }
    return visit->operands.items;
}

// ---- Control

// A number that changes in a loop is given up at once.
static bool add_to_phi(Visit *visit, IrValue phi, const Fact *incoming, bool is_back_edge) {
    Fact *fact = &visit->facts[phi];
    IrType type = ir_type_of(visit->function, phi);
    if (!add_fact(visit->context, fact, incoming))
        return false;
    if (is_back_edge && type != IR_BOOL && type != IR_PTR)
        add_any(fact);
    return true;
}

static void follow_edge(Visit *visit, IrBlockId from, IrBlockId to) {
    const IrFunction *function = visit->function;
    bool grew = !visit->ends[to];
    if (grew)
        visit->ends[to] = function->blocks.items[to].first;
    ir_each_phi (phi, function, to) {
        const IrInstr *instr = ir_instr(function, phi);
        uint32_t entry = 0;
        while (ir_blocks(function, instr)[entry] != from)
            entry++;
        IrValue value = operand_of(visit, instr, entry);
        Fact incoming = ir_instr(function, value)->op == IR_VIRTUAL ? take_virtual(visit, value)
                                                                    : fact_of_value(visit, value, IR_PHI);
        grew |= add_to_phi(visit, phi, &incoming, to <= from);
    }
    visit->must_repeat |= grew && to <= from;
}

static bool may_take(const IrInstr *end, const Fact *operand, uint32_t index) {
    if (end->op == IR_BRANCH)
        return may_be(operand, index == 0);
    if (end->op != IR_SWITCH || operand->is_any)
        return true;
    each_atom (atom, operand)
        if ((uint32_t)atom->number == index || (index == end->block_count - 1 && (uint32_t)atom->number > index))
            return true;
    return false;
}

static void visit_terminator(Visit *visit, IrBlockId block, const IrInstr *end, const Fact *operands) {
    const IrSymbol *filter = end->op == IR_TRY && visit->function->regions.items[end->number].kind == IR_REGION_FILTER
                                 ? visit->function->regions.items[end->number].symbol
                                 : NULL;
    if (filter)
        escape_method(visit->context, ((const Symbol *)filter)->method);
    for (uint32_t i = 0; end->op == IR_RETURN && i < end->value_count; i++)
        write_cell(visit->context, &visit->unit->results[i], &operands[i]);
    for (uint32_t i = 0; i < end->block_count; i++)
        if (may_take(end, operands, i))
            follow_edge(visit, block, ir_blocks(visit->function, end)[i]);
}

// Whether the block goes on after it.
static bool visit_instruction(Visit *visit, IrBlockId block, IrValue value, Fact *operands) {
    const IrInstr *instr = ir_instr(visit->function, value);
    if (ir_has_trait(instr, IR_ENDS)) {
        visit_terminator(visit, block, instr, operands);
    } else if (instr->op == IR_CHECK) {
        if (may_be(&operands[0], 0))
            call_code(visit, operands + 1, instr->value_count - 1, (IrResults){0});
        return may_be(&operands[0], 1);
    } else {
        visit->facts[value] = evaluate(visit, value, operands);
    }
    return instr->op != IR_CATCH || may_catch(visit, block);
}

static void visit_block(Visit *visit, IrBlockId block) {
    IrValue value = visit->function->blocks.items[block].first, end = visit->function->blocks.items[block].end;
    for (bool goes_on = true; value < end; value++) {
        const IrInstr *instr = ir_instr(visit->function, value);
        if (ir_has_trait(instr, IR_FLOATS))
            continue;
        Fact *operands = goes_on ? read_operands(visit, instr) : NULL;
        if (!operands)
            break;
        goes_on = visit_instruction(visit, block, value, operands);
    }
    visit->ends[block] = value;
}

void visit_unit(Context *context, Unit *unit) {
    const IrFunction *function = unit->body;
    Visit visit = {.context = context, .unit = unit, .function = function, .must_repeat = true};
    visit.facts = allocate(function->instrs.count, sizeof *visit.facts);
    visit.ends = allocate(function->blocks.count, sizeof *visit.ends);
    unit->is_entered = true;
    context->depth++;
    for (IrValue value = 1; value < function->instrs.count; value++)
        if (ir_instr(function, value)->op == IR_PARAM)
            visit.facts[value] = *read_cell(&unit->params[ir_instr(function, value)->number], unit);
    visit.ends[IR_ENTRY] = function->blocks.items[IR_ENTRY].first;
    while (visit.must_repeat) {
        visit.must_repeat = false;
        visit.kept.count = 0;
        for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
            if (visit.ends[block])
                visit_block(&visit, block);
    }
    context->depth--;
    note_edits(unit, visit.facts, visit.ends);
    free(visit.facts);
    free(visit.ends);
    map_free(&visit.earlier_results);
    vec_free(&visit.kept);
    vec_free(&visit.operands);
}
