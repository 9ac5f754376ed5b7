// A class is a pointer to a struct that has its fields, and its base class as in C++.
#include "ilc/emit/debug/describe.h"
#include "ilc/front/types/names.h"
#include "runtime/format/abi.h"

enum { DEEPEST_GENERIC = 6 };     // fields may lead to ever deeper instantiations
enum { VIEW_VALUE, VIEW_OBJECT }; // what a variable holds, and what that refers to

// gdb would show a one-byte integer as a character unless its name is int8_t or uint8_t.
static const DebugType numbers[] = {
    [TYPE_BOOL] = {DEBUG_BOOL, "bool", .size = 1},   [TYPE_CHAR] = {DEBUG_CHAR, "char16_t", .size = 2},
    [TYPE_I8] = {DEBUG_SIGNED, "int8_t", .size = 1}, [TYPE_U8] = {DEBUG_UNSIGNED, "uint8_t", .size = 1},
    [TYPE_I16] = {DEBUG_SIGNED, "short", .size = 2}, [TYPE_U16] = {DEBUG_UNSIGNED, "ushort", .size = 2},
    [TYPE_I32] = {DEBUG_SIGNED, "int", .size = 4},   [TYPE_U32] = {DEBUG_UNSIGNED, "uint", .size = 4},
    [TYPE_I64] = {DEBUG_SIGNED, "long", .size = 8},  [TYPE_U64] = {DEBUG_UNSIGNED, "ulong", .size = 8},
    [TYPE_NINT] = {DEBUG_SIGNED, "nint", .size = 8}, [TYPE_NUINT] = {DEBUG_UNSIGNED, "nuint", .size = 8},
    [TYPE_F32] = {DEBUG_FLOAT, "float", .size = 4},  [TYPE_F64] = {DEBUG_FLOAT, "double", .size = 8}};
static const DebugType any_pointer = {DEBUG_POINTER, .size = 8};
static const DebugType text = {DEBUG_TEXT, "string", .inner = &numbers[TYPE_CHAR]};

static DebugType *new_type(DebugDescriber *describer, DebugType type) {
    return arena_copy(&describer->arena, &type, sizeof type);
}

const char *debug_name(DebugDescriber *describer, const char *name) {
    const char *end = strchr(name, '>');
    if (starts_with(name, "<>4__this"))
        return "__this";
    if (starts_with(name, "CS$<>8__locals"))
        return arena_format(&describer->arena, "__captured%s", name + strlen("CS$<>8__locals"));
    if (starts_with(name, "<>8__"))
        return arena_format(&describer->arena, "__captured%s", name + strlen("<>8__"));
    if (*name != '<' || !end || end == name + 1)
        return name;
    return arena_format(&describer->arena, "%.*s", (int)(end - name - 1), name + 1);
}

// The contents of a value or of an object. Its members are described later, since they may lead back to it.
static const DebugType *contents_of(DebugDescriber *describer, Type *type) {
    MapValue *known = map_at(&describer->types, key_of(type, VIEW_OBJECT));
    if (known->pointer)
        return known->pointer;
    Text name = {0};
    name_type(&name, type);
    DebugType *described =
        new_type(describer, (DebugType){DEBUG_STRUCT, .name = text_finish(&name, &describer->arena)});
    if (type->is_enum)
        *described = (DebugType){DEBUG_ENUM, described->name, numbers[type->kind].size, .inner = &numbers[type->kind]};
    vec_push(&describer->pending, (PendingType){type, described});
    return known->pointer = described;
}

static const DebugType *pointee_of(DebugDescriber *describer, Type *type) {
    if (type->kind == TYPE_INTERFACE)
        return contents_of(describer, universe_known(type->universe, KNOWN_OBJECT));
    if (type_is_reference(type))
        return contents_of(describer, type);
    return type->element && type->element->kind != TYPE_VOID ? debug_plain_type(describer, type->element) : NULL;
}

