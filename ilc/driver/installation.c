#include "ilc/driver/installation.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "ilc/driver/console.h"
#include "ilc/driver/options.h"
#include "support/process.h"

#define PACK_NAME "Microsoft.NETCore.App.Runtime.NativeAOT.%s"
#define PACK_FOLDER "microsoft.netcore.app.runtime.nativeaot.%s"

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

const char *installed_target_file(Arena *arena, const Target *target, const char *name) {
    return installed_support_file(arena, path_join(arena, target->name, name));
}

// Adds the names of the subfolders that hold something named `mark`.
static void add_versions(Arena *arena, Paths *versions, const char *folder, const char *mark) {
    Paths paths = folder_list(arena, folder, "");
    vec_each (path, &paths)
        if (access(path_join(arena, *path, mark), F_OK) == 0)
            vec_push(versions, path_name(*path));
    vec_free(&paths);
}

// An upgrade may leave the old version's folder behind, empty.
static void add_installed_versions(Arena *arena, Paths *versions, const char *root, const char *framework) {
    Paths paths = folder_list(arena, arena_format(arena, "%s/shared/%s", root, framework), "");
    vec_each (path, &paths) {
        Paths files = folder_list(arena, *path, "");
        if (files.count)
            vec_push(versions, path_name(*path));
        vec_free(&files);
    }
    vec_free(&paths);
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
// Gives NULL, or what went wrong.
static const char *fetch_pack(Arena *arena, const Target *target, const char *dotnet, const char *packages,
                              const char *version) {
    console_say("fetching the class library (" PACK_NAME " %s) into %s; this happens once", target->name, version,
                packages);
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
                           arena_format(arena, "-p:ClassLibraryVersion=%s", version),
                           arena_format(arena, "-p:ClassLibraryTarget=%s", target->name),
                           arena_format(arena, "-p:RestoreRootConfigDirectory=\"%s\"", path_resolve(arena, ".")),
                           "-p:ImportDirectoryBuildProps=false",
                           "-p:ImportDirectoryBuildTargets=false",
                           NULL};
    Text messages = {0};
    bool has_succeeded = process_run(words, &messages);
    nftw(scratch, remove_entry, FOPEN_MAX, FTW_DEPTH | FTW_PHYS);
    const char *complaint = text_finish(&messages, arena);
    return has_succeeded ? NULL : complaint;
}

// Chooses a patch without asking NuGet which exist. A pack exists for each patch that is restored already, for each
// installed runtime, and for the one that ilc was built with. If none of those will do, the program's minimum is tried.
static const char *best_known_patch(Arena *arena, Paths restored, const FrameworkRequest *request) {
    Paths known = {0};
    vec_each (version, &restored)
        vec_push(&known, *version);
    add_installed_versions(arena, &known, dotnet_root(arena), request->name);
    vec_push(&known, ILC_PACK_VERSION);
    const char *best = version_choose(known, request);
    vec_free(&known);
    return best ? best : request->minimum;
}

static const char *describe_request(Arena *arena, const FrameworkRequest *request) {
    if (version_major(request->minimum) < 0)
        return arena_format(arena, "%d", DOTNET_MAJOR_VERSION);
    return arena_format(arena, "%s%s", request->minimum,
                        request->rule == PATCH_EXACT ? " exactly" : " or a later patch");
}

