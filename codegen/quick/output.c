// What accompanies the instructions: labels, relocations, sites, constants, jump tables and regions.
#include "codegen/quick/isa.h"

Label quick_new_label(Quick *q) {
    vec_push(&q->labels, UNBOUND);
    return q->labels.count - 1;
}

void quick_bind(Quick *q, Label label) {
    q->labels.items[label] = q->code->bytes.count;
}

void quick_use_label(Quick *q, Label label, int32_t addend) {
    vec_push(&q->label_uses, (LabelUse){q->code->bytes.count, label, addend});
}

void quick_relocate(Quick *q, QuickRelocationKind kind, const IrSymbol *symbol, int32_t addend) {
    vec_push(&q->code->relocations, (QuickRelocation){q->code->bytes.count, kind, addend, symbol});
}

Label quick_add_constant(Quick *q, const void *bytes, uint32_t size) {
    enum { MOST_COMPARED = 16 };
    for (uint32_t i = q->data.count > MOST_COMPARED ? q->data.count - MOST_COMPARED : 0; i < q->data.count; i++) {
        const Datum *datum = &q->data.items[i];
        if (datum->bytes && datum->size == size && memcmp(datum->bytes, bytes, size) == 0)
            return datum->label;
    }
    vec_push(&q->data, (Datum){quick_new_label(q), size, .bytes = arena_copy(&q->arena, bytes, size)});
    return vec_last(&q->data).label;
}

Label quick_add_jump_table(Quick *q, const Label *targets, uint32_t count) {
    vec_push(&q->data, (Datum){quick_new_label(q), count * sizeof(int32_t), .targets = targets});
    return vec_last(&q->data).label;
}

// Until the output is finished, a site holds its region's number.
void quick_begin_site(Quick *q, IrPositionId position, IrRegionId region) {
    QuickCode *code = q->code;
    if (code->sites.count && vec_last(&code->sites).offset == code->bytes.count)
        code->sites.count--;
    if (!code->sites.count || vec_last(&code->sites).position != position || vec_last(&code->sites).region != region)
        vec_push(&code->sites, (QuickSite){code->bytes.count, position, .region = region});
}

void quick_change_frame(Quick *q, QuickFrameState state) {
    if (q->frame.is_needed)
        vec_push(&q->code->frame_changes, (QuickFrameChange){q->code->bytes.count, state});
}

static void append(Quick *q, const void *bytes, uint32_t size) {
    vec_reserve(&q->code->bytes, size);
    memcpy(q->code->bytes.items + q->code->bytes.count, bytes, size);
    q->code->bytes.count += size;
}

static void append_field(Quick *q, int32_t number) {
    append(q, &number, sizeof number);
}

static void pad(Quick *q, uint32_t alignment) {
    while (q->code->bytes.count % alignment)
        vec_push(&q->code->bytes, 0);
}

static void append_datum(Quick *q, const Datum *datum) {
    pad(q, datum->targets ? sizeof(int32_t) : datum->size < QUICK_ALIGNMENT ? datum->size : QUICK_ALIGNMENT);
    quick_bind(q, datum->label);
    if (!datum->targets) {
        append(q, datum->bytes, datum->size);
        return;
    }
    for (uint32_t offset = 0; offset < datum->size; offset += sizeof(int32_t)) {
        quick_use_label(q, datum->targets[offset / sizeof(int32_t)], (int32_t)offset);
        append_field(q, 0);
    }
}

// Gives zero if no region has a filter.
static Label emit_locator(Quick *q) {
    for (IrRegionId id = 1; id < q->function->regions.count; id++) {
        if (q->function->regions.items[id].kind == IR_REGION_FILTER) {
            Label locator = quick_new_label(q);
            quick_bind(q, locator);
            q->isa->locator(q);
            return locator;
        }
    }
    return 0;
}

static void append_region(Quick *q, IrRegionId id, Label locator) {
    static const IlcRegionKind kinds[] = {[IR_REGION_CATCH] = ILC_REGION_CATCH,
                                          [IR_REGION_FILTER] = ILC_REGION_FILTER,
                                          [IR_REGION_CLEANUP] = ILC_REGION_CLEANUP,
                                          [IR_REGION_BOUNDARY] = ILC_REGION_BOUNDARY};
    _Static_assert(sizeof(IlcRegion) == 4 * sizeof(int32_t), "each field of IlcRegion is written");
    const IrRegion *region = &q->function->regions.items[id];
    int32_t to_parent = ((int32_t)region->parent - (int32_t)id) * (int32_t)sizeof(IlcRegion);
    append_field(q, kinds[region->kind]);
    append_field(q, region->parent ? to_parent - (int32_t)offsetof(IlcRegion, parent) : 0);
    if (region->symbol)
        quick_relocate(q, QUICK_DISTANCE, region->symbol, 0);
    append_field(q, 0);
    if (region->kind == IR_REGION_FILTER)
        quick_use_label(q, locator, 0);
    append_field(q, 0);
}

static void append_regions(Quick *q, Label locator) {
    pad(q, _Alignof(IlcRegion));
    uint32_t first = q->code->bytes.count;
    for (IrRegionId id = 1; id < q->function->regions.count; id++)
        append_region(q, id, locator);
    vec_each (site, &q->code->sites) {
        if (site->region) {
            site->landing = q->labels.items[q->function->regions.items[site->region].handler];
            site->region = first + (site->region - 1) * sizeof(IlcRegion);
        }
    }
}

static bool resolve(Quick *q, const LabelUse *use) {
    uint8_t *field = q->code->bytes.items + use->offset;
    int32_t distance = (int32_t)(q->labels.items[use->label] - use->offset + use->addend);
    if (q->isa->fill_distance && use->offset < q->code->instructions_size)
        return q->isa->fill_distance(q, field, distance);
    memcpy(field, &distance, sizeof distance);
    return true;
}

bool quick_finish_output(Quick *q) {
    Label locator = emit_locator(q);
    q->code->instructions_size = q->code->bytes.count;
    vec_each (datum, &q->data)
        append_datum(q, datum);
    if (q->function->regions.count > 1)
        append_regions(q, locator);
    bool reaches = true;
    vec_each (use, &q->label_uses)
        reaches &= resolve(q, use);
    if (!reaches) {
        QuickCode *code = q->code;
        code->bytes.count = code->relocations.count = code->sites.count = code->frame_changes.count = 0;
        q->labels.count = q->label_uses.count = q->stubs.count = q->data.count = 0;
    }
    return reaches;
}
