// Protected regions in the bodies that the compiler supplies, and what the handlers of IL see of a throw.
#ifndef ILC_FRONT_IMPORT_STUBS_REGIONS_H
#define ILC_FRONT_IMPORT_STUBS_REGIONS_H

#include "ilc/front/import/internal.h"

void begin_region(Importer *im, IrRegionKind kind);
// Leaves the innermost region. `cleanup`, which may be NULL, is emitted both for an exception and for the way out.
void end_region(Importer *im, void (*cleanup)(Importer *im, void *context), void *context);
// Calls a method that never returns, and gives a value that is never used. The block stays open.
Operand throw_instead(Importer *im, Method *thrower, Operand *args, Type *result);
Operand unwrap_exception(Importer *im, Operand exception); // if this assembly's handlers see it so
Type *caught_type(Importer *im, const Clause *clause);
bool needs_filter(Importer *im, const Clause *clause); // it has one, or catches what must first be unwrapped

#endif
