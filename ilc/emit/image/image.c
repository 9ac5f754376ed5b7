#include "ilc/emit/image/writer.h"

typedef struct {
    Image *image;
    const World *world;
    const Dispatch *dispatch;

    NameRecords names;
    Map next_array;    // from each array type to the Symbol of the next, in a ring
    Map holder_counts; // by Symbol: how many pointers the image's frozen objects and statics have to it
} ImageWriter;

static void add(ImageWriter *writer, Draft draft, const char *kind) {
    draft_finish(&draft, writer->image, kind);
}

static void write_method_table(ImageWriter *writer, Symbol *symbol) {
    const World *world = writer->world;
    Type *type = symbol->type;
    TypeList all = type->is_open || type->kind > TYPE_ARRAY ? (TypeList){0} : type_interfaces(type);
    VEC(Type *) marked = {0};
    for (uint32_t i = 0; i < all.count; i++)
        if (world_has(world, symbol_for_type(SYMBOL_TYPE, all.items[i])))
            vec_push(&marked, all.items[i]);
    TableFacts facts = {.table = dispatch_table(writer->dispatch, type),
                        .test_byte_count = dispatch_test_byte_count(writer->dispatch),
                        .number = dispatch_number(writer->dispatch, type),
                        .interfaces = {marked.items, marked.count},
                        .names = &writer->names,
                        .next_array = map_get(&writer->next_array, key_of(type, 0)).pointer};
    if (facts.table && world_is_dormant(world, type))
        facts.empty_slot = symbol_for_native(world->universe, "ilc_resolve_slot", NATIVE_FUNCTION);
    add(writer, draft_method_table(symbol, &facts), facts.table && !facts.empty_slot ? "ConstructedEEType" : "EEType");
    vec_free(&marked);
}

static void write_type_object(ImageWriter *writer, Symbol *symbol) {
    add(writer, draft_type_object(symbol), "FrozenObject");
}

static void write_string(ImageWriter *writer, Symbol *symbol) {
    add(writer, draft_string(writer->world->universe, symbol), "FrozenString");
}

// Appends its bytes from `start` on.
static void draft_frozen(Draft *draft, const Frozen *frozen, uint32_t start) {
    for (uint32_t i = 0; i < frozen->pointer_count; i++) {
        const FrozenPointer *pointer = &frozen->pointers[i];
        uint32_t addend = 0;
        memcpy(&addend, frozen->bytes + pointer->offset, sizeof addend);
        text_add_bytes(&draft->bytes, frozen->bytes + start, pointer->offset - start);
        draft_address(draft, pointer->target, addend);
        start = pointer->offset + WORD;
    }
    text_add_bytes(&draft->bytes, frozen->bytes + start, frozen->size - start);
}

static void count_holders(ImageWriter *writer) {
    vec_each (item, &writer->world->symbols) {
        const Symbol *symbol = *item;
        const Frozen *frozen = symbol->kind == SYMBOL_FROZEN   ? symbol->frozen
                               : symbol->kind == SYMBOL_STATIC ? world_static(writer->world, symbol->field)
                                                               : NULL;
        for (uint32_t i = 0; frozen && i < frozen->pointer_count; i++)
            map_at(&writer->holder_counts, key_of(frozen->pointers[i].target, 0))->number++;
    }
}

// A holder that was left out of the image is one that no code reaches, so it would never have let go.
static bool can_die(const ImageWriter *writer, const Symbol *object) {
    return object->frozen->is_mortal &&
           map_get(&writer->holder_counts, key_of(object, 0)).number >= object->frozen->holder_count;
}

// The program may store a reference to the heap in it, so the collector scans an immortal one like a static.
static void write_frozen(ImageWriter *writer, Symbol *symbol) {
    Type *type = symbol->frozen->type;
    Draft draft = draft_object(symbol, type);
    if (can_die(writer, symbol))
        draft.item.section = SECTION_MORTALS;
    else if (type_is_array(type) ? type_holds_references(type->element) : type_layout(type)->has_references)
        draft.item.section = SECTION_ROOTS;
    draft_frozen(&draft, symbol->frozen, ILC_FIELDS_OFFSET);
    draft_finish(&draft, writer->image, "FrozenObject");
}

