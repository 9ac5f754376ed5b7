// Turns a lowered function into code that can run, which unwinding, stack traces, gdb and perf then know.
#ifndef ILC_ENGINE_INSTALL_H
#define ILC_ENGINE_INSTALL_H

#include "ilc/front/import/import.h"

// Gives the address of a symbol that is not native. If it is only called, any address that leads to its code will do.
typedef const void *Linker(Symbol *symbol, bool is_called);

// Its positions name Methods. The only thread-locals that it may mention are native ones. If linking fails, nothing is
// installed.
const void *install_function(Imports *imports, const IrFunction *lowered, Linker *link);
// Frees what install_function gave, with its frames. No thread may be running it, and no stack trace may still hold it.
void install_free(const void *code);

#endif
