// What optimising made of something that the analysis found a need for.
#ifndef ILC_EXPLAIN_SURVIVAL_H
#define ILC_EXPLAIN_SURVIVAL_H

#include "ilc/driver/phases/compilation.h"
#include "ilc/explain/subjects.h"

typedef enum { IN_EXECUTABLE, IN_CALLERS, OPTIMISED_AWAY } Survival;

// Both need the optimised world.
Survival survival_of(const Compilation *compilation, const Symbol *symbol);
json_t *survival_explain(const Compilation *compilation, const Symbol *symbol); // a reason, as absence.h has them

#endif
