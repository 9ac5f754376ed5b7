// Versions of frameworks and of assemblies, compared and chosen as .NET's host does.
#ifndef ILC_DRIVER_VERSIONS_H
#define ILC_DRIVER_VERSIONS_H

#include "support/files.h"

enum { DOTNET_MAJOR_VERSION = 10 };

// Negative if the first is older. A version is up to four numbers and perhaps a tag: "10.0.1", "10.0.0-rc.2.25502.107",
// "10.0.126.57004". The empty one is the oldest.
int version_compare(const char *first, const char *second);
long version_major(const char *version);

typedef enum {
    PATCH_NEWEST, // every setting of rollForward but Disable
    PATCH_OLDEST, // applyPatches is false
    PATCH_EXACT
} PatchRule;

// What a program asks of a framework.
typedef struct {
    const char *name;
    const char *minimum; // empty if any patch will do
    PatchRule rule;
    const char *wanted_by; // the file that says so
} FrameworkRequest;

// The best of the versions that satisfy the request, or NULL. A release is better than any preview.
const char *version_choose(Paths versions, const FrameworkRequest *request);

// Of two copies of an assembly, the host compares the first of these, and then the second.
typedef struct {
    const char *assembly, *file;
} AssemblyVersion;

bool assembly_is_newer(AssemblyVersion first, AssemblyVersion second);

// What an assembly's file says of versions.
typedef struct {
    AssemblyVersion own;
    const char *product;   // the numbers of its informational version: "10.0.12"
    uint32_t dotnet_major; // of the System.Runtime that it refers to, or zero
} VersionStamp;

// The texts are empty if the file does not say, or is no assembly. That is reported if the file is ever loaded.
VersionStamp version_stamp(Arena *arena, const char *path);

#endif
