// The calls that are left after inlining, by the profile of the pass.
#ifndef ILC_OPTIMIZE_PROFILE_CALLS_H
#define ILC_OPTIMIZE_PROFILE_CALLS_H

#include "ilc/optimize/internal.h"

// Sets each unit's frequency to the calls that still reach its own body, now that its callers have the bodies they
// have.
void count_calls_left(Optimized *program);
// Ranks the units that run, so that each lies near its chief callers. It needs their frequencies.
void rank_by_calls(Optimized *program);

#endif
