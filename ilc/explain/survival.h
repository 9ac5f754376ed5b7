// What optimising made of something that the analysis found a need for.
#ifndef ILC_EXPLAIN_SURVIVAL_H
#define ILC_EXPLAIN_SURVIVAL_H

#include "ilc/explain/chains.h"
#include "ilc/explain/subjects.h"

typedef enum { IN_EXECUTABLE, IN_CALLERS, OPTIMISED_AWAY } Survival;

// Both need the optimised world.
Survival survival_of(const Compilation *compilation, const Symbol *symbol);
// A reason, as absence.h has them. The dossier must have been gathered.
json_t *survival_explain(const Compilation *compilation, const Chains *chains, DepNode node);

#endif
