// Calls to and from native code, as the rest of the importer sees them.
#ifndef ILC_FRONT_IMPORT_INTEROP_INTEROP_H
#define ILC_FRONT_IMPORT_INTEROP_INTEROP_H

#include "ilc/front/import/internal.h"

void load_marshal_intrinsics(Imports *imports);
void add_library_entry_points(Imports *imports); // to the exports

bool expand_runtime_import(Importer *im, Call *call); // a function of ilc's runtime, if the method is one
Operand call_unmanaged_pointer(Importer *im, IrValue code, const Signature *signature, Operand *args);
Operand call_native_delegate(Importer *im);            // in the thunk of a delegate that wraps a native function
IrValue native_entry_of(Importer *im, Method *method); // the address by which native code calls it

// Each of these emits the whole of `im->method`.
void build_pinvoke(Importer *im);
void build_native_call(Importer *im);
void build_native_entry(Importer *im);

#endif
