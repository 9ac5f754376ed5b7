#include "ilc/emit/image/writer.h"

Draft draft_named(Image *image, const char *name, DataSection section) {
    Symbol *symbol = arena_new(&image->arena, Symbol, 1);
    *symbol = (Symbol){.ir = {.name = name, .is_constant = section == SECTION_CONSTANT}, .kind = SYMBOL_BYTES};
    return draft_new(symbol, section);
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
