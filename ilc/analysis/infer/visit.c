// Follows the facts through one method, and only into the blocks that they let it reach.
//
// A visit starts afresh from the cells that the method reads. An instruction with an empty operand is not reached yet,
// and neither is the rest of its block.
#include "ilc/analysis/infer/visit.h"

// A MethodTable that is only compared, allocated from or named in a message lets no object of its type escape.
Fact fact_of_value(Visit *visit, IrValue value, IrOp user) {
    const IrInstr *instr = ir_instr(visit->function, value);
    bool only_names = ir_is_comparison(user) || user == IR_NEW || user == IR_CHECK;
    switch (instr->op) {
    case IR_CONST: return ir_is_vector(instr->type) ? ANY_VALUE : fact_of(number_atom(instr->number));
    case IR_SLOT: return ANY_VALUE;
    case IR_SYMBOL:
        if (only_names && symbol_of(visit, value)->kind == SYMBOL_TYPE)
            return ANY_VALUE;
        return fact_of_symbol(visit->inference, symbol_of(visit, value));
    case IR_TYPE_OF:
        if (!only_names)
            escape_fact(visit->inference, &visit->facts[value]);
        return ANY_VALUE;
    case IR_PARAM: visit->callable->used_params |= instr->number < 64 ? UINT64_C(1) << instr->number : 0; break;
    default: break;
    }
    Fact fact = visit->facts[value];
    apply_guards(visit->inference, &visit->guards, visit->function, visit->block, value, &fact);
    return fact;
}

// ---- Objects

static Fact visit_new(const Visit *visit, IrValue value) {
    const Symbol *table = symbol_of(visit, operand_of(visit, ir_instr(visit->function, value), 0));
    if (!table)
        return ANY_VALUE;
    if (type_is_delegate(table->type))
        return new_delegate(visit->inference, visit->callable, value, table->type);
    if (table->type->kind == TYPE_CLASS && type_finalizer(table->type))
        escape_type(visit->inference, table->type);
    return fact_of((Atom){ATOM_OBJECT, .type = table->type});
}

static Fact visit_test(const Visit *visit, Type *tested, const Fact *objects) {
    Fact answers = {0};
    each_atom (object, objects) {
        Type *type = class_of_atom(visit->inference, *object);
        add_atom(visit->inference, &answers, number_atom(type && type_is_assignable(type, tested)));
    }
    if (objects->is_any) {
        add_atom(visit->inference, &answers, number_atom(0));
        add_atom(visit->inference, &answers, number_atom(may_have_instance(visit->inference, tested, visit->callable)));
    }
    return answers;
}

static FieldFacts *tracked_field(const Visit *visit, const IrInstr *access) {
    FieldFacts *facts = access->handle ? facts_of_field(visit->inference, access->handle) : NULL;
    return facts && facts->is_tracked ? facts : NULL;
}

static Fact visit_load(const Visit *visit, const IrInstr *load, const Fact *address) {
    FieldFacts *field = tracked_field(visit, load);
    escape_fact(visit->inference, address);
    if (!field)
        return ANY_VALUE;
    field->is_read = true;
    return *read_cell(&field->cell, visit->callable);
}

static void visit_store(const Visit *visit, const IrInstr *store, const Fact *operands) {
    FieldFacts *field = tracked_field(visit, store);
    IrValue object = ir_root_of(visit->function, operand_of(visit, store, 0));
    const Atom *made = ir_instr(visit->function, object)->op == IR_NEW ? &visit->facts[object].atoms[0] : NULL;
    if (field)
        write_field(visit->inference, store->handle, &operands[1]);
    else if (!made || made->kind != ATOM_DELEGATE)
        escape_all(visit, operands, 2);
    else if (operand_of(visit, store, 1) != object) // it holds itself only for its thunk
        bind_delegate(visit->inference, made->delegate->type, made->delegate, &operands[1]);
}

