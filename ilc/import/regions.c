// Protected regions and throws in the bodies that the compiler supplies.
#include "ilc/import/importer.h"

void begin_region(Importer *im, IrRegionKind kind) {
    IrRegionId parent = im->function->blocks.items[im->builder->block].region;
    IrRegionId region =
        ir_add_region(im->function, (IrRegion){.kind = kind, .parent = parent, .handler = new_block(im)});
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
    call_code(im, code_of(im, thrower), method_signature(thrower), args, IR_NO_RETURN);
    if (result->kind == TYPE_VOID)
        return (Operand){0};
    Place unreached = frame_place(new_temporary(im, result));
    zero_at(im, unreached, result);
    return load_from(im, unreached, result);
}
