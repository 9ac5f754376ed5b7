// Opens assemblies and finds their types, for runtime/managed/Engine/Modules. Load contexts are kept there: an assembly
// that is opened from a file or from bytes has no name here, and binding.c asks what each of its references means.
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ilc/engine/binding.h"
#include "ilc/engine/embedded.h"
#include "ilc/engine/engine.h"

typedef struct {
    const char *name; // or a path
    uint32_t index;
    const void *bytes, *pdb;
    size_t size, pdb_size;
    Module *module;
    void *found;
} Request;

// Gives false if the work failed. What it finds may be nothing.
static bool find(void (*work)(void *context), Request request, void **found) {
    bool has_run = engine_run(work, &request);
    *found = request.found;
    return has_run;
}

bool ilc_engine_embedded(uint32_t index, EmbeddedAssembly *assembly) {
    return embedded_assembly(index, assembly);
}

static void open_embedded(void *context) {
    Request *request = context;
    request->found = embedded_open(engine_universe(), request->index);
}

bool ilc_engine_open_embedded(uint32_t index, void **module) {
    return find(open_embedded, (Request){.index = index}, module);
}

static void find_reached(void *context) {
    Request *request = context;
    request->found = binding_reached(request->index);
}

bool ilc_engine_reached(uint32_t index, void **module) {
    return find(find_reached, (Request){.index = index}, module);
}

static void open_named(void *context) {
    Request *request = context;
    request->found = universe_module(engine_universe(), request->name);
}

bool ilc_engine_open_named(const char *name, void **module) {
    return find(open_named, (Request){.name = name}, module);
}

static void open_outside(void *context) {
    Request *request = context;
    Metadata *metadata = request->bytes ? metadata_open_bytes(request->name, request->bytes, request->size,
                                                              request->pdb, request->pdb_size)
                                        : metadata_open(request->name);
    Module *module = universe_add(engine_universe(), metadata, false);
    binding_ask_for_all(module);
    request->found = module;
}

// Without bytes, it maps the file.
bool ilc_engine_open(const char *path, const void *bytes, size_t size, const void *pdb, size_t pdb_size,
                     void **module) {
    return find(open_outside, (Request){.name = path, .bytes = bytes, .size = size, .pdb = pdb, .pdb_size = pdb_size},
                module);
}

static void find_type(void *context) {
    Request *request = context;
    request->found = module_find_type(request->module, request->name);
}

bool ilc_engine_find_type(Module *module, const char *escaped_name, void **type) {
    return find(find_type, (Request){.module = module, .name = escaped_name}, type);
}

// ---- Files

uint64_t ilc_engine_framework_id(void) {
    return embedded_framework_id();
}

const char *ilc_engine_dependencies(void) {
    return embedded_dependencies();
}

// The descriptor of a file that has these bytes and no name, or -1 with errno set.
int ilc_engine_memory_file(const void *bytes, size_t size) {
    int file = memfd_create("assembly", MFD_CLOEXEC);
    if (file < 0 || pwrite(file, bytes, size, 0) == (ssize_t)size)
        return file;
    close(file);
    errno = ENOMEM;
    return -1;
}
