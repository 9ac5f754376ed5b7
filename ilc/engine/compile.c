// Compiles a method at its first call, and once more if it turns out to be hot.
//
// Most methods run a few times, so the first code is plain: nothing is inlined. It is entered through a countdown, and
// when that ends, the method is optimised with what the run has shown. Only the cell changes; old code stays as it is.
// A call that has begun cannot change its code, so the program's own loops are optimised from the start.
#include <stdatomic.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/passes.h"
#include "ilc/engine/area.h"
#include "ilc/engine/embedded.h"
#include "ilc/engine/install.h"
#include "ilc/engine/internal.h"
#include "ilc/engine/observe.h"
#include "ilc/engine/record.h"

// Calls and turns of loops, until a method is hot. By then plain code has lost about the time that optimising takes.
enum { PLAIN_COUNT = 8192 };
// A method that was optimised for its loops counts only calls, each of which may be long.
enum { LOOP_COUNT_FACTOR = 32 };

// First code, which may yet be replaced.
typedef struct {
    int64_t counter;
    const void *code;
} Provisional;

static Map provisionals; // by Method

static bool is_compiled(const IlcStubCell *cell) {
    return cell->code != (const void *)ilc_first_call;
}

bool is_provisional(const Method *method) {
    return map_get(&provisionals, key_of(method, 0)).pointer != NULL;
}

const void *entry_of(Method *method) {
    const IlcStubCell *cell = cell_of(method);
    return cell && is_compiled(cell) && !is_provisional(method)
               ? cell->code
               : engine_address(symbol_for_method(SYMBOL_CODE, method));
}

static int64_t hot_count(void) {
    static int64_t count;
    if (!count) {
        const char *setting = secure_getenv("ILC_ENGINE_HOT");
        count = setting ? strtoll(setting, NULL, 10) : 0;
        count = count > 0 ? count : PLAIN_COUNT;
    }
    return count;
}

// ---- What the optimiser asks

// The program's projects, and what it loads or emits. Libraries have too many loops that never get hot.
static bool is_own(const Method *method) {
    return method->owner->module && !embedded_is_library(method->owner->module);
}

// A DynamicMethod is one of these. Its code is freed with it, and its Method then serves another.
static bool is_global(const Method *method) {
    return method->owner->row == 1 && is_own(method);
}

typedef struct {
    Method *method;
    IrFunction *body;
    uint32_t il_size;
} Callee;

static void import_callee(void *context) {
    Callee *callee = context;
    callee->body = import_method(engine_imports(), callee->method, NULL);
}

// One that needs an assembly which is not loaded yet asks for that only when it is called.
static IrFunction *callee_body(Method *method) {
    Callee callee = {.method = method};
    failure_try_all(import_callee, &callee, NULL);
    return callee.body;
}

static void measure_callee(void *context) {
    Callee *callee = context;
    Method *source = imports_source(engine_imports(), callee->method);
    if (source->kind == METHOD_UNBOXING_STUB || source->kind == METHOD_DELEGATE_THUNK) {
        callee->il_size = 0;
    } else if (source->kind == METHOD_DECLARED && metadata_has_body(source->owner->module->metadata, source->row)) {
        MethodBody body;
        metadata_body(source->owner->module->metadata, source->row, &body);
        vec_free(&body.clauses);
        callee->il_size = body.code.size;
    }
}

static uint32_t callee_il_size(Method *method) {
    Callee callee = {.method = method, .il_size = UINT32_MAX};
    if (!is_global(method))
        failure_try_all(measure_callee, &callee, NULL);
    return callee.il_size;
}

static bool may_have_run(Method *method) {
    const IlcStubCell *cell = cell_of(method);
    return !cell || is_compiled(cell);
}

static OnDemand *optimizer(void) {
    static const RunningProgram running = {callee_body,     callee_il_size,        may_have_run,
                                           sampled_targets, fold_finished_statics, class_in_static};
    static OnDemand *made;
    made = made ? made : on_demand_new(engine_universe(), engine_imports(), &running);
    return made;
}

// ---- Compiling

typedef struct {
    IlcStubCell *cell;
    Method *method;
    const Failure *failure; // if set, the body only throws for it
    OnDemandEffort effort;
    Provisional *provisional; // NULL if this is to be the method's last code
    IrFunction *imported, *changed;
    const void *code;
} Job;

static void free_functions(Job *job) {
    if (job->imported)
        ir_free_function(job->imported);
    if (job->changed)
        ir_free_function(job->changed);
}

static void import(Job *job) {
    Failure failure;
    job->imported = job->failure ? import_failure(engine_imports(), job->method, job->failure)
                                 : import_method(engine_imports(), job->method, &failure);
    if (!job->imported)
        failure_raise_again(&failure);
}

