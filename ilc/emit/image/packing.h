// Packs an assembly in the form of ilc/front/metadata/packed.h.
#ifndef ILC_EMIT_IMAGE_PACKING_H
#define ILC_EMIT_IMAGE_PACKING_H

#include "ilc/front/metadata/packed.h"
#include "support/text.h"

typedef struct {
    const char *cache_folder; // NULL for no cache
    uint32_t threads;
    uint32_t packed_count; // the assemblies so far that the cache did not have
} Packing;

typedef struct {
    bool has_lines;        // its PDB goes along
    bool is_read_at_start; // its tables and heaps must be quick to expand
} PackingChoices;

// Gives a PackedAssembly, which the caller frees. It depends on neither the threads nor the cache.
Text pack_assembly(Packing *packing, Metadata *metadata, PackingChoices choices);
// Keeps the cache within its limits.
void packing_finish(const Packing *packing);

#endif
