// Which fields the inference follows, and what they hold before any code stores to them.
#include "ilc/analysis/infer/internal.h"
#include "runtime/format/abi.h"

// Only an object without references can be pinned by a GCHandle.
static bool may_be_pinned(const Inference *inference, Type *owner) {
    return inference->pins_objects && !type_layout(owner)->has_references;
}

// The runtime, the image or native code writes these, or code passes other objects off as their class.
static bool has_foreign_writers(const Inference *inference, Type *owner) {
    static const char *const classes[] = {"Object",      "String",        "Array",          "Delegate",
                                          "RuntimeType", "WeakReference", "WeakReference`1"};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (type_is_named(owner, "System", classes[i]))
            return true;
    return may_be_pinned(inference, owner) || (owner->attributes & TYPE_LAYOUT_MASK) ||
           imports_is_forged(inference->setup.imports, owner) ||
           (!owner->arguments.count && !world_instances(inference->world, owner).count);
}

static bool can_track(const Inference *inference, Field *field) {
    const InferenceSetup *setup = &inference->setup;
    if (field_type(field)->kind == TYPE_STRUCT || field->attributes & FIELD_HAS_RVA ||
        imports_is_exposed(setup->imports, field) || setup->is_reflected(setup->context, field))
        return false;
    if (field->attributes & FIELD_STATIC)
        return !world_is_opaque(inference->world, symbol_for_field(field));
    return inference->tracks_objects && field->owner->kind == TYPE_CLASS &&
           !has_foreign_writers(inference, field->owner);
}

// The class library passes one instantiation of a class off as another, so their fields share one fact. Since
// reflection may reach any one of them, a program that reflects has none followed.
static bool shares_facts(const Field *field) {
    return field->owner->module->is_framework && field->owner->arguments.count && !(field->attributes & FIELD_STATIC);
}

static FieldFacts *new_field_facts(Inference *inference, Field *field) {
    FieldFacts *facts = arena_new(&inference->arena, FieldFacts, 1);
    facts->is_tracked = can_track(inference, field) && !(shares_facts(field) && inference->setup.reflects);
    bool is_static = field->attributes & FIELD_STATIC;
    if (facts->is_tracked &&
        (is_static ? !world_static(inference->world, field) : !is_always_assigned(inference, field)))
        facts->cell.fact = fact_of(number_atom(0));
    return facts;
}

FieldFacts *facts_of_field(Inference *inference, Field *field) {
    FieldFacts *facts = map_get(&inference->fields, key_of(field, 0)).pointer;
    if (facts)
        return facts;
    bool is_shared =
        shares_facts(field) && field_type(field)->kind != TYPE_STRUCT && !may_be_pinned(inference, field->owner);
    Key key = is_shared ? key_of(field->owner->definition, field->row) : key_of(field, 0);
    facts = map_get(&inference->fields, key).pointer;
    if (!facts)
        facts = new_field_facts(inference, field);
    map_at(&inference->fields, key)->pointer = facts;
    map_at(&inference->fields, key_of(field, 0))->pointer = facts;
    return facts;
}

const FieldFacts *facts_of_unread_field(const Inference *inference, Field *field) {
    const FieldFacts *facts = map_get(&inference->fields, key_of(field, 0)).pointer;
    return facts && facts->is_tracked && !facts->is_read && !inference->is_watched ? facts : NULL;
}

static bool may_be_mortal(const Fact *objects) {
    each_atom (atom, objects)
        if (may_die(*atom))
            return true;
    return objects->is_any;
}

void write_field(Inference *inference, Field *field, const Fact *stored) {
    FieldFacts *facts = facts_of_field(inference, field);
    facts->holds_mortals |= type_is_reference(field_type(field)) && may_be_mortal(stored);
    write_cell(inference, &facts->cell, stored);
}

// ---- What static constructors left at compile time

static Fact frozen_pointer(Inference *inference, const Frozen *frozen, const FrozenPointer *pointer) {
    int64_t addend = 0;
    memcpy(&addend, frozen->bytes + pointer->offset, sizeof addend);
    Fact fact = fact_of_symbol(inference, pointer->target);
    return addend ? ANY_VALUE : fact;
}

static Fact frozen_number(const Frozen *frozen, uint32_t offset, Type *type) {
    uint32_t size = type_is_value(type) ? type_layout(type)->size : WORD, spare = 64 - 8 * size;
    uint64_t bits = 0;
    memcpy(&bits, frozen->bytes + offset, size);
    return fact_of(number_atom((int64_t)(bits << spare) >> spare));
}

// Counts what a field of frozen data holds as stored to it. If that is a pointer, notes so in `followed`.
static void thaw_field(Inference *inference, const Frozen *frozen, Field *field, uint32_t offset, bool *followed) {
    if (!facts_of_field(inference, field)->is_tracked)
        return;
    Fact fact = frozen_number(frozen, offset, field_type(field));
    for (uint32_t i = 0; i < frozen->pointer_count; i++) {
        if (frozen->pointers[i].offset == offset) {
            fact = frozen_pointer(inference, frozen, &frozen->pointers[i]);
            followed[i] = true;
        }
    }
    write_field(inference, field, &fact);
}

static void thaw_object(Inference *inference, const Frozen *frozen, bool *followed) {
    for (Type *type = frozen->type; type && type->kind == TYPE_CLASS; type = type_base(type)) {
        FieldList fields = type_fields(type);
        for (uint32_t i = 0; i < fields.count; i++)
            if (!(fields.items[i]->attributes & FIELD_STATIC))
                thaw_field(inference, frozen, fields.items[i], field_offset(fields.items[i]), followed);
    }
}

static void thaw(Inference *inference, const Symbol *symbol, const Frozen *frozen) {
    if (!frozen || map_at(&inference->thawed, key_of(symbol, 0))->number++)
        return;
    bool *followed = allocate(frozen->pointer_count + 1, sizeof *followed);
    if (symbol->kind == SYMBOL_STATIC)
        thaw_field(inference, frozen, symbol->field, 0, followed);
    else
        thaw_object(inference, frozen, followed);
    for (uint32_t i = 0; i < frozen->pointer_count; i++) {
        Fact fact = followed[i] ? (Fact){0} : frozen_pointer(inference, frozen, &frozen->pointers[i]);
        if (frozen->type && type_is_delegate(frozen->type))
            bind_delegate(inference, frozen->type, NULL, &fact);
        else
            escape_fact(inference, &fact);
    }
    free(followed);
}

// The class library can make an object from nothing but its type, so naming a type counts as letting it escape.
Fact fact_of_symbol(Inference *inference, Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_CODE:
    case SYMBOL_STRING: break;
    case SYMBOL_FROZEN: thaw(inference, symbol, symbol->frozen); break;
    case SYMBOL_TYPE_OBJECT: escape_type(inference, symbol->type); break;
    case SYMBOL_TYPE: escape_type(inference, symbol->type); return ANY_VALUE;
    case SYMBOL_STATIC: thaw(inference, symbol, world_static(inference->world, symbol->field)); return ANY_VALUE;
    case SYMBOL_INIT_STATE: escape_method(inference, type_static_constructor(symbol->type)); return ANY_VALUE;
    default: return ANY_VALUE;
    }
    return fact_of((Atom){.kind = ATOM_SYMBOL, .symbol = symbol});
}
