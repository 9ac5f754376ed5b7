// Turns a lowered function into code that can run, which unwinding, stack traces, gdb and perf then know.
#ifndef ILC_ENGINE_INSTALL_H
#define ILC_ENGINE_INSTALL_H

#include "ilc/front/import/import.h"
#include "runtime/format/abi.h"

// Gives the address of a symbol that is not native. If it is only called, any address that leads to its code will do.
typedef const void *Linker(Symbol *symbol, bool is_called);

// Its positions name Methods. The only thread-locals that it may mention are native ones. If linking fails, nothing is
// installed.
const void *install_function(Imports *imports, const IrFunction *lowered, Linker *link);

// From now on the object at `place` stays alive while any thread runs this code, or an exception or a StackFrame has a
// frame of it. `place` is a weak handle that tracks resurrection, and must last until the code is freed.
void install_set_owner(const void *code, IlcObject *const *place);
// Frees what install_function gave, with its frames, as its owner's finalizer may.
void install_free(const void *code);

#endif
