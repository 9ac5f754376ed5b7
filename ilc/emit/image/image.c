#include "ilc/emit/image/writer.h"
#include "runtime/format/abi.h"

// Frozen objects are writable, since hashing or locking one writes its header.
static Draft new_object(Symbol *symbol, Type *type) {
    Draft draft = draft_new(symbol, SECTION_WRITABLE);
    draft.item.prefix = ILC_HEADER_SIZE;
    draft_zeros(&draft, ILC_HEADER_SIZE);
    draft_address(&draft, symbol_for_type(SYMBOL_TYPE, type), 0);
    return draft;
}

static void write_type_object(ImageWriter *writer, Symbol *symbol) {
    Type *runtime_type = universe_known(writer->world->universe, KNOWN_RUNTIME_TYPE);
    Field *method_table = type_find_field(runtime_type, "_pUnderlyingEEType");
    if (!method_table)
        failure_raise(FAILURE_MISSING_FIELD, "System.RuntimeType lacks the field _pUnderlyingEEType");
    uint32_t before = field_offset(method_table) - ILC_FIELDS_OFFSET;

    Draft draft = new_object(symbol, runtime_type);
    draft_zeros(&draft, before);
    draft_address(&draft, symbol_for_type(SYMBOL_TYPE, symbol->type), 0);
    draft_zeros(&draft, type_layout(runtime_type)->fields_size - before - WORD);
    draft_finish(&draft, writer->image, "FrozenObject");
}

static void write_string(ImageWriter *writer, Symbol *symbol) {
    Draft draft = new_object(symbol, universe_known(writer->world->universe, KNOWN_STRING));
    draft_integer(&draft, symbol->size / sizeof(uint16_t), sizeof(uint32_t));
    if (symbol->size)
        text_add_bytes(&draft.bytes, symbol->bytes, symbol->size);
    // The class library compares strings several bytes at a time, terminator and padding included.
    uint32_t end = draft.bytes.count;
    draft_zeros(&draft, (uint32_t)align_up(end + sizeof(uint16_t), WORD) - end);
    draft_finish(&draft, writer->image, "FrozenString");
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
    Draft draft = new_object(symbol, type);
    if (can_die(writer, symbol))
        draft.item.section = SECTION_MORTALS;
    else if (type_is_array(type) ? type_holds_references(type->element) : type_layout(type)->has_references)
        draft.item.section = SECTION_ROOTS;
    draft_frozen(&draft, symbol->frozen, ILC_FIELDS_OFFSET);
    draft_finish(&draft, writer->image, "FrozenObject");
}

static void write_static(ImageWriter *writer, Symbol *symbol) {
    Field *field = symbol->field;
    Type *type = field_type(field);
    Draft draft = draft_new(symbol, SECTION_WRITABLE);
    draft.item.size = WORD;
    if (type_is_value(type)) {
        draft.item.size = type_layout(type)->size;
        draft.item.alignment = type_layout(type)->alignment;
    }

    const char *kind = "NonGCStatics";
    Blob initial;
    if ((field->attributes & FIELD_HAS_RVA) && field_initial_bytes(field, &initial)) {
        kind = "FieldRvaData";
        text_add_bytes(&draft.bytes, initial.bytes, initial.size);
        draft.item.alignment = draft.item.alignment < WORD ? WORD : draft.item.alignment;
        draft.item.may_merge = field->attributes & FIELD_READ_ONLY;
        if (field->attributes & FIELD_READ_ONLY)
            draft.item.section = SECTION_CONSTANT;
    } else if (field_is_thread_static(field)) {
        kind = "ThreadStatics";
        draft.item.section = SECTION_THREAD;
    } else if (type_holds_references(type)) {
        kind = "GCStatics";
        draft.item.section = SECTION_ROOTS;
    }
    if (world_static(writer->world, field))
        draft_frozen(&draft, world_static(writer->world, field), 0);
    draft_finish(&draft, writer->image, kind);
}

static void write_init_state(ImageWriter *writer, Symbol *symbol) {
    Draft draft = draft_new(symbol, SECTION_WRITABLE);
    draft.item.size = WORD;
    if (!preinit_has_run(writer->world->preinit, symbol->type)) {
        draft_address(&draft, symbol_for_method(SYMBOL_CODE, type_static_constructor(symbol->type)), 0);
        draft_address(&draft, symbol_for_type(SYMBOL_TYPE, symbol->type), 0);
    }
    draft_finish(&draft, writer->image, "NonGCStatics");
}

static void write_bytes(ImageWriter *writer, Symbol *symbol) {
    Draft draft = draft_new(symbol, SECTION_CONSTANT);
    draft.item.may_merge = true;
    if (symbol->size)
        text_add_bytes(&draft.bytes, symbol->bytes, symbol->size);
    draft_finish(&draft, writer->image, "Blob");
}

static void write_cell(ImageWriter *writer, Symbol *symbol) {
    Draft draft = draft_new(symbol, SECTION_WRITABLE);
    draft.item.size = WORD;
    draft_finish(&draft, writer->image, "PInvokeMethodFixup");
}

// NULL for symbols that are not data of ours.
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
    ImageWriter writer = {.image = image, .world = world, .dispatch = dispatch, .numbered = world->constructed.count};
    writer.names = draft_named(image, "ilc_type_names", SECTION_CONSTANT);
    link_array_types(&writer);
    count_holders(&writer);
    for (uint32_t i = 0; i < world->symbols.count; i++) {
        Symbol *symbol = world->symbols.items[i];
        if (symbol_writers[symbol->kind])
            symbol_writers[symbol->kind](&writer, symbol);
    }
    draft_finish(&writer.names, image, "Metadata");
    write_knobs(image, keys, values, knob_count);
    map_free(&writer.shared_names);
    map_free(&writer.next_array);
    map_free(&writer.holder_counts);
}
