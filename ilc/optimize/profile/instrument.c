#include "ilc/optimize/profile/instrument.h"

#include "codegen/ir/rewrite.h"
#include "ilc/optimize/profile/records.h"
#include "runtime/format/abi.h"

enum { COUNTER_ALIAS = IR_ALIAS_FIRST_DATA };

// Each record has a symbol of its own, so that counting code keeps the shapes that let it be shared and cached.
struct Counters {
    const World *world;
    Map records; // Symbol, by method
};

Counters *counters_new(const World *imported) {
    Counters *counters = allocate(1, sizeof *counters);
    counters->world = imported;
    for (uint32_t i = 0; i < imported->methods.count; i++) {
        Text name = {0};
        text_format(&name, "ilc_profile_record_%u", i);
        map_at(&counters->records, key_of(imported->methods.items[i], 0))->pointer =
            symbol_for_native(imported->universe, name.items, NATIVE_DATA);
        vec_free(&name);
    }
    return counters;
}

const World *counters_world(const Counters *counters) {
    return counters->world;
}

Symbol *counters_record(const Counters *counters, const Method *method) {
    return map_get(&counters->records, key_of(method, 0)).pointer;
}

// ---- Code

typedef struct {
    const World *world;
    Symbol *own_record;
    uint64_t name;
    IrValue record;  // the one that this call counts in
    IrValue call;    // the name of the call that entered the method
    uint32_t *sites; // by value: the offset of its site
} Instrumenter;

static IrValue runtime_function(IrRewrite *rewrite, const char *name) {
    const Instrumenter *instrumenter = rewrite->context;
    return ir_symbol(rewrite->builder, &symbol_for_native(instrumenter->world->universe, name, NATIVE_FUNCTION)->ir);
}

static IrValue address_in_record(IrRewrite *rewrite, uint64_t offset) {
    const Instrumenter *instrumenter = rewrite->context;
    return ir_offset(rewrite->builder, instrumenter->record, (int64_t)offset);
}

static void add_to_block(IrRewrite *rewrite, size_t field, IrValue amount) {
    IrBuilder *builder = rewrite->builder;
    IrValue address =
        address_in_record(rewrite, sizeof(IlcProfileRecord) + (rewrite->block - 1) * sizeof(IlcProfileBlock) + field);
    IrValue count = ir_load(builder, IR_I64, address, COUNTER_ALIAS, 0);
    ir_store(builder, address, ir_binary(builder, IR_ADD, count, amount), COUNTER_ALIAS, 0);
}

// A method without branches or calls does the same for every caller. A virtual one still tells which calls reach it.
static bool counts_by_context(const IrFunction *body) {
    if (body->blocks.count > IR_ENTRY + 1 || symbol_from_ir(body->symbol)->method->attributes & METHOD_VIRTUAL)
        return true;
    vec_each (instr, &body->instrs)
        if (instr->op == IR_CALL)
            return true;
    return false;
}

static IrValue address_in_calls(IrRewrite *rewrite, size_t field) {
    const Instrumenter *instrumenter = rewrite->context;
    Symbol *calls = symbol_for_native(instrumenter->world->universe, "ilc_profile_calls", NATIVE_THREAD_LOCAL);
    return ir_offset(rewrite->builder, ir_symbol(rewrite->builder, &calls->ir), (int64_t)field);
}

static void choose_record(IrRewrite *rewrite) {
    Instrumenter *instrumenter = rewrite->context;
    IrBuilder *builder = rewrite->builder;
    if (symbol_from_ir(rewrite->source->symbol)->method == instrumenter->world->root)
        ir_call(builder, runtime_function(rewrite, "ilc_profile_start"), NULL, 0, (IrResults){0}, IR_NO_THROW);
    instrumenter->record = ir_symbol(builder, &instrumenter->own_record->ir);
    if (!counts_by_context(rewrite->source))
        return;
    instrumenter->call =
        ir_load(builder, IR_I64, address_in_calls(rewrite, offsetof(IlcProfileCalls, call)), COUNTER_ALIAS, 0);
    instrumenter->record = ir_call(builder, runtime_function(rewrite, "ilc_profile_enter"), &instrumenter->record, 1,
                                   (IrResults){{IR_PTR}}, IR_NO_THROW | IR_NOT_NULL);
}

static void count_entry(IrRewrite *rewrite) {
    if (rewrite->block == IR_ENTRY)
        choose_record(rewrite);
    add_to_block(rewrite, offsetof(IlcProfileBlock, entered), ir_const(rewrite->builder, IR_I64, 1));
}

static void name_call(IrRewrite *rewrite, const IrInstr *call, IrValue code) {
    const Instrumenter *instrumenter = rewrite->context;
    IrBuilder *builder = rewrite->builder;
    const Symbol *callee = symbol_from_ir(ir_symbol_of(builder->function, code));
    const IrFunction *body =
        callee && callee->kind == SYMBOL_CODE ? world_body(instrumenter->world, callee->method) : NULL;
    if (callee && !(body && counts_by_context(body)))
        return;
    uint64_t name = profile_call_name(instrumenter->name, rewrite->source->positions.items[call->position].il_offset);
    ir_store(builder, address_in_calls(rewrite, offsetof(IlcProfileCalls, call)),
             ir_const(builder, IR_I64, (int64_t)name), COUNTER_ALIAS, 0);
    ir_store(builder, address_in_calls(rewrite, offsetof(IlcProfileCalls, outer_call)), instrumenter->call,
             COUNTER_ALIAS, 0);
}

static bool count_instr(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    (void)results;
    const Instrumenter *instrumenter = rewrite->context;
    IrBuilder *builder = rewrite->builder;
    if (shape->op == IR_BRANCH)
        add_to_block(rewrite, offsetof(IlcProfileBlock, taken), ir_unary(builder, IR_ZERO_EXTEND, IR_I64, values[0]));
    if (shape->op == IR_CALL)
        name_call(rewrite, ir_instr(rewrite->source, rewrite->value), values[0]);
    if (is_profile_site(shape)) {
        IrValue target = shape->op == IR_VIRTUAL ? ir_unary(builder, IR_TYPE_OF, IR_PTR, values[0]) : values[0];
        IrValue arguments[] = {address_in_record(rewrite, instrumenter->sites[rewrite->value]), target};
        ir_call(builder, runtime_function(rewrite, "ilc_profile_target"), arguments, 2, (IrResults){0}, IR_NO_THROW);
    }
    return false;
}

IrFunction *counters_instrument(const Counters *counters, Method *method) {
    const IrFunction *body = world_body(counters->world, method);
    Instrumenter instrumenter = {counters->world, counters_record(counters, method),
                                 profile_name(symbol_from_ir(body->symbol)),
                                 .sites = allocate(body->instrs.count, sizeof(uint32_t))};
    uint64_t site = sizeof(IlcProfileRecord) + (body->blocks.count - 1) * sizeof(IlcProfileBlock);
    for (IrValue value = 1; value < body->instrs.count; value++) {
        instrumenter.sites[value] = (uint32_t)site;
        site += is_profile_site(ir_instr(body, value)) ? sizeof(IlcProfileSite) : 0;
    }
    IrFunction *function = ir_rewrite(body, &(IrHooks){count_instr, count_entry, &instrumenter});
    free(instrumenter.sites);
    return function;
}
