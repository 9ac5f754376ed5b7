// Loads every type, field and method that an assembly defines or mentions, and checks what must hold of each.
#ifndef TESTS_TYPES_WALK_H
#define TESTS_TYPES_WALK_H

#include "ilc/front/types/types.h"

typedef struct {
    uint32_t rows, failures;
    uint64_t digest; // of the addresses of what has loaded
    Failure last_failure;
} Walk;

Walk walk_module(Module *module);

#endif
