// Where arguments travel, and the moves that bring them there. The processor's side makes frames and calls.
#include "codegen/quick/isa.h"

enum { VECTOR_REGISTERS = 8, WIDE_SIZE = 2 * BLOCK_SIZE };

static uint32_t first_argument(const IrInstr *instr) {
    return instr->op == IR_CALL ? 1 : instr->op == IR_CHECK ? 2 : 0;
}

static bool passes_selector(const IrInstr *instr) {
    return instr->op == IR_CALL && instr->flags & IR_SELECTS;
}

static uint32_t end_of_arguments(const IrInstr *instr) {
    return instr->value_count - passes_selector(instr);
}

// ---- The convention

// A vector of 32 bytes that no register holds travels as two of 16, which need not both find a register.
static uint32_t cut(const Quick *q, uint32_t index, IrType type, Passed parts[2]) {
    bool is_cut = bank_of(q, type) == BANK_FRAME;
    for (uint32_t i = 0; i <= is_cut; i++)
        parts[i] = (Passed){index, i * BLOCK_SIZE, .type = is_cut ? bytes_type(BLOCK_SIZE) : type};
    return 1 + is_cut;
}

Returning quick_cut_results(const Quick *q, IrResults results) {
    Returning returning = {0};
    for (uint32_t i = 0; i < ir_result_count(results); i++)
        returning.count += cut(q, i, results.types[i], returning.parts + returning.count);
    return returning;
}

static Place pass_part(const IsaConvention *convention, Passing *passing, IrType type) {
    bool is_wide = ir_type_size(type) == WIDE_SIZE;
    passing->has_wide |= is_wide;
    if (is_scalar_integer(type) && passing->integers < convention->integer_count)
        return in_register(convention->integers[passing->integers++]);
    if (!is_scalar_integer(type) && passing->vectors < VECTOR_REGISTERS)
        return in_register(convention->first_vector + passing->vectors++);
    uint32_t size = (uint32_t)align_up(ir_type_size(type), ir_is_vector(type) ? convention->least_vector_room : WORD);
    passing->has_wide_on_stack |= is_wide;
    passing->stack_size = (uint32_t)align_up(passing->stack_size, size) + size;
    return (Place){.kind = PLACE_OUTGOING, .offset = (int32_t)(passing->stack_size - size)};
}

// Gives the number of parts.
static uint32_t pass_argument(const Quick *q, Passing *passing, IrResults results, uint32_t index, IrType type,
                              Passed parts[2]) {
    const IsaConvention *convention = &q->isa->convention;
    bool is_result_address = index == 0 && ir_has_indirect_result(results);
    uint32_t count = cut(q, index, type, parts);
    for (uint32_t i = 0; i < count; i++)
        parts[i].place =
            is_result_address ? in_register(convention->result_address) : pass_part(convention, passing, parts[i].type);
    return count;
}

// ---- Planning

static void check_passed_type(Quick *q, IrType type) {
    if (ir_type_size(type) > WIDE_SIZE)
        quick_fail(q, "passes a vector of over %d bytes to or from a function", WIDE_SIZE);
    else if (ir_is_vector(type) && ir_type_size(type) < q->isa->convention.least_vector_size)
        quick_fail(q, "passes a vector of only %u bytes to or from a function", ir_type_size(type));
}

// Results that go through the x87 or memory need the scratch area, and so a function with vectors.
static Returning plan_results(Quick *q, IrResults results) {
    for (uint32_t i = 0; i < IR_MAX_RESULTS; i++) {
        check_passed_type(q, results.types[i]);
        if (ir_is_vector(results.types[i]) && ir_type_size(results.types[i]) > q->widest_vector)
            q->widest_vector = ir_type_size(results.types[i]);
    }
    return q->isa->pass_results(q, results);
}

static Place arrival_of(Place passed) {
    return passed.kind == PLACE_OUTGOING ? in_frame(INCOMING + passed.offset) : passed;
}

const IrSymbol *quick_find_thread_local(const Quick *q) {
    for (IrValue value = 1; value < q->value_count; value++)
        if (q->values[value].place.kind == PLACE_SYMBOL && q->values[value].uses &&
            q->values[value].place.symbol->is_thread_local)
            return q->values[value].place.symbol;
    return NULL;
}

