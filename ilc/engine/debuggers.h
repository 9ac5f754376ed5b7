// Tells gdb and perf of installed functions, if either is there to listen. Nothing here fails.
#ifndef ILC_ENGINE_DEBUGGERS_H
#define ILC_ENGINE_DEBUGGERS_H

#include "ilc/engine/installed.h"

// Comes before each function is compiled.
void debuggers_prepare(void);
bool debuggers_want_lines(void);

void debuggers_add(Installed *function);
void debuggers_remove(Installed *function);

#endif
