// What callers may know of a function without looking into it.
#include "ilc/optimize/classes.h"

enum {
    MOST_INLINED_FRAME = 512, // in bytes; a caller would carry a larger one even on paths that never make the call
    MOST_BORROWED = 64        // the bits of Body.borrowed
};

bool call_matches(const IrFunction *function, const IrInstr *call, const IrFunction *callee) {
    if (call->value_count != callee->params.count + 1)
        return false;
    for (uint32_t i = 0; i < callee->params.count; i++)
        if (ir_type_of(function, ir_operand(function, call, i + 1)) != callee->params.items[i])
            return false;
    for (uint32_t i = 0; i < IR_MAX_RESULTS; i++)
        if (call->results.types[i] != callee->results.types[i])
            return false;
    return true;
}

uint64_t borrowed_arguments(void *context, const IrFunction *function, const IrInstr *call) {
    const Unit *callee = callee_of(context, function, call);
    const Body *body = callee ? best_body(context, callee) : NULL;
    return body && body->borrowed && call_matches(function, call, body->function) ? body->borrowed : 0;
}

static bool can_inline(const Unit *unit, const IrFunction *function) {
    const Method *method = unit->method;
    if (unit->tier == 0 || function->shared_slot || (method->implementation & IMPL_NO_INLINING) ||
        method->kind == METHOD_NATIVE_CALL || method->kind == METHOD_NATIVE_ENTRY || method->kind == METHOD_FILTER)
        return false;
    // The trace of a caught exception ends at the function that catches it, and would show that one's inlined callers.
    for (IrRegionId region = 1; region < function->regions.count; region++)
        if (function->regions.items[region].kind != IR_REGION_CLEANUP)
            return false;
    vec_each (instr, &function->instrs)
        if (instr->op == IR_STACK_ALLOCATE || (instr->op == IR_CALL && (instr->flags & IR_TAIL)))
            return false;
    uint64_t frame = 0;
    vec_each (slot, &function->slots)
        frame += slot->size;
    return frame <= MOST_INLINED_FRAME;
}

// The blocks of a compact function are in reverse postorder.
bool function_has_loops(const IrFunction *function) {
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        const IrInstr *end = ir_terminator(function, block);
        for (uint32_t i = 0; i < end->block_count; i++)
            if (ir_blocks(function, end)[i] <= block)
                return true;
    }
    return false;
}

static bool is_fresh(const IrFunction *function, IrValue value) {
    IrOp op = ir_instr(function, value)->op;
    return op == IR_NEW || op == IR_NEW_ARRAY;
}

static bool may_be_fresh(const IrFunction *function, IrValue value) {
    const IrInstr *instr = ir_instr(function, value);
    for (uint32_t i = 0; instr->op == IR_PHI && i < instr->value_count; i++)
        if (is_fresh(function, ir_operand(function, instr, i)))
            return true;
    return is_fresh(function, value);
}

static void summarize_results(const Classes *classes, Body *body) {
    const IrFunction *function = body->function;
    bool gives_pointer = function->results.types[0] == IR_PTR && ir_result_count(function->results) == 1;
    uint32_t returns = 0;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        const IrInstr *end = ir_terminator(function, block);
        returns += end->op == IR_RETURN;
        if (end->op != IR_RETURN || !gives_pointer)
            continue;
        IrValue result = ir_operand(function, end, 0);
        KnownClass known = class_by_origin(classes, result);
        body->exact_result = known.is_exact && (returns == 1 || body->exact_result == known.type) ? known.type : NULL;
        body->gives_not_null = (returns == 1 || body->gives_not_null) && ir_is_not_null(function, result);
        body->gives_fresh |= may_be_fresh(function, result);
    }
    body->always_throws = returns == 0 && !body->has_loops;
}

static uint64_t find_borrowed(const Optimized *program, const IrFunction *function) {
    uint8_t *escapes = ir_find_escapes(function, borrowed_arguments, (void *)program);
    uint64_t borrowed = UINT64_MAX;
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const IrInstr *instr = ir_instr(function, value);
        if (instr->op == IR_PARAM && instr->number < MOST_BORROWED && escapes[value] == IR_ESCAPED)
            borrowed &= ~(UINT64_C(1) << instr->number);
    }
    free(escapes);
    return borrowed;
}

// Before any light body exists, only what needs no other summary is found.
Body summarize(const Optimized *program, const Unit *unit, const IrFunction *function) {
    Body body = {.function = function,
                 .size = ir_size(function),
                 .can_inline = can_inline(unit, function),
                 .has_loops = function_has_loops(function)};
    if (program->level == 0 || unit->tier == 0)
        return body;
    summarize_results(&(Classes){.program = program, .unit = unit, .function = function}, &body);
    body.borrowed = function->shared_slot ? 0 : find_borrowed(program, function);
    return body;
}
