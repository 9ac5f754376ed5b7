// Turns what a finished constructor left in the interpreter's memory into data for the image.
#include "ilc/analysis/preinit/internal.h"

// A table that a short loop computes, or an empty buffer, is smaller as code. This much more is worth the saved checks.
enum { ALLOWED_GROWTH = 2048 };

typedef struct Pending {
    Block *block;
    Frozen *frozen;
    struct Pending *next;
} Pending;

typedef struct {
    Machine *machine;
    Pending *pending;
    uint32_t object_count;
    uint64_t size;
} Freezer;

static Frozen *freeze_later(Freezer *freezer, Block *block) {
    Machine *machine = freezer->machine;
    freezer->size += block->size;
    if (freezer->size > machine->replaced + ALLOWED_GROWTH)
        refuse(machine, "makes data that is larger than its code");
    Pending *pending = arena_new(&machine->arena, Pending, 1);
    *pending = (Pending){block, arena_new(&machine->preinit->arena, Frozen, 1), freezer->pending};
    *pending->frozen = (Frozen){.type = block->type, .owner = machine->type, .size = block->size};
    pending->frozen->is_mortal = block->type && !block->is_immortal;
    freezer->pending = pending;
    return pending->frozen;
}

static Symbol *symbol_of(Freezer *freezer, Block *block) {
    Machine *machine = freezer->machine;
    if (block->kind == BLOCK_SLOT || (block->symbol && block->symbol->ir.is_thread_local))
        refuse(machine, "keeps an address that does not last");
    if (block->symbol && block->symbol->kind == SYMBOL_NATIVE)
        refuse(machine, "keeps the address of native code");
    if (block->symbol && machine->preinit->setup.reflects && block->kind == BLOCK_OPAQUE)
        refuse_for(machine, "keeps what reflection may ask about:", block->symbol);
    if (!block->symbol) {
        block->frozen = freeze_later(freezer, block);
        block->frozen->number = freezer->object_count++;
        block->symbol = arena_new(&machine->preinit->arena, Symbol, 1);
        *block->symbol = (Symbol){.kind = SYMBOL_FROZEN, .frozen = block->frozen};
    }
    if (block->frozen)
        block->frozen->holder_count++;
    return block->symbol;
}

static void freeze_block(Freezer *freezer, const Block *block, Frozen *frozen) {
    Arena *arena = &freezer->machine->preinit->arena;
    uint32_t words = block->targets ? block->size / WORD : 0, count = 0;
    for (uint32_t word = 0; word < words; word++)
        count += block->targets[word] != NULL;
    FrozenPointer *pointers = arena_new(arena, FrozenPointer, count);
    for (uint32_t word = 0; word < words; word++)
        if (block->targets[word])
            pointers[frozen->pointer_count++] = (FrozenPointer){word * WORD, symbol_of(freezer, block->targets[word])};
    frozen->pointers = pointers;
    frozen->bytes = arena_copy(arena, block->bytes, block->size);
}

// These are the objects that folding and other types' constructors can name.
static void make_immortal(Block *block) {
    if (!block || block->kind != BLOCK_OBJECT || block->is_immortal)
        return;
    block->is_immortal = true;
    for (Type *type = block->type; block->targets && type && type->kind == TYPE_CLASS; type = type_base(type)) {
        FieldList fields = type_fields(type);
        for (uint32_t i = 0; i < fields.count; i++)
            if (!(fields.items[i]->attributes & FIELD_STATIC) && never_changes(fields.items[i]))
                make_immortal(block->targets[field_offset(fields.items[i]) / WORD]);
    }
}

// A frozen object is old from the start and its memory is never reused, which suits only what is meant to stay.
static void settle_lifetimes(const Machine *machine, const Field *field, const Block *block) {
    for (uint32_t word = 0; block->targets && word < block->size / WORD; word++) {
        Block *target = block->targets[word];
        if (field->attributes & FIELD_READ_ONLY)
            make_immortal(target);
        else if (target && target->kind == BLOCK_OBJECT && !type_is(target->type, KNOWN_STRING) &&
                 !field->owner->module->is_framework)
            refuse_for(machine, "keeps an object that may become garbage in", block->symbol);
    }
}

void freeze_statics(Machine *machine) {
    Freezer freezer = {.machine = machine};
    FieldList fields = type_fields(machine->type);
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *field = fields.items[i];
        if (!(field->attributes & FIELD_STATIC) || field->attributes & FIELD_LITERAL)
            continue;
        Block *block = map_get(&machine->blocks, key_of(symbol_for_field(field), 0)).pointer;
        if (!block || block->kind != BLOCK_STATIC)
            continue;
        settle_lifetimes(machine, field, block);
        Frozen *frozen = freeze_later(&freezer, block);
        map_at(&machine->preinit->statics, key_of(field, 0))->pointer = frozen;
    }
    while (freezer.pending) {
        Pending *pending = freezer.pending;
        freezer.pending = pending->next;
        freeze_block(&freezer, pending->block, pending->frozen);
    }
}
