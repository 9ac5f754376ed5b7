#include "codegen/object/layout.h"
#include "codegen/object/pack.h"
#include "codegen/processor.h"
#include "runtime/format/packed_data.h"

typedef struct {
    ObjectFile *object;
    PackedItems packed;
    uint32_t constant_size; // of the packed items
    Map constants;          // from the contents of those that may merge to an offset, plus one
    Map thread_offsets;     // by symbol, plus one
    Arena arena;
} DataLayout;

static bool is_zero(const DataItem *item) {
    if (item->relocations.count)
        return false;
    for (uint32_t i = 0; item->bytes && i < item->size; i++)
        if (item->bytes[i])
            return false;
    return true;
}

static Area area_of(const DataItem *item) {
    if (item->section == SECTION_ROOTS)
        return AREA_ROOTS;
    if (item->section == SECTION_MORTALS)
        return AREA_MORTALS;
    if (item->section == SECTION_THREAD) {
        if (!is_zero(item))
            internal_error("thread-local %s is not all zeros", item->symbol->name);
        return AREA_THREAD;
    }
    if (is_worth_packing(item))
        return AREA_UNPACKED;
    if (item->section == SECTION_WRITABLE)
        return is_zero(item) ? AREA_ZEROS : AREA_WRITABLE;
    vec_each (relocation, &item->relocations)
        if (!relocation->is_relative)
            return AREA_RELOCATED;
    return is_zero(item) ? AREA_READ_ONLY_ZEROS : AREA_READ_ONLY;
}

static uint32_t alignment_of(const DataItem *item) {
    return item->alignment ? item->alignment : 1;
}

static void check_item(const DataItem *item) {
    if (item->prefix > item->size || __builtin_popcount(alignment_of(item)) != 1)
        internal_error("%s has a wrong prefix or alignment", item->symbol->name);
    vec_each (relocation, &item->relocations)
        if ((uint64_t)relocation->offset + (relocation->is_relative ? 4 : 8) > item->size)
            internal_error("%s has a relocation past its end", item->symbol->name);
}

// Thread-locals come first, since other items may hold their offsets, and then constants. In each section what is
// larger than a page comes last. Then the most aligned lead, which leaves least padding.
static int compare_items(const void *left, const void *right) {
    const DataItem *first = *(DataItem *const *)left, *second = *(DataItem *const *)right;
    int order = (second->section == SECTION_THREAD) - (first->section == SECTION_THREAD);
    order = order ? order : (int)first->section - (int)second->section;
    order = order ? order : (first->size > ILC_PAGE_SIZE) - (second->size > ILC_PAGE_SIZE);
    order = order ? order : __builtin_ctz(alignment_of(second)) - __builtin_ctz(alignment_of(first));
    return order ? order : (first > second) - (first < second);
}

static Place append_item(ObjectFile *object, const DataItem *item, Area area) {
    Place start = object_append(object, area, item->bytes, item->size, alignment_of(item));
    if (item->size == item->prefix) // LLVM assumes that different symbols have different addresses
        object_append(object, area, NULL, 1, 1);
    return start;
}

static Place append_unless_present(DataLayout *layout, const DataItem *item) {
    MapValue *offset = map_at(&layout->constants, key_of_bytes(item->bytes, item->size, alignment_of(item)));
    if (!offset->number)
        offset->number = append_item(layout->object, item, AREA_READ_ONLY).offset + 1;
    return (Place){AREA_READ_ONLY, (uint32_t)offset->number - 1};
}

// Turns each relocation that leads to a thread-local into the bytes of its offset.
static void settle_thread_offsets(DataLayout *layout, DataItem *item) {
    Relocation *kept = NULL;
    uint8_t *bytes = NULL;
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < item->relocations.count; i++) {
        Relocation relocation = item->relocations.items[i];
        if (!relocation.target->is_thread_local) {
            if (kept)
                kept[kept_count] = relocation;
            kept_count++;
            continue;
        }
        uint64_t entry = map_get(&layout->thread_offsets, key_of(relocation.target, 0)).number;
        if (!entry || !relocation.is_relative)
            internal_error("%s cannot hold the address of %s", item->symbol->name, relocation.target->name);
        if (!kept) {
            kept = arena_copy(&layout->arena, item->relocations.items, item->relocations.count * sizeof *kept);
            bytes = item->bytes ? arena_copy(&layout->arena, item->bytes, item->size)
                                : arena_allocate(&layout->arena, item->size);
        }
        int32_t offset = (int32_t)(entry - 1) + relocation.addend;
        memcpy(bytes + relocation.offset, &offset, sizeof offset);
    }
    if (kept) {
        item->bytes = bytes;
        item->relocations.items = kept;
        item->relocations.count = kept_count;
    }
}

static void place_data(DataLayout *layout, DataItem *item) {
    ObjectFile *object = layout->object;
    settle_thread_offsets(layout, item);
    Area area = area_of(item);
    uint64_t before = object_size(object);
    bool may_merge = item->may_merge && area == AREA_READ_ONLY && !item->relocations.count;
    Place start = may_merge ? append_unless_present(layout, item) : append_item(object, item, area);
    object_define(object, item->symbol, (Place){area, start.offset + item->prefix}, item->size - item->prefix);
    item->emitted.stored = object_size(object) - before;
    if (area == AREA_THREAD)
        map_at(&layout->thread_offsets, key_of(item->symbol, 0))->number = start.offset + item->prefix + 1;
    if (area == AREA_UNPACKED || ((area == AREA_ROOTS || area == AREA_MORTALS) && has_packable_addresses(item))) {
        vec_push(&layout->packed, (PackedItem){item, start});
        return;
    }
    vec_each (relocation, &item->relocations)
        object_refer(object, (Place){area, start.offset + relocation->offset},
                     relocation->is_relative ? processor->distance_relocation : processor->address_relocation,
                     relocation->is_optional ? object_optional_symbol(object, relocation->target->name)
                                             : object_symbol(object, relocation->target),
                     relocation->addend);
}

void lay_out_data(ObjectFile *object, DataItem *items, uint32_t count) {
    DataItem *copies = allocate(count, sizeof *copies), **order = allocate(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        check_item(&items[i]);
        copies[i] = items[i]; // for settle_thread_offsets to change
        order[i] = &copies[i];
    }
    qsort((void *)order, count, sizeof *order, compare_items);

    DataLayout layout = {.object = object};
    uint32_t next = 0;
    for (; next < count && (order[next]->section == SECTION_THREAD || order[next]->section == SECTION_CONSTANT); next++)
        place_data(&layout, order[next]);
    layout.constant_size = object_append(object, AREA_UNPACKED, NULL, 0, ILC_PAGE_SIZE).offset;
    for (; next < count; next++)
        place_data(&layout, order[next]);
    if (layout.packed.count && !object->areas[AREA_UNPACKED].zeros) // the steps start there, so it must exist
        object_append(object, AREA_UNPACKED, NULL, 1, 1);
    if (layout.packed.count)
        write_packed_data(object, &layout.packed, layout.constant_size);
    for (uint32_t i = 0; i < count; i++)
        items[i].emitted = copies[i].emitted;
    vec_free(&layout.packed);
    map_free(&layout.thread_offsets);
    arena_free(&layout.arena);
    free(copies);
    map_free(&layout.constants);
    free((void *)order);
}
