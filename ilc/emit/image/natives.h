// The table in which the engine finds the native functions and data that new code may mention.
#ifndef ILC_EMIT_IMAGE_NATIVES_H
#define ILC_EMIT_IMAGE_NATIVES_H

#include "ilc/emit/image/image.h"
#include "support/files.h"

typedef struct {
    int32_t place; // the distance from here to the symbol, or to the word that holds its address
    uint32_t name : 31;
    uint32_t is_indirect : 1;
} NativeEntry;

// Each text is given by its distance from the start of the table.
typedef struct {
    uint32_t count;
    uint32_t direct_patterns; // the arguments of --direct-pinvoke, one after another, and then an empty text
    NativeEntry entries[];    // ordered by name
} NativeTable;

typedef struct {
    Module *const *modules; // that the executable carries
    uint32_t module_count;
    Paths archives;     // ilc's own and the class library's
    const char *engine; // the one of those that holds the engine
    Paths direct_patterns;
    OutputKind kind;
} NativesSetup;

// Adds `ilc_natives`. Whatever it lists stays in the executable, even if the image never calls it.
// Gives the names of the direct P/Invokes, which the linker is to look for, but need not find.
Paths image_add_natives(Image *image, const World *world, const NativesSetup *setup);

// Whether an argument of --direct-pinvoke, which is LIBRARY or LIBRARY!ENTRY, names the import.
bool direct_pattern_matches(const char *pattern, NativeImport import);

#endif
