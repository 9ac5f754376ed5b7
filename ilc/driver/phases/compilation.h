// What the phases of one compilation hand to each other.
#ifndef ILC_DRIVER_PHASES_COMPILATION_H
#define ILC_DRIVER_PHASES_COMPILATION_H

#include "ilc/analysis/infer/inference.h"
#include "ilc/analysis/reflect/reflection.h"
#include "ilc/analysis/reflect/substitutions.h"
#include "ilc/driver/inputs.h"
#include "ilc/driver/phases/switches.h"
#include "ilc/emit/image/image.h"
#include "ilc/optimize/optimize.h"

typedef struct {
    Arena arena;
    Options options;
    Inputs inputs;
    Universe *universe;
    Module *program;
    Switches switches;
    Imports *imports;
    Substitutions *substitutions;
    Map warned;
    Reflection *reflection; // NULL if the program carries no metadata
    VEC(void *) abandoned;  // what was made before the program turned out to need metadata, or to set a switch

    Preinit *preinit;     // NULL if every static constructor is left for run time
    World *plain;         // over the IR as imported
    Inference *inference; // NULL if there was none
    World *imported;      // the same, less what inference found dead; it explains the program
    Counters *counters;   // if the program is to write a profile
    Optimized *optimized;
    World *world; // over the optimised IR; it is what the executable holds
    Dispatch *dispatch;
    Image image;
    VEC(CodeItem) code;
    const char *link_map; // where the linker is to describe its output, or NULL
} Compilation;

// load.c
void load_program(Compilation *compilation);
// From here on, importing and marking let the program reflect.
void load_reflection(Compilation *compilation);
// Forgets what was decided by the switches, which have changed.
void reload_program(Compilation *compilation);
// analyze.c
void analyze_program(Compilation *compilation);
// The setup for a world over IR that was made from the plain world's.
WorldSetup later_setup(Compilation *compilation, const IrFunction *(*body)(void *context, Method *method));
// optimize.c
void optimize_world(Compilation *compilation);
// inspect.c
// Ends a phase that has built a world.
void end_marking(const Compilation *compilation, const World *world, const char *phase);
// Verifies and prints a function, if the command line asks for that.
void inspect_function(const Compilation *compilation, const IrFunction *function, const char *phase);
// generate.c
void build_image(Compilation *compilation);
void generate_code(Compilation *compilation, const char *output);
// reports.c
void write_map(const Compilation *compilation, const char *path);

#endif
