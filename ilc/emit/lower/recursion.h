// Chooses the functions that poll before they call, so that no thread can recurse for long without a safepoint.
#ifndef ILC_EMIT_LOWER_RECURSION_H
#define ILC_EMIT_LOWER_RECURSION_H

#include "ilc/analysis/mark/world.h"

// Gives a set of the functions' IrSymbols. Every cycle of the call graph passes through one of them.
Map find_polling_callers(const World *world);

#endif
