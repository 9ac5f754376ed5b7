// ilc starts ld.lld itself, so no C compiler need be installed. The PATH macros come from CMakeLists.txt.
#include "codegen/object/link.h"

#include "codegen/error.h"
#include "codegen/object/symbol_file.h"
#include "codegen/processor.h"
#include "support/process.h"

typedef VEC(const char *) Arguments;

// Each list ends with NULL.
// clang-format off
static const char *const always[] = {
    PATH_LLD, "--hash-style=gnu", "--eh-frame-hdr", "-z", "relro", "-z", "now",
    "-z", "noexecstack", "--gc-sections", "--discard-locals", "--color-diagnostics=never",
    "-L", PATH_GCC_FOLDER, "-L", PATH_LIBC_FOLDER, NULL};

static const char *const *const kind_options[] = {
    [OUTPUT_EXECUTABLE] = (const char *const[]){"-pie", PATH_LIBC_FOLDER "/Scrt1.o", NULL},
    // Loaders before glibc 2.36 refuse packed relocations, so only an executable that relocates itself has them.
    [OUTPUT_STATIC] = (const char *const[]){
        "-static", "-pie", "--no-dynamic-linker", "-z", "pack-relative-relocs", (PATH_LIBC_FOLDER "/rcrt1.o"), NULL},
    // A library exports its entry points alone. It stays loaded, since its threads cannot be stopped.
    [OUTPUT_SHARED] = (const char *const[]){
        "-shared", "-Bsymbolic", "--exclude-libs=ALL", "--no-undefined", "-z", "nodelete",
        "-z", "start-stop-visibility=hidden", NULL}};

static const char *const before_object[] = {PATH_LIBC_FOLDER "/crti.o", PATH_GCC_FOLDER "/crtbeginS.o", NULL};
static const char *const after_archives[] = {
    "-lgcc", "-lgcc_eh", "--as-needed", "-lm", "-lc", "--end-group",
    PATH_GCC_FOLDER "/crtendS.o", PATH_LIBC_FOLDER "/crtn.o", NULL};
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
    add_all(arguments, always);
    add_all(arguments, kind_options[job->link.kind]);
    vec_push(arguments, arena_format(arena, "--threads=%u", job->threads ? job->threads : 1));
    if (job->link.kind == OUTPUT_EXECUTABLE)
        vec_push(arguments, arena_format(arena, "--dynamic-linker=%s", processor->loader));
    if (job->link.kind == OUTPUT_SHARED)
        vec_push(arguments, arena_format(arena, "--soname=%s", job->link.name));
    if (job->debug_lines || job->link.debug_file)
        vec_push(arguments, "--build-id=sha1");
    if (!job->debug_lines)
        vec_push(arguments, job->link.strips && !job->link.debug_file ? "--strip-all" : "--strip-debug");
}

char *link_output(const CodegenJob *job, const char *object, const char *output) {
    Arena arena = {0};
    Arguments arguments = {0};
    output = plain_path(&arena, output);
    add_options(&arguments, &arena, job);
    add_all(&arguments, before_object);
    add_all(&arguments, (const char *[]){"-o", output, plain_path(&arena, object), "--start-group", NULL});
    for (uint32_t i = 0; i < job->archive_count; i++)
        vec_push(&arguments, plain_path(&arena, job->archives[i]));
    for (uint32_t i = 0; i < job->link.argument_count; i++)
        vec_push(&arguments, job->link.arguments[i]);
    add_all(&arguments, after_archives);
    vec_push(&arguments, NULL);

    char *error = run("linking", arguments.items);
    if (!error && job->link.debug_file)
        error = split_symbol_file(&job->link, output);
    vec_free(&arguments);
    arena_free(&arena);
    return error;
}
