// What the writers of DWARF share. The whole program is one unit of DWARF 4.
#ifndef CODEGEN_DWARF_INTERNAL_H
#define CODEGEN_DWARF_INTERNAL_H

#include "codegen/function.h"
#include "codegen/numbers.h"
#include "codegen/object/object_file.h"

enum { DWARF_VERSION = 4, ADDRESS_SIZE = 8 };

// The kinds of entry. The table of abbreviations in debug_info.c gives each one's attributes, in order.
typedef enum {
    ENTRY_END, // of an entry's children
    ENTRY_UNIT,
    ENTRY_FUNCTION,
    ENTRY_PROCEDURE_WITH_VARIABLES,
    ENTRY_FUNCTION_WITH_VARIABLES,
    ENTRY_BLOCK,
    ENTRY_PARAMETER,
    ENTRY_VARIABLE,
    ENTRY_NUMBER,
    ENTRY_ENUM,
    ENTRY_ENUMERATOR,
    ENTRY_POINTER,
    ENTRY_VOID_POINTER,
    ENTRY_STRUCT,
    ENTRY_BASE,
    ENTRY_MEMBER,
    ENTRY_ELEMENTS,
    ENTRY_TEXT,
    ENTRY_COUNT_OF_ELEMENTS
} Entry;

typedef struct {
    uint32_t offset;
    const DebugType *type;
} TypeMention;

typedef struct {
    ObjectFile *object;
    Text *out; // the entries
    VEC(TypeMention) mentions;
} Dwarf;

static inline void write_name(Dwarf *dwarf, const char *name) {
    text_add_bytes(dwarf->out, name, strlen(name) + 1);
}

// ---- debug_info.c
// Appends the address of a place in the code, or the offset of one in another area.
void write_reference(ObjectFile *object, Area area, Place target);

// ---- debug_types.c
void write_type_reference(Dwarf *dwarf, const DebugType *type);
// Writes each type that has been referred to, and completes the references.
void write_types(Dwarf *dwarf);

// ---- debug_lines.c
// Code inlined from a method without source counts as the line that called it. NULL if no frame has a file.
const FrameSource *source_at(const Function *function, SiteId site);
void write_lines(ObjectFile *object, const Functions *functions);

#endif
