// Finds the files that a compilation reads.
#ifndef ILC_DRIVER_INPUTS_H
#define ILC_DRIVER_INPUTS_H

#include "ilc/driver/options.h"
#include "support/map.h"

typedef struct {
    const char *path;
    const char *package; // or project, or shared framework; NULL for the class library and if no deps.json tells
    bool is_framework;
    bool is_own;        // the input, or one of the projects that its deps.json lists
    bool is_from_nuget; // so restoring has brought all that its author says it needs
    bool is_loadable;   // the host would find it by its name, which is not so if it only lies beside a deps.json
} AssemblyFile;

typedef struct {
    Map assemblies;               // by lower-case simple name
    VEC(AssemblyFile *) files;    // the same, with the input first
    const char *support_assembly; // what runtime/managed builds
    Paths archives;               // the runtime, the class library's native archives, then --link
    const char *dependency_list;  // the path of the program's deps.json, or NULL
    Paths projects;               // the assemblies that are the program's own
    Paths native_libraries;       // of packages, which go beside the executable; each name once
    Settings knobs;               // ilc's defaults, then runtimeconfig.json, then --feature; each name once
    Paths watched;                // the files that are read long after they were found
    uint64_t status;              // of those, when they were found
} Inputs;

// Exits with a message if the class library or a named reference cannot be found, or a file is malformed.
void inputs_find(Inputs *inputs, Arena *arena, const Options *options);
// Whether a file was changed while ilc ran. A cache's key may then stand for other contents than ilc has read.
bool inputs_have_changed(const Inputs *inputs);
// Finds an assembly by its simple name, in any letter case. NULL if there is none.
const AssemblyFile *inputs_assembly(const Inputs *inputs, const char *name);
// The value of a knob, which is .NET's word for a run-time setting such as a feature switch. NULL if it is not set.
const char *inputs_knob(const Inputs *inputs, const char *name);

#endif
