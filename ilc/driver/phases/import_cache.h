// Keeps the imported IR of the framework and of packages from one build of a program to the next.
//
// Importing marks nothing, so a body depends only on the importer's setup and on the metadata that its method leads to.
// The file's name is a hash of that setup, of the compiler, and of every assembly but the program's own. A body that
// mentions one of those is left out. Only an open world can use it: in a closed one, inference needs what the importer
// notes about each method that it sees.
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
