// Targets are counted first, so that the commonest get the shortest numbers. Each item is then cut into its
// relocations and, between them, runs of zeros, of narrow characters and of other bytes.
#include "codegen/object/pack.h"

#include "codegen/numbers.h"
#include "codegen/processor.h"
#include "codegen/reuse/shape.h"
#include "runtime/format/packed_data.h"

// A shorter run costs less as part of a copy, or as single addresses.
enum { LEAST_ZEROS = 3, LEAST_WIDE = 3, LEAST_REPEATS = 3 };

typedef struct {
    IrSymbol *symbol;
    int32_t addend;
    uint32_t uses, order;
} Target;

typedef struct {
    VEC(Target) targets;
    Map target_numbers; // each plus one
    uint32_t common_count;
    Text steps;
    IlcStepKind pending; // a step that the next may lengthen
    uint32_t pending_count;
    Place position; // up to which the steps, with the pending one, reach
    uint32_t dense_size;
} Packer;

static uint32_t size_of(const Relocation *relocation) {
    return relocation->is_relative ? sizeof(int32_t) : sizeof(uint64_t);
}

// Only the loader can find a foreign symbol, so an item that has one counts as having none.
static uint64_t count_addresses(const DataItem *item) {
    uint64_t addresses = 0;
    vec_each (relocation, &item->relocations) {
        if (class_of_symbol(relocation->target) == CLASS_FOREIGN)
            return 0;
        addresses += !relocation->is_relative;
    }
    return addresses;
}

bool has_packable_addresses(const DataItem *item) {
    return count_addresses(item) != 0;
}

// Data that holds addresses must be written to at start-up anyway, so unpacking it costs little more. That does not
// hold for a large item with few addresses, most of whose pages would have stayed as the file has them.
bool is_worth_packing(const DataItem *item) {
    if (item->section != SECTION_CONSTANT && item->section != SECTION_WRITABLE)
        return false;
    uint64_t addresses = count_addresses(item), filled = 0;
    for (uint32_t i = 0; addresses && item->bytes && i < item->size; i++)
        filled += item->bytes[i] != 0;
    return filled < addresses * 4 * ILC_PAGE_SIZE;
}

// ---- Targets

static MapValue *number_of(Packer *packer, const IrSymbol *symbol, int32_t addend) {
    return map_at(&packer->target_numbers, key_of(symbol, (uint32_t)addend));
}

