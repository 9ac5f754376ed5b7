// Reads NAME.deps.json: the files that .NET's host would give the program on the target.
#ifndef ILC_DRIVER_DEPENDENCIES_H
#define ILC_DRIVER_DEPENDENCIES_H

#include "ilc/driver/json.h"
#include "ilc/driver/versions.h"

typedef enum {
    FROM_PACKAGE,
    FROM_REFERENCE, // a file that a project names
    FROM_PROJECT,
    FROM_RUNTIME_PACK // a self-contained program holds its frameworks
} AssetSource;

typedef struct {
    const char *path;    // where the host would look; the file may be missing
    const char *library; // the package or project that it belongs to, without the version
    AssemblyVersion version;
    AssetSource source;
    bool is_native;
    bool is_variant; // made for this system; the copy beside the program is then often a stub that throws
} Asset;
typedef VEC(Asset) Assets;

// Runtime identifiers, the most specific first. `graph_path` is NULL, or the deps.json of a framework, whose graph then
// gives those of this machine's distribution.
Paths runtime_identifiers(Arena *arena, const Options *options, const char *graph_path);
// In the host's order. None if there is no such file. Exits with a message if it is malformed.
Assets dependencies_read(Arena *arena, const Options *options, const char *path, Paths identifiers);

#endif
