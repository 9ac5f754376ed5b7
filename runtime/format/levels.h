// How a program that was compiled for two levels of processor learns which it runs on. See docs/codegen.md.
#ifndef RUNTIME_FORMAT_LEVELS_H
#define RUNTIME_FORMAT_LEVELS_H

#include <stdbool.h>

// What the upper level has, in the form of ilc_cpu_features. Empty if the program has one level. Code generation writes
// it.
#define ILC_UPPER_FEATURES "ilc_upper_features"
extern const char ilc_upper_features[];

// Whether the processor has all of that. It is set before any managed code runs, and never changes.
#define ILC_HAS_UPPER_LEVEL "ilc_has_upper_level"
extern bool ilc_has_upper_level;

// The IR reads this in place of the above where the code does the same whatever the answer. Nothing defines it, since
// the optimiser folds every such load.
#define ILC_PREFERS_UPPER_LEVEL "ilc_prefers_upper_level"

// Whether such a list names the feature.
bool ilc_lists_feature(const char *list, const char *name);
// Whether code may use a feature, by LLVM's name. This is the answer that the program's compiled code gives.
bool ilc_may_use_feature(const char *name);

#endif
