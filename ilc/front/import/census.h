// Looks through the program's own assemblies for rare features, which the importer supports only where they appear.
#ifndef ILC_FRONT_IMPORT_CENSUS_H
#define ILC_FRONT_IMPORT_CENSUS_H

#include "ilc/front/types/types.h"

typedef struct {
    bool has_lower_bounds;  // arrays whose indices do not start at zero
    bool has_dynamic_casts; // IDynamicInterfaceCastable, or an interface that serves one
    bool has_own_castables; // and not only the framework's ComObject, which claims none of the framework's interfaces
    VEC(Type *) dynamic_implementations;
    Map extended_layouts; // a set of the classes that one with a layout derives from
} Census;

Census take_census(Module *program);

#endif
