#include "codegen/ir/halves.h"

#include "codegen/ir/edit.h"
#include "codegen/ir/rewrite.h"

typedef VEC(IrValue) Values;

static bool is_halved(IrType type, IrHalving rule) {
    return ir_type_size(type) == rule.size && !rule.spared;
}

// The same for the next of a list of arguments, which may use up one of the registers that spare it.
static bool is_next_halved(IrType type, IrHalving *rule) {
    bool is_cut = is_halved(type, *rule);
    rule->spared -= rule->spared && (ir_is_vector(type) || ir_is_float(type));
    return is_cut;
}

static IrType half_type(IrType type) {
    return ir_vector_type(ir_lane_type(type), ir_lane_count(type) / 2);
}

// Lanes that follow one another, counted through the first vector and then the second.
static IrValue run_of_lanes(IrBuilder *builder, IrType type, IrValue first, IrValue second, uint32_t start) {
    IrValue values[2 + IR_WIDEST_SIZE] = {first, second};
    for (uint32_t i = 0; i < ir_lane_count(type); i++)
        values[2 + i] = ir_const(builder, IR_I32, start + i);
    return ir_emit(builder, (IrInstr){.op = IR_SHUFFLE, .type = type, .value_count = 2 + ir_lane_count(type)}, values);
}

static bool is_join(const IrFunction *function, const IrInstr *instr) {
    if (instr->op != IR_SHUFFLE || ir_type_of(function, ir_operand(function, instr, 0)) != half_type(instr->type))
        return false;
    for (uint32_t i = 2; i < instr->value_count; i++)
        if (ir_instr(function, ir_operand(function, instr, i))->number != i - 2)
            return false;
    return true;
}

// A vector that was joined gives its own halves back. So a tail call still returns just what it got.
static IrValue half_of(IrBuilder *builder, IrValue vector, uint32_t which) {
    const IrInstr *instr = ir_instr(builder->function, vector);
    if (is_join(builder->function, instr))
        return ir_operand(builder->function, instr, which);
    IrType half = half_type(instr->type);
    return run_of_lanes(builder, half, vector, vector, which * ir_lane_count(half));
}

static Values halve_values(IrBuilder *builder, const IrValue *values, uint32_t count, IrHalving rule) {
    Values halved = {0};
    for (uint32_t i = 0; i < count; i++) {
        bool is_cut = is_next_halved(ir_type_of(builder->function, values[i]), &rule);
        for (uint32_t which = 0; which <= is_cut; which++)
            vec_push(&halved, is_cut ? half_of(builder, values[i], which) : values[i]);
    }
    return halved;
}

static IrResults halve_results(IrResults results, IrHalving rule) {
    IrResults halved = results;
    for (uint32_t i = 0, next = 0; i < ir_result_count(results); i++) {
        bool is_cut = is_halved(results.types[i], rule);
        if (next + is_cut >= IR_MAX_RESULTS)
            internal_error("a function has too many wide results");
        for (uint32_t which = 0; which <= is_cut; which++)
            halved.types[next++] = is_cut ? half_type(results.types[i]) : results.types[i];
    }
    return halved;
}

static bool gives_halves(IrResults results, IrHalving rule) {
    return ir_result_count(halve_results(results, rule)) != ir_result_count(results);
}

static bool passes_halves(const IrFunction *function, const IrInstr *instr, const IrValue *values, IrHalving rule) {
    if (instr->op != IR_CALL && instr->op != IR_RETURN)
        return false;
    IrHalving rest = rule;
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (is_next_halved(ir_type_of(function, values[i]), &rest))
            return true;
    return instr->op == IR_CALL && gives_halves(instr->results, rule);
}

static void halve_call(IrBuilder *builder, const IrInstr *shape, IrValue code, Values arguments, IrValue *results,
                       IrHalving rule) {
    IrValue call =
        ir_call(builder, code, arguments.items, arguments.count, halve_results(shape->results, rule), shape->flags);
    for (uint32_t i = 0, next = 0; i < ir_result_count(shape->results); i++) {
        results[i] = ir_result(builder, call, next++);
        if (is_halved(shape->results.types[i], rule))
            results[i] =
                run_of_lanes(builder, shape->results.types[i], results[i], ir_result(builder, call, next++), 0);
    }
}

static bool halve_instr(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    IrBuilder *builder = rewrite->builder;
    IrHalving rule = *(const IrHalving *)rewrite->context;
    if (!passes_halves(builder->function, shape, values, rule))
        return false;
    bool is_call = shape->op == IR_CALL;
    Values halved = halve_values(builder, values + is_call, shape->value_count - is_call, rule);
    if (is_call)
        halve_call(builder, shape, values[0], halved, results, rule);
    else
        ir_return(builder, halved.items, halved.count);
    vec_free(&halved);
    return true;
}

// Moves the entry's code to a new block, which it gives, and leaves the entry not yet begun.
static IrBlockId vacate_entry(IrFunction *function) {
    IrBlockId moved = ir_add_block(function, 0);
    function->blocks.items[moved] = function->blocks.items[IR_ENTRY];
    function->blocks.items[IR_ENTRY] = (IrBlock){0};
    vec_each (instr, &function->instrs)
        for (uint32_t i = 0; instr->op == IR_PHI && i < instr->block_count; i++)
            if (ir_blocks(function, instr)[i] == IR_ENTRY)
                ir_blocks(function, instr)[i] = moved;
    return moved;
}

// A new entry takes the new parameters and joins the halves. What it makes then stands in for the old parameters.
static void halve_params(IrFunction *function, IrHalving rule) {
    IrFunction old = *function;
    function->params = (typeof(function->params)){0};
    IrBlockId body = vacate_entry(function);
    IrBuilder builder = {.function = function};
    IrValue *params = allocate(old.params.count + 1, sizeof *params);
    ir_begin(&builder, IR_ENTRY);
    for (uint32_t i = 0; i < old.params.count; i++) {
        IrType type = old.params.items[i];
        bool is_cut = is_next_halved(type, &rule);
        params[i] = ir_add_param(&builder, is_cut ? half_type(type) : type, 0);
        if (is_cut)
            params[i] = run_of_lanes(&builder, type, params[i], ir_add_param(&builder, half_type(type), 0), 0);
    }
    ir_jump(&builder, body);
    for (const IrInstr *instr = ir_instr(function, 1); instr < ir_instr(function, old.instrs.count); instr++) {
        if (instr->op == IR_PARAM)
            ir_instr(function, params[instr->number])->flags |= instr->flags;
        for (IrValue *value = ir_values(function, instr); value < ir_blocks(function, instr); value++)
            if (ir_instr(function, *value)->op == IR_PARAM)
                *value = params[ir_instr(function, *value)->number];
    }
    free(params);
    vec_free(&old.params);
    ir_builder_free(&builder);
}

IrFunction *ir_pass_in_halves(IrFunction *function, IrHalving rule) {
    bool is_needed = gives_halves(function->results, rule);
    IrHalving rest = rule;
    vec_each (type, &function->params)
        is_needed |= is_next_halved(*type, &rest);
    vec_each (instr, &function->instrs)
        is_needed = is_needed || passes_halves(function, instr, ir_values(function, instr), rule);
    if (!is_needed)
        return function;
    halve_params(function, rule);
    IrFunction *halved = ir_rewrite(function, &(IrHooks){.replace = halve_instr, .context = &rule});
    halved->results = halve_results(function->results, rule);
    ir_free_function(function);
    return halved;
}
