// What --dump-profile prints. Fields are between tabs.
#ifndef ILC_OPTIMIZE_PROFILE_DUMP_H
#define ILC_OPTIMIZE_PROFILE_DUMP_H

#include "ilc/optimize/profile/profile.h"

// A line for each method that ran: its calls, its work, its assembly and its definition. With details, lines that start
// with a tab follow for a method of the framework. They are what `./dev train` reads, in the terms of portable.h:
//
//     row     TYPE    NAME     PATTERN
//     block   OFFSET  ENTERED  [how often its branch took the nearer side]
//     target  OFFSET  PATTERN  CALLS
void profile_dump(FILE *out, const Profile *profile, const World *imported, bool with_details);

#endif
