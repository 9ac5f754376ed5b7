// The methods of the class library for which runtime/managed has other bodies.
#ifndef ILC_FRONT_IMPORT_REPLACEMENTS_H
#define ILC_FRONT_IMPORT_REPLACEMENTS_H

#include "ilc/front/import/internal.h"

void load_replacements(Imports *imports);
Method *replacement_of(const Imports *imports, Method *method); // or NULL
Method *original_of(Method *method);                            // stands for its own body, even if that is replaced

const char *attribute_text(Arena *arena, Blob *arguments); // an attribute's next string, or NULL

#endif
