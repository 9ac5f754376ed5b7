// What the compiled program, the runtime and the engine share. docs/engine.md explains the parts.
#ifndef RUNTIME_FORMAT_ENGINE_H
#define RUNTIME_FORMAT_ENGINE_H

#include "runtime/format/abi.h"

// Stands for a method or a field: as the selector of a virtual call, behind a RuntimeMethodHandle or a
// RuntimeFieldHandle, or in the cell of a stub.
typedef struct {
    uint32_t record; // in the directory; with ILC_MADE_HANDLE, an index among what the engine made
    uint32_t slot;   // of a selector, or ILC_NO_SLOT
} IlcHandle;

#define ILC_MADE_HANDLE 0x80000000U
#define ILC_NO_SLOT UINT32_MAX

// A stub stands in for a method that may not be compiled yet. It puts the address of its cell in the selector's
// register (r10 on x64), and jumps to `code`.
typedef struct {
    const void *_Atomic code; // ilc_first_call, until the engine has compiled the method
    IlcHandle method;
} IlcStubCell;

// These two are entered in place of a managed method, and keep all its arguments. Each calls the function below it, and
// then jumps to the code that this gives.
void ilc_first_call(void);
const void *ilc_managed_first_call(IlcStubCell *cell);
// Fills each slot whose target is not known yet. The object is the call's first argument, or follows a result buffer.
void ilc_resolve_slot(void);
const void *ilc_managed_resolve_slot(const IlcHandle *selector, void *first, void *second);

// The engine made this MethodTable, so the tests that were planned for the image may not know it.
enum { ILC_TYPE_LATE = 1 << 21 };

// Lowered code calls these. None throws or is a safepoint.
bool ilc_is_instance(const IlcMethodTable *tested, const IlcObject *object);
// The same, but false at once unless the object's type is late.
bool ilc_is_late_instance(const IlcMethodTable *tested, const IlcObject *object);
// The address by which the method that the selector picks is known everywhere, as `ldvirtftn` gives it.
const void *ilc_virtual_address(const IlcHandle *selector, const IlcObject *object);
// The same method, for a call that follows at once.
const void *ilc_virtual_code(const IlcHandle *selector, const IlcObject *object);

#endif