const DebugType *debug_plain_type(DebugDescriber *describer, Type *type) {
    if (type->kind == TYPE_STRUCT || type->is_enum)
        return contents_of(describer, type);
    if (type->kind < COUNT_OF(numbers))
        return &numbers[type->kind];
    if (type->depth > DEEPEST_GENERIC)
        return &any_pointer;
    DebugType *pointer = map_get(&describer->types, key_of(type, VIEW_VALUE)).pointer;
    if (!pointer) {
        pointer = new_type(describer, (DebugType){DEBUG_POINTER, .size = 8, .inner = pointee_of(describer, type)});
        map_at(&describer->types, key_of(type, VIEW_VALUE))->pointer = pointer;
    }
    return pointer;
}

const DebugType *debug_type(DebugDescriber *describer, Type *type) {
    return type_is(type, KNOWN_STRING) ? &text : debug_plain_type(describer, type);
}

// ---- Members

typedef struct {
    DebugDescriber *describer;
    Type *type;
    DebugType *described;
    VEC(DebugVariable) members;
} Filling;

static void add_enumerators(Filling *filling) {
    FieldList fields = type_fields(filling->type);
    uint32_t size = filling->described->size, spare = 64 - 8 * size;
    for (uint32_t i = 0; i < fields.count; i++) {
        Blob bytes = {0};
        if (!field_constant(fields.items[i], &bytes))
            continue;
        uint64_t value = blob_integer(&bytes, size);
        bool is_signed = filling->described->inner->kind == DEBUG_SIGNED;
        vec_push(&filling->members, (DebugVariable){fields.items[i]->name, NULL,
                                                    is_signed ? (int64_t)(value << spare) >> spare : (int64_t)value});
    }
}

static void add_elements(Filling *filling, const char *name, const DebugType *element, uint32_t offset) {
    const DebugType *elements =
        new_type(filling->describer, (DebugType){DEBUG_ELEMENTS, NULL, offset, .inner = element});
    vec_push(&filling->members, (DebugVariable){"Length", &numbers[TYPE_I32], ILC_LENGTH_OFFSET});
    vec_push(&filling->members, (DebugVariable){name, elements, offset});
    filling->described->size = offset;
}

static void add_fields(Filling *filling) {
    DebugDescriber *describer = filling->describer;
    Type *type = filling->type;
    bool is_value = type_is_value(type);
    filling->described->size = type_layout(type)->fields_size + (is_value ? 0 : ILC_FIELDS_OFFSET);
    if (!is_value && !type_base(type)) {
        vec_push(&filling->members, (DebugVariable){"type", &any_pointer, 0}); // gdb names the MethodTable's symbol
        return;
    }
    filling->described->inner = is_value ? NULL : contents_of(describer, type_base(type));
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *field = fields.items[i];
        if (field->attributes & FIELD_STATIC)
            continue;
        const DebugType *inner = (is_value ? debug_plain_type : debug_type)(describer, field_type(field));
        vec_push(&filling->members, (DebugVariable){debug_name(describer, field->name), inner, field_offset(field)});
    }
}

static void fill(void *context) {
    Filling *filling = context;
    Type *type = filling->type;
    uint32_t bounds_size = type->kind == TYPE_RECTANGULAR_ARRAY ? 2 * type->rank * sizeof(int32_t) : 0;
    if (type->is_enum)
        add_enumerators(filling);
    else if (type_is(type, KNOWN_STRING))
        add_elements(filling, "Chars", &numbers[TYPE_CHAR], ILC_CHARS_OFFSET);
    else if (type_is_array(type))
        add_elements(filling, "Items", debug_plain_type(filling->describer, type->element),
                     ILC_ELEMENTS_OFFSET + bounds_size);
    else
        add_fields(filling);
}

void debug_complete_types(DebugDescriber *describer) {
    while (describer->pending.count) {
        PendingType next = describer->pending.items[--describer->pending.count];
        Filling filling = {describer, next.type, .described = next.described};
        if (failure_try(fill, &filling, NULL) && filling.members.count) {
            next.described->members =
                arena_copy(&describer->arena, filling.members.items, filling.members.count * sizeof(DebugVariable));
            next.described->member_count = filling.members.count;
        }
        vec_free(&filling.members);
    }
}
