// ilc starts ld.lld itself, so no C compiler need be installed.
#include "codegen/object/link.h"

#include "codegen/error.h"
#include "codegen/object/symbol_file.h"
#include "codegen/processor.h"
#include "support/files.h"
#include "support/process.h"

typedef VEC(const char *) Arguments;

// Each list ends with NULL.
// clang-format off
static const char *const always[] = {
    "--hash-style=gnu", "--eh-frame-hdr", "-z", "relro", "-z", "now",
    "-z", "noexecstack", "--gc-sections", "--discard-locals", "--color-diagnostics=never", NULL};

static const char *const *const kind_options[] = {
    [OUTPUT_EXECUTABLE] = (const char *const[]){"-pie", "-l:Scrt1.o", NULL},
    [OUTPUT_STATIC] = (const char *const[]){"-static", "-pie", "--no-dynamic-linker", "-l:rcrt1.o", NULL},
    // A library exports its entry points alone. It stays loaded, since its threads cannot be stopped.
    [OUTPUT_SHARED] = (const char *const[]){
        "-shared", "-Bsymbolic", "--exclude-libs=ALL", "--no-undefined", "-z", "nodelete",
        "-z", "start-stop-visibility=hidden", NULL}};

// Before 2.34, glibc had these parts. The shared ones go by their run-time names, since libc.so and its like may be
// links or scripts with absolute paths, which would lead out of a sysroot.
static const char *const static_c_library[] = {"-lm", "-ldl", "-lrt", "-lpthread", "-lc", NULL};
static const char *const shared_c_library[] = {
    "--as-needed", "-l:libm.so.6", "-l:libdl.so.2", "-l:librt.so.1", "-l:libpthread.so.0", "-l:libc.so.6",
    "-lc_nonshared", NULL};
// clang-format on

static void add_all(Arguments *arguments, const char *const *words) {
    for (; *words; words++)
        vec_push(arguments, *words);
}

// A tool would read a path that starts with '-' or '@' as an option or as a file of options.
static const char *plain_path(Arena *arena, const char *path) {
    return path[0] == '/' ? path : arena_format(arena, "./%s", path);
}

static char *run(const char *what, const char *const *words) {
    Text messages = {0};
    char *error = process_run(words, &messages) ? NULL : codegen_error("%s failed:\n%s", what, messages.items);
    vec_free(&messages);
    return error;
}

static void add_options(Arguments *arguments, Arena *arena, const CodegenJob *job) {
    const Toolchain *toolchain = &job->link.toolchain;
    vec_push(arguments, toolchain->linker);
    add_all(arguments, always);
    add_all(arguments, processor->link_options);
    add_all(arguments, kind_options[job->link.kind]);
    vec_push(arguments, arena_format(arena, "--threads=%u", job->threads ? job->threads : 1));
    if (toolchain->sysroot)
        vec_push(arguments, arena_format(arena, "--sysroot=%s", toolchain->sysroot));
    if (toolchain->packs_relocations)
        vec_push(arguments, "-zpack-relative-relocs");
    if (job->link.kind == OUTPUT_EXECUTABLE)
        vec_push(arguments, arena_format(arena, "--dynamic-linker=%s", processor->loader));
    if (job->link.kind == OUTPUT_SHARED)
        vec_push(arguments, arena_format(arena, "--soname=%s", job->link.name));
    if (job->debug_lines || job->link.debug_file)
        vec_push(arguments, "--build-id=sha1");
    if (!job->debug_lines)
        vec_push(arguments, job->link.strips && !job->link.debug_file ? "--strip-all" : "--strip-debug");
}

static void add_system_libraries(Arguments *arguments, Arena *arena, const LinkSetup *link) {
    for (const char *const *folder = link->toolchain.folders; *folder; folder++)
        add_all(arguments, (const char *[]){"-L", *folder, NULL});
    add_all(arguments, link->kind == OUTPUT_STATIC ? static_c_library : shared_c_library);
    if (link->kind != OUTPUT_STATIC)
        vec_push(arguments, arena_format(arena, "-l:%s", path_name(processor->loader)));
    add_all(arguments, (const char *[]){"-lilc_glibc", "-lgcc", "-lgcc_eh", NULL});
}

char *link_output(const CodegenJob *job, const char *object, const char *output) {
    Arena arena = {0};
    Arguments arguments = {0};
    output = plain_path(&arena, output);
    add_options(&arguments, &arena, job);
    add_all(&arguments, (const char *[]){"-o", output, "-l:crti.o", plain_path(&arena, object), "--start-group", NULL});
    for (uint32_t i = 0; i < job->archive_count; i++)
        vec_push(&arguments, plain_path(&arena, job->archives[i]));
    for (uint32_t i = 0; i < job->link.argument_count; i++)
        vec_push(&arguments, job->link.arguments[i]);
    add_system_libraries(&arguments, &arena, &job->link);
    add_all(&arguments, (const char *[]){"--end-group", "-l:crtn.o", NULL});
    vec_push(&arguments, NULL);

    char *error = run("linking", arguments.items);
    if (!error && job->link.debug_file)
        error = split_symbol_file(&job->link, output);
    vec_free(&arguments);
    arena_free(&arena);
    return error;
}
