// Tells which of the marked methods are likely to run, from where the framework went in training.
//
// That training never ran a method says little, since it covers little. But if training ran the caller and never took
// this call, or used the class and never called this override, then the edge is a cold one. A method is likely to run
// if the roots reach it without such an edge. What a program or a package calls itself may get arguments that training
// never passed, so none of its own calls is cold.
#ifndef ILC_OPTIMIZE_PROFILE_LIKELY_H
#define ILC_OPTIMIZE_PROFILE_LIKELY_H

#include "ilc/analysis/mark/world.h"

// Gives an array, to free, with the answer for each node. `is_cheap` names the methods that are worth having anyway.
bool *find_likely_nodes(const World *world, bool (*is_cheap)(const void *context, Method *method), const void *context);

#endif
