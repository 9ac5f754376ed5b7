#include "ilc/driver/installation.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "ilc/driver/console.h"
#include "ilc/driver/options.h"
#include "support/process.h"

#define PACK_NAME "Microsoft.NETCore.App.Runtime.NativeAOT.linux-x64"
#define PACK_FOLDER "microsoft.netcore.app.runtime.nativeaot.linux-x64"

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *installed_support_file(Arena *arena, const char *name) {
    const char *prefix = path_folder(arena, path_folder(arena, path_resolve(arena, "/proc/self/exe")));
    const char *path = path_join(arena, path_join(arena, prefix, "lib/ilc"), name);
    if (!is_file(path))
        console_fail(EXIT_BAD_INPUT, "%s: missing; ilc needs its lib/ilc folder beside its bin folder", path);
    return path;
}

// Of the subfolders that are named by versions, the newest of our major version, or else the newest. NULL if none.
static const char *newest_version(Arena *arena, const char *folder) {
    Paths versions = folder_list(arena, folder, "");
    const char *best = versions.count ? vec_last(&versions) : NULL;
    bool has_release = false;
    vec_each (path, &versions) {
        bool is_release = !strchr(path_name(*path), '-');
        if (strtol(path_name(*path), NULL, 10) == DOTNET_MAJOR_VERSION && (is_release || !has_release)) {
            best = *path;
            has_release = is_release;
        }
    }
    vec_free(&versions);
    return best;
}

// The folder that holds the real `dotnet` command, or NULL.
static const char *dotnet_root(Arena *arena) {
    const char *root = variable("DOTNET_ROOT"), *search_path = variable("PATH");
    char *rest = arena_format(arena, "%s", search_path ? search_path : "");
    while (!root && rest) {
        const char *command = path_join(arena, strsep(&rest, ":"), "dotnet");
        if (is_file(command))
            root = path_folder(arena, path_resolve(arena, command));
    }
    return root;
}

static const char *dotnet_command(Arena *arena) {
    const char *root = dotnet_root(arena);
    const char *command = root ? path_join(arena, root, "dotnet") : NULL;
    return command && is_file(command) ? command : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

// Restores lib/ilc/packages.csproj from the sources that NuGet would use for a project in the current folder.
static void fetch_pack(Arena *arena, const char *dotnet, const char *packages) {
    console_say("fetching the class library (" PACK_NAME " " ILC_PACK_VERSION ") into %s; this happens once", packages);
    char *scratch = path_join(arena, temporary_folder(), "ilc-XXXXXX");
    if (!mkdtemp(scratch))
        console_fail(EXIT_BAD_INPUT, "%s: cannot make a temporary folder: %s", temporary_folder(), strerror(errno));
    const char *words[] = {dotnet,
                           "restore",
                           installed_support_file(arena, "packages.csproj"),
                           "--packages",
                           packages,
                           "--artifacts-path",
                           scratch,
                           "--disable-build-servers",
                           "--verbosity=quiet",
                           "-noAutoResponse",
                           ("-p:ClassLibraryVersion=" ILC_PACK_VERSION),
                           arena_format(arena, "-p:RestoreRootConfigDirectory=\"%s\"", path_resolve(arena, ".")),
                           "-p:ImportDirectoryBuildProps=false",
                           "-p:ImportDirectoryBuildTargets=false",
                           NULL};
    Text messages = {0};
    bool has_succeeded = process_run(words, &messages);
    nftw(scratch, remove_entry, FOPEN_MAX, FTW_DEPTH | FTW_PHYS);
    if (!has_succeeded)
        console_fail_of(ERROR_NO_CLASS_LIBRARY, "%s: cannot fetch the class library; --framework names a copy. %s",
                        packages, messages.items);
    vec_free(&messages);
}

// ilc was tested with one patch version, and makes do with another only where there is no `dotnet` to fetch it.
static const char *restored_pack(Arena *arena) {
    const char *packages = variable("NUGET_PACKAGES"), *home = variable("HOME");
    bool has_place = packages || home;
    if (!packages)
        packages = path_join(arena, home ? home : "~", ".nuget/packages");
    const char *versions = path_join(arena, packages, PACK_FOLDER);
    const char *preferred = path_join(arena, versions, ILC_PACK_VERSION);
    const char *mark = path_join(arena, preferred, ".nupkg.metadata"); // NuGet writes it last
    const char *dotnet = is_file(mark) || !has_place ? NULL : dotnet_command(arena);
    if (dotnet)
        fetch_pack(arena, dotnet, packages);
    const char *pack = is_folder(preferred) ? preferred : newest_version(arena, versions);
    if (!pack)
        console_fail_of(ERROR_NO_CLASS_LIBRARY,
                        "%s: the class library (" PACK_NAME ") is not here; put the .NET SDK's `dotnet` on the PATH "
                        "so that ilc can fetch it, or name its folder with --framework",
                        packages);
    return pack;
}

ClassLibrary installed_class_library(Arena *arena, const char *folder) {
    const char *pack = folder ? folder : restored_pack(arena);
    const char *inner = path_join(arena, pack, "runtimes/linux-x64");
    const char *root = is_folder(inner) ? inner : pack;
    ClassLibrary library = {.managed = path_join(arena, root, arena_format(arena, "lib/net%d.0", DOTNET_MAJOR_VERSION)),
                            .native = path_join(arena, root, "native")};
    const char *other = is_folder(library.managed) ? NULL : newest_version(arena, path_join(arena, root, "lib"));
    if (other && starts_with(path_name(other), "net"))
        console_fail(EXIT_BAD_INPUT, "%s: this class library is for .NET %s, and ilc needs .NET %d", pack,
                     path_name(other) + strlen("net"), DOTNET_MAJOR_VERSION);
    if (!is_folder(pack))
        console_fail(EXIT_BAD_INPUT, "%s: no such folder; --framework takes the folder of " PACK_NAME, pack);
    if (!is_folder(library.managed) || !is_file(path_join(arena, library.native, "System.Private.CoreLib.dll")))
        console_fail(EXIT_BAD_INPUT,
                     "%s: not the class library (" PACK_NAME "), which has lib/net%d.0 and "
                     "native/System.Private.CoreLib.dll",
                     pack, DOTNET_MAJOR_VERSION);
    return library;
}

const char *installed_shared_framework(Arena *arena, const char *name, const char *wanted_by) {
    const char *root = dotnet_root(arena);
    if (!root)
        console_fail(EXIT_BAD_INPUT, "%s: needs %s, but `dotnet` is not on the PATH and DOTNET_ROOT is not set",
                     wanted_by, name);
    const char *folder = newest_version(arena, arena_format(arena, "%s/shared/%s", root, name));
    if (!folder || strtol(path_name(folder), NULL, 10) != DOTNET_MAJOR_VERSION)
        console_fail(EXIT_BAD_INPUT, "%s: needs %s %d, which is not installed in %s", wanted_by, name,
                     DOTNET_MAJOR_VERSION, root);
    return folder;
}
