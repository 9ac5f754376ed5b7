// The built-in profile: what training runs counted in the framework, which is the class library and ASP.NET. It serves
// when the program has no profile of its own, since loop depth is a poor guide to the framework's deep and mostly cold
// calls. `./dev train` writes the tables, *.inc, and benchmarks/harness/training.py says how their strings are spelled.
#ifndef ILC_OPTIMIZE_PROFILE_BUILT_IN_H
#define ILC_OPTIMIZE_PROFILE_BUILT_IN_H

#include "codegen/ir/ir.h"
#include "ilc/front/types/types.h"

// For each billion instructions of training, over all instantiations. Zero for a method that is not listed.
typedef struct {
    float calls;
    float work; // the instructions that it ran itself
} BuiltInCounts;

// A definition. The strings are NULL unless it is busy. Only one that did background work has instances and targets.
typedef struct {
    const char *name; // as name_row gives it
    BuiltInCounts counts;
    const char *instances, *blocks, *targets;
} BuiltInRow;

BuiltInCounts built_in_counts(Method *method);
const BuiltInRow *built_in_row(Method *method); // or NULL
// Writes the odds of its branches into a copy of the method's imported body, where there are none yet.
void built_in_annotate(Method *method, IrFunction *function);
void built_in_each_row(void (*visit)(void *context, const BuiltInRow *row), void *context);

// Whether training ran a method of the framework with this name and count of parameters, in any instantiation.
bool built_in_has_run(const Method *method);
bool built_in_has_used(const Type *type); // and so any method of it

#endif
