// What would remove something from the program.
#ifndef ILC_EXPLAIN_REMOVAL_H
#define ILC_EXPLAIN_REMOVAL_H

#include "ilc/explain/chains.h"

// An object with a "verdict", the "places" that lead to the node, and the "features" and "packages" of which any one
// would remove it. docs/formats.md has the verdicts.
json_t *removal_describe(const Chains *chains, DepNode node);
void removal_print(const json_t *removal);

#endif
