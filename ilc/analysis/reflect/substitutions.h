// Reads the ILLink.Substitutions.xml that a package embeds. It gives constant results to the methods that tell whether
// a feature is on, so that the code which they guard is not compiled.
#ifndef ILC_ANALYSIS_REFLECT_SUBSTITUTIONS_H
#define ILC_ANALYSIS_REFLECT_SUBSTITUTIONS_H

#include "ilc/front/types/types.h"

typedef struct Substitutions Substitutions;

Substitutions *substitutions_new(const char *(*knob)(void *context, const char *name), void *context);
// For a static method without parameters that gives a bool. False if it keeps its own body. Any thread may call this.
bool substitutions_find(Substitutions *substitutions, Method *method, bool *result);

#endif
