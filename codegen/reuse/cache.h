// Keeps machine code between builds, by the key of its shape. A cache that cannot be read or written is only slower.
#ifndef CODEGEN_REUSE_CACHE_H
#define CODEGEN_REUSE_CACHE_H

#include "codegen/function.h"

typedef struct Cache Cache;

// The cache is empty if the job has no folder for it.
Cache *cache_open(const CodegenJob *job);
// NULL if it is absent or damaged. Any thread may ask. The code lasts until the cache is closed.
const MachineCode *cache_find(Cache *cache, Key shape);
// Takes one function of each of the build's shapes, and stores those that were compiled.
void cache_update(Cache *cache, const Functions *shapes);
void cache_close(Cache *cache);

#endif
