// Casts and calls on objects that may implement IDynamicInterfaceCastable.
#ifndef ILC_FRONT_IMPORT_DYNAMIC_CASTS_H
#define ILC_FRONT_IMPORT_DYNAMIC_CASTS_H

#include "ilc/front/import/internal.h"

bool is_dynamic_interface(const Importer *im, Type *type); // some object may claim it at run time
// These ask the object if its type lacks the interface.
IrValue test_dynamically(Importer *im, IrValue object, Type *interface, bool is_cast);
IrValue look_up_dynamically(Importer *im, IrValue object, Method *selector);

#endif
