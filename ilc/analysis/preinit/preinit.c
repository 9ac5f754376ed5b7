// Tries each static constructor once, and remembers how it went.
#include "ilc/analysis/preinit/internal.h"
#include "ilc/front/types/names.h"

// Of constructors that wait for others. Each holds an interpreter on the compiler's own stack.
enum { MAX_NESTING = 24 };

typedef struct {
    bool has_run;
    const char *obstacle; // NULL too while it is running
} Outcome;

Preinit *preinit_new(PreinitSetup setup) {
    Preinit *preinit = allocate(1, sizeof *preinit);
    preinit->setup = setup;
    return preinit;
}

void preinit_drop_bodies(Preinit *preinit) {
    vec_each (body, &preinit->imported)
        ir_free_function(*body);
    vec_free(&preinit->imported);
    map_free(&preinit->bodies);
}

void refuse_for(const Machine *machine, const char *obstacle, const Symbol *subject) {
    Text text = {0};
    text_add(&text, obstacle);
    if (subject) {
        text_add(&text, " ");
        name_symbol(&text, subject);
    }
    if (machine->method && machine->method != type_static_constructor(machine->type)) {
        text_add(&text, ", in ");
        name_method(&text, machine->method);
    }
    failure_raise(FAILURE_UNSUPPORTED, "%s", text_finish(&text, &machine->preinit->arena));
}

void refuse(const Machine *machine, const char *obstacle) {
    refuse_for(machine, obstacle, NULL);
}

void require_initialized(Machine *machine, Type *type) {
    if (type != machine->type && !preinit_try(machine->preinit, type))
        refuse_for(machine, "needs the static constructor of", symbol_for_type(SYMBOL_TYPE, type));
}

const IrFunction *body_to_run(Machine *machine, Method *method) {
    Preinit *preinit = machine->preinit;
    IrFunction *body = map_get(&preinit->bodies, key_of(method, 0)).pointer;
    if (body)
        return body;
    if (preinit->setup.reflects && method->kind == METHOD_DECLARED &&
        method_has_attribute(method, "System.Diagnostics.CodeAnalysis.DynamicDependencyAttribute"))
        refuse(machine, "names a member for reflection");
    Failure failure;
    body = import_method(preinit->setup.imports, method, &failure);
    if (!body)
        refuse_for(machine, "calls what cannot be compiled:", symbol_for_method(SYMBOL_CODE, method));
    vec_push(&preinit->imported, body);
    map_at(&preinit->bodies, key_of(method, 0))->pointer = body;
    return body;
}

static void run_constructor(void *context) {
    enum {
        BYTES_FOR_AN_INSTRUCTION = 4, // a rough size of machine code, to weigh against the data that replaces it
        MAX_TYPE_DEPTH = 8            // the constructor of C<T> may need that of C<C<T>>, and so on without end
    };
    Machine *machine = context;
    Module *module = machine->type->module;
    if (machine->preinit->setup.honors_debug_builds && !module->is_framework && module_disables_optimization(module))
        refuse(machine, "is in an assembly that disables optimisation");
    if (machine->preinit->nesting > MAX_NESTING || machine->type->depth > MAX_TYPE_DEPTH)
        refuse(machine, "lies too deep among other static constructors or type arguments");
    Method *constructor = type_static_constructor(machine->type);
    machine->replaced = (uint64_t)body_to_run(machine, constructor)->instrs.count * BYTES_FOR_AN_INSTRUCTION;
    run_method(machine, constructor, NULL, 0);
    freeze_statics(machine);
}

// A constructor that is asked for while it runs is part of a cycle. Each member of the cycle then fails, whichever
// was asked for first.
bool preinit_try(Preinit *preinit, Type *type) {
    if (type->is_open || type->kind > TYPE_INTERFACE)
        return false;
    Outcome *outcome = map_get(&preinit->outcomes, key_of(type, 0)).pointer;
    if (outcome || !type_static_constructor(type))
        return outcome && outcome->has_run;
    outcome = arena_new(&preinit->arena, Outcome, 1);
    map_at(&preinit->outcomes, key_of(type, 0))->pointer = outcome;

    Machine machine = {.preinit = preinit, .type = type};
    Failure failure;
    preinit->nesting++;
    outcome->has_run = failure_try(run_constructor, &machine, &failure);
    preinit->nesting--;
    preinit->run_count += outcome->has_run;
    if (!outcome->has_run)
        outcome->obstacle = arena_format(&preinit->arena, "%s", failure.message);
    arena_free(&machine.arena);
    map_free(&machine.blocks);
    vec_free(&machine.stack);
    vec_free(&machine.results);
    return outcome->has_run;
}

void preinit_try_all(Preinit *preinit, const IrFunction *function) {
    vec_each (instr, &function->instrs) {
        const Symbol *symbol = instr->op == IR_SYMBOL ? symbol_from_ir(instr->symbol) : NULL;
        if (symbol && symbol->kind == SYMBOL_INIT_STATE)
            preinit_try(preinit, symbol->type);
    }
}

uint32_t preinit_count(const Preinit *preinit) {
    return preinit->run_count;
}

static const Outcome *outcome_of(const Preinit *preinit, Type *type) {
    static const Outcome untried;
    const Outcome *outcome = preinit ? map_get(&preinit->outcomes, key_of(type, 0)).pointer : NULL;
    return outcome ? outcome : &untried;
}

bool preinit_has_run(const Preinit *preinit, Type *type) {
    return outcome_of(preinit, type)->has_run;
}

const char *preinit_obstacle(const Preinit *preinit, Type *type) {
    return outcome_of(preinit, type)->obstacle;
}

const Frozen *preinit_static(const Preinit *preinit, Field *field) {
    return preinit_has_run(preinit, field->owner) ? map_get(&preinit->statics, key_of(field, 0)).pointer : NULL;
}
