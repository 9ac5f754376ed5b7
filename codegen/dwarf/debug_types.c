// The entries for types.
#include "codegen/dwarf/internal.h"
#include "runtime/format/abi.h"

enum {
    OP_LOAD = 0x06,
    OP_BYTE = 0x08,
    OP_MINUS = 0x1C,
    OP_PLUS = 0x22,
    OP_ZERO = 0x30,
    OP_NOT_EQUAL = 0x2E,
    OP_LOAD_SIZE = 0x94,
    OP_OBJECT = 0x97
};

#define WRITE_EXPRESSION(out, ...)                        \
    (write_number(out, sizeof((uint8_t[]){__VA_ARGS__})), \
     text_add_bytes(out, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})))

void write_type_reference(Dwarf *dwarf, const DebugType *type) {
    vec_push(&dwarf->mentions, (TypeMention){dwarf->out->count, type});
    write_integer(dwarf->out, 0, sizeof(uint32_t));
}

static void write_head(Dwarf *dwarf, Entry entry, const DebugType *type) {
    write_number(dwarf->out, entry);
    write_name(dwarf, type->name);
    write_number(dwarf->out, type->size);
}

static void write_number_type(Dwarf *dwarf, const DebugType *type) {
    static const uint8_t encodings[] = {
        [DEBUG_BOOL] = 2, [DEBUG_FLOAT] = 4, [DEBUG_SIGNED] = 5, [DEBUG_UNSIGNED] = 7, [DEBUG_CHAR] = 0x10};
    write_head(dwarf, ENTRY_NUMBER, type);
    write_number(dwarf->out, encodings[type->kind]);
}

static void write_enum(Dwarf *dwarf, const DebugType *type) {
    write_head(dwarf, ENTRY_ENUM, type);
    write_type_reference(dwarf, type->inner);
    for (uint32_t i = 0; i < type->member_count; i++) {
        write_number(dwarf->out, ENTRY_ENUMERATOR);
        write_name(dwarf, type->members[i].name);
        write_signed(dwarf->out, type->members[i].number);
    }
    write_number(dwarf->out, ENTRY_END);
}

static void write_pointer(Dwarf *dwarf, const DebugType *type) {
    write_number(dwarf->out, type->inner ? ENTRY_POINTER : ENTRY_VOID_POINTER);
    if (type->inner)
        write_type_reference(dwarf, type->inner);
}

static void write_struct(Dwarf *dwarf, const DebugType *type) {
    write_head(dwarf, ENTRY_STRUCT, type);
    if (type->inner) {
        write_number(dwarf->out, ENTRY_BASE);
        write_type_reference(dwarf, type->inner);
        write_number(dwarf->out, 0);
    }
    for (uint32_t i = 0; i < type->member_count; i++) {
        write_number(dwarf->out, ENTRY_MEMBER);
        write_name(dwarf, type->members[i].name);
        write_type_reference(dwarf, type->members[i].type);
        write_number(dwarf->out, (uint64_t)type->members[i].number);
    }
    write_number(dwarf->out, ENTRY_END);
}

// The debugger finds their number by stepping back to the object's length.
static void write_elements(Dwarf *dwarf, const DebugType *type) {
    write_number(dwarf->out, ENTRY_ELEMENTS);
    write_type_reference(dwarf, type->inner);
    write_number(dwarf->out, ENTRY_COUNT_OF_ELEMENTS);
    WRITE_EXPRESSION(dwarf->out, OP_OBJECT, OP_BYTE, (uint8_t)(type->size - ILC_LENGTH_OFFSET), OP_MINUS, OP_LOAD_SIZE,
                     4);
    write_number(dwarf->out, ENTRY_END);
}

// An array whose data lies elsewhere, as in Fortran: behind the reference, unless that is null.
static void write_text(Dwarf *dwarf, const DebugType *type) {
    write_number(dwarf->out, ENTRY_TEXT);
    write_name(dwarf, type->name);
    write_type_reference(dwarf, type->inner);
    WRITE_EXPRESSION(dwarf->out, OP_OBJECT, OP_LOAD, OP_BYTE, ILC_CHARS_OFFSET, OP_PLUS);
    WRITE_EXPRESSION(dwarf->out, OP_OBJECT, OP_LOAD, OP_ZERO, OP_NOT_EQUAL);
    write_number(dwarf->out, ENTRY_COUNT_OF_ELEMENTS);
    WRITE_EXPRESSION(dwarf->out, OP_OBJECT, OP_LOAD, OP_BYTE, ILC_LENGTH_OFFSET, OP_PLUS, OP_LOAD_SIZE, 4);
    write_number(dwarf->out, ENTRY_END);
}

static void write_type(Dwarf *dwarf, const DebugType *type) {
    switch (type->kind) {
    case DEBUG_ENUM: write_enum(dwarf, type); break;
    case DEBUG_POINTER: write_pointer(dwarf, type); break;
    case DEBUG_STRUCT: write_struct(dwarf, type); break;
    case DEBUG_ELEMENTS: write_elements(dwarf, type); break;
    case DEBUG_TEXT: write_text(dwarf, type); break;
    default: write_number_type(dwarf, type);
    }
}

// Writing a type adds the mentions of its members.
void write_types(Dwarf *dwarf) {
    Map offsets = {0};
    for (uint32_t i = 0; i < dwarf->mentions.count; i++) {
        TypeMention mention = dwarf->mentions.items[i];
        MapValue *known = map_at(&offsets, key_of(mention.type, 0));
        if (!known->number) {
            known->number = dwarf->out->count;
            write_type(dwarf, mention.type);
        }
        memcpy(dwarf->out->items + mention.offset, &(uint32_t){(uint32_t)known->number}, sizeof(uint32_t));
    }
    map_free(&offsets);
    vec_free(&dwarf->mentions);
}
