// What the files of the engine's core share.
#ifndef ILC_ENGINE_INTERNAL_H
#define ILC_ENGINE_INTERNAL_H

#include "ilc/engine/engine.h"

// engine.c
bool engine_has_started(void); // any thread may ask

// addresses.c
// The cell through which the method is called, or NULL if the image has its code.
IlcStubCell *cell_of(Method *method);
ThreadStaticPlace place_thread_static(void *context, Field *field);

// data.c
// Makes a data symbol that the image lacks, with all that it points at, and sets their addresses.
void make_data(Symbol *symbol);
Type *late_type(const IlcMethodTable *table);

// compile.c
// Whether the method has code that may yet be replaced, so that calls must go through its stub.
bool is_provisional(const Method *method);
// Where a call may go for good: the method's last code, or else its stub.
const void *entry_of(Method *method);
// The same, once the method has been compiled, which it is now if it has no code.
const void *compiled_code(Method *method);
// Frees the code of a method that no thread is running and no other code calls. Its next call would compile it anew.
void forget_code(Method *method);
// Native code may call this one on a thread that cannot compile. If it cannot be compiled, it gets a body that throws.
void compile_native_entry(Method *method);

// generate.c
// Lowers and installs a function. Unless it is the method's last code, its calls of itself go through the stub.
const void *generate_function(const IrFunction *body, bool wants_speed, bool is_last);

// dispatch.c
// Lets the slots that lead to the method's stub lead to its last code.
void refill_slots(Method *method);

#endif
