// Verifies and prints IR after a phase, for --verify-ir and --dump-ir.
#include "ilc/driver/console.h"
#include "ilc/driver/phases/internal.h"
#include "ilc/front/types/names.h"

static void describe_instruction(FILE *out, const IrInstr *instr) {
    Text text = {0};
    const Symbol *symbol = instr->op == IR_SYMBOL || instr->op == IR_NEED ? instr->handle : NULL;
    if (symbol && symbol->ir.name)
        text_add(&text, symbol->ir.name);
    else if (symbol)
        name_symbol(&text, symbol);
    else if (instr->op == IR_VIRTUAL)
        name_method(&text, instr->handle);
    else if (instr->op == IR_LOAD || instr->op == IR_STORE)
        name_field(&text, instr->handle);
    else
        name_type(&text, instr->handle);
    (void)fputs(text.items, out);
    vec_free(&text);
}

void inspect_function(const Compilation *compilation, const IrFunction *function, const char *stage) {
    const Options *options = &compilation->options;
    char *fault = options->verify_ir ? ir_verify(function) : NULL;
    if (!fault && !options->dump_ir)
        return;
    Text name = {0};
    name_method(&name, symbol_from_ir(function->symbol)->method);
    if (fault || strstr(name.items, options->dump_ir)) {
        flockfile(stderr);
        (void)fprintf(stderr, "; %s, %s\n", name.items, stage);
        ir_print(stderr, function, describe_instruction);
        funlockfile(stderr);
    }
    if (fault)
        internal_error("the %s IR of %s is wrong: %s", stage, name.items, fault);
    vec_free(&name);
}

void end_phase_with(const Compilation *compilation, const World *world, const char *stage) {
    vec_each (method, &world->methods) {
        const IrFunction *body = world_body(world, *method);
        inspect_function(compilation, body, stage);
        if (body->base)
            inspect_function(compilation, body->base, "optimised for the base level");
    }
    console_end_phase("%u methods, %u constructed types, %u virtual methods used", world->methods.count,
                      world->constructed.count, world->selectors.count);
}
