#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int start(const char *const *words, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int failure = posix_spawnp(child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void read_to_end(int file, Text *text) {
    char buffer[4096];
    for (ssize_t size; (size = read(file, buffer, sizeof buffer)) != 0;) {
        if (size > 0)
            text_add_bytes(text, buffer, (size_t)size);
        else if (errno != EINTR)
            break;
    }
    while (text->count && vec_last(text) == '\n')
        text->count--;
    text_add(text, "");
}

static bool blame(Text *messages, const char *program, const char *cause) {
    text_format(messages, "%s%s: %s", messages->count ? "\n" : "", program, cause);
    return false;
}

bool process_run(const char *const *words, Text *messages) {
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return blame(messages, words[0], strerror(errno));
    pid_t child = 0;
    int failure = start(words, ends[1], &child);
    close(ends[1]);
    read_to_end(ends[0], messages);
    close(ends[0]);
    if (failure)
        return blame(messages, words[0], strerror(failure));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return blame(messages, words[0], strerror(errno));
    if (WIFSIGNALED(status))
        return blame(messages, words[0], strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) != 0 && !messages->count)
        return blame(messages, words[0], "failed without a message");
    return WEXITSTATUS(status) == 0;
}

// The executable comes first, and its notes hold its build id.
static int hash_notes(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    Key *key = context;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            *key = key_of_bytes((const void *)(object->dlpi_addr + segment->p_vaddr), segment->p_memsz, key->first);
    return true;
}

Key process_build_key(void) {
    Key key = {0};
    dl_iterate_phdr(hash_notes, &key);
    return key;
}

const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}
