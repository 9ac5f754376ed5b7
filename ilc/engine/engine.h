// The engine: makes, while the program runs, whatever its image lacks. See docs/engine.md.
//
// One thread at a time is inside the engine. It runs no managed code and holds no managed object there, so a collection
// need not wait for it. All but engine_run must be called from inside, and may fail (support/failure.h).
#ifndef ILC_ENGINE_ENGINE_H
#define ILC_ENGINE_ENGINE_H

#include "ilc/front/import/import.h"
#include "runtime/format/engine.h"

// Runs `work` inside the engine, on its large stack, and starts the engine if this is the first time. If that fails, it
// answers false, and Ilc.Engine.Failure() then gives this thread's managed code the exception to throw.
// The work may be cut short and run again, when it needs an assembly (binding.h).
bool engine_run(void (*work)(void *context), void *context);
const Failure *engine_failure(void); // the same for C, from outside

Universe *engine_universe(void);
Module *engine_program(void);
Imports *engine_imports(void);

// The one address of a symbol, from the image or else made now. Code is compiled when it is first called. A thread
// static has no address here: call static_locator_of(field).
void *engine_address(Symbol *symbol);

// Any type has a MethodTable, also an open one: engine_address of SYMBOL_TYPE, of which this is the reverse. Its
// RuntimeType is engine_address of SYMBOL_TYPE_OBJECT.
Type *engine_type(const IlcMethodTable *table);

// The reverse of engine_address, for SYMBOL_CODE (NULL if the address is no method's), and for the handles of
// SYMBOL_METHOD_HANDLE, SYMBOL_VIRTUAL_USE and SYMBOL_FIELD_HANDLE.
Method *engine_method_at(const void *code);
Method *engine_method_of(const IlcHandle *handle);
Field *engine_field_of(const IlcHandle *handle);

#endif
