#include "ilc/engine/embedded.h"

#include <stdatomic.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ilc/front/metadata/packed.h"

extern const PackedList packed_list __asm__(PACKED_LIST);
extern const struct {
    uint64_t count;
    ImportFact items[];
} import_facts __asm__(IMPORT_FACTS);

static Module **opened; // by index

static const char *text_at(uint32_t offset) {
    return (const char *)&packed_list + offset;
}

bool embedded_assembly(uint32_t index, EmbeddedAssembly *assembly) {
    if (index >= packed_list.count)
        return false;
    const PackedEntry *entry = &packed_list.entries[index];
    *assembly = (EmbeddedAssembly){text_at(entry->name), text_at(entry->culture), text_at(entry->path),
                                   entry->is_framework, entry->is_used};
    return true;
}

uint64_t embedded_framework_id(void) {
    return packed_list.framework_id;
}

const char *embedded_dependencies(void) {
    return packed_list.dependencies ? text_at(packed_list.dependencies) : NULL;
}

// Reading a chunk makes the kernel map many pages around it, which count as the program's memory though nothing reads
// them again. So they are given back, a few assemblies at a time.
static void release_pages(const PackedAssembly *packed) {
    extern const char etext[];
    enum { BATCH = 16 };
    static const PackedAssembly *_Atomic recent[BATCH];
    static atomic_uint count;
    uint32_t place = count++ % BATCH;
    recent[place] = packed;
    uintptr_t page = (uintptr_t)getpagesize();
    for (uint32_t i = 0; place == BATCH - 1 && i < BATCH; i++) {
        const PackedAssembly *each = recent[i];
        if (!each || (i && each == recent[i - 1]))
            continue;
        uintptr_t start = align_up((uintptr_t)each, page);
        uintptr_t end = ((uintptr_t)each + each->bounds[each->size / PACKED_CHUNK_SIZE]) / page * page;
        // Only what lies before the end of the code is sure to be read again from the file.
        if (start < end && end < (uintptr_t)etext)
            madvise((void *)start, end - start, MADV_DONTNEED);
    }
}

Module *embedded_open(Universe *universe, uint32_t index) {
    const PackedEntry *entry = &packed_list.entries[index];
    const PackedAssembly *packed = (const PackedAssembly *)((const char *)&entry->packed + entry->packed);
    if (!opened[index])
        opened[index] = universe_add(universe, metadata_open_packed(text_at(entry->path), packed, release_pages),
                                     entry->is_framework);
    return opened[index];
}

bool embedded_is_library(const Module *module) {
    for (uint32_t i = 0; !module->is_framework && i < packed_list.count; i++)
        if (opened[i] == module)
            return !packed_list.entries[i].is_own;
    return module->is_framework;
}

static Module *open_assembly(void *context, Universe *universe, const char *name) {
    (void)context;
    for (uint32_t i = 0; i < packed_list.count + packed_list.left_out_count; i++) {
        const PackedEntry *entry = &packed_list.entries[i];
        if ((i && *text_at(entry->culture)) || strcasecmp(text_at(entry->name), name) != 0)
            continue;
        if (i >= packed_list.count)
            failure_raise(FAILURE_UNSUPPORTED,
                          "the framework's assembly %s is not in this executable; ilc adds it with --dynamic load",
                          text_at(entry->name));
        return embedded_open(universe, i);
    }
    return NULL;
}

Universe *embedded_universe(VectorSetup vectors) {
    opened = (Module **)allocate(packed_list.count, sizeof *opened);
    enum { MAX_DEPTH = 5000 };
    return universe_new(
        (UniverseSetup){.vectors = vectors, .max_type_depth = MAX_DEPTH, .open_assembly = open_assembly});
}

ImportFacts embedded_facts(void) {
    return (ImportFacts){import_facts.items, (uint32_t)import_facts.count};
}
