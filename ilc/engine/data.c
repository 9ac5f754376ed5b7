// Makes the MethodTables, statics and literals that the image lacks, from the same drafts as the compiler.
//
// Data points at other data, also in cycles. So a symbol is made in a batch with all that it leads to: each is drafted,
// which may fail, and only then are they placed and joined. A failure thus leaves nothing half made.
#include "ilc/emit/image/drafts.h"
#include "ilc/engine/area.h"
#include "ilc/engine/binding.h"
#include "ilc/engine/directory.h"
#include "ilc/engine/internal.h"

static Map late_types;    // by MethodTable
static Map late_literals; // by their characters

typedef struct {
    VEC(Symbol *) wanted;
    Map is_wanted;
    VEC(Draft) drafts;
    Symbol names_symbol;
    NameRecords names;
    TypeTable table; // of the type that is being drafted
} Batch;

// ---- MethodTables

static bool can_have_objects(Type *type) {
    return !type->is_open && type->kind != TYPE_VOID && type->kind != TYPE_INTERFACE && type->kind <= TYPE_ARRAY &&
           !(type->attributes & TYPE_ABSTRACT) && !type_is_byref_like(type);
}

static bool has_reference_argument(const Type *type) {
    for (uint32_t i = 0; i < type->arguments.count; i++)
        if (type_is_reference(type->arguments.items[i]))
            return true;
    return false;
}

// Through variance, or the conversions of arrays, an object may get calls that name another instantiation.
static uint32_t slots_for(Type *type, Type *supertype) {
    bool may_convert = supertype->arguments.count &&
                       (type_is_array(type) || (type_is_variant(supertype) && has_reference_argument(supertype)));
    return directory_slot_count(may_convert ? supertype->definition : supertype);
}

// Enough for each selector of the image that may reach the type. The class library refuses to allocate without one.
static uint32_t count_slots(Type *type) {
    uint32_t most = slots_for(type, type) ? slots_for(type, type) : 1;
    for (Type *base = type_base(type); base; base = type_base(base)) {
        uint32_t count = slots_for(type, base);
        most = count > most ? count : most;
    }
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        uint32_t count = slots_for(type, interfaces.items[i]);
        most = count > most ? count : most;
    }
    return most;
}

// With its nearest base's number, a type passes the same tests of the image's classes as that base.
static uint32_t borrow_number(Type *type) {
    for (Type *base = type->kind <= TYPE_ARRAY ? type_base(type) : NULL; base; base = type_base(base)) {
        const IlcMethodTable *table = directory_address(symbol_for_type(SYMBOL_TYPE, base));
        if (table)
            return table->number;
    }
    return UINT32_MAX;
}

static Draft draft_table(Batch *batch, Symbol *symbol) {
    Type *type = symbol->type;
    if (!type->is_open)
        type_load_closure(type);
    TableFacts facts = {.empty_slot = symbol_for_native(type->universe, "ilc_resolve_slot", NATIVE_FUNCTION),
                        .test_byte_count = directory_test_byte_count(),
                        .number = borrow_number(type),
                        .is_late = true,
                        .names = &batch->names};
    if (can_have_objects(type)) {
        binding_prepare_dispatch(type);
        TypeTable *table = &batch->table;
        table->type = type;
        table->slots.count = 0;
        for (uint32_t count = count_slots(type); count; count--)
            vec_push(&table->slots, NULL);
        table->test_bytes = table->test_bytes ? table->test_bytes : allocate(facts.test_byte_count + 1, 1);
        facts.table = table;
    }
    return draft_method_table(symbol, &facts);
}

// ---- Drafting

static Draft draft_of(Batch *batch, Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_TYPE: return draft_table(batch, symbol);
    case SYMBOL_TYPE_OBJECT: return draft_type_object(symbol);
    case SYMBOL_STRING: return draft_string(engine_universe(), symbol);
    case SYMBOL_STATIC: return draft_static(symbol);
    case SYMBOL_INIT_STATE: return draft_init_state(symbol, false);
    case SYMBOL_BYTES: return draft_bytes(symbol);
    case SYMBOL_CELL: return draft_word(symbol);
    default: internal_error("the engine cannot make a symbol of kind %d", symbol->kind);
    }
}

static void want(Batch *batch, Symbol *symbol) {
    if (symbol->address || symbol->kind == SYMBOL_NATIVE || map_at(&batch->is_wanted, key_of(symbol, 0))->number++)
        return;
    symbol->address = symbol->kind == SYMBOL_CODE ? engine_address(symbol) : directory_address(symbol);
    if (!symbol->address)
        vec_push(&batch->wanted, symbol);
}

