#include "ilc/optimize/profile/records.h"

#include "ilc/front/types/names.h"

// The readable name tells overloads apart by their parameters, so adding one does not rename the others.
uint64_t profile_name(const Symbol *symbol) {
    Text name = {0};
    name_symbol(&name, symbol);
    uint64_t seed = symbol->kind == SYMBOL_CODE ? (uint64_t)symbol->method->kind << 32 | symbol->method->number : 0;
    uint64_t hash = key_of_text(name.items, seed).first;
    vec_free(&name);
    return hash;
}

// The shape leaves out constants and symbols: after a change to one of those, the counts are still a fair guess.
IlcProfileRecord profile_record_for(const IrFunction *body) {
    IlcProfileRecord record = {.magic = ILC_PROFILE_MAGIC,
                               .name = profile_name(symbol_from_ir(body->symbol)),
                               .block_count = body->blocks.count - 1};
    VEC(uint32_t) shape = {0};
    vec_each (instr, &body->instrs) {
        record.site_count += is_profile_site(instr);
        if (is_profile_site(instr) || instr->op == IR_CALL || (ir_op_traits[instr->op] & IR_ENDS))
            vec_push(&shape, instr->op);
        for (uint32_t i = 0; instr->op != IR_PHI && i < instr->block_count; i++)
            vec_push(&shape, ir_blocks(body, instr)[i]);
    }
    record.shape = key_of_bytes(shape.items, shape.count * sizeof *shape.items, 0).first;
    vec_free(&shape);
    return record;
}
