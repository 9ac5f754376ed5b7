// Background work is what the framework does on its own threads: work items, continuations, socket events, and the
// requests that a server answers. No loop of the program leads to it, so no estimate finds it.
//
// The built-in profile has several *runs* of such work. A program that contains most of a run's methods is taken to do
// that run's work, and gets its counts as if they were its own profile.
#ifndef ILC_OPTIMIZE_PROFILE_BACKGROUND_H
#define ILC_OPTIMIZE_PROFILE_BACKGROUND_H

#include "ilc/optimize/profile/profile.h"

// Code counts as frequent from this many runs on, which is once in 16 requests or work items.
#define FREQUENT_IN_BACKGROUND 1000.0F

// A profile to free, or NULL if the program is like no run. If `is_likely` is given, by node, only those methods count
// as contained.
Profile *background_profile(const World *imported, const bool *is_likely);

#endif