// Takes the function that is to be generated.
static void keep(Job *job, IrFunction *changed) {
    if (changed && job->changed)
        ir_free_function(job->changed);
    job->changed = changed ? changed : job->changed;
}

static void make_optimized(void *context) {
    Job *job = context;
    if (!job->imported)
        import(job);
    keep(job, on_demand_optimize(optimizer(), job->method, job->imported, job->effort));
    if (job->provisional)
        keep(job, add_probes(job->changed, &job->provisional->counter, false));
    job->code = generate_function(job->changed, true, !job->provisional);
}

static void make_plain(Job *job) {
    IrFunction *function = job->imported;
    bool is_last = !job->provisional, is_folded = fold_finished_statics(function);
    job->imported = NULL;
    keep(job, is_last || is_folded ? ir_clean(function, is_last) : function);
    if (!is_last)
        keep(job, add_probes(job->changed, &job->provisional->counter, true));
    job->code = generate_function(job->changed, is_last, is_last);
}

static bool could_be_better(const IrFunction *function) {
    vec_each (instr, &function->instrs) {
        const IrSymbol *callee = instr->op == IR_CALL ? ir_symbol_of(function, ir_operand(function, instr, 0)) : NULL;
        bool is_call = instr->op == IR_CALL && !(instr->flags & IR_NO_RETURN) && !(callee && callee->is_native);
        if (is_call || instr->op == IR_INITIALIZE)
            return true;
    }
    return function_has_loops(function);
}

static bool may_change_code(Method *method) {
    return may_optimize(method) && method->kind != METHOD_NATIVE_CALL && method->kind != METHOD_NATIVE_ENTRY &&
           method->kind != METHOD_FILTER;
}

static void make_first(void *context) {
    Job *job = context;
    Method *method = job->method;
    import(job);
    bool can_improve = !job->failure && may_change_code(method) && could_be_better(job->imported);
    Provisional *provisional = job->provisional =
        can_improve && !is_global(method) ? area_data(sizeof *provisional, WORD) : NULL;
    if (can_improve && (is_global(method) || (is_own(method) && function_has_loops(job->imported))))
        failure_try_all(make_optimized, job, NULL);
    int64_t count = job->code ? (hot_count() - 1) / LOOP_COUNT_FACTOR + 1 : hot_count();
    if (!job->code)
        make_plain(job);
    if (!provisional)
        return;
    *provisional = (Provisional){count, job->code};
    job->code = area_countdown(&provisional->counter, provisional->code, job->cell);
    map_at(&provisionals, key_of(method, 0))->pointer = provisional;
}

// As on the JIT, a method that cannot be compiled throws from each call, and is tried anew each time.
static void compile(IlcStubCell *cell, Method *method, const Failure *instead) {
    Job job = {cell, method, instead, .effort = is_global(method) ? ON_DEMAND_ONCE : ON_DEMAND_LOOPS};
    Failure failure;
    uint64_t start = record_clock();
    bool is_done = failure_try_all(make_first, &job, &failure);
    free_functions(&job);
    if (!is_done)
        failure_raise_again(&failure);
    atomic_store_explicit(&cell->code, job.code, memory_order_release);
    record_compiled(method, start);
}

static void refill_job(void *job) {
    refill_slots(((Job *)job)->method);
}

// If anything fails, the first code stays.
static void recompile(IlcStubCell *cell, Method *method) {
    MapValue *entry = map_at(&provisionals, key_of(method, 0));
    const Provisional *provisional = entry->pointer;
    entry->pointer = NULL;
    Job job = {cell, method, .effort = ON_DEMAND_HOT, .code = provisional->code};
    uint64_t start = record_clock();
    failure_try_all(make_optimized, &job, NULL);
    free_functions(&job);
    atomic_store_explicit(&cell->code, job.code, memory_order_release);
    failure_try_all(refill_job, &job, NULL);
    record_optimized(start);
}

const void *compiled_code(Method *method) {
    IlcStubCell *cell = cell_of(method);
    if (cell && !is_compiled(cell))
        compile(cell, method, NULL);
    return entry_of(method);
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

// Several threads may have come at once, for the first code or for the second.
static void compile_cell(void *context) {
    IlcStubCell *cell = context;
    Method *method = engine_method_of(&cell->method);
    const Provisional *provisional = map_get(&provisionals, key_of(method, 0)).pointer;
    if (provisional && provisional->counter < 0)
        recompile(cell, method);
    else
        compiled_code(method);
}

const void *ilc_engine_compile(IlcStubCell *cell) {
    return engine_run(compile_cell, cell) ? cell->code : NULL;
}
