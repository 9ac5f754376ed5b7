// Methods whose calls the importer expands in place. Both questions are for methods of kind METHOD_DECLARED.
#ifndef ILC_FRONT_IMPORT_INTRINSICS_INTRINSICS_H
#define ILC_FRONT_IMPORT_INTRINSICS_INTRINSICS_H

#include "ilc/front/import/internal.h"

void load_intrinsics(Imports *imports);
bool may_be_intrinsic(const Imports *imports, Method *method);
bool expand_intrinsic(Importer *im, Call *call);

#endif
