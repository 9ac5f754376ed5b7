// The changes that would make the executable smaller.
#ifndef ILC_EXPLAIN_SAVINGS_H
#define ILC_EXPLAIN_SAVINGS_H

#include "ilc/explain/causes.h"

// Adds "retained" and "origin" to those rows of `packages` that are packages. Gives the few changes that would save
// most, of which each has "kind", "change", "bytes" and "estimate". `causes` are as distinct_causes gives them.
json_t *savings_describe(const Weights *weights, json_t *packages, const Parts *causes);
void savings_print(const json_t *savings);

#endif