static void write_static(ImageWriter *writer, Symbol *symbol) {
    Draft draft = draft_static(symbol);
    const char *kind = draft.bytes.count                      ? "FieldRvaData"
                       : draft.item.section == SECTION_THREAD ? "ThreadStatics"
                       : draft.item.section == SECTION_ROOTS  ? "GCStatics"
                                                              : "NonGCStatics";
    if (world_static(writer->world, symbol->field))
        draft_frozen(&draft, world_static(writer->world, symbol->field), 0);
    add(writer, draft, kind);
}

static void write_init_state(ImageWriter *writer, Symbol *symbol) {
    add(writer, draft_init_state(symbol, preinit_has_run(writer->world->preinit, symbol->type)), "NonGCStatics");
}

static void write_bytes(ImageWriter *writer, Symbol *symbol) {
    add(writer, draft_bytes(symbol), "Blob");
}

static void write_cell(ImageWriter *writer, Symbol *symbol) {
    add(writer, draft_word(symbol), "PInvokeMethodFixup");
}

// NULL for symbols that are not data, or that are written with reflection's tables or the directory.
static void (*const symbol_writers[SYMBOL_KIND_COUNT])(ImageWriter *, Symbol *) = {
    [SYMBOL_TYPE] = write_method_table, [SYMBOL_TYPE_OBJECT] = write_type_object,
    [SYMBOL_STATIC] = write_static,     [SYMBOL_INIT_STATE] = write_init_state,
    [SYMBOL_STRING] = write_string,     [SYMBOL_BYTES] = write_bytes,
    [SYMBOL_CELL] = write_cell,         [SYMBOL_FROZEN] = write_frozen,
};

// An IlcKnobs, followed by the texts that it points at.
static void write_knobs(Image *image, const char *const *keys, const char *const *values, uint32_t count) {
    Draft draft = draft_named(image, "ilc_knobs", SECTION_CONSTANT);
    Symbol *symbol = symbol_from_ir(draft.item.symbol);
    draft_integer(&draft, count, WORD);
    uint32_t text_offset = (1 + 2 * count) * WORD;
    for (uint32_t i = 0; i < 2 * count; i++) {
        draft_address(&draft, symbol, text_offset);
        text_offset += (uint32_t)strlen(i < count ? keys[i] : values[i - count]) + 1;
    }
    for (uint32_t i = 0; i < 2 * count; i++)
        draft_text(&draft, i < count ? keys[i] : values[i - count]);
    draft_finish(&draft, image, "RuntimeConfigurationBlob");
}

static void link_array_types(ImageWriter *writer) {
    Symbol *first = NULL;
    Symbol *last = NULL;
    for (uint32_t i = 0; i < writer->world->symbols.count; i++) {
        Symbol *symbol = writer->world->symbols.items[i];
        if (symbol->kind != SYMBOL_TYPE || !type_is_array(symbol->type))
            continue;
        if (last)
            map_at(&writer->next_array, key_of(last->type, 0))->pointer = symbol;
        else
            first = symbol;
        last = symbol;
    }
    if (last)
        map_at(&writer->next_array, key_of(last->type, 0))->pointer = first;
}

void image_build(Image *image, const World *world, const Dispatch *dispatch, const char *const *keys,
                 const char *const *values, uint32_t knob_count) {
    *image = (Image){0};
    ImageWriter writer = {.image = image, .world = world, .dispatch = dispatch};
    writer.names.draft = draft_named(image, "ilc_type_names", SECTION_CONSTANT);
    link_array_types(&writer);
    count_holders(&writer);
    for (uint32_t i = 0; i < world->symbols.count; i++) {
        Symbol *symbol = world->symbols.items[i];
        if (symbol_writers[symbol->kind])
            symbol_writers[symbol->kind](&writer, symbol);
    }
    draft_finish(&writer.names.draft, image, "Metadata");
    write_knobs(image, keys, values, knob_count);
    map_free(&writer.names.shared);
    map_free(&writer.next_array);
    map_free(&writer.holder_counts);
}
