// The assemblies that a program with an engine carries.
#ifndef ILC_EMIT_IMAGE_ASSEMBLIES_H
#define ILC_EMIT_IMAGE_ASSEMBLIES_H

#include "ilc/emit/image/image.h"
#include "ilc/emit/image/packing.h"

#define ASSEMBLY_KIND "EmbeddedAssembly"
#define ASSEMBLY_SYMBOL_PREFIX "ilc_assembly_"

typedef struct {
    const char *name, *culture;
    const char *path;   // relative, as the program is to see it
    Metadata *metadata; // NULL for a framework assembly that is left out
    bool is_framework, is_used, is_own;
    PackingChoices choices;
} CarriedAssembly;

// Adds an item for each, and their PackedList. The program's own comes first, and those that are left out come last.
// If it `shares_framework`, the program writes the framework's files out for whoever asks where they are.
// `dependencies` is the text of its deps.json, or NULL.
void image_add_assemblies(Image *image, const CarriedAssembly *assemblies, uint32_t count, bool shares_framework,
                          const char *dependencies, Packing *packing);
// Adds what saves the engine from searching them when it starts.
void image_add_import_facts(Image *image, ImportFacts facts);

#endif
