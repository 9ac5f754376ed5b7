// Where ilc's own files and those of .NET lie on this machine. Each function exits with a message if they are missing.
#ifndef ILC_DRIVER_INSTALLATION_H
#define ILC_DRIVER_INSTALLATION_H

#include "support/memory.h"

enum { DOTNET_MAJOR_VERSION = 10 };

// A file of ../lib/ilc, from the folder of the running executable.
const char *installed_support_file(Arena *arena, const char *name);

typedef struct {
    const char *managed; // the framework's assemblies
    const char *native;  // CoreLib and the native archives
} ClassLibrary;

// The NativeAOT runtime pack in `folder` or, if that is NULL, among NuGet's packages, to which `dotnet restore` adds it
// on first use.
ClassLibrary installed_class_library(Arena *arena, const char *folder);

// The folder of a shared framework such as Microsoft.AspNetCore.App, which the file `wanted_by` names.
const char *installed_shared_framework(Arena *arena, const char *name, const char *wanted_by);

#endif