static int by_offset(const void *left, const void *right) {
    const Relocation *first = left, *second = right;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static int commonest_first(const void *left, const void *right) {
    const Target *first = left, *second = right;
    if (first->uses != second->uses)
        return first->uses > second->uses ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

static void count_use(Packer *packer, DataItem *user, IrSymbol *symbol, int32_t addend) {
    MapValue *number = number_of(packer, symbol, addend);
    if (!number->number) {
        vec_push(&packer->targets, (Target){symbol, addend, .order = packer->targets.count});
        number->number = packer->targets.count;
        user->emitted.stored += sizeof(int32_t);
    }
    packer->common_count += ++packer->targets.items[number->number - 1].uses == 2;
}

// Those with one use come last, and in order of use.
static void number_targets(Packer *packer, const PackedItems *items) {
    Area area = AREA_UNPACKED;
    vec_each (packed, items) {
        DataItem *item = packed->item;
        // A move names its target by number, so that counts as a common one.
        for (int uses = 0; uses < 2 && packed->place.area != area; uses++)
            count_use(packer, item, item->symbol, -(int32_t)item->prefix);
        area = packed->place.area;
        vec_sort(&item->relocations, by_offset);
        vec_each (relocation, &item->relocations)
            count_use(packer, item, relocation->target, relocation->addend);
    }
    vec_sort(&packer->targets, commonest_first);
    for (uint32_t i = 0; i < packer->targets.count; i++)
        number_of(packer, packer->targets.items[i].symbol, packer->targets.items[i].addend)->number = i + 1;
}

// ---- Steps

static void end_pending_step(Packer *packer) {
    if (packer->pending_count)
        write_number(&packer->steps, (uint64_t)packer->pending_count << ILC_STEP_KIND_BITS | packer->pending);
    packer->pending_count = 0;
}

static void add_step(Packer *packer, IlcStepKind kind, uint32_t n) {
    end_pending_step(packer);
    write_number(&packer->steps, (uint64_t)n << ILC_STEP_KIND_BITS | kind);
}

static void lengthen_step(Packer *packer, IlcStepKind kind, uint32_t n) {
    if (n && kind != packer->pending) {
        end_pending_step(packer);
        packer->pending = kind;
    }
    packer->pending_count += n;
}

static void pack_relocation(Packer *packer, const Relocation *relocation) {
    uint32_t number = (uint32_t)number_of(packer, relocation->target, relocation->addend)->number - 1;
    if (number < packer->common_count)
        add_step(packer, relocation->is_relative ? ILC_STEP_DISTANCE : ILC_STEP_ADDRESS, number);
    else
        lengthen_step(packer, relocation->is_relative ? ILC_STEP_NEW_DISTANCES : ILC_STEP_NEW_ADDRESSES, 1);
}

// Zero for a run that is too short, unless it reaches the end, where it saves a step.
static uint32_t count_zeros(const uint8_t *bytes, uint32_t size) {
    uint32_t count = 0;
    while (count < size && !bytes[count])
        count++;
    return count >= LEAST_ZEROS || count == size ? count : 0;
}

// The 16-bit units below 256, up to two that are zero. Zero for a run that is too short.
static uint32_t count_wide(const uint8_t *bytes, uint32_t size) {
    uint32_t count = 0;
    for (size_t i = 0; 2 * i + 1 < size && !bytes[2 * i + 1] && i - count < 2; i++)
        count = bytes[2 * i] ? (uint32_t)i + 1 : count;
    return count >= LEAST_WIDE ? count : 0;
}

// Packs the run that the bytes start with, and gives its size.
static uint32_t pack_run(Packer *packer, const uint8_t *bytes, uint32_t size) {
    uint32_t count = count_zeros(bytes, size);
    if (count) {
        lengthen_step(packer, ILC_STEP_SKIP, count);
        return count;
    }
    count = count_wide(bytes, size);
    if (count) {
        add_step(packer, ILC_STEP_WIDEN, count);
        for (size_t i = 0; i < count; i++)
            vec_push(&packer->steps, (char)bytes[2 * i]);
        return 2 * count;
    }
    do
        count++;
    while (count < size && !count_zeros(bytes + count, size - count) && !count_wide(bytes + count, size - count));
    add_step(packer, ILC_STEP_COPY, count);
    text_add_bytes(&packer->steps, bytes, count);
    return count;
}

static void pack_bytes(Packer *packer, const DataItem *item, uint32_t from, uint32_t to) {
    if (from > to)
        internal_error("%s has relocations that overlap", item->symbol->name);
    bool has_bytes = item->bytes && packer->position.area == AREA_UNPACKED;
    if (!has_bytes)
        lengthen_step(packer, ILC_STEP_SKIP, to - from);
    while (has_bytes && from < to)
        from += pack_run(packer, item->bytes + from, to - from);
}

// How many of the relocations after this one put the same address in the words that follow. Zero for too few.
static uint32_t count_repeats(const DataItem *item, const Relocation *first) {
    const Relocation *next = first + 1, *end = item->relocations.items + item->relocations.count;
    while (next < end && !first->is_relative && !next->is_relative && next->target == first->target &&
           next->addend == first->addend && next->offset == next[-1].offset + sizeof(uint64_t))
        next++;
    uint32_t count = (uint32_t)(next - first) - 1;
    return count >= LEAST_REPEATS ? count : 0;
}

static void pack_item(Packer *packer, DataItem *item, Place place) {
    uint32_t before = packer->steps.count, done = 0;
    if (place.area == packer->position.area)
        lengthen_step(packer, ILC_STEP_SKIP, place.offset - packer->position.offset);
    else
        add_step(packer, ILC_STEP_MOVE, (uint32_t)number_of(packer, item->symbol, -(int32_t)item->prefix)->number);
    packer->position = place;
    vec_each (relocation, &item->relocations) {
        pack_bytes(packer, item, done, relocation->offset);
        pack_relocation(packer, relocation);
        uint32_t repeats = count_repeats(item, relocation);
        if (repeats) {
            add_step(packer, ILC_STEP_COPY, 0);
            write_number(&packer->steps, repeats);
            relocation += repeats;
        }
        done = relocation->offset + size_of(relocation);
    }
    pack_bytes(packer, item, done, item->size);
    item->emitted.stored += packer->steps.count - before;
    packer->position.offset += item->size;
    // The runtime asks for the dense part's pages all at once. A large array of zeros, which spans many pages in few
    // bytes of steps, ends that part.
    if (place.area == AREA_UNPACKED && packer->position.offset / ILC_PAGE_SIZE <= packer->steps.count / 256 + 2)
        packer->dense_size = packer->position.offset;
}

static void add_distance(ObjectFile *object, Place start, size_t offset, ObjectSymbol target, int32_t addend) {
    object_refer(object, (Place){start.area, start.offset + (uint32_t)offset}, processor->distance_relocation, target,
                 addend);
}

void write_packed_data(ObjectFile *object, const PackedItems *items, uint32_t constant_size) {
    static const IrSymbol symbol = {.name = ILC_PACKED_DATA};
    Packer packer = {.position = {AREA_UNPACKED, 0}};
    number_targets(&packer, items);
    vec_each (packed, items)
        pack_item(&packer, packed->item, packed->place);
    add_step(&packer, ILC_STEP_MOVE, 0);

    IlcPackedData header = {0, constant_size, packer.dense_size, packer.common_count, packer.targets.count};
    Place start = object_append(object, AREA_READ_ONLY, &header, sizeof header, _Alignof(IlcPackedData));
    object_append(object, AREA_READ_ONLY, NULL, packer.targets.count * sizeof(int32_t), 1);
    Place steps = object_append(object, AREA_READ_ONLY, packer.steps.items, packer.steps.count, 1);
    object_define(object, &symbol, start, steps.offset + packer.steps.count - start.offset);
    add_distance(object, start, offsetof(IlcPackedData, start), object_area_symbol(object, AREA_UNPACKED), 0);
    for (uint32_t i = 0; i < packer.targets.count; i++)
        add_distance(object, start, sizeof header + i * sizeof(int32_t),
                     object_symbol(object, packer.targets.items[i].symbol), packer.targets.items[i].addend);
    object_native_symbol(object, ILC_UNPACK_DATA);
    vec_free(&packer.targets);
    map_free(&packer.target_numbers);
    vec_free(&packer.steps);
}
