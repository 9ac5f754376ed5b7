// Chooses the class library's methods that a program with an engine leaves out of its image, though a call may reach
// them.
//
// Each query of LINQ can make any of several iterators, each of which has many overrides, and some of those make
// further iterators for every pair of element types. Collections have overrides for the interfaces that are not
// generic. In a large program these are most of all that is marked, and very few of them ever run. So only the first
// instantiations of each are compiled ahead of time, which are those nearest to the entry point.
#ifndef ILC_ANALYSIS_MARK_SURPLUS_H
#define ILC_ANALYSIS_MARK_SURPLUS_H

#include "ilc/front/types/types.h"

typedef struct {
    uint32_t allowance; // of instantiations, for each such override
    Map counts;         // by definition
    Map kept;           // the set of definitions that have a kept instantiation
} Surplus;

// Ask once for each marked method, in the order of marking. One that a keep file names is never surplus.
bool is_surplus(Surplus *surplus, Method *method, bool is_kept);

#endif
