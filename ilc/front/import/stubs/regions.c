// Protected regions and throws in the bodies that the compiler supplies, and what IL's handlers see of a throw.
#include "ilc/front/import/stubs/regions.h"

#include "ilc/front/import/calls.h"
#include "ilc/front/import/values.h"

void begin_region(Importer *im, IrRegionKind kind) {
    IrRegionId parent = im->function->blocks.items[im->builder->block].region;
    IrRegionId region =
        ir_add_region(im->function, (IrRegion){.kind = kind, .parent = parent, .handler = new_block_here(im)});
    IrBlockId body = ir_add_block(im->function, region);
    ir_try(im->builder, region, body);
    ir_begin(im->builder, body);
}

void end_region(Importer *im, void (*cleanup)(Importer *im, void *context), void *context) {
    IrRegion region = im->function->regions.items[im->function->blocks.items[im->builder->block].region];
    IrBlockId after = ir_add_block(im->function, region.parent);
    ir_jump(im->builder, after);

    ir_begin(im->builder, region.handler);
    IrValue record = ir_emit(im->builder, (IrInstr){.op = IR_LANDING, .type = IR_PTR}, NULL);
    if (cleanup)
        cleanup(im, context);
    ir_resume(im->builder, record);

    ir_begin(im->builder, after);
    if (cleanup)
        cleanup(im, context);
}

Operand throw_instead(Importer *im, Method *thrower, Operand *args, Type *result) {
    call_code(im, code_address(im, thrower), method_signature(thrower), args, IR_NO_RETURN);
    if (result->kind == TYPE_VOID)
        return (Operand){0};
    Place unreached = frame_place(new_temporary(im, result));
    zero_place(im, unreached, result);
    return load_operand(im, unreached, result);
}

// ---- Thrown objects that do not derive from Exception. Each is wrapped in a RuntimeWrappedException. An assembly that
// asks for it, as C# does, catches the wrapper. The handlers of any other see the object itself.

static bool sees_wrappers(const Importer *im) {
    Module *module = im->source->owner->module;
    Blob arguments = {0};
    if (module->is_framework)
        return true;
    // Its only named argument is WrapNonExceptionThrows, whose value comes last.
    return module_find_attribute(module, make_token(TOKEN_ASSEMBLY, 1),
                                 "System.Runtime.CompilerServices.RuntimeCompatibilityAttribute", &arguments) &&
           arguments.size && arguments.bytes[arguments.size - 1];
}

Operand unwrap_exception(Importer *im, Operand exception) {
    return sees_wrappers(im) ? exception
                             : call_method(im, library_method(im->universe, "Ilc.Exceptions", "Unwrap", 1), &exception);
}

Type *caught_type(Importer *im, const Clause *clause) {
    Type *caught = module_type(im->source->owner->module, clause->class_token, im->context);
    type_load_closure(caught);
    return caught;
}

bool needs_filter(Importer *im, const Clause *clause) {
    if (clause->kind != CLAUSE_CATCH || sees_wrappers(im))
        return clause->kind == CLAUSE_FILTER;
    // No filter is needed if the clause catches everything, or a kind of Exception that the wrapper is not.
    Type *caught = caught_type(im, clause),
         *wrapper = library_type(im->universe, "System.Runtime.CompilerServices.RuntimeWrappedException");
    return !type_is(caught, KNOWN_OBJECT) &&
           (type_derives_from(wrapper, caught) || !type_derives_from(caught, type_base(wrapper)));
}
