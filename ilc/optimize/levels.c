// Orders the methods for bottom-up inlining. A method's level is above those of the callees that it may inline, so the
// methods of one level can be optimised in parallel. Only calls that may be inlined count, which leaves few cycles.
#include "ilc/optimize/internal.h"
#include "support/parallel.h"

typedef struct {
    VEC(Unit *) callees;
    uint32_t next; // of those, for the search
    bool is_seen;
} Caller;

typedef struct {
    Optimized *program;
    Caller *callers; // by unit
} Search;

static Unit *only_callee(const Optimized *program, const IrFunction *function, const IrInstr *call) {
    const IrInstr *code = ir_instr(function, ir_operand(function, call, 0));
    if (code->op != IR_VIRTUAL)
        return callee_of(program, function, call);
    const Targets *targets = receivers_targets(program->receivers, (KnownClass){0}, code->handle);
    return targets->methods.count == 1 ? unit_of(program, targets->methods.items[0].method) : NULL;
}

static void find_callees(void *context, uint32_t index) {
    const Search *search = context;
    const IrFunction *function = search->program->units[index].imported.function;
    vec_each (instr, &function->instrs) {
        if (instr->op != IR_CALL || (instr->flags & IR_NO_RETURN))
            continue;
        Unit *callee = only_callee(search->program, function, instr);
        if (callee && may_inline_lightly(callee))
            vec_push(&search->callers[index].callees, callee);
    }
}

// A callee that the search is still within has level zero, which cuts the cycle.
static void finish(Unit *unit, Caller *caller) {
    uint32_t level = 0;
    vec_each (callee, &caller->callees)
        level = (*callee)->level > level ? (*callee)->level : level;
    unit->level = level + 1;
    vec_free(&caller->callees);
}

static void search_from(const Search *search, Unit *root) {
    Unit *units = search->program->units;
    VEC(Unit *) path = {0};
    vec_push(&path, root);
    while (path.count) {
        Caller *caller = &search->callers[vec_last(&path) - units];
        caller->is_seen = true;
        if (caller->next == caller->callees.count) {
            finish(vec_pop(&path), caller);
            continue;
        }
        Unit *callee = caller->callees.items[caller->next++];
        if (!search->callers[callee - units].is_seen)
            vec_push(&path, callee);
    }
    vec_free(&path);
}

// The search starts outside the class library, so that the order follows the calls from the program into the library.
void assign_levels(Optimized *program) {
    Search search = {program, allocate(program->count, sizeof(Caller))};
    parallel_for(program->setup.threads, program->count, find_callees, &search);
    for (int library = 0; library < 2; library++)
        for (uint32_t i = 0; i < program->count; i++)
            if (!search.callers[i].is_seen && is_library(&program->units[i]) == library)
                search_from(&search, &program->units[i]);
    free(search.callers);
}
