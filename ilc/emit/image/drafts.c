#include "ilc/emit/image/drafts.h"

Draft draft_new(Symbol *symbol, DataSection section) {
    return (Draft){.item = {.symbol = &symbol->ir, .section = section, .alignment = WORD}};
}

void draft_integer(Draft *draft, uint64_t value, uint32_t size) {
    text_add_bytes(&draft->bytes, &value, size);
}

void draft_number(Draft *draft, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        draft_integer(draft, number | 0x80, 1);
    draft_integer(draft, number, 1);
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
        vec_push(&draft->item.relocations,
                 (Relocation){draft->bytes.count, is_relative, &target->ir, .addend = (int32_t)addend});
    draft_integer(draft, 0, is_relative ? sizeof(int32_t) : sizeof(uint64_t));
}

void draft_address(Draft *draft, Symbol *target, uint32_t addend) {
    draft_relocation(draft, target, addend, false);
}

void draft_distance(Draft *draft, Symbol *target, uint32_t addend) {
    draft_relocation(draft, target, addend, true);
}

// ---- Symbols

// Frozen objects are writable, since hashing or locking one writes its header.
Draft draft_object(Symbol *symbol, Type *type) {
    Draft draft = draft_new(symbol, SECTION_WRITABLE);
    draft.item.prefix = ILC_HEADER_SIZE;
    draft_zeros(&draft, ILC_HEADER_SIZE);
    draft_address(&draft, symbol_for_type(SYMBOL_TYPE, type), 0);
    return draft;
}

Draft draft_type_object(Symbol *symbol) {
    Type *runtime_type = universe_known(symbol->type->universe, KNOWN_RUNTIME_TYPE);
    Field *method_table = type_find_field(runtime_type, "_pUnderlyingEEType");
    if (!method_table)
        failure_raise(FAILURE_MISSING_FIELD, "System.RuntimeType lacks the field _pUnderlyingEEType");
    uint32_t before = field_offset(method_table) - ILC_FIELDS_OFFSET;

    Draft draft = draft_object(symbol, runtime_type);
    draft_zeros(&draft, before);
    draft_address(&draft, symbol_for_type(SYMBOL_TYPE, symbol->type), 0);
    draft_zeros(&draft, type_layout(runtime_type)->fields_size - before - WORD);
    return draft;
}

Draft draft_string(Universe *universe, Symbol *symbol) {
    Draft draft = draft_object(symbol, universe_known(universe, KNOWN_STRING));
    draft_integer(&draft, symbol->size / sizeof(uint16_t), sizeof(uint32_t));
    if (symbol->size)
        text_add_bytes(&draft.bytes, symbol->bytes, symbol->size);
    // The class library compares strings several bytes at a time, terminator and padding included.
    uint32_t end = draft.bytes.count;
    draft_zeros(&draft, (uint32_t)align_up(end + sizeof(uint16_t), WORD) - end);
    return draft;
}

Draft draft_static(Symbol *symbol) {
    Field *field = symbol->field;
    Type *type = field_type(field);
    Draft draft = draft_word(symbol);
    if (type_is_value(type)) {
        draft.item.size = type_layout(type)->size;
        draft.item.alignment = type_layout(type)->alignment;
    }

    Blob initial;
    if ((field->attributes & FIELD_HAS_RVA) && field_initial_bytes(field, &initial)) {
        text_add_bytes(&draft.bytes, initial.bytes, initial.size);
        draft.item.alignment = draft.item.alignment < WORD ? WORD : draft.item.alignment;
        draft.item.may_merge = field->attributes & FIELD_READ_ONLY;
        if (field->attributes & FIELD_READ_ONLY)
            draft.item.section = SECTION_CONSTANT;
    } else if (field_is_thread_static(field)) {
        draft.item.section = SECTION_THREAD;
    } else if (type_holds_references(type)) {
        draft.item.section = SECTION_ROOTS;
    }
    return draft;
}

Draft draft_init_state(Symbol *symbol, bool has_run) {
    Draft draft = draft_word(symbol);
    if (!has_run) {
        draft_address(&draft, symbol_for_method(SYMBOL_CODE, type_static_constructor(symbol->type)), 0);
        draft_address(&draft, symbol_for_type(SYMBOL_TYPE, symbol->type), 0);
    }
    return draft;
}

Draft draft_bytes(Symbol *symbol) {
    Draft draft = draft_new(symbol, SECTION_CONSTANT);
    draft.item.may_merge = true;
    if (symbol->size)
        text_add_bytes(&draft.bytes, symbol->bytes, symbol->size);
    return draft;
}

Draft draft_word(Symbol *symbol) {
    Draft draft = draft_new(symbol, SECTION_WRITABLE);
    draft.item.size = WORD;
    return draft;
}
