// Turns a method's IR into installed code.
#include "ilc/emit/lower/lower.h"
#include "ilc/engine/directory.h"
#include "ilc/engine/install.h"
#include "ilc/engine/internal.h"
#include "runtime/format/levels.h"

// ---- What lowering asks

static uint32_t slot(const void *context, Method *selector) {
    (void)context;
    return ((const IlcHandle *)engine_address(symbol_for_method(SYMBOL_VIRTUAL_USE, selector)))->slot;
}

static TypeTest test(const void *context, Type *tested) {
    (void)context;
    return directory_test(tested);
}

static bool has_no_variants(const void *context, Type *array) {
    (void)context, (void)array;
    return false;
}

static bool is_made(const void *context, Type *type) {
    (void)context;
    return !type->is_open;
}

static bool collects(const void *context, IrSymbol *callee) {
    const Symbol *symbol = symbol_from_ir(callee);
    return symbol->kind == SYMBOL_CODE && symbol->method->owner->module == universe_corelib((Universe *)context) &&
           type_is_named(symbol->method->owner, "System", "GC") &&
           (same_text(symbol->method->name, "Collect") || same_text(symbol->method->name, "GetTotalMemory"));
}

// Nothing here knows the call graph, so any function may recur. Those that cross to or from native code may not poll.
static bool must_poll(const void *context, IrSymbol *function) {
    (void)context;
    MethodKind kind = symbol_from_ir(function)->method->kind;
    return kind != METHOD_NATIVE_CALL && kind != METHOD_NATIVE_ENTRY;
}

// ---- Linking

static const void *link_symbol(Symbol *symbol, bool is_called) {
    return is_called && symbol->kind == SYMBOL_CODE ? entry_of(symbol->method) : engine_address(symbol);
}

static void prepare_symbol(IrSymbol *symbol) {
    if (symbol && !symbol->is_native)
        engine_address(symbol_from_ir(symbol));
}

// Making a symbol may compile a native entry, which must not happen while another function is being installed.
static void prepare_symbols(const IrFunction *function) {
    vec_each (instr, &function->instrs)
        prepare_symbol(instr->op == IR_SYMBOL ? instr->symbol : NULL);
    vec_each (region, &function->regions)
        prepare_symbol(region->symbol);
}

typedef struct {
    const IrFunction *body;
    uint8_t tier;
    bool is_last;
    IrFunction *lowered;
    const void *code;
} Job;

static void run_job(void *context) {
    Job *job = context;
    Universe *universe = engine_universe();
    LoweringPlan plan = {universe,        true,    universe, slot,      test,
                         has_no_variants, is_made, collects, must_poll, *ilc_upper_features != 0};
    job->lowered = lower_function(&plan, job->body, job->tier);
    if (!job->is_last)
        job->lowered->symbol = NULL; // so that no call is taken for one of itself
    prepare_symbols(job->lowered);
    job->code = install_function(engine_imports(), job->lowered, link_symbol);
}

const void *generate_function(const IrFunction *body, bool wants_speed, bool is_last) {
    Job job = {body, wants_speed ? 2 : 1, is_last, NULL, NULL};
    Failure failure;
    bool is_done = failure_try_all(run_job, &job, &failure);
    if (job.lowered)
        ir_free_function(job.lowered);
    if (!is_done)
        failure_raise_again(&failure);
    return job.code;
}
