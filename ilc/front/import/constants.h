// Calls and fields whose values are known while importing.
#ifndef ILC_FRONT_IMPORT_CONSTANTS_H
#define ILC_FRONT_IMPORT_CONSTANTS_H

#include "ilc/front/import/internal.h"

void load_substitutions(Imports *imports);
// The feature switch that fixes a method's result or a static's value, or NULL. For one thread at a time.
const char *deciding_switch(Imports *imports, const Symbol *member);
bool substitute_call(Importer *im, Call *call); // by a feature switch
bool fold_constant_call(Importer *im, Call *call);
bool fold_constant_field(Importer *im, Field *field, Operand *value);

#endif
