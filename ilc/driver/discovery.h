// Chooses the input when the command line names none.
#ifndef ILC_DRIVER_DISCOVERY_H
#define ILC_DRIVER_DISCOVERY_H

#include "support/memory.h"

// The one .dll of the current folder that has a .runtimeconfig.json or, if none has, the one with an entry point.
// Exits with a message if there is none, or several.
const char *discover_program(Arena *arena);

#endif
