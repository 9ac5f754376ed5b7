// Where fields lie, and when static constructors run.
#ifndef ILC_FRONT_IMPORT_FIELDS_H
#define ILC_FRONT_IMPORT_FIELDS_H

#include "ilc/front/import/internal.h"

Place field_place(Importer *im, Operand owner, Field *field);
Place static_place(Importer *im, Field *field);
Place escaping_static_place(Importer *im, Field *field); // for an address that is handed on
Field *required_field(Type *type, const char *name);     // fails if there is none
void initialize_type(Importer *im, Type *type);          // runs its static constructor, unless that has run
void initialize_on_entry(Importer *im);                  // whatever must have run before this method does

#endif
