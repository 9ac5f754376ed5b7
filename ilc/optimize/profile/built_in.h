// The built-in profile: how often training runs called each method of the class library. It serves when the program has
// no profile of its own, since loop depth is a poor guide to the library's deep and mostly cold calls. `./dev train`
// writes the tables, *.inc.
#ifndef ILC_OPTIMIZE_PROFILE_BUILT_IN_H
#define ILC_OPTIMIZE_PROFILE_BUILT_IN_H

#include "ilc/front/types/types.h"
#include "support/text.h"

// For each billion instructions of the training run, over all instantiations. Zero for a method that is not listed.
typedef struct {
    float calls;
    float work; // the instructions that it ran itself
} BuiltInCounts;

BuiltInCounts built_in_counts(Method *method);
// The same for an ASP.NET service that answers requests. No loop of the program's own leads to that work.
BuiltInCounts built_in_service_counts(Method *method);
bool is_of_web_framework(const Method *method);
// Whether training ran a method of the framework with this name and count of parameters, in any instantiation.
bool built_in_has_run(const Method *method);
bool built_in_has_used(const Type *type); // and so any method of it

// Appends the name under which a table would list a method, or returns false if the compiler made it.
bool name_definition(Text *text, Method *method);

#endif
