// Finds the linker, and chooses the C library that the output is linked against.
#ifndef ILC_DRIVER_TOOLCHAIN_H
#define ILC_DRIVER_TOOLCHAIN_H

#include "ilc/driver/options.h"

// Exits with a line that says what to install, if something is missing.
Toolchain toolchain_find(Arena *arena, const Options *options);

#endif
