// What depends on the kind of output: P/Invokes that the linker binds, the header of a shared library, and what a
// static executable cannot do.
#ifndef ILC_DRIVER_PHASES_LINKING_H
#define ILC_DRIVER_PHASES_LINKING_H

#include "ilc/driver/phases/compilation.h"

void write_header(const Compilation *compilation, const char *path);
// Warns of the entry points that would take the place of a function of the C library.
void check_entry_points(const Compilation *compilation);
// Warns of each thing in the optimised world that needs files of the system.
void check_static(Compilation *compilation);

#endif
