// An output is written beside its destination and renamed. A destination that is no regular file, such as /dev/null or
// a pipe, must not be replaced: its output is written in the temporary folder and copied.
#include "ilc/driver/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ilc/driver/console.h"
#include "ilc/driver/options.h"
#include "support/files.h"
#include "support/process.h"

typedef struct {
    const char *path;        // as the user gave it; NULL for a scratch file
    const char *destination; // with links followed; NULL for a device or a pipe
    char *temporary;
    mode_t mode;
} Output;

// A fixed array, so that a signal handler can walk it. A build has few outputs of its own; the rest of the room is for
// the files that go beside the executable.
enum { MOST_FILES = 1 << 18 };
static Output outputs[MOST_FILES];
static const char *new_folders[MOST_FILES];
static atomic_uint output_count, new_folder_count;
static Arena names;

void outputs_discard(void) {
    for (uint32_t i = 0; i < output_count; i++)
        unlink(outputs[i].temporary);
    output_count = 0;
    while (new_folder_count)
        rmdir(new_folders[--new_folder_count]); // which spares one that an output has reached
}

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ,
                                    SIGABRT, SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGTRAP};
static struct sigaction former_actions[NSIG];

static void discard_and_die(int number) {
    outputs_discard();
    sigaction(number, &former_actions[number], NULL);
    raise(number);
}

static void watch_for_exit(void) {
    static bool is_watching;
    if (is_watching)
        return;
    is_watching = true;
    atexit(outputs_discard);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        int number = fatal_signals[i];
        sigaction(number, NULL, &former_actions[number]);
        if (former_actions[number].sa_handler != SIG_IGN)
            sigaction(number, &(struct sigaction){.sa_handler = discard_and_die, .sa_flags = SA_ONSTACK}, NULL);
    }
}

static _Noreturn void fail_to_write(const char *path, int error) {
    console_fail(EXIT_BAD_INPUT, "%s: cannot write: %s", path, strerror(error));
}

// Makes the output's temporary file, and gives its path.
static const char *add_output(Output output) {
    const char *folder = output.destination ? path_folder(&names, output.destination) : temporary_folder();
    const char *shown = output.path ? output.path : folder;
    if (output_count == COUNT_OF(outputs))
        console_fail(EXIT_BAD_INPUT, "%s: cannot write more than %zu files", shown, COUNT_OF(outputs));
    watch_for_exit();
    output.temporary = path_join(&names, folder, ".ilc-XXXXXX");
    int descriptor = mkostemp(output.temporary, O_CLOEXEC);
    if (descriptor < 0)
        fail_to_write(shown, errno);
    close(descriptor);
    outputs[output_count] = output;
    output_count++;
    return output.temporary;
}

const char *outputs_begin(const char *path, bool is_executable) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        fail_to_write(path, errno);
    if (exists ? S_ISDIR(status.st_mode) : ends_with(path, "/"))
        fail_to_write(path, EISDIR);

    mode_t mask = umask(0);
    umask(mask);
    Output output = {.path = path, .mode = (is_executable ? 0777 : 0666) & ~mask};
    if (!exists || S_ISREG(status.st_mode))
        output.destination = path_resolve(&names, path);
    return add_output(output);
}

void outputs_make_folder(const char *path) {
    if (is_folder(path))
        return;
    const char *parent = path_folder(&names, path);
    if (!same_text(parent, path))
        outputs_make_folder(parent);
    watch_for_exit();
    if (new_folder_count == MOST_FILES)
        console_fail(EXIT_BAD_INPUT, "%s: cannot make more than %d folders", path, MOST_FILES);
    if (mkdir(path, 0777) != 0 && !is_folder(path))
        fail_to_write(path, errno == EEXIST ? ENOTDIR : errno);
    new_folders[new_folder_count] = arena_format(&names, "%s", path);
    new_folder_count++;
}

const char *outputs_scratch(void) {
    return add_output((Output){.mode = S_IRUSR | S_IWUSR});
}

static void copy_file(const char *source, const char *target, const char *shown) {
    Text bytes = {0};
    if (!file_read(source, &bytes))
        fail_to_write(shown, errno);
    FILE *stream = fopen(target, "we");
    if (!stream || fwrite(bytes.items, 1, bytes.count, stream) != bytes.count || fclose(stream) != 0)
        fail_to_write(shown, errno);
    vec_free(&bytes);
}

// No file is renamed until every step that is likely to fail is done, so that a failure leaves the old files as they
// were.
void outputs_commit(void) {
    const Output *end = outputs + output_count;
    for (const Output *output = outputs; output < end; output++) {
        if (output->path && !output->destination)
            copy_file(output->temporary, output->path, output->path);
        else if (chmod(output->temporary, output->mode) != 0)
            fail_to_write(output->path, errno);
    }
    for (const Output *output = outputs; output < end; output++)
        if (output->destination && rename(output->temporary, output->destination) != 0)
            fail_to_write(output->path, errno);
    outputs_discard();
}
