#include "codegen/object/layout.h"

#include "codegen/object/unwind_table.h"
#include "codegen/processor.h"
#include "codegen/reuse/offsets.h"

enum { ADDRESS_ALIGNMENT = 4 }; // the class library gives a meaning to bit 1 of a code address

typedef struct {
    ObjectFile *object;
    Map shared_pieces; // from contents to an offset, plus one
    VEC(Place) places; // of the current function's pieces
} CodeLayout;

// Hot code lies together, at the start.
static int compare_functions(const void *left, const void *right) {
    const Function *first = *(Function *const *)left, *second = *(Function *const *)right;
    int order = (first->item->rank < second->item->rank) - (first->item->rank > second->item->rank);
    order = order ? order : second->item->tier - first->item->tier;
    order = order ? order : compare_unwind_rules(first->code, second->code);
    order = order ? order : (first->order > second->order) - (first->order < second->order);
    return order ? order : (first->body != NULL) - (second->body != NULL);
}

static Place place_piece(CodeLayout *layout, const Piece *piece, const uint8_t *bytes) {
    static const Area areas[] = {
        [PIECE_CODE] = AREA_CODE, [PIECE_CONSTANT] = AREA_READ_ONLY, [PIECE_ADDRESSES] = AREA_RELOCATED};
    if (!piece->is_shared)
        return object_append(layout->object, areas[piece->kind], bytes, piece->size, piece->alignment);
    MapValue *offset = map_at(&layout->shared_pieces, key_of_bytes(bytes, piece->size, piece->alignment));
    if (!offset->number)
        offset->number = object_append(layout->object, AREA_READ_ONLY, bytes, piece->size, piece->alignment).offset + 1;
    return (Place){AREA_READ_ONLY, (uint32_t)offset->number - 1};
}

static void fill_number(ObjectFile *object, Place field, const Fixup *fixup, uint32_t offset) {
    if (fixup->type != processor->number_relocations[0] && fixup->type != processor->number_relocations[1])
        internal_error("LLVM gave the offset of a slot a relocation of type %u", fixup->type);
    uint32_t number = offset + (uint32_t)fixup->addend;
    memcpy(object->areas[field.area].bytes.items + field.offset, &number, sizeof number);
}

static void add_fixup(CodeLayout *layout, const Function *function, const Fixup *fixup) {
    ObjectFile *object = layout->object;
    Place from = layout->places.items[fixup->piece];
    from.offset += fixup->offset;
    int64_t addend = fixup->addend;
    ObjectSymbol target = 0;
    if (fixup->target_kind == TARGET_MENTION) {
        const IrSymbol *symbol = function->shape.mentions.items[fixup->target].symbol;
        if (offset_of_symbol(symbol)) {
            fill_number(object, from, fixup, offset_of_symbol(symbol));
            return;
        }
        target = object_symbol(object, symbol);
    } else if (fixup->target_kind == TARGET_NAME) {
        target = object_native_symbol(object, (const char *)code_bytes(function->code) + fixup->target);
    } else {
        target = object_area_symbol(object, layout->places.items[fixup->target].area);
        addend += layout->places.items[fixup->target].offset;
    }
    object_refer(object, from, fixup->type, target, addend);
}

static bool leads_in(const Function *function) {
    return function->upper && function->upper->guard == function;
}

// It is the guard's end that must be aligned, so that no padding parts it from the body.
static void align_guard(ObjectFile *object, const Function *guard) {
    uint32_t alignment = code_pieces(guard->upper->code)->alignment;
    alignment = alignment > ADDRESS_ALIGNMENT ? alignment : ADDRESS_ALIGNMENT;
    while ((object->areas[AREA_CODE].bytes.count + code_pieces(guard->code)->size) % alignment)
        object_append(object, AREA_CODE, &processor->trap, 1, 1);
    object_append(object, AREA_CODE, NULL, 0, ADDRESS_ALIGNMENT);
}

static void place_function(CodeLayout *layout, Function *function) {
    const MachineCode *code = function->code;
    const Piece *pieces = code_pieces(code);
    uint64_t before = object_size(layout->object);
    if (leads_in(function))
        align_guard(layout->object, function);
    else if (function->is_addressed)
        object_append(layout->object, AREA_CODE, NULL, 0, ADDRESS_ALIGNMENT);
    if (!code->piece_count)
        internal_error("a function has no machine code");
    layout->places.count = 0;
    for (uint32_t i = 0; i < code->piece_count; i++)
        vec_push(&layout->places, place_piece(layout, &pieces[i], code_bytes(code) + pieces[i].start));
    // If it ends in a call, the return address must still lie inside it.
    if (!function->body && !function->upper && processor->may_end_in_call(code_bytes(code), pieces[0].size))
        object_append(layout->object, AREA_CODE, &processor->trap, 1, 1);
    if (code->data_start && processor->data_mark) {
        uint32_t start = layout->places.items[0].offset;
        object_mark_code(layout->object, processor->data_mark, start + code->data_start);
        object_mark_code(layout->object, processor->code_mark,
                         (uint32_t)align_up(start + pieces[0].size, processor->instruction_alignment));
    }
    for (uint32_t i = 0; i < code->fixup_count; i++)
        add_fixup(layout, function, &code_fixups(code)[i]);
    function->offset = layout->places.items[0].offset;
    function->call_sites = layout->places.items[code->call_sites].offset;
    function->item->emitted.stored = object_size(layout->object) - before;
}

static Functions put_in_order(const Functions *functions) {
    Functions sorted = {0}, with_guards = {0};
    vec_each (function, functions)
        if (!(*function)->merged_into && !leads_in(*function))
            vec_push(&sorted, *function);
    vec_sort(&sorted, compare_functions);
    vec_each (function, &sorted) {
        if ((*function)->guard)
            vec_push(&with_guards, (*function)->guard);
        vec_push(&with_guards, *function);
    }
    vec_free(&sorted);
    return with_guards;
}

Functions lay_out_code(ObjectFile *object, const Functions *functions) {
    Functions placed = put_in_order(functions);
    CodeLayout layout = {.object = object};
    if (processor->code_mark)
        object_mark_code(object, processor->code_mark, 0);
    vec_each (function, &placed)
        place_function(&layout, *function);
    for (uint32_t i = 0; i < placed.count; i++)
        placed.items[i]->end =
            i + 1 < placed.count ? placed.items[i + 1]->offset : object->areas[AREA_CODE].bytes.count;
    vec_each (function, functions) {
        const Function *holder = (*function)->merged_into ? (*function)->merged_into : *function;
        object_define(object, (*function)->item->symbol, (Place){AREA_CODE, holder->offset},
                      code_pieces(holder->code)->size);
    }
    map_free(&layout.shared_pieces);
    vec_free(&layout.places);
    return placed;
}
