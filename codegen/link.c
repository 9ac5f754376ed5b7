#include "codegen/link.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codegen/files.h"
#include "support/text.h"

typedef VEC(const char *) Arguments;

// The PATH macros come from CMakeLists.txt.
// clang-format off
static const char *const before_objects[] = {
    PATH_LLD, "-pie", "--dynamic-linker=/lib64/ld-linux-x86-64.so.2", "--hash-style=gnu", "--eh-frame-hdr",
    "-z", "pack-relative-relocs", "-z", "relro", "-z", "now", "-z", "noexecstack",
    "--gc-sections", "--discard-locals", "--color-diagnostics=never",
    PATH_SCRT1_O, PATH_CRTI_O, PATH_CRTBEGINS_O};
static const char *const after_archives[] = {
    PATH_LIBGCC_A, PATH_LIBGCC_EH_A, "--end-group",
    "--as-needed", PATH_LIBM_SO, PATH_LIBC_SO, PATH_CRTENDS_O, PATH_CRTN_O};
// clang-format on

// The linker would read a path that starts with '-' or '@' as an option or as a file of options.
static void add_path(Arguments *arguments, Arena *arena, const char *path) {
    vec_push(arguments, path[0] == '/' ? path : arena_format(arena, "./%s", path));
}

static void read_to_end(int file, Text *text) {
    char buffer[4096];
    for (ssize_t size; (size = read(file, buffer, sizeof buffer)) != 0;) {
        if (size > 0)
            text_add_bytes(text, buffer, (size_t)size);
        else if (errno != EINTR)
            return;
    }
}

static int start_linker(const Arguments *arguments, int messages, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, messages, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    int failure = posix_spawn(child, PATH_LLD, &actions, NULL, (char *const *)arguments->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static char *wait_for_linker(pid_t child, Text *messages) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return codegen_error("%s: %s", PATH_LLD, strerror(errno));
    if (WIFSIGNALED(status))
        return codegen_error("%s: %s", PATH_LLD, strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == 0)
        return NULL;
    while (messages->count && vec_last(messages) == '\n')
        messages->count--;
    return codegen_error("linking failed:\n%.*s", (int)messages->count, messages->count ? messages->items : "");
}

static char *run_linker(const Arguments *arguments) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return codegen_error("%s: %s", PATH_LLD, strerror(errno));
    pid_t child = 0;
    int failure = start_linker(arguments, ends[1], &child);
    close(ends[1]);
    Text messages = {0};
    read_to_end(ends[0], &messages);
    close(ends[0]);
    char *error = failure ? codegen_error("%s: %s", PATH_LLD, strerror(failure)) : wait_for_linker(child, &messages);
    vec_free(&messages);
    return error;
}

char *link_executable(const CodegenJob *job, const char *object, const char *output) {
    Arena arena = {0};
    Arguments arguments = {0};
    for (size_t i = 0; i < COUNT_OF(before_objects); i++)
        vec_push(&arguments, before_objects[i]);
    vec_push(&arguments, arena_format(&arena, "--threads=%u", job->threads ? job->threads : 1));
    if (!job->debug_lines)
        vec_push(&arguments, "--strip-debug");
    vec_push(&arguments, "-o");
    add_path(&arguments, &arena, output);
    add_path(&arguments, &arena, object);
    vec_push(&arguments, "--start-group");
    for (uint32_t i = 0; i < job->archive_count; i++)
        add_path(&arguments, &arena, job->archives[i]);
    for (size_t i = 0; i < COUNT_OF(after_archives); i++)
        vec_push(&arguments, after_archives[i]);
    vec_push(&arguments, NULL);

    char *error = run_linker(&arguments);
    vec_free(&arguments);
    arena_free(&arena);
    return error;
}
