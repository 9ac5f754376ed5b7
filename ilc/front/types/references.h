// Lets the owner of a universe decide which assembly a reference means.
#ifndef ILC_FRONT_TYPES_REFERENCES_H
#define ILC_FRONT_TYPES_REFERENCES_H

#include "ilc/front/types/types.h"

// Gives the assembly of an AssemblyRef row, which is then remembered, or NULL. Without one, universe_module decides.
typedef Module *ReferenceBinder(Module *module, uint32_t row);
void universe_set_binder(Universe *universe, ReferenceBinder *binder);

// The assembly that a name in one of the module's attributes means: itself, one that it refers to, or any other. Or
// NULL.
Module *module_named(Module *home, const char *name);

#endif
