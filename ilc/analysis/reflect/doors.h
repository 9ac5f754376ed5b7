// Decides whether a program needs the engine. docs/reflection.md gives the rules.
//
// A call that a closed world cannot serve, or would answer otherwise than the JIT, gets an edge to one of two doors,
// Ilc.Dynamic.Code and Ilc.Dynamic.Load. So the graph tells whether there is an engine, and why.
#ifndef ILC_ANALYSIS_REFLECT_DOORS_H
#define ILC_ANALYSIS_REFLECT_DOORS_H

#include "ilc/analysis/mark/world.h"

typedef enum { DOOR_CODE, DOOR_LOAD } Door;

typedef enum {
    DOORS_LOCKED, // the program must do without an engine, so each such call gets a warning
    DOORS_CLOSED, // a world that reaches one is abandoned
    DOORS_OPEN    // the program has an engine, and what is left to decide is whether it loads assemblies
} DoorState;

typedef struct {
    DoorState state;
    void *context;
    bool (*is_own)(void *context, const Module *module);
    void (*warn)(void *context, Method *method, const IrPosition *position, const char *deed);
    bool stops_at_loading; // an open world that reaches that door is abandoned too

    bool computes_names; // the program's own code looks for a type or an assembly by a name that is not constant

    Method *suppressor; // the first that suppresses a warning of the class library's, beyond CoreLib
    bool library_meets_unknown_types;

    WorldExtension inner;
    Arena arena;
    Map cut; // the methods at which generic recursion was cut
} Doors;

Symbol *door_symbol(Universe *universe, Door door);
bool is_door(const Symbol *symbol);

// For the world over the imported IR. It passes everything on to `inner`.
WorldExtension doors_watch(Doors *doors, WorldExtension inner);
// Comes before the method is marked.
void doors_note_cut_recursion(Doors *doors, Method *method);
// For a marked method that asks for members of a type which no constant or annotation describes.
void doors_note_unknown_type(Doors *doors, World *world, Method *method, bool asks_for_methods);

#endif
