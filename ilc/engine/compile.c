// Compiles a method at its first call.
#include <stdatomic.h>

#include "codegen/ir/passes.h"
#include "ilc/emit/lower/lower.h"
#include "ilc/engine/directory.h"
#include "ilc/engine/install.h"
#include "ilc/engine/internal.h"
#include "ilc/engine/record.h"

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

static bool is_compiled(const IlcStubCell *cell) {
    return cell->code != (const void *)ilc_first_call;
}

// A call skips the stub of a method that has its code by now.
static const void *link_symbol(Symbol *symbol, bool is_called) {
    const IlcStubCell *cell = is_called && symbol->kind == SYMBOL_CODE ? cell_of(symbol->method) : NULL;
    return cell && is_compiled(cell) ? cell->code : engine_address(symbol);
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

// ---- Compiling

typedef struct {
    Method *method;
    const Failure *failure; // if set, the body only throws for it
    IrFunction *body, *lowered;
    const void *code;
} Job;

static void run_job(void *context) {
    Job *job = context;
    Imports *imports = engine_imports();
    Failure failure;
    job->body = job->failure ? import_failure(imports, job->method, job->failure)
                             : import_method(imports, job->method, &failure);
    if (!job->body)
        failure_raise_again(&failure);
    IrFunction *imported = job->body;
    job->body = NULL;
    job->body = ir_clean(imported, 1);

    Universe *universe = engine_universe();
    LoweringPlan plan = {universe, true, universe, slot, test, has_no_variants, collects, must_poll};
    job->lowered = lower_function(&plan, job->body, 1);
    prepare_symbols(job->lowered);
    job->code = install_function(imports, job->lowered, link_symbol);
}

// As on the JIT, a method that cannot be compiled throws from each call, and is tried anew each time.
static void compile(IlcStubCell *cell, Method *method, const Failure *instead) {
    Job job = {.method = method, .failure = instead};
    Failure failure;
    uint64_t start = record_clock();
    bool is_done = failure_try_all(run_job, &job, &failure);
    if (job.body)
        ir_free_function(job.body);
    if (job.lowered)
        ir_free_function(job.lowered);
    if (!is_done)
        failure_raise_again(&failure);
    atomic_store_explicit(&cell->code, job.code, memory_order_release);
    record_compiled(method, start);
}

const void *compiled_code(Method *method) {
    IlcStubCell *cell = cell_of(method);
    if (cell && !is_compiled(cell))
        compile(cell, method, NULL);
    return cell ? cell->code : engine_address(symbol_for_method(SYMBOL_CODE, method));
}

void forget_code(Method *method) {
    IlcStubCell *cell = symbol_for_method(SYMBOL_STUB_CELL, method)->address;
    if (!cell || !is_compiled(cell))
        return;
    install_free(cell->code);
    cell->code = (const void *)ilc_first_call;
}

static void compile_method(void *method) {
    compiled_code(method);
}

void compile_native_entry(Method *method) {
    Failure failure;
    if (!failure_try(compile_method, method, &failure))
        compile(cell_of(method), method, &failure);
}

static void compile_cell(void *cell) {
    compiled_code(engine_method_of(&((const IlcStubCell *)cell)->method));
}

const void *ilc_engine_compile(IlcStubCell *cell) {
    return engine_run(compile_cell, cell) ? cell->code : NULL;
}