static const char *restored_pack(Arena *arena, const Target *target, const FrameworkRequest *request) {
    const char *packages = variable("NUGET_PACKAGES"), *home = variable("HOME");
    const char *dotnet = packages || home ? dotnet_command(arena) : NULL;
    if (!packages)
        packages = path_join(arena, home ? home : "~", ".nuget/packages");
    const char *folder = path_join(arena, packages, arena_format(arena, PACK_FOLDER, target->name));
    Paths restored = {0};
    // NuGet writes .nupkg.metadata last, so it marks a whole package. Without `dotnet`, one unzipped by hand will do.
    add_versions(arena, &restored, folder, dotnet ? ".nupkg.metadata" : "runtimes");
    const char *at_hand = version_choose(restored, request);
    const char *best = dotnet ? best_known_patch(arena, restored, request) : at_hand;
    const char *newest = restored.count ? vec_last(&restored) : NULL;
    vec_free(&restored);
    if (!best && newest && version_major(newest) < DOTNET_MAJOR_VERSION)
        return path_join(arena, folder, newest); // which is then refused by its version
    if (!best)
        console_fail_of(ERROR_NO_CLASS_LIBRARY,
                        "%s: the class library (" PACK_NAME " %s) is not here; put the .NET SDK's `dotnet` on the PATH "
                        "so that ilc can fetch it, or name its folder with --framework",
                        packages, target->name, describe_request(arena, request));
    const char *complaint =
        at_hand && same_text(at_hand, best) ? NULL : fetch_pack(arena, target, dotnet, packages, best);
    if (complaint && !at_hand && same_text(best, request->minimum))
        console_fail_of(ERROR_NO_CLASS_LIBRARY,
                        "%s: needs .NET %s, and ilc cannot fetch the class library (" PACK_NAME "). %s",
                        request->wanted_by, describe_request(arena, request), target->name, complaint);
    if (complaint && !at_hand)
        console_fail_of(ERROR_NO_CLASS_LIBRARY,
                        "%s: cannot fetch the class library; install the NuGet package " PACK_NAME
                        " %s there, or name a copy with --framework. %s",
                        packages, target->name, best, complaint);
    if (complaint)
        console_warn(WARNING_OTHER_VERSION, "%s: cannot fetch the class library %s, so the program gets %s. %s",
                     packages, best, at_hand, complaint);
    return path_join(arena, folder, complaint ? at_hand : best);
}

// The user chose this copy, which overrides rollForward but not the minimum.
static void check_minimum(Arena *arena, const char *pack, const char *corelib, const FrameworkRequest *request) {
    const char *version = version_stamp(arena, corelib).product;
    if (*version && version_compare(version, request->minimum) < 0)
        console_fail(EXIT_BAD_INPUT, "%s: needs .NET %s, and the class library in %s is %s", request->wanted_by,
                     describe_request(arena, request), pack, version);
}

ClassLibrary installed_class_library(Arena *arena, const Target *target, const char *folder,
                                     const FrameworkRequest *request) {
    const char *pack = folder ? folder : restored_pack(arena, target, request);
    const char *inner = arena_format(arena, "%s/runtimes/%s", pack, target->name);
    const char *root = is_folder(inner) ? inner : pack;
    ClassLibrary library = {.managed = path_join(arena, root, arena_format(arena, "lib/net%d.0", DOTNET_MAJOR_VERSION)),
                            .native = path_join(arena, root, "native")};
    Paths targets = folder_list(arena, path_join(arena, root, "lib"), "");
    const char *other = targets.count && !is_folder(library.managed) ? path_name(vec_last(&targets)) : "";
    vec_free(&targets);
    if (starts_with(other, "net"))
        console_fail(EXIT_BAD_INPUT, "%s: this class library is for .NET %s, and ilc needs .NET %d", pack,
                     other + strlen("net"), DOTNET_MAJOR_VERSION);
    if (!is_folder(pack))
        console_fail(EXIT_BAD_INPUT, "%s: no such folder; --framework takes the folder of " PACK_NAME, pack,
                     target->name);
    const char *corelib = path_join(arena, library.native, "System.Private.CoreLib.dll");
    if (!is_folder(library.managed) || !is_file(corelib))
        console_fail(EXIT_BAD_INPUT,
                     "%s: not the class library (" PACK_NAME "), which has lib/net%d.0 and "
                     "native/System.Private.CoreLib.dll",
                     pack, target->name, DOTNET_MAJOR_VERSION);
    if (folder)
        check_minimum(arena, pack, corelib, request);
    console_note("class library: %s", pack);
    return library;
}

const char *installed_shared_framework(Arena *arena, const FrameworkRequest *request) {
    const char *root = dotnet_root(arena);
    if (!root)
        console_fail(EXIT_BAD_INPUT, "%s: needs %s, but `dotnet` is not on the PATH and DOTNET_ROOT is not set",
                     request->wanted_by, request->name);
    Paths versions = {0};
    add_installed_versions(arena, &versions, root, request->name);
    const char *version = version_choose(versions, request);
    vec_free(&versions);
    if (!version)
        console_fail(EXIT_BAD_INPUT, "%s: needs %s %s, which is not installed in %s", request->wanted_by, request->name,
                     describe_request(arena, request), root);
    return arena_format(arena, "%s/shared/%s/%s", root, request->name, version);
}
