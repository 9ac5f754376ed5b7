// Where ilc's own files and those of .NET lie on this machine. Each function exits with a message if they are missing.
#ifndef ILC_DRIVER_INSTALLATION_H
#define ILC_DRIVER_INSTALLATION_H

#include "ilc/driver/targets.h"
#include "ilc/driver/versions.h"

// A file of ../lib/ilc, from the folder of the running executable.
const char *installed_support_file(Arena *arena, const char *name);
const char *installed_target_file(Arena *arena, const Target *target, const char *name); // in its subfolder

typedef struct {
    const char *managed; // the framework's assemblies
    const char *native;  // CoreLib and the native archives
} ClassLibrary;

// The NativeAOT runtime pack in `folder` or, if that is NULL, the patch that suits the request best. `dotnet restore`
// adds that to NuGet's packages on first use.
ClassLibrary installed_class_library(Arena *arena, const Target *target, const char *folder,
                                     const FrameworkRequest *request);

// The folder of a shared framework such as Microsoft.AspNetCore.App.
const char *installed_shared_framework(Arena *arena, const FrameworkRequest *request);

#endif
