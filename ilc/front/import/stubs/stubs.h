// The bodies that the compiler supplies. Each `build` function emits the whole of `im->method`.
#ifndef ILC_FRONT_IMPORT_STUBS_STUBS_H
#define ILC_FRONT_IMPORT_STUBS_STUBS_H

#include "ilc/front/import/internal.h"

void build_unboxing_stub(Importer *im);
void build_field_helper(Importer *im);
void build_no_target(Importer *im);
void build_synchronized(Importer *im);
void build_invoke_thunk(Importer *im);
void build_static_locator(Importer *im);
void build_startup(Importer *im);
bool build_unsafe_accessor(Importer *im); // false if the method has no [UnsafeAccessor]

void add_startup(Imports *imports);                                       // to the exports
void throw_named(Importer *im, const char *thrower, const char *message); // a method of Ilc.Compiler; ends the block

#endif