static bool may_catch(const Visit *visit, IrBlockId block) {
    vec_each (region, &visit->function->regions) {
        const Symbol *subject = region->handler == block ? symbol_from_ir(region->symbol) : NULL;
        if (subject && region->kind == IR_REGION_CATCH)
            return may_have_instance(visit->inference, subject->type, visit->callable);
        if (subject && region->kind == IR_REGION_FILTER) {
            escape_method(visit->inference, subject->method);
            const Fact *answers =
                read_cell(&callable_of(visit->inference, subject->method)->results[0], visit->callable);
            return answers->is_any || answers->count > may_be(answers, 0);
        }
    }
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
    case IR_NEW_ARRAY: return visit_new(visit, value);
    case IR_SAME:
    case IR_TYPE_OF: return operands[0];
    case IR_IS_INSTANCE: return visit_test(visit, instr->handle, operands);
    case IR_VIRTUAL: return targets_on(visit, instr->handle, operands);
    case IR_LOAD: return visit_load(visit, instr, operands);
    case IR_STORE: visit_store(visit, instr, operands); return ANY_VALUE;
    case IR_LENGTH: return length_of_fact(operands);
    case IR_OFFSET:
    case IR_KEEP_ALIVE: return ANY_VALUE;
    case IR_NEED:
        if (needed->kind == SYMBOL_CONSTRUCTED)
            escape_type(visit->inference, needed->type);
        else if (needed->kind != SYMBOL_CODE)
            escape_fact(visit->inference, (Fact[]){fact_of_symbol(visit->inference, instr->handle)});
        return ANY_VALUE;
    default: break;
    }
    if (instr->op >= IR_ADD && instr->op <= IR_SELECT)
        return compute_fact(visit->inference, visit->function, instr, operands);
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

// A number that changes in a loop becomes "any" at once, which saves a round for each value that it would take.
static bool add_to_phi(Visit *visit, IrValue phi, const Fact *incoming, bool is_back_edge) {
    Fact *fact = &visit->facts[phi];
    IrType type = ir_type_of(visit->function, phi);
    if (!add_fact(visit->inference, fact, incoming))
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
    for (uint32_t i = 0; end->op == IR_RETURN && i < end->value_count; i++)
        write_cell(visit->inference, &visit->callable->results[i], &operands[i]);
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
            call_each_target(visit, operands + 1, instr->value_count - 1, (IrResults){0});
        return may_be(&operands[0], 1);
    } else {
        visit->facts[value] = evaluate(visit, value, operands);
    }
    return instr->op != IR_CATCH || may_catch(visit, block);
}

static void visit_block(Visit *visit, IrBlockId block) {
    IrValue value = visit->function->blocks.items[block].first, end = visit->function->blocks.items[block].end;
    visit->block = block;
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

void visit_callable(Inference *inference, Callable *callable) {
    const IrFunction *function = callable->body;
    Visit visit = {.inference = inference, .callable = callable, .function = function, .must_repeat = true};
    visit.facts = allocate(function->instrs.count, sizeof *visit.facts);
    visit.ends = allocate(function->blocks.count, sizeof *visit.ends);
    callable->is_entered = true;
    inference->depth++;
    for (IrValue value = 1; value < function->instrs.count; value++)
        if (ir_instr(function, value)->op == IR_PARAM)
            visit.facts[value] = *read_cell(&callable->params[ir_instr(function, value)->number], callable);
    visit.ends[IR_ENTRY] = function->blocks.items[IR_ENTRY].first;
    while (visit.must_repeat) {
        visit.must_repeat = false;
        visit.kept.count = 0;
        for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
            if (visit.ends[block])
                visit_block(&visit, block);
    }
    inference->depth--;
    note_edits(callable, visit.facts, visit.ends);
    free_guards(&visit.guards);
    free(visit.facts);
    free(visit.ends);
    map_free(&visit.earlier_results);
    vec_free(&visit.kept);
    vec_free(&visit.operands);
}