void quick_plan_entry(Quick *q, Passing *params) {
    for (uint32_t i = 0; i < q->function->params.count; i++) {
        Passed parts[2];
        check_passed_type(q, q->function->params.items[i]);
        if (pass_argument(q, params, q->function->results, i, q->function->params.items[i], parts) == 1 && q->params[i])
            q->values[q->params[i]].wish = arrival_of(parts[0].place);
    }
    q->frame.is_needed = params->stack_size > 0;
    q->frame.outgoing_alignment = STACK_ALIGNMENT;
    q->frame.keeps_result_address = plan_results(q, q->function->results).is_in_memory;
    bool calls_for_threads = q->options.is_in_library && quick_find_thread_local(q);
    q->frame.is_needed |= calls_for_threads;
    q->frame.keeps_thread_block = calls_for_threads && (q->options.is_unlinked || !q->isa->has_thread_descriptors);
}

// A tail call's arguments take the place of this function's own, so they must fit there.
void quick_plan_call(Quick *q, IrValue id, const Passing *params) {
    const IrInstr *instr = instr_of(q, id);
    Value *value = &q->values[id];
    Passing passing = {0};
    for (uint32_t i = first_argument(instr); i < end_of_arguments(instr); i++) {
        Passed parts[2];
        Value *argument = &q->values[input_of(q, instr, i)];
        check_passed_type(q, input_type(q, instr, i));
        pass_argument(q, &passing, results_of(instr), i - first_argument(instr), input_type(q, instr, i), parts);
        if (argument->wish.kind == PLACE_NONE && parts[0].place.kind == PLACE_REGISTER)
            argument->wish = parts[0].place;
    }
    Returning returning = plan_results(q, results_of(instr));
    bool leaves_x87_full = returning.uses_x87 && !ir_result_count(q->function->results);
    if (passing.stack_size > params->stack_size || passing.has_wide_on_stack > params->has_wide_on_stack ||
        returning.is_in_memory || leaves_x87_full)
        value->is_tail_call = false;
    value->calls = instr->op != IR_CHECK;
    if (passing.stack_size > q->frame.outgoing_size)
        q->frame.outgoing_size = passing.stack_size;
    if (passing.has_wide_on_stack)
        q->frame.outgoing_alignment = WIDE_SIZE;
}

// ---- Moving

// LLVM defines only the lowest bit of a truth value that it passes.
void quick_clean_truth(Quick *q, const Value *value) {
    if (value->type == IR_BOOL && value->place.kind != PLACE_NONE)
        q->isa->step(q, &(Step){IR_AND, IR_I8, value->place, {IR_I8, IR_I8}, {value->place, number_place(1)}});
}

void quick_receive_params(Quick *q) {
    Passing passing = {0};
    for (uint32_t i = 0; i < q->function->params.count; i++) {
        Passed parts[2];
        uint32_t count = pass_argument(q, &passing, q->function->results, i, q->function->params.items[i], parts);
        for (const Passed *part = parts; part < parts + count; part++)
            quick_add_move(q, part_of(q->values[q->params[i]].place, part), arrival_of(part->place), part->type);
    }
    quick_flush_moves(q);
    for (uint32_t i = 0; i < q->function->params.count; i++)
        quick_clean_truth(q, &q->values[q->params[i]]);
}

static Place callee_of(const Quick *q, const IrInstr *instr) {
    static const IrSymbol catch = NATIVE_FUNCTION("ilc_catch"), resume = NATIVE_FUNCTION("ilc_resume");
    if (first_argument(instr))
        return input_place(q, instr, first_argument(instr) - 1);
    return (Place){.kind = PLACE_SYMBOL, .symbol = instr->op == IR_CATCH ? &catch : &resume};
}

// The arguments that go on the stack are stored first, while all registers still hold their values.
const IrSymbol *quick_pass_arguments(Quick *q, const IrInstr *instr, Passing *passing) {
    const IsaConvention *convention = &q->isa->convention;
    for (uint32_t i = first_argument(instr); i < end_of_arguments(instr); i++) {
        Passed parts[2];
        uint32_t count =
            pass_argument(q, passing, results_of(instr), i - first_argument(instr), input_type(q, instr, i), parts);
        for (const Passed *part = parts; part < parts + count; part++)
            (part->place.kind == PLACE_REGISTER ? quick_add_move : q->isa->move)(
                q, part->place, part_of(input_place(q, instr, i), part), part->type);
    }
    if (passes_selector(instr))
        quick_add_move(q, in_register(convention->selector), input_place(q, instr, end_of_arguments(instr)), IR_PTR);
    Place callee = callee_of(q, instr);
    bool is_direct = callee.kind == PLACE_SYMBOL && !callee.offset;
    if (!is_direct)
        quick_add_move(q, in_register(convention->callee), callee, IR_PTR);
    quick_flush_moves(q);
    return is_direct ? callee.symbol : NULL;
}
