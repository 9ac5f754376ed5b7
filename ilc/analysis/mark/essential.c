#include "ilc/analysis/mark/essential.h"

typedef struct {
    const World *world;
    Method *failure; // runs only once the engine has given up, and can then be compiled like any other
    Map found;
    VEC(Method *) stack;
} Search;

bool is_entry_from_native(Method *method) {
    return method->kind == METHOD_STARTUP || method->kind == METHOD_NATIVE_ENTRY ||
           (method->kind == METHOD_DECLARED && method->attributes & METHOD_STATIC &&
            method_has_attribute(method, "System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute"));
}

static void reach(Search *search, Method *method) {
    if (method != search->failure && !map_at(&search->found, key_of(method, 0))->number++)
        vec_push(&search->stack, method);
}

// What a failed check or a call that never returns leads to is no part of a success.
static void reach_callees(Search *search, const IrFunction *body) {
    vec_each (instr, &body->instrs) {
        if (instr->op == IR_CHECK || (instr->op == IR_CALL && instr->flags & IR_NO_RETURN))
            continue;
        for (uint32_t i = 0; i < instr->value_count; i++) {
            const Symbol *code = symbol_of_kind(body, ir_values(body, instr)[i], SYMBOL_CODE);
            if (code)
                reach(search, code->method);
        }
    }
}

Map find_essential_methods(const World *world, const Imports *imports) {
    Search search = {world, .failure = library_method(world->universe, "Ilc.Engine", "Failure", 0)};
    ExportList exports = imports_exports(imports);
    for (uint32_t i = 0; i < exports.count; i++)
        if (exports.items[i].method->owner == search.failure->owner)
            reach(&search, exports.items[i].method);
    while (search.stack.count) {
        const IrFunction *body = world_body(world, vec_pop(&search.stack));
        if (body)
            reach_callees(&search, body);
    }
    for (uint32_t i = 0; i < exports.count; i++)
        map_at(&search.found, key_of(exports.items[i].method, 0))->number = 1;
    vec_free(&search.stack);
    return search.found;
}
