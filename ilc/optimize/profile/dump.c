#include "ilc/optimize/profile/dump.h"

#include <inttypes.h>

#include "ilc/front/types/names.h"
#include "ilc/optimize/profile/portable.h"
#include "ilc/optimize/profile/records.h"

static void dump_block(Text *text, const IrFunction *body, IrBlockId block, IlcProfileBlock counts) {
    const IrInstr *end = ir_terminator(body, block);
    int side = nearer_side(body, end);
    text_format(text, "\tblock\t%u\t%" PRIu64, il_offset_of(body, end), counts.entered);
    // Threads count without locks, so the two counts may disagree.
    uint64_t taken = counts.taken < counts.entered ? counts.taken : counts.entered;
    if (side >= 0)
        text_format(text, "\t%" PRIu64, side ? counts.entered - taken : taken);
    text_add(text, "\n");
}

static void dump_targets(Text *text, const Profile *profile, const IrFunction *body, const IrInstr *site, float calls) {
    const SeenTargets *targets = profile_targets(profile, body, site->position);
    for (uint32_t i = 0; targets && i < targets->count; i++) {
        SeenTarget target = targets->items[i];
        text_format(text, "\ttarget\t%u\t%x\t%.0f\n", il_offset_of(body, site),
                    target.symbol ? target_pattern(target.symbol) : 0, target.share * calls);
    }
}

static void dump_details(Text *text, const Profile *profile, const World *imported, Method *method) {
    text_add(text, "\trow\t");
    name_definition(text, declared_method(method)->owner);
    text_add(text, "\t");
    name_row(text, declared_method(method));
    text_format(text, "\t%x\n", arguments_pattern(declared_method(method)));
    const IrFunction *body = world_body(imported, method);
    const IlcProfileBlock *blocks = profile_blocks(profile, method);
    // The row's blocks are those of the replacement.
    for (IrBlockId block = IR_ENTRY; method->kind != METHOD_ORIGINAL && block < body->blocks.count; block++) {
        dump_block(text, body, block, blocks[block]);
        ir_each_instr (value, body, block)
            if (is_profile_site(ir_instr(body, value)))
                dump_targets(text, profile, body, ir_instr(body, value), (float)blocks[block].entered);
    }
}

void profile_dump(FILE *out, const Profile *profile, const World *imported, bool with_details) {
    vec_each (method, &imported->methods) {
        const Module *module = (*method)->owner->module;
        if (!module || !profile_blocks(profile, *method) || !declared_method(*method))
            continue;
        Text text = {0};
        text_format(&text, "%.0f\t%.0f\t%s\t", profile_calls(profile, *method), profile_work(profile, *method),
                    module->name);
        name_method(&text, declared_method(*method)->definition);
        text_add(&text, "\n");
        if (with_details && module->is_framework)
            dump_details(&text, profile, imported, *method);
        (void)fputs(text.items, out);
        vec_free(&text);
    }
}
