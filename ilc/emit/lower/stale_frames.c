#include "ilc/emit/lower/stale_frames.h"

#include "codegen/ir/edit.h"

// How many calls deep a request to collect is looked for. Unoptimised, the class library takes up to three, which
// leaves as many for the program's own helpers.
enum { MOST_CALLS = 6 };

static bool calls_any(const IrFunction *function, const Map *callees) {
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const IrInstr *instr = ir_instr(function, value);
        if (instr->op == IR_CALL &&
            map_get(callees, key_of(ir_symbol_of(function, ir_operand(function, instr, 0)), 0)).number)
            return true;
    }
    return function->base && calls_any(function->base, callees);
}

// Only the program's code and System.GC count. Other parts of the class library also collect now and then, but no
// program expects an object to die there.
static bool may_ask(const Method *method) {
    const Type *owner = method->owner;
    return (owner->module && !owner->module->is_framework) || same_text(method->name, "RhCollect") ||
           (owner->module && same_text(owner->name, "GC"));
}

Map find_collecting_code(const World *world) {
    Map found = {0};
    map_at(&found, key_of(&symbol_for_native(world->universe, "ilc_collect", NATIVE_FUNCTION)->ir, 0))->number = true;
    for (int round = 0; round < MOST_CALLS; round++) {
        VEC(IrSymbol *) callers = {0};
        for (uint32_t i = 0; i < world->methods.count; i++) {
            const IrFunction *body = world_body(world, world->methods.items[i]);
            if (may_ask(world->methods.items[i]) && !map_get(&found, key_of(body->symbol, 0)).number &&
                calls_any(body, &found))
                vec_push(&callers, body->symbol);
        }
        if (!callers.count)
            break;
        vec_each (caller, &callers)
            map_at(&found, key_of(*caller, 0))->number = true;
        vec_free(&callers);
    }
    return found;
}
