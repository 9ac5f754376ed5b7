// Making and invoking delegates.
#ifndef ILC_FRONT_IMPORT_STUBS_DELEGATES_H
#define ILC_FRONT_IMPORT_STUBS_DELEGATES_H

#include "ilc/front/import/internal.h"

Operand construct_delegate(Importer *im, Type *type, Operand target, Operand code);
bool expand_delegate_method(Importer *im, Call *call);
bool is_get_thunk(const Method *method);
void build_delegate_thunk(Importer *im);
void build_dispatcher(Importer *im);

#endif
