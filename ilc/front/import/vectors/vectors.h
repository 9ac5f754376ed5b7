// The methods of the vector classes, whose calls the importer expands in place.
#ifndef ILC_FRONT_IMPORT_VECTORS_VECTORS_H
#define ILC_FRONT_IMPORT_VECTORS_VECTORS_H

#include "ilc/front/import/internal.h"

void load_vector_intrinsics(Imports *imports);
bool is_vector_method(Method *method);
bool expand_vector_method(Importer *im, Call *call);

#endif