static void want_targets(Batch *batch, const Draft *draft, uint32_t first) {
    for (uint32_t i = first; i < draft->item.relocations.count; i++)
        want(batch, symbol_from_ir(draft->item.relocations.items[i].target));
}

static void draft_all(Batch *batch) {
    for (uint32_t i = 0; i < batch->wanted.count; i++) {
        uint32_t named = batch->names.draft.item.relocations.count;
        vec_push(&batch->drafts, draft_of(batch, batch->wanted.items[i]));
        want_targets(batch, &vec_last(&batch->drafts), 0);
        want_targets(batch, &batch->names.draft, named);
    }
}

// ---- Placing

static void place(Draft *draft) {
    DataItem *item = &draft->item;
    size_t size = draft->bytes.count ? draft->bytes.count : item->size ? item->size : 1;
    uint8_t *start = (item->section == SECTION_ROOTS ? area_roots : area_data)(size, item->alignment);
    if (draft->bytes.count)
        memcpy(start, draft->bytes.items, draft->bytes.count);
    symbol_from_ir(item->symbol)->address = start + item->prefix;
}

static void join(const Draft *draft) {
    uint8_t *start = (uint8_t *)symbol_from_ir(draft->item.symbol)->address - draft->item.prefix;
    vec_each (relocation, &draft->item.relocations) {
        const Symbol *symbol = symbol_from_ir(relocation->target);
        // The only native symbol in data is the one that fills slots.
        intptr_t target = symbol->kind == SYMBOL_NATIVE ? (intptr_t)ilc_resolve_slot : (intptr_t)symbol->address;
        target += relocation->addend;
        int32_t distance = (int32_t)(target - (intptr_t)(start + relocation->offset));
        if (relocation->is_relative)
            memcpy(start + relocation->offset, &distance, sizeof distance);
        else
            memcpy(start + relocation->offset, &target, sizeof target);
    }
}

static void remember(Symbol *symbol) {
    if (symbol->kind == SYMBOL_TYPE)
        map_at(&late_types, key_of(symbol->address, 0))->pointer = symbol->type;
    else if (symbol->kind == SYMBOL_STRING)
        map_at(&late_literals, key_of_bytes(symbol->bytes, symbol->size, 0))->pointer = symbol->address;
}

static void make_batch(void *context) {
    Batch *batch = context;
    draft_all(batch);
    if (batch->names.draft.bytes.count)
        place(&batch->names.draft);
    vec_each (draft, &batch->drafts) {
        place(draft);
        remember(symbol_from_ir(draft->item.symbol));
    }
    join(&batch->names.draft);
    vec_each (draft, &batch->drafts)
        join(draft);
}

static void free_draft(Draft *draft) {
    vec_free(&draft->bytes);
    vec_free(&draft->item.relocations);
}

void make_data(Symbol *symbol) {
    Batch batch = {.names_symbol = {.kind = SYMBOL_BYTES}};
    batch.names.draft = draft_new(&batch.names_symbol, SECTION_CONSTANT);
    map_at(&batch.is_wanted, key_of(&batch.names_symbol, 0))->number = true;
    map_at(&batch.is_wanted, key_of(symbol, 0))->number = true;
    vec_push(&batch.wanted, symbol);
    Failure failure;
    bool is_made = failure_try_all(make_batch, &batch, &failure);
    for (uint32_t i = 0; !is_made && i < batch.wanted.count; i++)
        batch.wanted.items[i]->address = NULL; // memory may have run out while they were placed

    vec_each (draft, &batch.drafts)
        free_draft(draft);
    free_draft(&batch.names.draft);
    map_free(&batch.names.shared);
    vec_free(&batch.drafts);
    vec_free(&batch.wanted);
    map_free(&batch.is_wanted);
    vec_free(&batch.table.slots);
    free(batch.table.test_bytes);
    if (!is_made)
        failure_raise_again(&failure);
}

// ---- Finding what was made

Type *late_type(const IlcMethodTable *table) {
    return map_get(&late_types, key_of(table, 0)).pointer;
}

typedef struct {
    Key key;
    IlcObject *literal;
} LiteralSearch;

static void search_literals(void *context) {
    LiteralSearch *search = context;
    search->literal = map_get(&late_literals, search->key).pointer;
}

// The literal of these characters that the engine has made, or NULL.
IlcObject *ilc_engine_find_literal(const uint16_t *characters, int32_t count) {
    LiteralSearch search = {key_of_bytes(characters, (size_t)count * sizeof *characters, 0), NULL};
    if (engine_has_started())
        engine_run(search_literals, &search);
    return search.literal;
}
