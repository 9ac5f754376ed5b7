// Names each symbol as NativeAOT's maps would, and no two alike.
#include <ctype.h>
#include <inttypes.h>

#include "ilc/analysis/mark/internal.h"
#include "ilc/front/types/names.h"

enum { SHOWN_CHARACTERS = 24 }; // of a literal: enough to recognise it in a map, while a hash keeps the name unique

static void name_table(Text *name, Type *type) {
    Text plain = {0};
    mangle_type(&plain, type);
    text_format(name, "_ZTV%u%s", plain.count, plain.items);
    vec_free(&plain);
}

static void name_contents(Text *name, const Symbol *symbol) {
    text_add(name, symbol->kind == SYMBOL_STRING ? "__Str_" : "__Blob");
    for (uint32_t i = 0; symbol->kind == SYMBOL_STRING && i < symbol->size && i < 2 * SHOWN_CHARACTERS; i += 2) {
        uint8_t low = symbol->bytes[i];
        text_add_bytes(name, symbol->bytes[i + 1] == 0 && isascii(low) && isalnum(low) ? (const char *)&low : "_", 1);
    }
    text_format(name, "_%016" PRIX64, key_of_bytes(symbol->bytes, symbol->size, 0).first);
}

bool spell_symbol(Text *name, const Symbol *symbol) {
    static const char *const prefixes[SYMBOL_KIND_COUNT] = {[SYMBOL_TYPE_OBJECT] = "__RuntimeType_",
                                                            [SYMBOL_STATIC] = "__Static_",
                                                            [SYMBOL_INIT_STATE] = "__InitState_",
                                                            [SYMBOL_CELL] = "__Cell_",
                                                            [SYMBOL_STUB_CELL] = "__StubCell_",
                                                            [SYMBOL_VIRTUAL_USE] = "__Selector_",
                                                            [SYMBOL_METHOD_HANDLE] = "__RuntimeMethodHandle_",
                                                            [SYMBOL_FIELD_HANDLE] = "__RuntimeFieldHandle_"};
    text_add(name, prefixes[symbol->kind] ? prefixes[symbol->kind] : "");
    switch (symbol->kind) {
    case SYMBOL_CODE:
    case SYMBOL_METHOD_HANDLE:
    case SYMBOL_STUB_CELL:
    case SYMBOL_VIRTUAL_USE:
    case SYMBOL_CELL: mangle_method(name, symbol->method); return true;
    case SYMBOL_TYPE: name_table(name, symbol->type); return true;
    case SYMBOL_TYPE_OBJECT:
    case SYMBOL_INIT_STATE: mangle_type(name, symbol->type); return true;
    case SYMBOL_FIELD_HANDLE:
    case SYMBOL_STATIC: mangle_field(name, symbol->field); return true;
    case SYMBOL_FROZEN:
        text_add(name, "__FrozenObj_");
        mangle_type(name, symbol->frozen->owner);
        text_format(name, "_%u", symbol->frozen->number);
        return true;
    case SYMBOL_STRING:
    case SYMBOL_BYTES: name_contents(name, symbol); return true;
    default: return false;
    }
}

static void make_unique(Map *taken, Text *name) {
    Key plain = key_of_text(name->items, 0);
    uint32_t length = name->count;
    while (map_at(taken, key_of_text(name->items, 0))->number++) {
        name->count = length;
        text_format(name, "__%" PRIu64, map_at(taken, plain)->number++);
    }
}

void world_name_symbols(World *world) {
    ExportList exports = imports_exports(world->state->setup.imports);
    for (uint32_t i = 0; i < exports.count; i++)
        symbol_for_method(SYMBOL_CODE, exports.items[i].method)->ir.name = exports.items[i].name;
    Map taken = {0};
    Text name = {0};
    vec_each (item, &world->symbols) {
        Symbol *symbol = *item;
        name.count = 0;
        if (symbol->ir.name || (symbol->kind == SYMBOL_VIRTUAL_USE && !world->is_open) || !spell_symbol(&name, symbol))
            continue;
        make_unique(&taken, &name);
        symbol->ir.name = arena_copy(&world->state->arena, name.items, name.count + 1);
    }
    vec_free(&name);
    map_free(&taken);
}
