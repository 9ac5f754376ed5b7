// The assemblies that the executable carries.
#ifndef ILC_ENGINE_EMBEDDED_H
#define ILC_ENGINE_EMBEDDED_H

#include "ilc/front/import/import.h"

// A universe in which universe_module opens them by name, when each is first asked for. Asking for a framework
// assembly that was left out fails, since it would be wrong to answer that there is none.
Universe *embedded_universe(VectorSetup vectors);

typedef struct {
    const char *name, *culture; // the culture is empty, but for a satellite
    const char *path;           // of its file, from the program's folder or the framework's
    bool is_framework;
    bool is_used; // the image has code or a type of it
} EmbeddedAssembly;

// From zero, which is the program's own. False past the last. It opens nothing.
bool embedded_assembly(uint32_t index, EmbeddedAssembly *assembly);
Module *embedded_open(Universe *universe, uint32_t index); // the same Module each time
bool embedded_is_library(const Module *module);            // of the framework, or a package that the executable carries

ImportFacts embedded_facts(void);
const char *embedded_dependencies(void); // the text of the program's deps.json, or NULL

// Differs between frameworks. Zero unless the program was built to load assemblies.
uint64_t embedded_framework_id(void);

#endif
