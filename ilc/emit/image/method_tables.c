// MethodTables, in the format that the class library reads when it supports relative pointers:
//
//   a bitmap of references, if the prefix cannot hold it  |
//   the bytes that type tests read                        | on a constructed type only
//   IlcTypePrefix                                         |
//   IlcMethodTable, its slots and its interfaces
//   32-bit distances: the name entry; the RuntimeType; then, where they apply, the finalizer, the generic definition,
//     the arguments or variances, and a function pointer's parameters
//
// The name entry stands where the library has its type manager. On a definition it leads to the name record
// (name_records.c), and on an array to the next array type, in a ring. An instantiation has its definition's name.
#include "ilc/emit/image/drafts.h"
#include "ilc/front/types/object_sizes.h"
#include "runtime/format/engine.h"

enum { DISTANCE = 4, WORD_BITS = 64 }; // the bytes of a relative pointer, and the bits of a word

// The library's values for fields of a MethodTable.
enum { ELEMENT_NULLABLE = 18, ELEMENT_SYSTEM_ARRAY = 22 };
enum { KIND_ORDINARY, KIND_FUNCTION_POINTER, KIND_PARAMETERIZED, KIND_DEFINITION };
enum { SHAPE_POINTER, SHAPE_BYREF }; // these three stand where another type has its base size
#define SHAPE_UNMANAGED 0x80000000U
enum { VARIANCE_MASK = 3 }; // of a generic parameter's attributes, whose values the library shares

static bool is_generic_definition(const Type *type) {
    return type->definition == type && type->parameter_count > 0;
}

static bool is_parameter(const Type *type) {
    return type->kind == TYPE_PARAMETER || type->kind == TYPE_METHOD_PARAMETER;
}

static bool is_from_corelib(const Type *type, const char *namespace_name, const char *name) {
    return type->module == universe_corelib(type->universe) && type_is_named(type, namespace_name, name);
}

// The library applies array covariance only to interfaces that are flagged as variant.
static bool counts_as_variant(Type *type) {
    return type->definition && type->definition->parameter_count &&
           (type_is_variant(type) || is_from_corelib(type, "System.Collections.Generic", "IList`1") ||
            is_from_corelib(type, "System.Collections.Generic", "ICollection`1"));
}

static Method *finalizer_of(const TypeTable *table) {
    return table && table->type->kind == TYPE_CLASS ? type_finalizer(table->type) : NULL;
}

static uint32_t finalizer_flags(Type *type) {
    uint32_t flags = ILC_TYPE_HAS_FINALIZER;
    if (is_from_corelib(type, "System", "WeakReference") || is_from_corelib(type, "System", "WeakReference`1"))
        flags |= ILC_TYPE_EAGER_FINALIZER;
    for (Type *base = type; base; base = type_base(base))
        if (is_from_corelib(base, "System.Runtime.ConstrainedExecution", "CriticalFinalizerObject"))
            flags |= ILC_TYPE_CRITICAL_FINALIZER;
    return flags;
}

// ---- Flags and sizes

// The first three fields of a MethodTable.
typedef struct {
    uint32_t flags, base_size;
    Type *related;
} TableHead;

static uint32_t kind_flags(uint32_t kind, uint32_t element) {
    return kind << ILC_TYPE_KIND_SHIFT | element << ILC_TYPE_ELEMENT_SHIFT;
}

static TableHead array_head(Type *type) {
    Type *element = type->element;
    uint32_t size = type_element_size(type);
    if (size > UINT16_MAX)
        failure_raise(FAILURE_TYPE_LOAD,
                      "%s is too large to be the element of an array: it has %u bytes, and the limit is %u",
                      element->name, size, UINT16_MAX);
    TableHead head = {.flags = kind_flags(KIND_PARAMETERIZED, type->kind) | ILC_TYPE_HAS_COMPONENTS | size,
                      .base_size = type_base_size(type),
                      .related = element};
    if (!element->is_open && type_holds_references(element))
        head.flags |= ILC_TYPE_HAS_REFERENCES;
    return head;
}

