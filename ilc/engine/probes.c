// Each indirect call keeps its last few targets, in places that the low bits of the method's counter choose. Threads
// race for these and for the counter, which can only spoil a guess.
#include "codegen/ir/edit.h"
#include "codegen/ir/rewrite.h"
#include "ilc/engine/area.h"
#include "ilc/engine/engine.h"
#include "ilc/engine/observe.h"

enum { SAMPLE_COUNT = 8 };

typedef struct {
    bool is_virtual;                           // then they are the receivers' MethodTables, and otherwise code
    const void *_Atomic targets[SAMPLE_COUNT]; // NULL until the call has run
} Samples;

static Map samples_by_position;

static Key key_of_position(const IrPosition *position) {
    return key_of(position->method, position->il_offset);
}

static IrValue address_of(IrBuilder *builder, const void *place) {
    return ir_const(builder, IR_PTR, (intptr_t)place);
}

static void count_iteration(IrRewrite *rewrite) {
    if (!rewrite->is_loop_header)
        return;
    IrBuilder *builder = rewrite->builder;
    IrValue counter = address_of(builder, rewrite->context);
    IrValue left = ir_load(builder, IR_I64, counter, IR_ALIAS_RUNTIME, 0);
    ir_store(builder, counter, ir_binary(builder, IR_SUB, left, ir_const(builder, IR_I64, 1)), IR_ALIAS_RUNTIME, 0);
}

// A virtual call, or one through a delegate.
static bool is_sampled(const IrFunction *function, const IrInstr *call) {
    if (call->op != IR_CALL || !call->position)
        return false;
    IrOp code = ir_instr(function, ir_operand(function, call, 0))->op;
    return code == IR_VIRTUAL || (call->handle && code != IR_SYMBOL);
}

static bool sample_call(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    (void)shape, (void)results;
    const IrFunction *source = rewrite->source;
    const IrInstr *call = ir_instr(source, rewrite->value);
    if (!is_sampled(source, call))
        return false;
    const IrInstr *code = ir_instr(source, ir_operand(source, call, 0));
    MapValue *entry = map_at(&samples_by_position, key_of_position(&source->positions.items[call->position]));
    Samples *samples = entry->pointer;
    if (!samples || samples->is_virtual != (code->op == IR_VIRTUAL)) {
        samples = entry->pointer = area_data(sizeof *samples, WORD);
        samples->is_virtual = code->op == IR_VIRTUAL;
    }

    IrBuilder *builder = rewrite->builder;
    IrValue target = values[0];
    if (samples->is_virtual)
        target = IR_EMIT(builder, ((IrInstr){.op = IR_TYPE_OF, .type = IR_PTR, .flags = IR_NOT_NULL}),
                         ir_copy_of(rewrite, ir_operand(source, code, 0)));
    IrValue left = ir_load(builder, IR_I64, address_of(builder, rewrite->context), IR_ALIAS_RUNTIME, 0);
    IrValue index = ir_binary(builder, IR_AND, left, ir_const(builder, IR_I64, SAMPLE_COUNT - 1));
    IrValue place = IR_EMIT(builder, ((IrInstr){.op = IR_OFFSET, .type = IR_PTR}),
                            address_of(builder, (const void *)samples->targets),
                            ir_binary(builder, IR_MUL, index, ir_const(builder, IR_I64, WORD)));
    ir_store(builder, place, target, IR_ALIAS_RUNTIME, 0);
    return false;
}

IrFunction *add_probes(const IrFunction *function, int64_t *counter, bool counts_loops) {
    bool has_sites = false;
    vec_each (instr, &function->instrs)
        has_sites |= is_sampled(function, instr);
    if (!has_sites && !(counts_loops && function_has_loops(function)))
        return NULL;
    return ir_rewrite(function, &(IrHooks){sample_call, counts_loops ? count_iteration : NULL, counter});
}

// ---- Reading them

static Symbol *symbol_of_sample(const Samples *samples, const void *target) {
    if (samples->is_virtual)
        return symbol_for_type(SYMBOL_TYPE, engine_type(target));
    Method *method = engine_method_at(target);
    return method ? symbol_for_method(SYMBOL_CODE, method) : NULL;
}

static int commonest_first(const void *left, const void *right) {
    const SeenTarget *first = left, *second = right;
    return (first->share < second->share) - (first->share > second->share);
}

const SeenTargets *sampled_targets(const IrPosition *position) {
    static SeenTargets seen;
    const Samples *samples = map_get(&samples_by_position, key_of_position(position)).pointer;
    seen.count = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; samples && i < SAMPLE_COUNT; i++) {
        const void *target = samples->targets[i];
        Symbol *symbol = target ? symbol_of_sample(samples, target) : NULL;
        count += target != NULL;
        uint32_t place = 0;
        while (place < seen.count && seen.items[place].symbol != symbol)
            place++;
        if (symbol && place == seen.count)
            vec_push(&seen, (SeenTarget){symbol, 0});
        if (symbol)
            seen.items[place].share++;
    }
    // So few samples cannot show that a call has no other target, so they count as one more that missed.
    vec_each (target, &seen)
        target->share /= (float)(count + 1);
    vec_sort(&seen, commonest_first);
    return seen.count ? &seen : NULL;
}
