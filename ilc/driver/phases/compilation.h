// What the phases of one compilation hand to each other.
#ifndef ILC_DRIVER_PHASES_COMPILATION_H
#define ILC_DRIVER_PHASES_COMPILATION_H

#include "ilc/analysis/infer/inference.h"
#include "ilc/analysis/mark/surplus.h"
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
    Toolchain toolchain;
    Universe *universe;
    Module *program;
    Switches switches;
    Imports *imports;
    struct ImportCache *import_cache; // while imported IR is marked; may be NULL
    Substitutions *substitutions;
    Map warned;                     // by message, since a program may be marked more than once
    VEC(struct Concern *) concerns; // of the latest marking
    bool has_engine;                // the program carries the engine, so its world is open
    World *undeferred;              // the marked world before cold methods were left to the engine, or NULL
    struct Deferral *deferral;      // while methods are being left to the engine
    bool embeds_framework;          // the engine gets all of it, not only what the program refers to
    Surplus surplus;
    Doors doors;            // to the engine
    Text lacking;           // the first complaint about an assembly that the program itself refers to
    World *abandoned;       // the closed world that reached a door, or NULL. It tells why there is an engine
    Reflection *hints;      // what reflection is likely to run; NULL without an engine
    Reflection *reflection; // NULL if the program carries no metadata
    Preinit *preinit;       // NULL if every static constructor is left for run time

    // Each of the three worlds is marked over IR that mentions no more than that of the one before.
    World *marked;    // over the IR as imported
    World *inferred;  // over the IR that inference narrowed, or `marked` if there was no inference
    World *optimized; // over the optimised IR: what the executable holds

    Inference *inference;    // NULL if there was none
    Counters *counters;      // if the program is to write a profile
    Optimized *optimization; // the bodies and tiers that the optimiser chose
    Dispatch *dispatch;
    Image image;
    VEC(CodeItem) code;
    const char *supposed_switch; // see suppose_switch
    const char *link_map;        // where the linker is to describe its output, or NULL
} Compilation;

// The phases, in their order. ilc/main.c calls them.

// load.c
void load_program(Compilation *compilation);
// Whether it is the program or one of its projects. The context is the Compilation.
bool is_own_module(void *context, const Module *module);
// An importer for which the switch `supposed_switch` has this value, and so has every switch while that is NULL.
Imports *suppose_switch(Compilation *compilation, bool value);
// analyze.c
void begin_marking(Compilation *compilation);
void mark_imported(Compilation *compilation);
// Each of these three is true if it withdrew an assumption of the marked world, which must then be marked anew.
bool turn_on_engine(Compilation *compilation);
bool turn_on_reflection(Compilation *compilation);
bool revise_switches(Compilation *compilation);
void end_marking(Compilation *compilation);
bool wants_inference(const Compilation *compilation);
void infer_flow(Compilation *compilation);
void mark_inferred(Compilation *compilation);
void end_analysis(Compilation *compilation);
// optimize.c
void optimize_bodies(Compilation *compilation);
void mark_optimized(Compilation *compilation);
// generate.c
void build_image(Compilation *compilation);
// Compiles and links. `output` is NULL if only the sizes of the pieces are wanted.
void generate_code(Compilation *compilation, const char *output);
// map_nodes.c
void write_map(const Compilation *compilation, const char *path);

#endif
