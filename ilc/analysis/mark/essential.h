// The methods that an open world cannot leave to the engine.
#ifndef ILC_ANALYSIS_MARK_ESSENTIAL_H
#define ILC_ANALYSIS_MARK_ESSENTIAL_H

#include "ilc/analysis/mark/world.h"

// Native code enters it, perhaps on a thread that the runtime does not know yet, or it starts the program.
bool is_entry_from_native(Method *method);
// A set of methods: the exports, and all that managed code runs on its way into the engine and back.
Map find_essential_methods(const World *world, const Imports *imports);

#endif
