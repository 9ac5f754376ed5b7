// Runs static constructors at compile time, on an interpreter of the imported IR.
//
// A constructor that provably touches nothing but its own type's statics and the objects that it makes gives the same
// result whenever it runs. Its statics and objects then go into the image, and it never runs in the program.
#ifndef ILC_ANALYSIS_PREINIT_PREINIT_H
#define ILC_ANALYSIS_PREINIT_PREINIT_H

#include "ilc/front/import/import.h"

typedef struct Preinit Preinit;

typedef struct {
    Imports *imports;
    bool honors_debug_builds; // constructors in assemblies that disable optimisation are left for a debugger to see
    bool reflects;            // constructors that keep a type or a method are left for reflection's rules to see
} PreinitSetup;

Preinit *preinit_new(PreinitSetup setup);
// Frees the IR that was imported for interpreting. The answers stay.
void preinit_drop_bodies(Preinit *preinit);

// These try a type's constructor, and those that a function may start. One thread at a time may call them.
bool preinit_try(Preinit *preinit, Type *type); // whether it has run
void preinit_try_all(Preinit *preinit, const IrFunction *function);
uint32_t preinit_count(const Preinit *preinit); // of those that have run

// The rest only read, and any thread may call them. `preinit` may be NULL.
bool preinit_has_run(const Preinit *preinit, Type *type);
// Why the type's constructor is left for run time, as in "calls native code, in Interop.Sys.GetEnv(string)". NULL if it
// has run, or was never tried.
const char *preinit_obstacle(const Preinit *preinit, Type *type);
// What a static holds at start-up, or NULL for zeros.
const Frozen *preinit_static(const Preinit *preinit, Field *field);
// Gives the function without checks for constructors that have run, and with their read-only statics as constants. It
// consumes its argument.
IrFunction *preinit_substitute(const Preinit *preinit, IrFunction *function);

#endif
