#include "ilc/front/types/symbols.h"

#include "ilc/front/types/internal.h"

// Where a type or a method keeps its symbol of each kind.
static const uint8_t places[SYMBOL_KIND_COUNT] = {
    [SYMBOL_TYPE] = 0,        [SYMBOL_TYPE_OBJECT] = 1,   [SYMBOL_INIT_STATE] = 2,
    [SYMBOL_CONSTRUCTED] = 3, [SYMBOL_CODE] = 0,          [SYMBOL_CELL] = 1,
    [SYMBOL_VIRTUAL_USE] = 2, [SYMBOL_METHOD_HANDLE] = 3, [SYMBOL_STUB_CELL] = 4,
};

static Symbol *keep(Universe *universe, Symbol model) {
    return universe_copy(universe, &model, sizeof model);
}

Type *symbol_class(Universe *universe, const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_STRING: return universe_known(universe, KNOWN_STRING);
    case SYMBOL_TYPE_OBJECT: return universe_known(universe, KNOWN_RUNTIME_TYPE);
    case SYMBOL_FROZEN: return symbol->frozen->type;
    default: return NULL;
    }
}

Symbol *symbol_for_type(SymbolKind kind, Type *type) {
    Published *place = &type->state->symbols[places[kind]];
    if (*place)
        return *place;
    return publish_once(
        place, keep(type->universe, (Symbol){.ir.is_constant = kind == SYMBOL_TYPE, .kind = kind, .type = type}));
}

Symbol *symbol_for_method(SymbolKind kind, Method *method) {
    Published *place = &method->state->symbols[places[kind]];
    if (*place)
        return *place;
    Symbol model = {.ir.is_function = kind == SYMBOL_CODE, .kind = kind, .method = method};
    return publish_once(place, keep(method->owner->universe, model));
}

Symbol *symbol_for_field(Field *field) {
    if (field->state->symbol)
        return field->state->symbol;
    Symbol model = {.ir.is_thread_local = field_is_thread_static(field),
                    .ir.is_constant = field->attributes & FIELD_HAS_RVA && field->attributes & FIELD_READ_ONLY,
                    .kind = SYMBOL_STATIC,
                    .field = field};
    return publish_once(&field->state->symbol, keep(field->owner->universe, model));
}

Symbol *symbol_for_field_handle(Field *field) {
    if (field->state->handle)
        return field->state->handle;
    return publish_once(&field->state->handle,
                        keep(field->owner->universe, (Symbol){.kind = SYMBOL_FIELD_HANDLE, .field = field}));
}

Symbol *symbol_for_bytes(Universe *universe, SymbolKind kind, const void *bytes, uint32_t size) {
    Key key = key_of_owned(bytes, size, kind);
    Symbol *symbol = universe_recall(universe, MEMO_SYMBOLS, key);
    if (symbol)
        return symbol;
    Symbol model = {.ir.is_constant = kind == SYMBOL_BYTES,
                    .kind = kind,
                    .bytes = universe_copy(universe, bytes, size),
                    .size = size};
    return universe_remember(universe, MEMO_SYMBOLS, key, keep(universe, model));
}

Symbol *symbol_for_native(Universe *universe, const char *name, NativeKind kind) {
    Key key = key_of_owned(name, strlen(name), SYMBOL_NATIVE);
    Symbol *symbol = universe_recall(universe, MEMO_SYMBOLS, key);
    if (symbol)
        return symbol;
    Symbol model = {.ir = {.name = universe_copy(universe, name, strlen(name) + 1),
                           .is_function = kind == NATIVE_FUNCTION,
                           .is_thread_local = kind == NATIVE_THREAD_LOCAL,
                           .is_native = true},
                    .kind = SYMBOL_NATIVE};
    return universe_remember(universe, MEMO_SYMBOLS, key, keep(universe, model));
}
