// What the phases call of each other.
#ifndef ILC_DRIVER_PHASES_INTERNAL_H
#define ILC_DRIVER_PHASES_INTERNAL_H

#include "ilc/driver/phases/compilation.h"

// load.c
bool answers_tools(const Compilation *compilation); // whether the output carries runtime/diagnostics
// From here on, importing and marking let the program reflect.
void load_reflection(Compilation *compilation);
Reflection *new_reflection(Compilation *compilation);
// Prepares the doors for a marking at the present level of --dynamic.
void set_doors(Compilation *compilation);
// Forgets what was decided by the switches or by the lack of an engine, which have changed.
void reload_program(Compilation *compilation);

// analyze.c
// The setup for marking again, over the bodies that a pass has made from those of the marked world.
WorldSetup later_setup(Compilation *compilation, const IrFunction *(*body)(void *context, Method *method));

// defer.c
void defer_methods(Compilation *compilation);

// embedding.c
typedef VEC(Module *) EmbeddedModules;
// Adds to the image the assemblies that the engine reads. The modules are not those that the compiler's types lie in.
EmbeddedModules embed_assemblies(Compilation *compilation);

// generate.c
bool omits_trace_lines(const Compilation *compilation);

// inspect.c
// Inspects every function of the world, and ends the phase on the console with the world's counts.
void end_phase_with(const Compilation *compilation, const World *world, const char *stage);
// Verifies and prints a function, if the command line asks for that. `stage` says how far its IR has come.
void inspect_function(const Compilation *compilation, const IrFunction *function, const char *stage);

// optimize.c
// Reads the file of --profile-use. Only the first reading warns, since a later one lacks what was deferred.
Profile *read_profile(Compilation *compilation, const World *world);

// linking.c
// Whether --direct-pinvoke names the import. The context is the Compilation.
bool is_direct_pinvoke(void *context, NativeImport import);
// Adds the engine to the link, and to the image the table of the natives that these assemblies may call.
void link_engine(Compilation *compilation, Module *const *modules, uint32_t module_count);
LinkSetup link_setup(Compilation *compilation, const char *output);

#endif
