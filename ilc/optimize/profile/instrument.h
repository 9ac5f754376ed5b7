// Makes a program count its blocks, branches and indirect calls.
#ifndef ILC_OPTIMIZE_PROFILE_INSTRUMENT_H
#define ILC_OPTIMIZE_PROFILE_INSTRUMENT_H

#include "ilc/analysis/mark/world.h"

typedef struct Counters Counters;

// Gives each method of the imported world a record.
Counters *counters_new(const World *imported);
// Gives a counting copy of a method's imported body. Any thread may call it.
IrFunction *counters_instrument(const Counters *counters, Method *method);
// The world that was given to counters_new, and the symbol by which a method of it names its record.
const World *counters_world(const Counters *counters);
Symbol *counters_record(const Counters *counters, const Method *method);

#endif
