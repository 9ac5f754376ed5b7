// Finds and numbers the objects that the roots reach. It changes nothing that the program or the collector can see.
// Everything here needs a stopped world.
#ifndef RUNTIME_GC_CENSUS_H
#define RUNTIME_GC_CENSUS_H

#include "runtime/format/snapshot.h"
#include "runtime/gc/heap.h"

typedef struct {
    uintptr_t object;
    uint32_t kind, static_number;
} CensusRoot;

typedef struct {
    GcList roots;      // each CensusRoot takes two items
    GcList dependents; // pairs of a primary and a secondary, sorted
    GcList waiting;
    uint64_t *reached; // a bit for each word of the heap
    uint64_t *before;  // for each word of `reached`, how many bits are set before it
    size_t word_count, object_count;
} Census;

// `skips_own_stack` is for a thread whose managed frames have all returned. False if memory has run out.
bool census_take(Census *census, bool skips_own_stack);
void census_free(Census *census);

const CensusRoot *census_roots(const Census *census, size_t *count);
// The reached object after this one, in the order of addresses. Zero starts and ends the walk.
uintptr_t census_next(const Census *census, uintptr_t object);
uint64_t census_number(const Census *census, uintptr_t object); // in that order, from 1

// References to frozen objects are left out.
typedef void CensusVisit(void *context, uintptr_t target, size_t slot);
void census_visit_references(const Census *census, uintptr_t object, CensusVisit *visit, void *context);

#endif
