// Gathers the whole program in one ELF object, for the linker to join with the runtime.
#ifndef CODEGEN_OBJECT_OBJECT_FILE_H
#define CODEGEN_OBJECT_OBJECT_FILE_H

#include <elf.h>

#include "codegen/ir/ir.h"
#include "support/map.h"
#include "support/text.h"

// The object's sections.
typedef enum {
    AREA_CODE,
    AREA_READ_ONLY,
    AREA_RELOCATED, // read-only once its addresses are set
    AREA_READ_ONLY_ZEROS,
    AREA_WRITABLE,
    AREA_ZEROS,
    AREA_UNPACKED, // zeros in the file, and filled in from the packed data
    AREA_ROOTS,
    AREA_MORTALS,
    AREA_THREAD,
    AREA_UNWIND,
    AREA_DEBUG_ABBREVIATIONS,
    AREA_DEBUG_INFO,
    AREA_DEBUG_LINES,
    AREA_DEBUG_RANGES,
    AREA_COUNT
} Area;

typedef struct {
    Area area;
    uint32_t offset;
} Place;

typedef uint32_t ObjectSymbol;

// A zeroed one is empty.
typedef struct {
    struct {
        Text bytes;
        uint32_t zeros; // the size of an area that has no bytes
        uint32_t alignment;
        VEC(Elf64_Rela) relocations;
    } areas[AREA_COUNT];
    VEC(Elf64_Sym) symbols;
    Map symbol_numbers; // each plus one
    Text names;
} ObjectFile;

// NULL bytes stand for zeros.
Place object_append(ObjectFile *object, Area area, const void *bytes, uint32_t size, uint32_t alignment);
// The bytes that all areas have in the file so far.
uint64_t object_size(const ObjectFile *object);
// Other objects see the symbol if C could spell its name.
void object_define(ObjectFile *object, const IrSymbol *symbol, Place place, uint32_t size);
// Adds a local symbol that tells the linker and disassemblers what lies at this offset of the code.
void object_mark_code(ObjectFile *object, const char *name, uint32_t offset);

// A symbol that is not native must be defined before the object is written.
ObjectSymbol object_symbol(ObjectFile *object, const IrSymbol *symbol);
ObjectSymbol object_native_symbol(ObjectFile *object, const char *name);
// The link does not fail for want of it, unless it is also asked for in another way.
ObjectSymbol object_optional_symbol(ObjectFile *object, const char *name);
ObjectSymbol object_area_symbol(ObjectFile *object, Area area);
// `type` is an ELF relocation type.
void object_refer(ObjectFile *object, Place from, uint32_t type, ObjectSymbol target, int64_t addend);

// Returns an error as text to free, or NULL.
char *object_write(ObjectFile *object, const char *path);
void object_free(ObjectFile *object);

#endif
