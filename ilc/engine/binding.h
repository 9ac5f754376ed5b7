// Which assembly a reference means, where only the program can say: its load contexts and events decide. The engine
// runs no managed code, so work that needs such an answer fails, engine_run asks from outside, and the work starts
// again.
#ifndef ILC_ENGINE_BINDING_H
#define ILC_ENGINE_BINDING_H

#include "ilc/front/types/types.h"

// A question, and then its answer. A refusal holds only for the work that asked.
typedef struct Binding {
    Module *module;
    uint32_t row;   // of AssemblyRef
    Module *target; // NULL if the program has none
    const struct Binding *earlier;
} Binding;

// Before each attempt: the answers so far, and where to put the next question, which is NULL if none can be asked.
void binding_begin(const Binding *known, Binding *next);
// From outside the engine, in native mode.
void binding_ask(Binding *asked);

Module *binding_find(Module *module, uint32_t row); // a ReferenceBinder

// The embedded assemblies to which references have led, so that the JIT would have loaded them by now. NULL past the
// last.
Module *binding_reached(uint32_t index);

// For an assembly that the program has loaded. Of an embedded one, only what is not embedded is asked for.
void binding_ask_for_all(Module *module);
// Virtual calls are resolved where nothing can be asked. This asks now for whatever they need of the type.
void binding_prepare_dispatch(Type *type);

#endif