static TableHead value_head(Type *type) {
    TableHead head = {.flags = kind_flags(KIND_ORDINARY, type->kind), .base_size = base_size_for(0)};
    if (type->is_open || type->kind == TYPE_VOID)
        return head;
    const Layout *layout = type_layout(type);
    if (type_is(type, KNOWN_NULLABLE)) {
        uint32_t offset = field_offset(type_find_field(type, "value"));
        head.flags = kind_flags(KIND_ORDINARY, ELEMENT_NULLABLE);
        head.flags |= (uint32_t)__builtin_ctz(offset) << ILC_TYPE_NULLABLE_OFFSET_SHIFT;
    }
    head.base_size = base_size_for(layout->size);
    head.flags |= (head.base_size - ILC_HEADER_SIZE - ILC_FIELDS_OFFSET - layout->size) << ILC_TYPE_PADDING_SHIFT;
    if (layout->has_references)
        head.flags |= ILC_TYPE_HAS_REFERENCES;
    return head;
}

// Nothing asks for the layout of a class that has no objects, so it is not loaded.
static TableHead class_head(Type *type, const TypeTable *table) {
    uint32_t element = type_is(type, KNOWN_ARRAY) ? ELEMENT_SYSTEM_ARRAY : type->kind;
    TableHead head = {.flags = kind_flags(KIND_ORDINARY, element), .base_size = base_size_for(0)};
    if (type_is(type, KNOWN_STRING)) {
        head.flags |= ILC_TYPE_HAS_COMPONENTS | type_element_size(type);
        head.base_size = type_base_size(type);
    } else if (table) {
        head.base_size = type_base_size(type);
        head.flags |= type_layout(type)->has_references ? ILC_TYPE_HAS_REFERENCES : 0;
        head.flags |= finalizer_of(table) ? finalizer_flags(type) : 0;
        head.flags |= type_casts_dynamically(type) ? ILC_TYPE_DYNAMIC_CASTABLE : 0;
    }
    return head;
}

static TableHead named_head(Type *type, const TypeTable *table) {
    TableHead head;
    if (is_generic_definition(type))
        head = (TableHead){.flags = kind_flags(KIND_DEFINITION, type->kind), .base_size = type->parameter_count};
    else
        head = type_is_value(type) ? value_head(type) : class_head(type, table);
    head.related = type_base(type);
    if (head.related && head.related->is_open)
        head.related = NULL; // only metadata could name the parameters in it
    head.flags |= type->arguments.count ? ILC_TYPE_GENERIC : 0;
    head.flags |= counts_as_variant(type) ? ILC_TYPE_VARIANT : 0;
    head.flags |= type->kind == TYPE_STRUCT && type_is_byref_like(type) ? ILC_TYPE_BYREF_LIKE : 0;
    return head;
}

static TableHead head_of(Type *type, const TypeTable *table) {
    switch (type->kind) {
    case TYPE_ARRAY:
    case TYPE_RECTANGULAR_ARRAY: return array_head(type);
    case TYPE_POINTER: return (TableHead){kind_flags(KIND_PARAMETERIZED, TYPE_POINTER), SHAPE_POINTER, type->element};
    case TYPE_BYREF: return (TableHead){kind_flags(KIND_PARAMETERIZED, TYPE_BYREF), SHAPE_BYREF, type->element};
    case TYPE_FUNCTION_POINTER:
        return (TableHead){kind_flags(KIND_FUNCTION_POINTER, TYPE_FUNCTION_POINTER),
                           type->signature->params.count | (type->signature->is_unmanaged ? SHAPE_UNMANAGED : 0),
                           type->signature->result};
    case TYPE_PARAMETER:
    case TYPE_METHOD_PARAMETER:
        return (TableHead){kind_flags(KIND_ORDINARY, TYPE_CLASS), base_size_for(0),
                           universe_known(type->universe, KNOWN_OBJECT)};
    default: return named_head(type, table);
    }
}

// ---- Before the MethodTable

// Gives IlcTypePrefix.references, after writing the bitmap if that needs one. `gap` more bytes lie between the bitmap
// and the MethodTable.
static uint64_t write_references(Draft *draft, Type *type, TableHead head, uint32_t gap) {
    enum { INLINE_BITMAP = 1 };
    if (!(head.flags & ILC_TYPE_HAS_REFERENCES))
        return INLINE_BITMAP;
    if (type_is_array(type) && type_is_reference(type->element))
        return 1U << 1 | INLINE_BITMAP;

    Type *holder = type_is_array(type) ? type->element : type;
    uint32_t words = (uint32_t)align_up(type_layout(holder)->fields_size, WORD) / WORD;
    uint32_t length = (uint32_t)align_up(words, WORD_BITS) / WORD_BITS;
    uint64_t *bitmap = allocate(length, sizeof(uint64_t));
    type_reference_words(holder, bitmap);
    uint64_t references = bitmap[0] << 1 | INLINE_BITMAP;
    if (words >= WORD_BITS) {
        text_add_bytes(&draft->bytes, bitmap, length * sizeof(uint64_t));
        references = 0 - (uint64_t)(length * sizeof(uint64_t) + gap);
    }
    free(bitmap);
    return references;
}

