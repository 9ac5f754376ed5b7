// Notes the fields and classes that IL reaches in ways which the IR does not show, so that later phases assume
// nothing about them.
#ifndef ILC_FRONT_IMPORT_EXPOSURE_H
#define ILC_FRONT_IMPORT_EXPOSURE_H

#include "ilc/front/import/internal.h"

void expose_field(Importer *im, Field *field);                // whose address is taken
void expose_union(Importer *im, Field *field);                // for any access, since other fields may overlap it
void expose_byrefs(Importer *im, const Signature *signature); // that unchecked or native code is given
void expose_pointee(Importer *im, Type *type);                // of a byref that becomes a pointer
void expose_bytes(Importer *im, Type *type);                  // of a value that may be read as another type
void expose_indirect_call(Importer *im, const Signature *signature);
void expose_call(Importer *im, Method *callee);
void expose_cast(Importer *im, Type *from, Type *to); // an unchecked one; `from` may be NULL

#endif
