// There are three sources of a C library, and the first that applies is taken:
//   1. the folder of --sysroot;
//   2. without --old-glibc, this machine's development files, if it has them;
//   3. ilc's own: stubs of an old glibc, and a static glibc.
#include "ilc/driver/toolchain.h"

#include "ilc/driver/console.h"
#include "ilc/driver/installation.h"

// What linking needs of a C library, besides what always lies beside these.
static const char *const *const needed_files[] = {
    [OUTPUT_EXECUTABLE] = (const char *const[]){"libc.so.6", "libc_nonshared.a", "Scrt1.o", NULL},
    [OUTPUT_STATIC] = (const char *const[]){"libc.a", "rcrt1.o", "libc.so.6", NULL}, // musl has the first two
    [OUTPUT_SHARED] = (const char *const[]){"libc.so.6", "libc_nonshared.a", "crti.o", NULL}};

static void add_if_folder(Paths *folders, const char *path) {
    if (is_folder(path))
        vec_push(folders, path);
}

// Where distributions keep libraries. Those that name the processor come first, since the others may be for any.
static Paths library_folders(Arena *arena, const char *root, const Target *target) {
    static const struct {
        const char *before, *after;
    } by_processor[] = {{"lib/", ""}, {"usr/lib/", ""}, {"usr/", "/lib"}};
    static const char *const plain[] = {"lib64", "usr/lib64", "lib", "usr/lib"};
    Paths folders = {0};
    for (size_t i = 0; i < COUNT_OF(by_processor); i++)
        add_if_folder(&folders, arena_format(arena, "%s/%s%s-linux-gnu%s", root, by_processor[i].before,
                                             target->platform, by_processor[i].after));
    for (size_t i = 0; (*root || target == target_of_host()) && i < COUNT_OF(plain); i++)
        add_if_folder(&folders, arena_format(arena, "%s/%s", root, plain[i]));
    return folders;
}

// For a user's -lstdc++. The newest GCC comes first.
static void add_gcc_folders(Arena *arena, Paths *folders, const char *root, const Target *target) {
    static const char *const homes[] = {"usr/lib/gcc", "usr/lib/gcc-cross", "usr/lib64/gcc"};
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        Paths systems = folder_list(arena, arena_format(arena, "%s/%s", root, homes[i]), "");
        vec_each (system, &systems) {
            Paths versions = folder_list(arena, *system, "");
            while (versions.count && starts_with(path_name(*system), target->platform))
                add_if_folder(folders, vec_pop(&versions));
            vec_free(&versions);
        }
        vec_free(&systems);
    }
}

// The file that the linker would find, or NULL.
static const char *find_file(Arena *arena, const Paths *folders, const char *name) {
    vec_each (folder, folders)
        if (is_file(path_join(arena, *folder, name)))
            return path_join(arena, *folder, name);
    return NULL;
}

// The first of the needed files that is not there for the target, or NULL.
static const char *lacking_file(Arena *arena, const Paths *folders, const Options *options) {
    for (const char *const *name = needed_files[options->kind]; *name; name++) {
        const char *path = find_file(arena, folders, *name);
        if (!path || (!ends_with(path, ".a") && target_fit(options->target, path) != FILE_FITS))
            return *name;
    }
    return NULL;
}

// The static library has no mark of this, but the shared one of the same glibc does.
static bool unpacks_relocations(Arena *arena, const Paths *folders) {
    static const char mark[] = "GLIBC_ABI_DT_RELR";
    const char *path = find_file(arena, folders, "libc.so.6");
    Text library = {0};
    bool is_marked = path && file_read(path, &library) && memmem(library.items, library.count, mark, sizeof mark);
    vec_free(&library);
    return is_marked;
}

static _Noreturn void refuse_sysroot(Arena *arena, const Options *options, const char *lacking) {
    const char *root = options->sysroot;
    const Target *target = options->target;
    console_fail_of(ERROR_NOT_LINKED,
                    "%s: %s; --sysroot takes a root folder with glibc's development files, so install conda-forge's %s "
                    "or Debian's libc6-dev for %s",
                    root,
                    is_folder(root) ? arena_format(arena, "has no %s for %s", lacking, target->name) : "no such folder",
                    target->conda_sysroot, target->debian_architecture);
}

static const char *own_c_library(Arena *arena, const Options *options) {
    const char *file = options->kind == OUTPUT_STATIC ? "glibc-static/libc.a" : "glibc/libc.so.6";
    return path_folder(arena, installed_target_file(arena, options->target, file));
}

Toolchain toolchain_find(Arena *arena, const Options *options) {
    const Target *target = options->target;
    const char *own_folder = path_folder(arena, installed_target_file(arena, target, "libilc_glibc.a"));
    Toolchain toolchain = {.linker = installed_support_file(arena, "ld.lld"),
                           .sysroot = options->sysroot ? path_resolve(arena, options->sysroot) : NULL};
    const char *root = toolchain.sysroot && !same_text(toolchain.sysroot, "/") ? toolchain.sysroot : "";
    Paths of_root = library_folders(arena, root, target), folders = {0};
    const char *lacking = lacking_file(arena, &of_root, options);
    if (options->sysroot && lacking)
        refuse_sysroot(arena, options, lacking);
    bool takes_own = !options->sysroot && (lacking || options->wants_old_glibc);
    toolchain.packs_relocations = options->kind == OUTPUT_STATIC && (takes_own || unpacks_relocations(arena, &of_root));

    vec_push(&folders, own_folder);
    if (takes_own)
        vec_push(&folders, own_c_library(arena, options));
    add_gcc_folders(arena, &folders, root, target);
    vec_each (folder, &of_root)
        vec_push(&folders, *folder);
    vec_push(&folders, NULL);
    toolchain.folders = arena_copy(arena, folders.items, folders.count * sizeof *folders.items);
    vec_free(&folders);
    vec_free(&of_root);
    return toolchain;
}
