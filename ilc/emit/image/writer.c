#include "ilc/emit/image/writer.h"

Draft draft_new(Symbol *symbol, DataSection section) {
    return (Draft){.item = {.symbol = &symbol->ir, .section = section, .alignment = WORD}};
}

Draft draft_named(Image *image, const char *name, DataSection section) {
    Symbol *symbol = arena_new(&image->arena, Symbol, 1);
    *symbol = (Symbol){.ir = {.name = name, .is_constant = section == SECTION_CONSTANT}, .kind = SYMBOL_BYTES};
    return draft_new(symbol, section);
}

void draft_integer(Draft *draft, uint64_t value, uint32_t size) {
    text_add_bytes(&draft->bytes, &value, size);
}

void draft_zeros(Draft *draft, uint32_t size) {
    for (; size > sizeof(uint64_t); size -= sizeof(uint64_t))
        draft_integer(draft, 0, sizeof(uint64_t));
    draft_integer(draft, 0, size);
}

void draft_text(Draft *draft, const char *text) {
    text_add_bytes(&draft->bytes, text, strlen(text) + 1);
}

static void draft_relocation(Draft *draft, Symbol *target, uint32_t addend, bool is_relative) {
    if (target)
        vec_push(&draft->item.relocations, (Relocation){draft->bytes.count, is_relative, &target->ir, (int32_t)addend});
    draft_integer(draft, 0, is_relative ? sizeof(int32_t) : sizeof(uint64_t));
}

void draft_address(Draft *draft, Symbol *target, uint32_t addend) {
    draft_relocation(draft, target, addend, false);
}

void draft_distance(Draft *draft, Symbol *target, uint32_t addend) {
    draft_relocation(draft, target, addend, true);
}

void draft_finish(Draft *draft, Image *image, const char *kind) {
    // An item without bytes is all zeros, and has stated its size.
    if (draft->bytes.count) {
        draft->item.size = draft->bytes.count;
        draft->item.bytes = arena_copy(&image->arena, draft->bytes.items, draft->bytes.count);
    } else if (!draft->item.size) {
        draft->item.size = 1; // so that it has an address of its own
    }
    vec_free(&draft->bytes);
    vec_push(&image->items, draft->item);
    vec_push(&image->kinds, kind);
}

Symbol *marked_type(const ImageWriter *writer, Type *type) {
    if (!type)
        return NULL;
    Symbol *symbol = symbol_for_type(SYMBOL_TYPE, type);
    return world_has(writer->world, symbol) ? symbol : NULL;
}
