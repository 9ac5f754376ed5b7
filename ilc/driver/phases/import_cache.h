// Keeps imported IR from one build of a program to the next.
//
// Importing marks nothing, so a body depends only on the importer's setup and on the metadata that its method leads to.
// One file is named by a hash of that setup, of the compiler, and of every assembly but the program's own, and outlasts
// an edit. The bodies that mention the program's own assemblies lie in a second, whose name covers those too.
// Only an open world can use them: in a closed one, inference needs what the importer notes about each method.
#ifndef ILC_DRIVER_PHASES_IMPORT_CACHE_H
#define ILC_DRIVER_PHASES_IMPORT_CACHE_H

#include "ilc/driver/phases/compilation.h"

typedef struct ImportCache ImportCache;

// For one marking with the compilation's present imports. NULL if it can have no cache.
ImportCache *import_cache_open(Compilation *compilation);
// As import_method.
IrFunction *import_cache_get(ImportCache *cache, Method *method, Failure *failure);
// Stores what was new. The cache may be NULL.
void import_cache_close(ImportCache *cache);

#endif