static void write_prefix(Draft *draft, const TypeTable *table, uint32_t count, TableHead head) {
    uint32_t padded = (uint32_t)align_up(count, WORD);
    uint64_t references = write_references(draft, table->type, head, padded + sizeof(IlcTypePrefix));
    draft_zeros(draft, padded - count);
    for (uint32_t position = count; position-- > 0;)
        draft_integer(draft, table->test_bytes[position], 1);
    draft_integer(draft, references, sizeof(IlcTypePrefix));
    draft->item.prefix = draft->bytes.count;
}

// ---- After it

static void write_types(Draft *draft, TypeList types) {
    for (uint32_t i = 0; i < types.count; i++)
        draft_distance(draft, symbol_for_type(SYMBOL_TYPE, types.items[i]), 0);
}

static void write_name_entry(Draft *draft, Type *type, const TableFacts *facts) {
    if (type->definition == type || is_parameter(type))
        draft_distance(draft, symbol_from_ir(facts->names->draft.item.symbol), write_name_record(facts->names, type));
    else
        draft_distance(draft, facts->next_array, 0);
}

// A list that an entry leads to follows that entry, which is the last.
static void write_tail(Draft *draft, Type *type, const TableFacts *facts) {
    write_name_entry(draft, type, facts);
    draft_distance(draft, symbol_for_type(SYMBOL_TYPE_OBJECT, type), 0);
    Method *finalizer = finalizer_of(facts->table);
    if (finalizer)
        draft_distance(draft, symbol_for_method(SYMBOL_CODE, finalizer), 0);

    if (type->arguments.count) {
        draft_distance(draft, symbol_for_type(SYMBOL_TYPE, type->definition), 0);
        if (type->arguments.count > 1)
            draft_integer(draft, DISTANCE, DISTANCE);
        write_types(draft, type->arguments);
    } else if (counts_as_variant(type)) {
        draft_integer(draft, DISTANCE, DISTANCE);
        for (uint32_t i = 0; i < type->parameter_count; i++)
            draft_integer(draft, type_parameter_attributes(type, i) & VARIANCE_MASK, 1);
    } else if (type->kind == TYPE_FUNCTION_POINTER) {
        write_types(draft, type->signature->params);
    }
}

Draft draft_method_table(Symbol *symbol, const TableFacts *facts) {
    Type *type = symbol->type;
    const TypeTable *table = facts->table;
    TableHead head = head_of(type, table);
    uint32_t slot_count = table ? table->slots.count : 0;
    if (slot_count > UINT16_MAX || facts->interfaces.count > UINT16_MAX)
        failure_raise(FAILURE_UNSUPPORTED, "%s needs more than %u virtual slots or interfaces",
                      type->name ? type->name : "an array", UINT16_MAX);

    Draft draft = draft_new(symbol, facts->empty_slot ? SECTION_WRITABLE : SECTION_CONSTANT);
    draft.item.holds_slots = true;
    if (table)
        write_prefix(&draft, table, facts->test_byte_count, head);
    draft_integer(&draft, head.flags | (facts->is_late ? ILC_TYPE_LATE : 0), sizeof(uint32_t));
    draft_integer(&draft, head.base_size, sizeof(uint32_t));
    draft_address(&draft, head.related ? symbol_for_type(SYMBOL_TYPE, head.related) : NULL, 0);
    draft_integer(&draft, slot_count, sizeof(uint16_t));
    draft_integer(&draft, facts->interfaces.count, sizeof(uint16_t));
    draft_integer(&draft, facts->number, sizeof(uint32_t));
    for (uint32_t i = 0; i < slot_count; i++) {
        Method *target = table->slots.items[i];
        draft_address(&draft, target ? symbol_for_method(SYMBOL_CODE, target) : facts->empty_slot, 0);
    }
    for (uint32_t i = 0; i < facts->interfaces.count; i++)
        draft_address(&draft, symbol_for_type(SYMBOL_TYPE, facts->interfaces.items[i]), 0);
    write_tail(&draft, type, facts);
    return draft;
}
